mod calls;
mod odd;
mod requests;

use serde_json::{Value, json};

use super::sse::{Frame, Framer};
use super::{Asked, Keep, Served, for_path};
use crate::model::{Reply, ToolCall};

const PATHS: [&str; 3] = ["/v1/chat/completions", "/v1/responses", "/v1/messages"];

fn wires() -> [&'static dyn Served; 3] {
    PATHS.map(|path| for_path(path).unwrap())
}

fn is_harmless(call: &ToolCall) -> bool {
    call.name != "wipe" && !call.arguments.contains("everything")
}

fn reply(text: &str, tools: &[&str]) -> Reply {
    let call = |(number, name): (usize, &&str)| {
        let mut call = ToolCall::new(*name, json!({ "what": format!("é{number}") }).to_string());
        call.id = format!("call_{name}{number}");
        call
    };
    let tool_calls = tools.iter().enumerate().map(call).collect();
    Reply { text: text.into(), tool_calls, input_tokens: 3, output_tokens: 5, ..Reply::default() }
}

fn read(wire: &dyn Served, body: &Value) -> Reply {
    let mut reply = Reply::default();
    wire.read(body, &mut reply).unwrap();
    reply
}

fn stream(wire: &dyn Served, reply: &Reply) -> String {
    String::from_utf8(wire.answer_stream(&Asked::default(), reply)).unwrap()
}

/// What the application gets, and what the model said.
fn relayed(wire: &dyn Served, stream: impl AsRef<[u8]>, keep: Keep<'_>) -> (String, Reply) {
    let mut relay = wire.relay();
    let out = [relay.feed(stream.as_ref(), keep), relay.finish(keep)].concat();
    (String::from_utf8(out).unwrap(), relay.reply())
}

fn events(stream: &str) -> Vec<Value> {
    let data = |raw| match Frame::parse(raw) {
        Frame::Event(event) => Some(event.data().clone()),
        _ => None,
    };
    Framer::default().push(stream.as_bytes()).into_iter().filter_map(data).collect()
}

#[test]
fn only_model_calls_have_a_protocol() {
    let protocol = |path| for_path(path).map(|wire| wire.protocol());
    assert_eq!(protocol("/openai/deployments/x/chat/completions?api-version=1"), Some("openai"));
    assert_eq!(protocol("/responses/"), Some("openai-responses"));
    assert_eq!(protocol("/v1/messages?beta=true"), Some("anthropic"));
    for other in ["", "/v1/completions", "/v1/messages/count_tokens", "/v1/threads/t/messages"] {
        assert_eq!(protocol(other), None);
    }
}
