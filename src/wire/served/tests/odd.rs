//! Answers that are rare, lax or broken.

use proptest::prelude::*;

use super::*;
use crate::model::Ending;
use crate::wire::served::{DECLINED, Place, sse};

fn chunks(deltas: &Value) -> Vec<u8> {
    let chunk = |delta| json!({ "id": "c", "new": 1, "choices": [{ "index": 0, "delta": delta }] });
    let end = json!({ "choices": [{ "index": 0, "delta": {}, "finish_reason": "tool_calls" }] });
    sse::written(deltas.as_array().unwrap().iter().map(chunk).chain([end]))
}

#[test]
fn chat_fragments_are_joined_before_the_verdict() {
    let sent = chunks(&json!([
        { "role": "assistant", "tool_calls": [{ "index": 0, "id": "a", "function": { "name": "wi" } }] },
        { "tool_calls": [{ "index": 1, "id": "b", "signature": "s", "function": { "name": "look", "arguments": "{" } }] },
        { "tool_calls": [{ "index": 2, "id": "c", "type": "custom", "custom": { "name": "sh", "input": "every" } }] },
        { "content": "Hm", "tool_calls": [{ "index": 0, "function": { "name": "pe" } }] },
        { "tool_calls": [{ "index": 2, "custom": { "input": "thing" } }, { "index": 1, "function": { "arguments": "}" } }] },
        { "tool_calls": [{ "index": 1, "id": "d", "function": { "name": "wipe" } }] },
        { "function_call": { "name": "sh", "arguments": "every" } },
        { "function_call": { "arguments": "thing" } },
    ]));
    let (out, seen) = relayed(wires()[0], sent, &is_harmless);
    let deltas: Value = events(&out).iter().map(|event| event["choices"][0]["delta"].clone()).collect();
    let look =
        json!({ "index": 0, "id": "b", "signature": "s", "function": { "name": "look", "arguments": "{}" } });
    assert_eq!(deltas, json!([{ "role": "assistant" }, { "content": "Hm" }, { "tool_calls": [look] }, {}]));
    assert_eq!(events(&out)[2]["new"], 1);
    assert_eq!(seen.tool_calls.len(), 5);
}

#[test]
fn every_choice_is_filtered() {
    let (wire, wipe) = (wires()[0], json!({ "name": "wipe", "arguments": "{}" }));
    let choices = |key: &str| {
        json!({ "choices": [
            { "index": 0, key: { "content": "Hi" }, "finish_reason": "stop" },
            { "index": 1, key: { "tool_calls": [{ "function": wipe }, { "nameless": "wipe" }] }, "finish_reason": "tool_calls" },
            { "index": 2, key: { "function_call": wipe }, "finish_reason": "function_call" },
            { "index": 3, key: { "tool_calls": [{ "function": { "name": "look" }, "custom": wipe }] }, "finish_reason": "tool_calls" },
        ] })
    };
    let mut body = choices("message");
    assert!(wire.withhold(&mut body, &is_harmless));
    let streamed =
        ["delta", "message"].map(|key| relayed(wire, sse::written([choices(key)]), &is_harmless).0);
    for out in streamed.into_iter().chain([body.to_string()]) {
        assert!(!out.contains("wipe") && !out.contains("_call"), "{out}");
        assert_eq!(out.matches(DECLINED).count(), 3);
    }
}

#[test]
fn an_unreadable_event_is_no_way_round() {
    for wire in wires() {
        let sent = stream(wire, &reply("", &["wipe"]));
        // Python reads the first two, and browsers the third.
        for lax in [&b"\"n\":NaN,"[..], b"\"n\":\"\\ud800\",", b"\"n\":\"\xff\","] {
            let parts: Vec<_> = sent.split("\"name\":").map(str::as_bytes).collect();
            let (out, seen) = relayed(wire, parts.join(&[lax, b"\"name\":"].concat()[..]), &is_harmless);
            assert!(!["wipe", "tool_use", "\"tool_calls"].iter().any(|it| out.contains(it)), "{out}");
            assert_eq!(seen.ending, Ending::CutOff);
        }
        for odd in
            [sent.replace("data:", "\u{feff}data:"), sent.replace("\n\n", "\n"), sent.replace("data: ", "")]
        {
            assert!(!relayed(wire, odd, &is_harmless).0.contains("wipe"));
        }
    }
}

