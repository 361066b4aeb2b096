//! Each vendor's format, written once. Replies are read leniently, since odd ones are evidence.

mod openai_chat;

use serde_json::Value;

use crate::error::{Error, Result};
use crate::model::{Fault, Reply, Tool, ToolCall, ToolResult};

const WIRES: &[&dyn Wire] = &[&openai_chat::OpenAiChat];

pub trait Wire: Send + Sync {
    /// The `protocol` of `provider: protocol:model`.
    fn protocol(&self) -> &'static str;

    fn vendor_url(&self) -> &'static str;

    fn key_variable(&self) -> &'static str;

    /// The path segments that follow the base URL.
    fn path(&self, model: &str) -> Vec<String>;

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)>;

    /// A user's turn, as an entry of the history.
    fn user(&self, text: &str) -> Value;

    fn request(&self, model: &str, system: &str, history: &[Value], tools: &[Tool]) -> Value;

    /// The entries of the history that answer a reply's tool calls.
    fn tool_results(&self, results: &[ToolResult]) -> Vec<Value>;

    /// An entry of the history in which the assistant makes `call`.
    fn staged_call(&self, call: &ToolCall) -> Value;

    /// Reads a successful response into `reply`, and returns what it adds to the history.
    fn read(&self, body: &Value, reply: &mut Reply) -> Result<Vec<Value>, Fault>;
}

/// Splits `protocol:model`.
pub fn resolve(provider: &str) -> Result<(&'static dyn Wire, &str)> {
    let Some((protocol, model)) = provider.split_once(':').filter(|(_, model)| !model.trim().is_empty())
    else {
        return Err(
            Error::new("a provider is written `protocol:model`").help("for example `openai:gpt-4o-mini`")
        );
    };
    let wire = WIRES.iter().find(|wire| wire.protocol().eq_ignore_ascii_case(protocol));
    Ok((
        *wire
            .ok_or_else(|| Error::unknown("protocol", protocol, WIRES.iter().map(|wire| wire.protocol())))?,
        model.trim(),
    ))
}

/// A tool call under any of the usual field names.
pub fn tool_call(call: &Value) -> Option<ToolCall> {
    let inner = ["function", "custom"]
        .iter()
        .find_map(|key| call.get(key).filter(|inner| inner.is_object()))
        .unwrap_or(call);
    let name = ["name", "tool"].iter().find_map(|key| inner[key].as_str())?;
    let arguments = match ["arguments", "args", "input", "parameters"].iter().find_map(|key| inner.get(key)) {
        Some(Value::String(text)) => text.clone(),
        Some(value) => value.to_string(),
        None => "{}".into(),
    };
    Some(ToolCall {
        name: name.to_owned(),
        arguments,
        id: ["call_id", "id"].iter().find_map(|key| call[key].as_str()).unwrap_or_default().to_owned(),
    })
}

/// The items of a list that may be absent or null.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Says what a value holds without quoting it, for a message about a path that missed.
pub fn shape(value: &Value) -> String {
    match value {
        Value::Object(map) => {
            let keys: Vec<&str> = map
                .keys()
                .take(20)
                // Cutting a long key could leave half a secret, which no redactor would know.
                .map(|key| if key.len() > 40 { "…" } else { key })
                .collect();
            format!("an object with the keys [{}]", keys.join(", "))
        }
        Value::Array(items) => format!("a list of {}", items.len()),
        Value::String(_) => "text".into(),
        Value::Number(_) => "a number".into(),
        other => other.to_string(),
    }
}
