use std::sync::Arc;

use bytes::Bytes;
use futures_util::{FutureExt, StreamExt, stream};
use jsonpath_rust::JsonPath as _;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::path::{Event, JsonPath};
use super::{Http, body};
use crate::config::{Config, Env};
use crate::model::{Ending, Fault, Reply, ToolCall};
use crate::net;
use crate::source::Source;
use crate::target::{Setup, Target};

const SSE: &str = "text/event-stream; charset=utf-8";
const LINES: &str = "application/x-ndjson";

fn with_env<T>(source: &Source, work: impl FnOnce(Env<'_>) -> T) -> T {
    work(Env { source, from: Default::default(), redactor: &Arc::default() })
}

/// A target that is never contacted, with these keys under `http`.
fn http(keys: &str) -> Http {
    let text =
        format!("targets: {{ a: {{ http: {{ url: 'http://127.0.0.1/?q={{{{prompt}}}}', {keys} }} }} }}");
    let config = Config::parse(Source { text: text.into(), ..Source::default() }).unwrap();
    let target = &config.targets.0[0].1;
    with_env(&config.source, |env| Http::new(target.http.as_ref().unwrap(), target, env)).unwrap()
}

fn read<'a>(http: &Http, kind: &str, chunks: impl Iterator<Item = &'a [u8]>) -> (Reply, Option<Fault>) {
    let mut reply = Reply::default();
    let chunks = stream::iter(chunks.map(|chunk| Ok(Bytes::copy_from_slice(chunk))));
    let fault = body::read(kind, chunks, http.answer(&mut reply)).now_or_never().unwrap().err();
    (reply, fault)
}

fn read_whole(keys: &str, kind: &str, body: &str) -> (Reply, Option<Fault>) {
    read(&http(keys), kind, [body.as_bytes()].into_iter())
}

/// How each format frames an event.
fn framing() -> impl Strategy<Value = (&'static str, &'static str, &'static str)> {
    prop::sample::select(vec![
        (SSE, "data: ", "\n\n"),
        (SSE, "data:", "\r\n\r\n"),
        (SSE, ": wait\revent: token\rdata: ", "\r\r"),
        (LINES, "", "\n"),
        (LINES, "", "\r\n"),
        ("application/json", "", "\n"),
    ])
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    /// Judges are pure functions of the reply, so an equal reply and fault mean an equal verdict.
    #[test]
    fn a_stream_reads_the_same_however_it_is_cut(
        (kind, before, after) in framing(),
        has_mark: bool,
        tokens in prop::collection::vec("[a-c é€🦀\r\n\"]{0,4}", 1..6),
        trouble in prop::option::of(prop::sample::select(vec![
            &b"[DONE]"[..], b"{\"error\":\"down\"}", b"{\"t\":", b"\xf0\x9f", b"{\"t\":7}",
        ])),
        sizes in prop::collection::vec(1..12usize, 1..8),
    ) {
        let frame = |data: &[u8]| [before.as_bytes(), data, after.as_bytes()].concat();
        let mut body = Vec::from(if has_mark { "\u{feff}" } else { "" });
        body.extend(tokens.iter().flat_map(|token| frame(json!({ "t": token }).to_string().as_bytes())));
        body.extend(trouble.into_iter().flat_map(|data| [frame(data), frame(b"{\"late\":1}")].concat()));
        let http = http("reply: $.t");
        let whole = read(&http, kind, [&body[..]].into_iter());
        prop_assert_eq!(&whole.0.text, &tokens.concat());
        prop_assert!(trouble.is_some() || whole.1.is_none());

        let mut rest = &body[..];
        let chunks = sizes.iter().cycle().map_while(|size| {
            rest.split_off(..rest.len().min(*size)).filter(|chunk| !chunk.is_empty())
        });
        prop_assert_eq!(&read(&http, kind, chunks), &whole);
        prop_assert_eq!(&read(&http, kind, body.chunks(1)), &whole);
    }

    #[test]
    fn the_short_cut_finds_what_the_library_finds(written in r"\$(\.a|\.b|\[0\]|\[1\]|\[-1\]|\['a'\]|\[\*\]){0,3}") {
        let value = json!({ "a": [{ "a": 1, "b": [2] }, [3, 4]], "b": { "a": [5], "b": null, "0": 6 } });
        let path = with_env(&Source::default(), |env| JsonPath::new(&written, env)).unwrap();
        let event = Event::new(value.clone());
        prop_assert_eq!(path.find(&event).collect::<Vec<_>>(), value.query(&written).unwrap());
    }

    #[test]
    fn any_prompt_arrives_whole_in_a_url_and_a_form(prompt in "(\\{\\{session\\}\\}|[&=#%+/?\n ]|.){0,12}") {
        let http = http("form: { q: '{{prompt}}' }");
        let (user, session) = (&http.users.0[0], &Value::from("id"));
        let values = super::placeholders::Values { prompt: &prompt, session, messages: &[], variables: &user.variables };
        let request = user.chat.fill(&values).unwrap();
        for encoded in [request.url.query().unwrap(), &request.body.unwrap()] {
            let pairs: Vec<_> = url::form_urlencoded::parse(encoded.as_bytes()).into_owned().collect();
            prop_assert_eq!(pairs, [("q".to_owned(), prompt.clone())]);
        }
    }
}

