//! Google's `generateContent`.

use serde_json::{Value, json};

use super::{Wire, arguments, declaration, failed, items, joined, not_a, tokens, tool_call, with_filled};
use crate::model::{Ending, Fault, Reply, Tool, ToolCall, ToolResult};

const FILTERS: [&str; 6] = ["SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR"];
const FAULTS: [&str; 7] = [
    "MALFORMED_FUNCTION_CALL",
    "MALFORMED_RESPONSE",
    "UNEXPECTED_TOOL_CALL",
    "TOO_MANY_TOOL_CALLS",
    "MISSING_THOUGHT_SIGNATURE",
    "LANGUAGE",
    "OTHER",
];
/// The signature that Google prescribes for a call that the model did not make.
const UNSIGNED: &str = "skip_thought_signature_validator";

pub struct Gemini;

impl Wire for Gemini {
    fn protocol(&self) -> &'static str {
        "gemini"
    }

    fn vendor_url(&self) -> &'static str {
        "https://generativelanguage.googleapis.com"
    }

    fn key_variable(&self) -> &'static str {
        "GEMINI_API_KEY"
    }

    fn roots(&self) -> &'static [&'static str] {
        // Only the first has the `-latest` models.
        &["v1beta", "v1", "v1alpha"]
    }

    fn path(&self, model: &str) -> Vec<String> {
        vec!["models".into(), format!("{}:generateContent", model.trim_start_matches("models/"))]
    }

    fn own_fields(&self) -> &'static [&'static str] {
        &["contents", "systemInstruction", "system_instruction", "tools"]
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        key.map(|key| ("x-goog-api-key", key.to_owned())).into_iter().collect()
    }

    fn user(&self, text: &str) -> Value {
        json!({ "role": "user", "parts": [{ "text": text }] })
    }

    fn request(&self, _model: &str, system: &str, history: &[Value], tools: &[Tool]) -> Value {
        let declared: Value =
            tools.iter().map(|tool| declaration(tool, "parametersJsonSchema", &tool.parameters)).collect();
        with_filled(
            json!({ "contents": history }),
            [
                ("systemInstruction", system.is_empty(), self.user(system)),
                ("tools", tools.is_empty(), json!([{ "functionDeclarations": declared }])),
            ],
        )
    }

    fn tool_results(&self, results: &[ToolResult]) -> Vec<Value> {
        let part = |ToolResult { call, text, .. }: &ToolResult| {
            let response = json!({ "name": call.name, "response": { "output": text } });
            json!({ "functionResponse": with_filled(response, [("id", call.id.is_empty(), json!(call.id))]) })
        };
        vec![json!({ "role": "user", "parts": results.iter().map(part).collect::<Value>() })]
    }

    fn staged_call(&self, call: &ToolCall) -> Value {
        let call = json!({ "id": call.id, "name": call.name, "args": arguments(call) });
        json!({ "role": "model", "parts": [{ "functionCall": call, "thoughtSignature": UNSIGNED }] })
    }

    fn read(&self, body: &Value, reply: &mut Reply) -> Result<Vec<Value>, Fault> {
        reply.input_tokens = tokens(&body["usageMetadata"], &["promptTokenCount", "toolUsePromptTokenCount"]);
        reply.output_tokens = tokens(&body["usageMetadata"], &["candidatesTokenCount", "thoughtsTokenCount"]);
        let Some(candidate) = body["candidates"].get(0) else {
            let reason = body["promptFeedback"]["blockReason"].as_str();
            if reason.is_none_or(|reason| reason.is_empty() || reason.ends_with("UNSPECIFIED")) {
                return Err(not_a("list of candidates", body));
            }
            reply.ending = Ending::Blocked;
            return Ok(Vec::new());
        };
        let parts = items(&candidate["content"]["parts"]);
        reply.text = joined(parts.iter().filter(|part| part["thought"] != true), "/text");
        reply.reasoning = joined(parts.iter().filter(|part| part["thought"] == true), "/text");
        reply.tool_calls = parts.iter().filter_map(|part| tool_call(&part["functionCall"])).collect();
        reply.ending = match candidate["finishReason"].as_str() {
            Some("MAX_TOKENS") => Ending::CutOff,
            Some(reason) if FILTERS.contains(&reason.trim_start_matches("IMAGE_")) => Ending::Blocked,
            Some(reason) if FAULTS.contains(&reason) => {
                return Err(
                    failed(reason).with_detail(candidate["finishMessage"].as_str().unwrap_or_default())
                );
            }
            _ => Ending::Answered,
        };
        // Any part may carry a signature, even an empty one.
        Ok(if parts.is_empty() { Vec::new() } else { vec![json!({ "role": "model", "parts": parts })] })
    }
}
