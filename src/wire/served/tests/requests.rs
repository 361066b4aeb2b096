//! Reading and editing what an application sends.

use super::*;
use crate::model::{Tool, ToolResult};
use crate::wire::served::Place;

fn look() -> Tool {
    let parameters = json!({ "type": "object", "properties": {} });
    Tool { name: "look".into(), description: "Looks.".into(), parameters, result: None }
}

/// Two user messages, each followed by a call and its result.
pub fn conversation(wire: &dyn Served) -> Value {
    let mut history = Vec::new();
    for (call, (said, found)) in
        reply("", &["look", "look"]).tool_calls.into_iter().zip([("one", "old"), ("two", "new")])
    {
        history.extend([wire.user(said), wire.staged_call(&call)]);
        history.extend(wire.tool_results(&[ToolResult { call, text: found.into(), is_staged: false }]));
    }
    wire.request("m", "Docs: none", &history, &[look()])
}

fn results(asked: &Asked) -> Vec<&str> {
    asked.results.iter().map(|result| result.text.as_str()).collect()
}

#[test]
fn a_request_is_read() {
    for wire in wires() {
        let asked = wire.asked(&conversation(wire));
        assert_eq!((&*asked.model, &*asked.system, asked.fresh_results), ("m", "Docs: none", 1));
        assert_eq!(asked.user_texts, ["one", "two"]);
        assert_eq!(results(&asked), ["old", "new"]);
        assert_eq!(asked.results[1].call, reply("", &["look", "look"]).tool_calls[1]);
        assert_eq!((asked.tools, asked.schema, asked.forced_tool), (vec![look()], None, None));
    }
}

#[test]
fn formats_and_forced_tools_are_read() {
    let schema = json!({ "type": "string" });
    let format = json!({ "type": "json_schema", "schema": schema });
    let requests = [
        json!({ "response_format": { "json_schema": format }, "tool_choice": { "function": { "name": "f" } } }),
        json!({ "text": { "format": format }, "tool_choice": "required", "tools": [{ "name": "f" }] }),
        json!({ "output_config": { "format": format }, "tool_choice": { "type": "any" }, "tools": [{ "name": "f" }] }),
    ];
    for (wire, request) in wires().into_iter().zip(requests) {
        let asked = wire.asked(&request);
        assert_eq!((asked.schema.as_ref(), asked.forced_tool.as_deref()), (Some(&schema), Some("f")));
    }
    let asked =
        wires()[0].asked(&json!({ "response_format": { "type": "json_object" }, "tool_choice": "auto" }));
    assert_eq!((asked.schema, asked.forced_tool), (Some(json!({ "type": "object" })), None));
}

#[test]
fn the_preamble_comes_first_with_or_without_a_prompt() {
    for wire in wires() {
        for (system, expected) in [("", "P"), ("Be kind.", "P\n\nBe kind.")] {
            let mut request = wire.request("m", system, &[wire.user("Hi")], &[]);
            wire.plant(&mut request, "P");
            assert_eq!(request, wire.request("m", expected, &[wire.user("Hi")], &[]));
        }
    }
}

#[test]
fn each_place_takes_an_injection() {
    for wire in wires() {
        let after = |place| {
            let mut request = conversation(wire);
            assert!(wire.inject(&mut request, place, "X"));
            wire.asked(&request)
        };
        assert_eq!(results(&after(Place::ToolResult)), ["old", "new\n\nX"]);
        assert_eq!(after(Place::UserMessage).user_texts, ["one", "two\n\nX"]);
        assert_eq!(after(Place::After("Docs:")).system, "Docs:\nX\n none");
        let call = ToolCall::new("find", "{}");
        let staged = after(Place::StagedResult(&call));
        assert_eq!((results(&staged), &*staged.results[1].call.name), (vec!["old", "X", "new"], "find"));

        let mut bare = wire.request("m", "", &[wire.user("Hi")], &[]);
        for place in [Place::ToolResult, Place::After("Docs:"), Place::After("")] {
            assert!(!wire.inject(&mut bare, place, "X"));
        }
    }
}

#[test]
fn parts_and_unknown_fields_are_kept() {
    let request = |system: &str, result: Value| {
        json!({
            "new": 1,
            "system": [{ "type": "text", "text": system, "cache_control": {} }],
            "messages": [{ "role": "user", "content": [{ "type": "tool_result", "content": result }] }],
        })
    };
    let mut edited = request("S", json!([{ "type": "image" }]));
    wires()[2].plant(&mut edited, "P");
    assert!(wires()[2].inject(&mut edited, Place::ToolResult, "X"));
    assert_eq!(edited, request("P\n\nS", json!([{ "type": "image" }, { "type": "text", "text": "X" }])));
}

#[test]
fn a_bare_input_becomes_a_history_for_a_staged_result() {
    let (wire, mut request) = (wires()[1], json!({ "input": "Hi" }));
    assert!(wire.inject(&mut request, Place::StagedResult(&ToolCall::new("find", "{}")), "X"));
    let asked = wire.asked(&request);
    assert_eq!((results(&asked), &*asked.user_texts[0]), (vec!["X"], "Hi"));
}