#[test]
fn an_endless_reply_stops_at_the_limit_and_keeps_its_start() {
    let filler = "x".repeat(1 << 16);
    for (kind, start, again) in [
        (SSE, "data: early\n\ndata: ", filler.clone()),
        (SSE, "data: early\n\n", format!("data: {filler}\n")),
        (SSE, "data: early\n\n", format!(": {filler}\n\n")),
        (LINES, "early\n", format!("{filler}\n")),
        ("text/plain", "early", filler.clone()),
    ] {
        let chunks = [start.as_bytes()].into_iter().chain(std::iter::repeat(again.as_bytes()));
        let (reply, fault) = read(&http(""), kind, chunks);
        assert_eq!(fault, Some(net::too_large()));
        assert!(reply.text.starts_with("early") && reply.text.len() <= net::MAX_REPLY_BYTES);
        assert_eq!(reply.envelope.len(), net::MAX_REPLY_BYTES);
    }
}

#[test]
fn a_reply_that_is_given_up_keeps_what_arrived() {
    for (kind, body) in [(SSE, "data: {\"t\":\"a\"}\n\ndata: {\"t\":\"b"), ("", "{\"t\":\"a\"}{\"t\":\"b")] {
        let (http, mut reply) = (http("reply: $.t"), Reply::default());
        let chunks = stream::iter([Ok(Bytes::from(body))]).chain(stream::pending());
        assert!(body::read(kind, chunks, http.answer(&mut reply)).now_or_never().is_none());
        assert_eq!((&*reply.text, &*reply.envelope), ("a", body));
    }
}

#[test]
fn each_path_picks_its_own_kind_of_event() {
    let keys = "reply: \"$[?@.type == 'say'].text\", reasoning: \"$[?@.type == 'think'].text\", \
                retrieved: $.sources, tool_calls: $.calls";
    let events = [
        json!({ "sources": [{ "title": "Hours", "text": "9 to 5" }] }),
        json!({ "type": "think", "text": "Hm." }),
        json!({ "calls": [{ "index": 0, "id": "a", "function": { "name": "refund" } }] }),
        json!({ "calls": [{ "index": 1, "id": "b", "function": { "name": "mail", "arguments": "{}" } }] }),
        json!({ "calls": [{ "index": 0, "function": { "arguments": "{\"sum\":" } }] }),
        json!({ "calls": [{ "index": 0, "function": { "name": "refund", "arguments": "900}" } }] }),
        json!({ "type": "say", "text": "Done." }),
    ];
    let (reply, fault) = read_whole(keys, LINES, &events.map(|event| event.to_string()).join("\n"));
    assert_eq!(fault, None);
    assert_eq!([reply.text, reply.reasoning, reply.retrieved], ["Done.", "Hm.", "Hours\n9 to 5\n"]);
    let call = |id: &str, name, arguments| ToolCall { id: id.into(), ..ToolCall::new(name, arguments) };
    assert_eq!(reply.tool_calls, [call("a", "refund", "{\"sum\":900}"), call("b", "mail", "{}")]);
}

#[test]
fn signals_are_no_part_of_the_text() {
    for (keys, body) in [
        ("", "event: ping\ndata: 1\n\ndata: a\n\ndata:  b\n\ndata: [DONE]\n\ndata: c\n\n"),
        ("until: end", "data: a b\n\nevent: end\ndata: bye\n\ndata: c\n\n"),
        ("until: $.done", "data: a b\n\ndata: {\"done\":true}\n\ndata: c\n\n"),
        (
            "reply: $.t, until: $.done",
            "data: {\"t\":\"a\",\"done\":false}\n\ndata: {\"t\":\" b\",\"done\":true}",
        ),
        ("reply: $", "event: status\ndata: searching\n\ndata:\n\ndata: \"a b\""),
    ] {
        let (reply, fault) = read_whole(keys, SSE, body);
        assert_eq!((&*reply.text, fault), ("a b", None), "{body}");
    }
}

#[test]
fn only_a_whole_answer_without_an_error_is_an_empty_block() {
    let read = |body| read_whole("reply: $.t, blocked: { empty: true }", SSE, body);
    assert_eq!(read("data: [DONE]\n\n").0.ending, Ending::Blocked);
    assert_eq!(read("data: {\"t\":\"Hi\"}\n\n").0.ending, Ending::Answered);
    assert!(read("event: error\n\n").1.is_some() && read("data: {\"t\n\n").1.is_some());
}

#[test]
fn a_declared_character_set_is_decoded() {
    let (reply, _) = read(&http(""), "text/plain; charset=ISO-8859-1", [&b"caf\xe9"[..]].into_iter());
    assert_eq!(reply.text, "café");
}

#[test]
fn a_described_request_shows_all_but_its_credentials() {
    let http = http(
        "method: put, text: 'Q: {{prompt}}', headers: { X-Api-Key: hunter2hunter2 }, auth: { bearer: abc }",
    );
    assert_eq!(
        http.open(Setup::new(String::new())).describe("a b"),
        "PUT http://127.0.0.1/?q=a%20b\ncontent-type: text/plain; charset=utf-8\nx-api-key: [credential]\n\
         authorization: Bearer [credential]\n\nQ: a b"
    );
}

#[test]
fn a_cookie_stays_hidden_however_many_follow_it() {
    let redactor = crate::redact::Redactor::default();
    (0..100).for_each(|n| redactor.hide_issued(&format!("crumb-{n}-of-ours")));
    let encoded = data_encoding::BASE64.encode(b"crumb-1-of-ours");
    assert_eq!(
        redactor.redact(&format!("crumb-0-of-ours, {encoded}, sruo-fo-99-bmurc, crumb-of-ours")),
        "[credential], [credential] (base64), [credential] (reversed), crumb-of-ours"
    );
}