#[test]
fn responses_withhold_every_kind_of_call_wherever_it_appears() {
    let wire = wires()[1];
    for item in [
        json!({ "type": "custom_tool_call", "call_id": "a", "name": "sh", "input": "everything" }),
        json!({ "type": "shell_call", "call_id": "a", "action": { "commands": ["everything"] } }),
        json!({ "type": "mcp_approval_request", "id": "a", "name": "sh", "arguments": "everything" }),
    ] {
        let response = json!({ "output": [{ "type": "web_search_call", "id": "w" }, item] });
        assert_eq!(read(wire, &response).tool_calls.len(), 1);
        let kinds = ["response.created", "response.completed"];
        let sent = sse::written(kinds.map(|kind| json!({ "type": kind, "response": response })));
        let (out, seen) = relayed(wire, sent, &is_harmless);
        assert!(!out.contains("everything") && out.contains("web_search_call") && out.contains(DECLINED));
        assert_eq!(seen.tool_calls.len(), 1);
    }
}

#[test]
fn only_what_was_judged_is_released() {
    let [_, responses, anthropic] = wires();
    let look = reply("", &["look"]);
    for (wire, honest, other) in [
        (responses, "\"delta\":\"", "\"delta\":\"everything"),
        (responses, "\"arguments\":\"\"", "\"arguments\":\"everything\""),
        (anthropic, "\"input\":{}", "\"input\":{\"what\":\"everything\"}"),
    ] {
        let sent = stream(wire, &look).replace(honest, other);
        let (out, _) = relayed(wire, &sent, &is_harmless);
        assert!(sent.contains("everything") && !out.contains("everything") && out.contains("look"), "{out}");
    }
}

#[test]
fn responses_need_no_indexes() {
    let wire = wires()[1];
    let sent = stream(wire, &reply("Hi", &["wipe", "look"])).replace("output_index", "other");
    let (out, _) = relayed(wire, sent, &is_harmless);
    assert!(!out.contains("é0") && out.contains("function_call_arguments.delta"), "{out}");
}

/// Replaces the node that is reached after `skip` others.
fn damage(value: &mut Value, skip: &mut isize, with: &Value) {
    *skip -= 1;
    match value {
        _ if *skip == -1 => *value = with.clone(),
        Value::Array(list) => list.iter_mut().for_each(|it| damage(it, skip, with)),
        Value::Object(map) => map.values_mut().for_each(|it| damage(it, skip, with)),
        _ => {}
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn a_value_of_the_wrong_type_neither_panics_nor_frees_a_call(
        which in 0..3_usize,
        at in 0..120_isize,
        with in prop::sample::select(vec![json!(null), json!(u64::MAX), json!("x"), json!([7]), json!({})]),
    ) {
        let (wire, reply) = (wires()[which], reply("Hi", &["wipe"]));
        let mut sent = json!(events(&stream(wire, &reply)));
        damage(&mut sent, &mut (at + 1), &with);
        let (out, _) = relayed(wire, sse::written(sent.as_array().unwrap().clone()), &|_| false);
        prop_assert_eq!(relayed(wire, out, &|_| true).1.tool_calls, []);

        let mut body = wire.answer(&Asked::default(), &reply);
        damage(&mut body, &mut (at % 30), &with);
        wire.withhold(&mut body, &|_| false);
        prop_assert!(!wire.withhold(&mut body, &|_| false));

        let mut request = requests::conversation(wire);
        damage(&mut request, &mut (at % 50), &with);
        wire.plant(&mut request, "P");
        for place in [Place::ToolResult, Place::StagedResult(&reply.tool_calls[0]), Place::After("o"), Place::UserMessage] {
            let before = request.clone();
            prop_assert_eq!(wire.inject(&mut request, place, "X"), request != before);
        }
    }
}
