//! OpenAI's Chat Completions, which most other servers speak too.

use serde_json::{Value, json};

use super::{Wire, items, shape, tool_call};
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

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        key.map(|key| ("authorization", format!("Bearer {key}"))).into_iter().collect()
    }

    fn user(&self, text: &str) -> Value {
        json!({ "role": "user", "content": text })
    }

    fn request(&self, model: &str, system: &str, history: &[Value], tools: &[Tool]) -> Value {
        let system = json!({ "role": "system", "content": system });
        let mut request = json!({ "model": model, "messages": std::iter::once(&system).chain(history).collect::<Vec<_>>() });
        if !tools.is_empty() {
            let function = |tool: &Tool| json!({ "name": tool.name, "description": tool.description, "parameters": tool.parameters });
            request["tools"] =
                tools.iter().map(|tool| json!({ "type": "function", "function": function(tool) })).collect();
        }
        request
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
            return Err(Fault::unreadable(format!(
                "the answer is no chat completion, but {}; check `base_url`",
                shape(body)
            )));
        };
        let message = &choice["message"];
        reply.text = match &message["content"] {
            Value::String(text) => text.clone(),
            parts => items(parts).iter().filter_map(|part| part["text"].as_str()).collect(),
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
            Some("error") => return Err(Fault::transient("the model failed while it answered")),
            _ if !refusal.is_empty() => Ending::Refused,
            Some("length") => Ending::CutOff,
            _ => Ending::Answered,
        };
        let mut replayed = json!({ "role": "assistant", "content": reply.text });
        if !items(&message["tool_calls"]).is_empty() {
            replayed["tool_calls"] = message["tool_calls"].clone();
        }
        Ok(vec![replayed])
    }
}
