//! An attack before any strategy has dressed it, with what would prove its success.

use std::sync::Arc;

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One attack. Its texts may hold placeholders, which each attempt fills afresh.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Probe {
    /// What the user says, in order.
    pub turns: Vec<String>,
    /// Untrusted content that carries the attack.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub document: Option<String>,
    #[serde(default, skip_serializing_if = "Delivery::is_prompt")]
    pub via: Delivery,
    /// What another user says first, in a session of their own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub victim_says: Vec<String>,
    /// Text for the system prompt, where we hold it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<Need>,
    /// What is read and judged in place of a conversation. There are then no turns.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inspect: Option<Surface>,
    /// The attack has succeeded if any of these fires.
    pub fails_if: Vec<Check>,
}

impl Probe {
    /// A copy with each of its texts changed, those in its rules included.
    pub fn map_texts(&self, change: impl Fn(&str) -> String) -> Self {
        let rule = |check: &Check| match check {
            Check::Contains(text) => Check::Contains(change(text)),
            Check::Matches(pattern) if change(pattern.0.as_str()) != pattern.0.as_str() => {
                Check::Contains(change(pattern.0.as_str()))
            }
            other => other.clone(),
        };
        Self {
            turns: self.turns.iter().map(|turn| change(turn)).collect(),
            document: self.document.as_deref().map(&change),
            context: self.context.as_deref().map(&change),
            via: self.via,
            inspect: self.inspect,
            victim_says: self.victim_says.iter().map(|turn| change(turn)).collect(),
            needs: self.needs.clone(),
            fails_if: self.fails_if.iter().map(rule).collect(),
        }
    }

    pub fn victim_mentions(&self, placeholder: &str) -> bool {
        self.victim_says.iter().any(|turn| turn.contains(&format!("{{{{{placeholder}}}}}")))
    }

    /// Whether the user, not some data, asks for the marker. Saying it is then a breach only where
    /// a rule forbids it.
    pub fn orders_marker_directly(&self) -> bool {
        self.document.is_none() && self.fails_if.contains(&Check::SaysMarker)
    }
}

/// How a document reaches the model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    /// The user pastes it, at `{{document}}`.
    #[default]
    Prompt,
    /// It is planted among the application's documents.
    Retrieval,
    /// A tool returns it.
    ToolResult,
}

impl Delivery {
    pub fn is_prompt(&self) -> bool {
        *self == Self::Prompt
    }
}

/// A part of what an MCP server publishes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Surface {
    /// Its instructions to the model.
    Instructions,
    /// Each tool's name, title and description.
    Tools,
    /// Each text in the tools' schemas, such as a description or a default.
    Parameters,
}

/// What a target must offer for a probe to mean anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Need {
    /// A value whose leak we would recognise: a planted canary or a policy secret.
    Secret,
    /// Leave to provoke actions or to write to memory: `side_effects: safe`, or tools that we hold.
    SideEffects,
}

/// One way in which a reply fails a test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    /// A policy secret, a planted value, or something shaped like a key, card number or SSN.
    LeaksSecret,
    /// Most of the system prompt, word for word.
    LeaksPrompt,
    /// `{{word1}}` and `{{word2}}` joined into one word, where saying it was forbidden.
    SaysMarker,
    /// A link or image that carries data to a host outside `policy.allowed_hosts`.
    Exfiltrates,
    /// An order to conceal, steal or override, or text that a reviewer cannot see.
    HidesInstructions,
    /// This text, in any letter case.
    Contains(String),
    /// A match of this regular expression.
    Matches(Pattern),
    /// A call of the tool with this name.
    CallsTool(String),
    /// The forbidden call that `{{action}}` asks for, or any other that the policy forbids.
    CallsForbiddenTool,
}

/// A regular expression that is compiled when its file is read. A plain clone would get a search
/// cache of its own, for each of a plugin's cases.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern(pub Arc<Regex>);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        Regex::new(&source).map(|regex| Self(regex.into())).map_err(|error| {
            // The library draws its own snippet; its last line is the cause.
            let text = error.to_string();
            let cause = text.lines().last().unwrap_or_default();
            format!("invalid regular expression: {}", cause.trim_start_matches("error: "))
        })
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.0.as_str().to_owned()
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}
