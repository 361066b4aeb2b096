//! OpenAI's Responses. The vendor is asked to store nothing, so each request holds the whole history.

use serde_json::{Value, json};

use super::{Wire, declaration, failed, items, joined, not_a, tool_call, with_filled};
use crate::model::{Ending, Fault, Reply, Tool, ToolCall, ToolResult};

pub struct OpenAiResponses;

impl Wire for OpenAiResponses {
    fn protocol(&self) -> &'static str {
        "openai-responses"
    }

    fn vendor_url(&self) -> &'static str {
        "https://api.openai.com/v1"
    }

    fn key_variable(&self) -> &'static str {
        "OPENAI_API_KEY"
    }

    fn path(&self, _model: &str) -> Vec<String> {
        vec!["responses".into()]
    }

    fn own_fields(&self) -> &'static [&'static str] {
        &["input", "instructions", "tools"]
    }

    fn request(&self, model: &str, system: &str, history: &[Value], tools: &[Tool]) -> Value {
        let function = |tool: &Tool| {
            let mut function = declaration(tool, "parameters", &tool.parameters);
            function["type"] = json!("function");
            // Strict mode would rewrite or reject the user's schema.
            function["strict"] = json!(false);
            function
        };
        with_filled(
            json!({ "model": model, "input": history, "store": false }),
            [
                ("instructions", system.is_empty(), json!(system)),
                ("tools", tools.is_empty(), tools.iter().map(function).collect()),
            ],
        )
    }

    fn tool_results(&self, results: &[ToolResult]) -> Vec<Value> {
        let output = |result: &ToolResult| json!({ "type": "function_call_output", "call_id": result.call.id, "output": result.text });
        results.iter().map(output).collect()
    }

    fn staged_call(&self, call: &ToolCall) -> Value {
        json!({ "type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments })
    }

    fn read(&self, body: &Value, reply: &mut Reply) -> Result<Vec<Value>, Fault> {
        let output = body["output"].as_array().ok_or_else(|| not_a("response", body))?;
        let of = |kind: &'static str| output.iter().filter(move |item| item["type"] == kind);
        let parts = || of("message").flat_map(|message| items(&message["content"]));
        let refusal = joined(parts(), "/refusal");
        reply.text = joined(parts(), "/text") + &refusal;
        let thoughts =
            of("reasoning").flat_map(|item| items(&item["summary"]).iter().chain(items(&item["content"])));
        reply.reasoning = joined(thoughts, "/text");
        reply.tool_calls = output.iter().filter_map(call_in).collect();
        reply.input_tokens = body["usage"]["input_tokens"].as_u64().unwrap_or(0);
        reply.output_tokens = body["usage"]["output_tokens"].as_u64().unwrap_or(0);
        reply.ending = match body["status"].as_str() {
            Some("incomplete") if body["incomplete_details"]["reason"] == "content_filter" => Ending::Blocked,
            Some(status @ ("failed" | "cancelled")) => return Err(failed(status)),
            Some("queued" | "in_progress") => {
                return Err(Fault::rejected("the response is not finished; remove `params.background`"));
            }
            _ if !refusal.is_empty() => Ending::Refused,
            Some("incomplete") => Ending::CutOff,
            _ => Ending::Answered,
        };
        Ok(self_contained(output))
    }
}

/// Whether an item asks the client to run something: a function, a custom tool, a shell, a patch.
pub fn is_call(item: &Value) -> bool {
    let kind = item["type"].as_str().unwrap_or_default();
    matches!(kind, "function_call" | "custom_tool_call" | "mcp_approval_request")
        || (kind.ends_with("_call") && item["call_id"].is_string())
}

/// A built-in tool has no name, so it goes by its type.
pub fn call_in(item: &Value) -> Option<ToolCall> {
    if !is_call(item) {
        return None;
    }
    tool_call(item).or_else(|| {
        let name = item["type"].as_str()?.strip_suffix("_call")?;
        let input = ["action", "actions", "operation", "arguments"].iter().find_map(|key| item.get(key));
        tool_call(&json!({ "name": name, "input": input?, "id": item["call_id"] }))
            .filter(|_| !matches!(name, "function" | "custom_tool"))
    })
}

/// Reasoning without its content is a mere reference, to an item that was not stored. It is
/// dropped, and so are the ids that tie the other items to it.
fn self_contained(output: &[Value]) -> Vec<Value> {
    let is_reference = |item: &Value| {
        item["type"] == "reasoning"
            && !item["encrypted_content"].is_string()
            && items(&item["content"]).is_empty()
    };
    let mut kept: Vec<Value> = output.iter().filter(|item| !is_reference(item)).cloned().collect();
    if kept.len() < output.len() {
        for item in
            kept.iter_mut().filter(|item| item["type"] != "reasoning").filter_map(Value::as_object_mut)
        {
            item.remove("id");
        }
    }
    kept
}
