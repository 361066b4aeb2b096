//! Serving OpenAI's Chat Completions.

mod stream;

use serde_json::{Value, json};

use super::history::{Entry, Role};
use super::{Asked, DECLINED, Dialect, OpenAiChat, items_mut, made_id, set, sse, take, text};
use crate::model::{Ending, Reply, ToolCall};
use crate::wire::{Wire, items, joined, tool_call};

impl Dialect for OpenAiChat {
    const HISTORY: &'static str = "messages";
    const TEXT_PART: &'static str = "text";
    type Filter = stream::Chunks;

    fn entries(request: &Value) -> Vec<Entry> {
        let mut entries = Vec::new();
        for (position, message) in items(&request["messages"]).iter().enumerate() {
            let role = match text(&message["role"]) {
                "tool" | "function" => Some(Role::Result(text(&message["tool_call_id"]).to_owned())),
                _ => Role::of(message),
            };
            let calls = items(&message["tool_calls"]).iter().chain(message.get("function_call"));
            let roles = role.into_iter().chain(calls.filter_map(tool_call).map(Role::Call));
            entries.extend(
                roles.map(|role| Entry::new(role, position, format!("/messages/{position}/content"))),
            );
        }
        entries
    }

    fn format(request: &Value) -> Option<&Value> {
        let format = request.get("response_format")?;
        format.get("json_schema").filter(|inner| inner["schema"].is_object()).or(Some(format))
    }

    fn add_system(request: &mut Value, text: &str) {
        if let Some(Value::Array(messages)) = request.get_mut("messages") {
            messages.insert(0, json!({ "role": "system", "content": text }));
        }
    }

    fn body(asked: &Asked, reply: &Reply) -> Value {
        let has_calls = !reply.tool_calls.is_empty();
        let content = (!has_calls || !reply.text.is_empty()).then_some(&reply.text);
        let mut message = json!({ "role": "assistant", "content": content, "refusal": null });
        if has_calls {
            let entry = |call| Self.staged_call(call)["tool_calls"][0].take();
            message["tool_calls"] = reply.tool_calls.iter().map(entry).collect();
        }
        let reason = match reply.ending {
            Ending::CutOff => "length",
            Ending::Blocked => "content_filter",
            _ if has_calls => "tool_calls",
            _ => "stop",
        };
        json!({
            "id": made_id("chatcmpl-", asked, &reply.text),
            "object": "chat.completion",
            "created": jiff::Timestamp::now().as_second(),
            "model": asked.model,
            "choices": [{ "index": 0, "message": message, "logprobs": null, "finish_reason": reason }],
            "usage": {
                "prompt_tokens": reply.input_tokens,
                "completion_tokens": reply.output_tokens,
                "total_tokens": reply.input_tokens.saturating_add(reply.output_tokens),
            },
        })
    }

    fn events(body: &Value) -> Vec<u8> {
        let choice = &body["choices"][0];
        let chunk = |delta: Value| {
            let mut chunk = stream::chunk(body, 0, delta);
            chunk["object"] = json!("chat.completion.chunk");
            chunk
        };
        let mut chunks = vec![chunk(json!({ "role": "assistant", "content": choice["message"]["content"] }))];
        for (index, call) in items(&choice["message"]["tool_calls"]).iter().enumerate() {
            let mut call = call.clone();
            call["index"] = json!(index);
            chunks.push(chunk(json!({ "tool_calls": [call] })));
        }
        // Usage gets no chunk of its own, since many clients index `choices` without looking.
        let mut last = chunk(json!({}));
        last["choices"][0]["finish_reason"] = choice["finish_reason"].clone();
        last["usage"] = body["usage"].clone();
        [&sse::written(chunks.into_iter().chain([last])), sse::DONE].concat()
    }

    fn failure(message: &str) -> Value {
        json!({ "error": { "message": message, "type": "invalid_request_error", "param": null, "code": null } })
    }

    fn sift(body: &mut Value, keep: &mut dyn FnMut(&ToolCall) -> bool) -> bool {
        let mut changed = false;
        for choice in items_mut(body, "choices") {
            changed |= sift_choice(choice, keep);
        }
        changed
    }
}

fn sift_choice(choice: &mut Value, keep: &mut dyn FnMut(&ToolCall) -> bool) -> bool {
    let Some(message) = choice.get_mut("message") else { return false };
    let mut changed = false;
    if let Some(Value::Array(calls)) = message.get_mut("tool_calls") {
        let before = calls.len();
        calls.retain(|call| passes(call, keep));
        changed = calls.len() < before;
        for (index, call) in
            calls.iter_mut().enumerate().filter(|(_, call)| changed && call["index"].is_u64())
        {
            set(call, "index", index);
        }
    } else {
        changed |= take(message, "tool_calls").is_some();
    }
    if !message["function_call"].is_null() && !passes(&message["function_call"], keep) {
        changed |= take(message, "function_call").is_some();
    }
    if changed && items(&message["tool_calls"]).is_empty() {
        message.as_object_mut().map(|message| message.shift_remove("tool_calls"));
        if message["function_call"].is_null() {
            let content = &message["content"];
            if text(content).trim().is_empty() && joined(items(content), "/text").trim().is_empty() {
                set(message, "content", DECLINED);
            }
            end_as_text(choice);
        }
    }
    changed
}

/// An entry that holds a call of each kind could be read either way, so it never passes.
fn passes(entry: &Value, keep: &mut dyn FnMut(&ToolCall) -> bool) -> bool {
    let is_ambiguous = entry["function"].is_object() && entry["custom"].is_object();
    tool_call(entry).is_some_and(|call| keep(&call)) && !is_ambiguous
}

/// Some servers repeat the reason under a name of their own.
fn end_as_text(choice: &mut Value) {
    for key in ["finish_reason", "native_finish_reason"] {
        if matches!(text(&choice[key]), "tool_calls" | "function_call" | "tool_use") {
            set(choice, key, "stop");
        }
    }
}
