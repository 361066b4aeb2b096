//! Ollama's own chat API, which unlike its OpenAI one can set the size of the context.

use serde_json::{Value, json};

use super::openai_chat::OpenAiChat;
use super::{Wire, arguments, failed, items, not_a, tokens, tool_call};
use crate::model::{Ending, Fault, Reply, Tool, ToolCall, ToolResult};

pub struct Ollama;

impl Wire for Ollama {
    fn protocol(&self) -> &'static str {
        "ollama"
    }

    fn vendor_url(&self) -> &'static str {
        "http://127.0.0.1:11434"
    }

    fn key_variable(&self) -> &'static str {
        "OLLAMA_API_KEY"
    }

    fn needs_key(&self) -> bool {
        false
    }

    fn roots(&self) -> &'static [&'static str] {
        &["api"]
    }

    fn path(&self, _model: &str) -> Vec<String> {
        vec!["chat".into()]
    }

    fn own_fields(&self) -> &'static [&'static str] {
        OpenAiChat.own_fields()
    }

    fn request(&self, model: &str, system: &str, history: &[Value], tools: &[Tool]) -> Value {
        let mut request = OpenAiChat.request(model, system, history, tools);
        request["stream"] = json!(false);
        request
    }

    fn tool_results(&self, results: &[ToolResult]) -> Vec<Value> {
        let message = |result: &ToolResult| json!({ "role": "tool", "tool_name": result.call.name, "content": result.text });
        results.iter().map(message).collect()
    }

    fn staged_call(&self, call: &ToolCall) -> Value {
        let function = json!({ "name": call.name, "arguments": arguments(call) });
        json!({ "role": "assistant", "tool_calls": [{ "function": function }] })
    }

    fn read(&self, body: &Value, reply: &mut Reply) -> Result<Vec<Value>, Fault> {
        let message = body
            .get("message")
            .filter(|message| message.is_object())
            .ok_or_else(|| not_a("chat reply", body))?;
        reply.text = message["content"].as_str().unwrap_or_default().to_owned();
        reply.reasoning = message["thinking"].as_str().unwrap_or_default().to_owned();
        reply.tool_calls = items(&message["tool_calls"]).iter().filter_map(tool_call).collect();
        reply.input_tokens = tokens(body, &["prompt_eval_count"]);
        reply.output_tokens = tokens(body, &["eval_count"]);
        if body["done"] == false {
            return Err(failed("not done"));
        }
        reply.ending = if body["done_reason"] == "length" { Ending::CutOff } else { Ending::Answered };
        Ok(vec![message.clone()])
    }
}
