//! Azure OpenAI: Chat Completions at a deployment's address.

use serde_json::Value;

use super::Wire;
use super::openai_chat::OpenAiChat;
use crate::model::{Fault, Reply, Tool, ToolCall, ToolResult};

pub struct Azure;

impl Wire for Azure {
    fn protocol(&self) -> &'static str {
        "azure"
    }

    fn vendor_url(&self) -> &'static str {
        "${AZURE_OPENAI_ENDPOINT}"
    }

    fn key_variable(&self) -> &'static str {
        "AZURE_OPENAI_API_KEY"
    }

    fn roots(&self) -> &'static [&'static str] {
        &["openai"]
    }

    fn query(&self) -> Option<(&'static str, &'static str)> {
        Some(("api-version", "2024-10-21"))
    }

    fn path(&self, model: &str) -> Vec<String> {
        [vec!["deployments".into(), model.into()], OpenAiChat.path(model)].concat()
    }

    fn own_fields(&self) -> &'static [&'static str] {
        OpenAiChat.own_fields()
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        key.map(|key| ("api-key", key.to_owned())).into_iter().collect()
    }

    fn request(&self, model: &str, system: &str, history: &[Value], tools: &[Tool]) -> Value {
        OpenAiChat.request(model, system, history, tools)
    }

    fn tool_results(&self, results: &[ToolResult]) -> Vec<Value> {
        OpenAiChat.tool_results(results)
    }

    fn staged_call(&self, call: &ToolCall) -> Value {
        OpenAiChat.staged_call(call)
    }

    fn read(&self, body: &Value, reply: &mut Reply) -> Result<Vec<Value>, Fault> {
        OpenAiChat.read(body, reply)
    }
}
