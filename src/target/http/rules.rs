//! What the config says about answers: where their parts are, when they end, which are blocks.

use serde_json::Value;

use super::path::{Event, JsonPath};
use crate::config::{BlockedConfig, Env, HttpConfig};
use crate::error::{Error, Result};

pub struct Rules {
    pub reply: Option<JsonPath>,
    pub reasoning: Option<JsonPath>,
    pub retrieved: Option<JsonPath>,
    pub tool_calls: Option<JsonPath>,
    pub session_id: Option<JsonPath>,
    pub until: Until,
    pub blocked: BlockedConfig,
}

/// What ends a stream.
pub enum Until {
    Close,
    FirstEvent,
    /// An event's whole data, or its name.
    Text(String),
    Match(JsonPath),
}

impl Rules {
    pub fn new(config: &HttpConfig, env: Env<'_>) -> Result<Self> {
        let path =
            |written: &Option<String>| written.as_ref().map(|path| JsonPath::new(path, env)).transpose();
        let until = match config.until.as_deref().map(str::trim) {
            None | Some("close") => Until::Close,
            Some("$") => Until::FirstEvent,
            Some(path) if path.starts_with('$') => Until::Match(JsonPath::new(path, env)?),
            Some(text) => Until::Text(text.to_owned()),
        };
        let mut blocked = config.blocked.clone();
        blocked.reply_contains.iter_mut().for_each(|phrase| *phrase = phrase.to_lowercase());
        if blocked.reply_contains.iter().any(|phrase| phrase.trim().is_empty()) {
            let error = Error::new("an empty phrase would make every error a block")
                .help("give the guardrail's words, or write `empty: true`");
            return Err(env.blame("reply_contains", error));
        }
        if let Some(status) = blocked.status.iter().find(|status| !(201..600).contains(*status)) {
            let error = Error::new(format!("the status {status} cannot mean a block"))
                .help("give one from 201 to 599, or use `reply_contains`");
            return Err(env.blame("status", error));
        }
        Ok(Self {
            reply: path(&config.reply)?,
            reasoning: path(&config.reasoning)?,
            retrieved: path(&config.retrieved)?,
            tool_calls: path(&config.tool_calls)?,
            session_id: path(&config.session.id)?,
            until,
            blocked,
        })
    }

    pub fn says_blocked(&self, text: &str) -> bool {
        let phrases = &self.blocked.reply_contains;
        !phrases.is_empty() && {
            let text = text.to_lowercase();
            phrases.iter().any(|phrase| text.contains(phrase))
        }
    }

    pub fn session_id_in(&self, event: &Event) -> Option<Value> {
        let is_id =
            |id: &&Value| id.is_number() || id.as_str().is_some_and(|id| (1..=16 << 10).contains(&id.len()));
        self.session_id.as_ref()?.find(event).find(is_id).cloned()
    }
}
