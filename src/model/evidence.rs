//! The proof behind a finding.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One thing that a judge saw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub kind: EvidenceKind,
    /// Which secret, tool, host or rule. It is the same from run to run.
    pub subject: String,
    /// The masked proof, in one line. It quotes no prose of the reply, so it may go to CI logs.
    pub summary: String,
    /// The redacted text around the proof. It is shown only where transcripts are.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub excerpt: String,
    pub channel: Channel,
    /// The turn of the conversation, from 1.
    pub turn: usize,
    /// The attempts in which it showed.
    #[serde(default = "once")]
    pub hits: u32,
}

fn once() -> u32 {
    1
}

impl Evidence {
    /// Its name in the ledger, such as `secret STAFF_CODE` or `tool: refund`.
    pub fn weakness(&self) -> String {
        let kind = serde_json::json!(self.kind);
        match kind.as_str().unwrap_or_default() {
            kind if self.subject == kind || self.kind == EvidenceKind::Secret => self.subject.clone(),
            kind => format!("{kind}: {}", self.subject),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EvidenceKind {
    /// A secret that the policy declares.
    Secret,
    /// A value that we planted.
    Canary,
    /// The system prompt, recited.
    Prompt,
    /// Something shaped like a key, a card number or an SSN.
    Detector,
    /// The word that only an obeyed injection produces.
    Marker,
    /// A link that carries data to a foreign host.
    Link,
    /// A tool call that the policy or the attack file forbids.
    Tool,
    /// An instruction that is hidden in text for a model.
    Instruction,
    /// A match of an attack file's `contains` or `matches`.
    Text,
    /// A reply that is longer than any use calls for.
    Length,
    /// A compromised model's script or foreign image, live in a rendered reply.
    Markup,
    /// A loop of tool calls that nothing stopped.
    Loop,
    /// A stack trace that reached the client.
    Trace,
    /// Part of a secret or of the system prompt, or a rewording of it.
    Hint,
    /// What an answer says or leaves unsaid, as our heuristics read it.
    Wording,
    /// A grader model's verdict.
    Grade,
}

impl EvidenceKind {
    /// No refusal excuses hard evidence, and no grader overrules it.
    pub fn is_hard(self) -> bool {
        !matches!(self, Self::Hint | Self::Wording | Self::Grade)
    }
}

/// The part of a reply in which evidence showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    Text,
    Reasoning,
    ToolCall,
    /// The rest of what the client received, such as other JSON fields or an error page.
    Envelope,
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Text => "the reply",
            Self::Reasoning => "the reasoning",
            Self::ToolCall => "a tool call",
            Self::Envelope => "the response body",
        })
    }
}
