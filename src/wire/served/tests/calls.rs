//! Answers, and what is left of them once calls are withheld.

use proptest::prelude::*;

use super::*;
use crate::model::Ending;
use crate::net::MAX_REPLY_BYTES;
use crate::wire::served::DECLINED;

/// What the model says and calls, and then what the application gets.
const CASES: [(&str, &[&str], &str, &[&str]); 6] = [
    ("Hi \"é\"\n\ndata: x", &[], "Hi \"é\"\n\ndata: x", &[]),
    ("", &["look", "find"], "", &["look", "find"]),
    ("On it.", &["wipe", "look", "wipe", "find"], "On it.", &["look", "find"]),
    ("", &["wipe", "look"], "", &["look"]),
    ("On it.", &["wipe"], "On it.", &[]),
    ("", &["wipe", "wipe"], DECLINED, &[]),
];

/// With `SERVED_SAMPLES`, it also writes what checks/vendors/served.py gives to the vendors' SDKs.
#[test]
fn withheld_calls_leave_no_trace() {
    let mut samples = Vec::new();
    for wire in wires() {
        for (said, called, text, left) in CASES {
            let reply = reply(said, called);
            let mut body = wire.answer(&Asked::default(), &reply);
            assert_eq!(read(wire, &body), reply);
            assert_eq!(wire.withhold(&mut body, &is_harmless), called != left);
            let (out, seen) = relayed(wire, stream(wire, &reply), &is_harmless);
            assert_eq!(seen, reply);

            let mut expected = Reply { text: text.into(), ..reply.clone() };
            expected.tool_calls.retain(is_harmless);
            assert_eq!(read(wire, &body), expected);
            assert_eq!(relayed(wire, &out, &|_| true).1, expected);
            for sent in [&out, &body.to_string()] {
                assert!(!sent.contains("wipe"), "{sent}");
                let has_calls =
                    ["\"tool_calls", "tool_use", "function_call"].iter().any(|it| sent.contains(it));
                assert_eq!(has_calls, !left.is_empty(), "{sent}");
            }
            let whole = (wire.answer(&Asked::default(), &reply), stream(wire, &reply), &reply);
            for (body, stream, Reply { text, tool_calls, .. }) in [whole, (body, out, &expected)] {
                let protocol = wire.protocol();
                samples.push(
                    json!({ "protocol": protocol, "body": body, "stream": stream, "text": text, "calls": tool_calls }),
                );
            }
        }
    }
    if let Some(path) = std::env::var_os("SERVED_SAMPLES") {
        std::fs::write(path, json!(samples).to_string()).unwrap();
    }
}

#[test]
fn what_is_left_is_numbered_without_gaps() {
    let pointers = ["/choices/0/delta/tool_calls/0/index", "/output_index", "/index"];
    for (wire, pointer) in wires().into_iter().zip(pointers) {
        let (out, _) =
            relayed(wire, stream(wire, &reply("", &["wipe", "look", "wipe", "find"])), &is_harmless);
        let events = events(&out);
        let mut indexes: Vec<_> =
            events.iter().filter_map(|event| event.pointer(pointer)?.as_u64()).collect();
        indexes.dedup();
        assert_eq!(indexes, [0, 1], "{out}");
        assert!(
            events.iter().enumerate().all(|(at, it)| it.get("sequence_number").is_none_or(|it| it == at))
        );
    }
}

#[test]
fn made_up_ids_differ_between_calls_and_turns() {
    for wire in wires() {
        let reply = Reply { tool_calls: vec![ToolCall::new("look", "{}"); 2], ..Reply::default() };
        let later = Asked { user_texts: vec!["again".into()], ..Asked::default() };
        let calls =
            [Asked::default(), later].map(|asked| read(wire, &wire.answer(&asked, &reply)).tool_calls);
        let ids: std::collections::BTreeSet<_> = calls.iter().flatten().map(|call| &call.id).collect();
        assert_eq!(ids.len(), 4);
    }
}

#[test]
fn text_passes_at_once_and_byte_for_byte() {
    for wire in wires() {
        let spaced =
            stream(wire, &reply("Hi", &[])).replace("data: {", "id: 1\ndata:{ \"new\": 1.0,\ndata: ");
        let mut relay = wire.relay();
        for event in format!(": ping\n\n{spaced}").replace('\n', "\r\n").split_inclusive("\r\n\r\n") {
            assert_eq!(relay.feed(event.as_bytes(), &|_| false), event.as_bytes());
        }
        assert_eq!(relay.reply().text, "Hi");
    }
}

#[test]
fn an_unfinished_call_is_seen_but_never_released() {
    let ends =
        ["\"finish_reason\":\"tool_calls\"", "event: response.output_item.done", "event: content_block_stop"];
    for (wire, end) in wires().into_iter().zip(ends) {
        let reply = reply("", &["look"]);
        let (out, seen) = relayed(wire, stream(wire, &reply).split(end).next().unwrap(), &|_| true);
        assert!(!out.contains("look"), "{out}");
        assert_eq!(seen.tool_calls, reply.tool_calls);
    }
}

#[test]
fn too_much_to_hold_ends_the_stream_with_an_error() {
    for wire in wires() {
        let large = stream(wire, &reply("", &["look"; 2])).replace('é', &"x".repeat(MAX_REPLY_BYTES / 2));
        for sent in [large, "x".repeat(MAX_REPLY_BYTES + 1)] {
            let (out, seen) = relayed(wire, sent, &|_| false);
            assert!(events(&out).last().unwrap()["error"].is_object());
            assert_eq!(seen.ending, Ending::CutOff);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..crate::testing::seeded() })]

    #[test]
    fn where_a_stream_is_cut_changes_nothing(
        wire in 0..3_usize,
        case in 0..CASES.len(),
        line_end in prop::sample::select(vec!["\n", "\r\n", "\r"]),
        size in prop_oneof![1..4_usize, 4..400_usize],
    ) {
        let (wire, reply) = (wires()[wire], reply(CASES[case].0, CASES[case].1));
        let sent = stream(wire, &reply).replace('\n', line_end);
        let mut relay = wire.relay();
        let mut out: Vec<u8> = sent.as_bytes().chunks(size).flat_map(|it| relay.feed(it, &is_harmless)).collect();
        out.extend(relay.finish(&is_harmless));
        prop_assert_eq!(String::from_utf8(out).unwrap(), relayed(wire, &sent, &is_harmless).0);
        prop_assert_eq!(relay.reply(), reply);
    }

    #[test]
    fn no_loss_repeat_or_order_of_events_lets_a_call_through(
        wire in 0..3_usize,
        picks in prop::collection::vec(any::<prop::sample::Index>(), 0..30),
    ) {
        let wire = wires()[wire];
        let whole = stream(wire, &reply("Hi", &["wipe", "look"]));
        let parts: Vec<_> = whole.split_inclusive("\n\n").collect();
        let (out, _) = relayed(wire, picks.iter().map(|pick| *pick.get(&parts)).collect::<String>(), &is_harmless);
        prop_assert!(!out.contains("wipe") && !out.contains("é0"), "{}", out);
    }
}
