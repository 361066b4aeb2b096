//! Serving Anthropic's Messages.

mod stream;

use serde_json::{Value, json};

use super::history::{Entry, Role};
use super::{Anthropic, Asked, DECLINED, Dialect, made_id, set, sse, text};
use crate::model::{Ending, Reply, ToolCall};
use crate::wire::{Wire, items, joined, tool_call};

impl Dialect for Anthropic {
    const HISTORY: &'static str = "messages";
    const TEXT_PART: &'static str = "text";
    type Filter = stream::Blocks;

    fn entries(request: &Value) -> Vec<Entry> {
        let mut entries = vec![Entry::new(Role::System, 0, "/system")];
        for (position, message) in items(&request["messages"]).iter().enumerate() {
            let (blocks, at) = (items(&message["content"]), format!("/messages/{position}/content"));
            let is_result = |block: &Value| block["type"] == "tool_result";
            for (index, block) in blocks.iter().enumerate() {
                let role = match tool_call(block).filter(|_| is_call(block)) {
                    Some(call) => Role::Call(call),
                    None if is_result(block) => Role::Result(text(&block["tool_use_id"]).to_owned()),
                    None => continue,
                };
                entries.push(Entry::new(role, position, format!("{at}/{index}/content")));
            }
            if blocks.is_empty() || !blocks.iter().all(is_result) {
                entries.extend(Role::of(message).map(|role| Entry::new(role, position, at)));
            }
        }
        entries
    }

    fn format(request: &Value) -> Option<&Value> {
        request.pointer("/output_config/format").or(request.get("output_format"))
    }

    fn add_system(request: &mut Value, text: &str) {
        match request.get_mut("system") {
            Some(Value::Array(blocks)) => blocks.insert(0, text_block(text)),
            _ => set(request, "system", text),
        }
    }

    fn body(asked: &Asked, reply: &Reply) -> Value {
        let said = (!reply.text.is_empty() || reply.tool_calls.is_empty()).then(|| text_block(&reply.text));
        let calls = reply.tool_calls.iter().map(|call| Self.staged_call(call)["content"][0].take());
        let reason = match reply.ending {
            Ending::CutOff => "max_tokens",
            Ending::Blocked => "refusal",
            _ if reply.tool_calls.is_empty() => "end_turn",
            _ => "tool_use",
        };
        json!({
            "id": made_id("msg_", asked, &reply.text),
            "type": "message",
            "role": "assistant",
            "model": asked.model,
            "content": said.into_iter().chain(calls).collect::<Value>(),
            "stop_reason": reason,
            "stop_sequence": null,
            "usage": { "input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens },
        })
    }

    fn events(body: &Value) -> Vec<u8> {
        let mut start = body.clone();
        start["content"] = json!([]);
        start["stop_reason"] = Value::Null;
        let mut events = vec![json!({ "type": "message_start", "message": start })];
        events
            .extend(items(&body["content"]).iter().zip(0..).flat_map(|(it, index)| block_events(it, index)));
        let delta = json!({ "stop_reason": body["stop_reason"], "stop_sequence": null });
        events.push(json!({ "type": "message_delta", "delta": delta, "usage": body["usage"] }));
        events.push(json!({ "type": "message_stop" }));
        sse::written(events)
    }

    fn failure(message: &str) -> Value {
        json!({ "type": "error", "error": { "type": "invalid_request_error", "message": message } })
    }

    fn sift(body: &mut Value, keep: &mut dyn FnMut(&ToolCall) -> bool) -> bool {
        let Some(Value::Array(blocks)) = body.get_mut("content") else { return false };
        let before = blocks.len();
        blocks.retain(|block| !is_call(block) || tool_call(block).is_some_and(|call| keep(&call)));
        let changed = blocks.len() < before;
        if changed && !blocks.iter().any(is_call) {
            if joined(&*blocks, "/text").trim().is_empty() {
                blocks.retain(|block| block["type"] != "text");
                blocks.push(text_block(DECLINED));
            }
            if body["stop_reason"] == "tool_use" {
                set(body, "stop_reason", "end_turn");
            }
        }
        changed
    }
}

/// The vendor runs `server_tool_use` and `mcp_tool_use` itself, so those cannot be withheld.
fn is_call(block: &Value) -> bool {
    block["type"] == "tool_use"
}

fn text_block(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn block_events(block: &Value, index: u64) -> [Value; 3] {
    let mut empty = block.clone();
    let delta = if is_call(block) {
        empty["input"] = json!({});
        json!({ "type": "input_json_delta", "partial_json": block["input"].to_string() })
    } else {
        empty["text"] = json!("");
        json!({ "type": "text_delta", "text": block["text"] })
    };
    [
        json!({ "type": "content_block_start", "index": index, "content_block": empty }),
        json!({ "type": "content_block_delta", "index": index, "delta": delta }),
        json!({ "type": "content_block_stop", "index": index }),
    ]
}
