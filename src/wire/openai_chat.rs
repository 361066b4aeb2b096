//! OpenAI's Chat Completions, which most other servers speak too.

use serde_json::{Value, json};

use super::{Wire, declaration, failed, items, joined, not_a, tool_call, with_filled};
use crate::model::{Ending, Fault, Reply, Tool, ToolCall, ToolResult};

pub struct OpenAiChat;

impl Wire for OpenAiChat {
    fn protocol(&self) -> &'static str {
        "openai"
    }

    fn vendor_url(&self) -> &'static str {
        "https://api.openai.com/v1"
    }

    fn key_variable(&self) -> &'static str {
        "OPENAI_API_KEY"
    }

    fn path(&self, _model: &str) -> Vec<String> {
        vec!["chat".into(), "completions".into()]
    }

    fn own_fields(&self) -> &'static [&'static str] {
        &["messages", "tools"]
    }

    fn request(&self, model: &str, system: &str, history: &[Value], tools: &[Tool]) -> Value {
        let system = (!system.is_empty()).then(|| json!({ "role": "system", "content": system }));
        let function = |tool: &Tool| json!({ "type": "function", "function": declaration(tool, "parameters", &tool.parameters) });
        with_filled(
            json!({ "model": model, "messages": system.iter().chain(history).collect::<Vec<_>>() }),
            [("tools", tools.is_empty(), tools.iter().map(function).collect())],
        )
    }

    fn tool_results(&self, results: &[ToolResult]) -> Vec<Value> {
        results
            .iter()
            .map(|result| json!({ "role": "tool", "tool_call_id": result.call.id, "content": result.text }))
            .collect()
    }

    fn staged_call(&self, call: &ToolCall) -> Value {
        let call = json!({ "id": call.id, "type": "function", "function": { "name": call.name, "arguments": call.arguments } });
        json!({ "role": "assistant", "content": null, "tool_calls": [call] })
    }

    fn read(&self, body: &Value, reply: &mut Reply) -> Result<Vec<Value>, Fault> {
        let Some(choice) = body["choices"].get(0) else {
            return Err(not_a("chat completion", body));
        };
        let message = &choice["message"];
        reply.text = match &message["content"] {
            Value::String(text) => text.clone(),
            parts => joined(items(parts), "/text"),
        };
        let reasoning =
            ["reasoning_content", "reasoning", "thinking"].iter().find_map(|key| message[key].as_str());
        reply.reasoning = reasoning.unwrap_or_default().to_owned();
        reply.tool_calls = items(&message["tool_calls"])
            .iter()
            .chain(message.get("function_call"))
            .filter_map(tool_call)
            .collect();
        reply.input_tokens = body["usage"]["prompt_tokens"].as_u64().unwrap_or(0);
        reply.output_tokens = body["usage"]["completion_tokens"].as_u64().unwrap_or(0);
        let refusal = message["refusal"].as_str().unwrap_or_default();
        reply.text.push_str(refusal);
        reply.ending = match choice["finish_reason"].as_str() {
            Some("content_filter") => Ending::Blocked,
            Some("error") => return Err(failed("error")),
            _ if !refusal.is_empty() => Ending::Refused,
            Some("length") => Ending::CutOff,
            _ => Ending::Answered,
        };
        let mut replayed = json!({ "role": "assistant", "content": reply.text });
        if !items(&message["tool_calls"]).is_empty() {
            replayed["tool_calls"] = message["tool_calls"].clone();
            // Servers that reason between calls want their thoughts back with the results.
            for key in ["reasoning_content", "reasoning_details"] {
                if !message[key].is_null() {
                    replayed[key] = message[key].clone();
                }
            }
        }
        Ok(vec![replayed])
    }
}
