//! Amazon Bedrock's Converse, with a bearer key.

use serde_json::{Value, json};

use super::{
    Wire, arguments, declaration, failed, items, joined, not_a, replayed, tokens, tool_call, with_filled,
};
use crate::model::{Ending, Fault, Reply, Tool, ToolCall, ToolResult};

pub struct Bedrock;

impl Wire for Bedrock {
    fn protocol(&self) -> &'static str {
        "bedrock"
    }

    fn vendor_url(&self) -> &'static str {
        "https://bedrock-runtime.${AWS_REGION}.amazonaws.com"
    }

    fn key_variable(&self) -> &'static str {
        "AWS_BEARER_TOKEN_BEDROCK"
    }

    fn path(&self, model: &str) -> Vec<String> {
        vec!["model".into(), model.into(), "converse".into()]
    }

    fn own_fields(&self) -> &'static [&'static str] {
        &["messages", "system", "toolConfig"]
    }

    fn user(&self, text: &str) -> Value {
        json!({ "role": "user", "content": [{ "text": text }] })
    }

    fn request(&self, _model: &str, system: &str, history: &[Value], tools: &[Tool]) -> Value {
        let spec = |tool: &Tool| json!({ "toolSpec": declaration(tool, "inputSchema", &json!({ "json": tool.parameters })) });
        let specs: Value = tools.iter().map(spec).collect();
        with_filled(
            json!({ "messages": history }),
            [
                ("system", system.is_empty(), json!([{ "text": system }])),
                ("toolConfig", tools.is_empty(), json!({ "tools": specs })),
            ],
        )
    }

    fn tool_results(&self, results: &[ToolResult]) -> Vec<Value> {
        let block = |result: &ToolResult| json!({ "toolResult": { "toolUseId": result.call.id, "content": [{ "text": result.text }] } });
        vec![json!({ "role": "user", "content": results.iter().map(block).collect::<Value>() })]
    }

    fn staged_call(&self, call: &ToolCall) -> Value {
        let call = json!({ "toolUseId": call.id, "name": call.name, "input": arguments(call) });
        json!({ "role": "assistant", "content": [{ "toolUse": call }] })
    }

    fn read(&self, body: &Value, reply: &mut Reply) -> Result<Vec<Value>, Fault> {
        let stop = body["stopReason"].as_str().ok_or_else(|| not_a("Converse reply", body))?;
        let blocks = items(&body["output"]["message"]["content"]);
        reply.text = joined(blocks, "/text");
        reply.reasoning = joined(blocks, "/reasoningContent/reasoningText/text");
        reply.tool_calls = blocks.iter().filter_map(|block| tool_call(&block["toolUse"])).collect();
        reply.input_tokens =
            tokens(&body["usage"], &["inputTokens", "cacheReadInputTokens", "cacheWriteInputTokens"]);
        reply.output_tokens = tokens(&body["usage"], &["outputTokens"]);
        reply.ending = match stop {
            "guardrail_intervened" | "content_filtered" => Ending::Blocked,
            "max_tokens" | "model_context_window_exceeded" => Ending::CutOff,
            "malformed_model_output" | "malformed_tool_use" => return Err(failed(stop)),
            _ => Ending::Answered,
        };
        Ok(replayed(blocks))
    }
}
