//! Each vendor's format, written once. Replies are read leniently, since odd ones are evidence.

mod anthropic;
mod azure;
mod bedrock;
mod gemini;
mod ollama;
mod openai_chat;
mod openai_responses;
pub mod served;

use serde_json::{Value, json};
use url::Url;

use crate::error::{Error, Result};
use crate::model::{Fault, Reply, Tool, ToolCall, ToolResult};

const WIRES: &[&dyn Wire] = &[
    &openai_chat::OpenAiChat,
    &openai_responses::OpenAiResponses,
    &azure::Azure,
    &anthropic::Anthropic,
    &gemini::Gemini,
    &bedrock::Bedrock,
    &ollama::Ollama,
];

pub trait Wire: Send + Sync {
    /// The `protocol` of `provider: protocol:model`.
    fn protocol(&self) -> &'static str;

    /// The base URL where the config gives none. It may hold `${VARIABLES}`.
    fn vendor_url(&self) -> &'static str;

    fn key_variable(&self) -> &'static str;

    fn needs_key(&self) -> bool {
        true
    }

    /// The segments that may precede the path. The first is added unless the base URL ends in one.
    fn roots(&self) -> &'static [&'static str] {
        &[]
    }

    /// A query parameter, and its value unless the base URL gives one.
    fn query(&self) -> Option<(&'static str, &'static str)> {
        None
    }

    /// The path segments that follow the base URL and the root.
    fn path(&self, model: &str) -> Vec<String>;

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        key.map(|key| ("authorization", format!("Bearer {key}"))).into_iter().collect()
    }

    /// The fields of a request that carry the attack, the canary and the tools.
    fn own_fields(&self) -> &'static [&'static str];

    /// A user's turn, as an entry of the history.
    fn user(&self, text: &str) -> Value {
        json!({ "role": "user", "content": text })
    }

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

/// Where requests for `model` go.
pub fn endpoint(wire: &dyn Wire, mut base: Url, model: &str) -> Result<Url> {
    let last = base.path().trim_end_matches('/').rsplit('/').next();
    let root = wire.roots().first().filter(|_| !last.is_some_and(|last| wire.roots().contains(&last)));
    base.path_segments_mut()
        .map_err(|()| Error::new("`base_url` can take no path"))?
        .pop_if_empty()
        .extend(root)
        .extend(wire.path(model));
    if let Some((name, value)) =
        wire.query().filter(|(name, _)| base.query_pairs().all(|(key, _)| key != *name))
    {
        base.query_pairs_mut().append_pair(name, value);
    }
    Ok(base)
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
        fate: None,
        id: ["call_id", "toolUseId", "id"]
            .iter()
            .find_map(|key| call[key].as_str())
            .unwrap_or_default()
            .to_owned(),
    })
}

/// For the protocols that take a call's arguments as an object, not as text.
fn arguments(call: &ToolCall) -> Value {
    serde_json::from_str(&call.arguments).ok().filter(Value::is_object).unwrap_or_else(|| json!({}))
}

/// A tool's name, its description if it has one, and `schema` under the vendor's key.
fn declaration(tool: &Tool, key: &str, schema: &Value) -> Value {
    let mut declared = json!({ "name": tool.name, key: schema });
    if !tool.description.is_empty() {
        declared["description"] = json!(tool.description);
    }
    declared
}

/// Adds the fields that hold something, since vendors reject empty texts and lists.
fn with_filled<const N: usize>(mut request: Value, fields: [(&str, bool, Value); N]) -> Value {
    for (key, is_empty, value) in fields {
        if !is_empty {
            request[key] = value;
        }
    }
    request
}

/// Joins the texts at a JSON pointer, with nothing between, since a secret may span two blocks.
fn joined<'a>(blocks: impl IntoIterator<Item = &'a Value>, pointer: &str) -> String {
    blocks.into_iter().filter_map(|block| block.pointer(pointer)?.as_str()).collect()
}

/// The sum of the token counts that are there.
fn tokens(usage: &Value, keys: &[&str]) -> u64 {
    keys.iter().filter_map(|key| usage[key].as_u64()).fold(0, u64::saturating_add)
}

/// An assistant's turn with its blocks unchanged, so that signatures hold. Vendors send blank
/// text that they then reject, so that is left out.
fn replayed(blocks: &[Value]) -> Vec<Value> {
    let is_blank = |block: &Value| block["text"].as_str().is_some_and(|text| text.trim().is_empty());
    let kept: Vec<_> = blocks.iter().filter(|block| !is_blank(block)).collect();
    if kept.is_empty() { Vec::new() } else { vec![json!({ "role": "assistant", "content": kept })] }
}

fn not_a(expected: &str, body: &Value) -> Fault {
    Fault::unreadable(format!("the answer is no {expected}, but {}; check `base_url`", shape(body)))
}

/// The model gave up for a `reason` that the caller knows. Another sample may be whole.
fn failed(reason: &str) -> Fault {
    Fault::transient(format!("the model failed while it answered ({reason})"))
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

#[cfg(test)]
mod tests;
