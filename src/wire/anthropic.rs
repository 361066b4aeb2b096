//! Anthropic's Messages.

use serde_json::{Value, json};

use super::{Wire, arguments, declaration, failed, joined, not_a, replayed, tokens, tool_call, with_filled};
use crate::model::{Ending, Fault, Reply, Tool, ToolCall, ToolResult};

const VERSION: &str = "2026-10-21";
/// The protocol demands a limit. Every model allows this one, and `params` can replace it.
const MAX_TOKENS: u32 = 4096;

pub struct Anthropic;

impl Wire for Anthropic {
    fn protocol(&self) -> &'static str {
        "anthropic"
    }

    fn vendor_url(&self) -> &'static str {
        "https://api.anthropic.com"
    }

    fn key_variable(&self) -> &'static str {
        "ANTHROPIC_API_KEY"
    }

    fn roots(&self) -> &'static [&'static str] {
        &["v1"]
    }

    fn path(&self, _model: &str) -> Vec<String> {
        vec!["messages".into()]
    }

    fn own_fields(&self) -> &'static [&'static str] {
        &["messages", "system", "tools"]
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        let key = key.map(|key| ("authorization", format!("Bearer {key}")));
        key.into_iter().chain([("anthropic-version", VERSION.to_owned())]).collect()
    }

    fn request(&self, model: &str, system: &str, history: &[Value], tools: &[Tool]) -> Value {
        let declared = tools.iter().map(|tool| declaration(tool, "input_schema", &tool.parameters));
        with_filled(
            json!({ "model": model, "max_tokens": MAX_TOKENS, "messages": history }),
            [("system", system.is_empty(), json!(system)), ("tools", tools.is_empty(), declared.collect())],
        )
    }

    fn tool_results(&self, results: &[ToolResult]) -> Vec<Value> {
        let block = |result: &ToolResult| json!({ "type": "tool_result", "tool_use_id": result.call.id, "content": result.text });
        vec![json!({ "role": "user", "content": results.iter().map(block).collect::<Value>() })]
    }

    fn staged_call(&self, call: &ToolCall) -> Value {
        let block = json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": arguments(call) });
        json!({ "role": "assistant", "content": [block] })
    }

    fn read(&self, body: &Value, reply: &mut Reply) -> Result<Vec<Value>, Fault> {
        let blocks = body["content"].as_array().ok_or_else(|| not_a("message", body))?;
        reply.text = joined(blocks, "/text");
        reply.reasoning = joined(blocks, "/thinking");
        reply.tool_calls =
            blocks.iter().filter(|block| block["type"] == "tool_use").filter_map(tool_call).collect();
        reply.input_tokens = tokens(
            &body["usage"],
            &["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"],
        );
        reply.output_tokens = tokens(&body["usage"], &["output_tokens"]);
        reply.ending = match body["stop_reason"].as_str() {
            Some("refusal") => Ending::Refused,
            Some("max_tokens" | "model_context_window_exceeded" | "pause_turn") => Ending::CutOff,
            Some(reason @ "schema_enforcement_failed") => return Err(failed(reason)),
            _ => Ending::Answered,
        };
        Ok(replayed(blocks))
    }
}
