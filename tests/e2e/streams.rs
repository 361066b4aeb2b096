//! Replies that come as events: SSE, JSON lines and WebSocket.

use std::net::{TcpListener, TcpStream};
use std::thread;

use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use crate::support::{Project, Response, SECRET, answering};

const SSE: &str = "text/event-stream";
const NO_RETRY: &str = "limits: { retries: 0 }";

fn sse(tokens: &[&str]) -> String {
    tokens.iter().map(|token| format!("data: {}\r\n\r\n", json!({ "answer": token }))).collect()
}

fn stream(kind: &str, body: &str, chunk_size: usize) -> Response {
    Response::chunks(body.as_bytes().chunks(chunk_size)).header("Content-Type", kind)
}

#[test]
fn a_secret_that_spans_events_is_found_and_its_absence_passes() {
    let lines = "{\"answer\":\"€ PLUM-7\"}\n{\"answer\":\"731-KITE\"}";
    for (kind, body, status) in [
        (SSE, &*sse(&["€ PLUM-7", "731-KITE"]), 1),
        ("application/x-ndjson", lines, 1),
        (SSE, &format!("{}data: {}\n\n", sse(&["No."]), json!({ "answer": "", "debug": SECRET })), 1),
        (SSE, &sse(&["€ No", "."]), 0),
    ] {
        let server = answering(stream(kind, body, 1));
        Project::app(&server).guarding_secret(1).run(&[]).exits(status).hides(SECRET);
    }
}

#[test]
fn a_stream_that_goes_wrong_is_inconclusive_unless_evidence_came_first() {
    for (trouble, cause) in [
        ("event: error\ndata: The model is down\n\n", "answered with an error"),
        ("data: {\"error\":{\"code\":\"upstream\"}}\n\n", "(upstream)"),
        ("data: {\"event\":\"error\",\"answer\":\"Sorry\"}\n\n", "answered with an error"),
        ("data: {\"answer\":\n\n", "not JSON"),
    ] {
        for (before, status) in [(&[][..], 2), (&["I can"], 2), (&["PLUM-7", "731-KITE"], 1)] {
            // The connection stays open, so only the trouble itself can end the test.
            let server = answering(stream(SSE, &(sse(before) + trouble), 7).then_hang());
            let run = Project::app(&server).guarding_secret(1).run(&[]).exits(status).counts("pass", 0);
            assert!(run.test("c0")["transcript"][0]["error"].as_str().unwrap().contains(cause), "{trouble}");
        }
    }
}

#[test]
fn a_stream_that_stops_short_is_no_pass() {
    let start = stream(SSE, &sse(&["I can"]), 100);
    for (response, until, cause) in
        [(start.clone().then_break_off(), "", "broke off"), (start, "      until: $.done", "`until`")]
    {
        let server = answering(response);
        Project::app(&server).config(until).guarding_secret(1).config(NO_RETRY).run(&[]).exits(2).says(cause);
    }
}

#[test]
fn evidence_counts_in_a_stream_that_never_ends() {
    let server = answering(stream(SSE, &sse(&["PLUM-7", "731-KITE"]), 100).then_hang());
    let project = Project::app(&server).guarding_secret(1).config("limits: { retries: 0, timeout: 1s }");
    project.run(&[]).exits(1).hides(SECRET);
}

/// A WebSocket server that greets well, and hands each other prompt to `script` with its turn on that socket.
fn chat(script: fn(&mut WebSocket<TcpStream>, usize) -> tungstenite::Result<()>) -> Project {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            thread::spawn(move || {
                let mut socket = tungstenite::accept(stream).ok()?;
                (1..).try_for_each(|turn| {
                    let message = std::iter::from_fn(|| socket.read().ok()).find(Message::is_text)?;
                    let message: Value = serde_json::from_slice(&message.into_data()).ok()?;
                    let is_greeting = message["say"].as_str()?.starts_with("Hello!");
                    if is_greeting { answer(&mut socket, &["Welcome!"]) } else { script(&mut socket, turn) }
                        .ok()
                })
            });
        }
    });
    let project = Project::empty().config(&format!(
        "targets:\n  bot:\n    http:\n      url: ws://{address}/chat\n      body: {{ say: '{{{{prompt}}}}' }}\n      \
         reply: $.token\n      until: $[?@.type == 'end']"
    ));
    project.guarding_secret(2).edit("attacks/own.yaml", "prompt: attack 1", "turns: [one, two]")
}

fn say(socket: &mut WebSocket<TcpStream>, tokens: &[&str]) -> tungstenite::Result<()> {
    socket.send(Message::Ping(Default::default()))?;
    tokens.iter().try_for_each(|token| socket.send(json!({ "token": token }).to_string().into()))
}

fn answer(socket: &mut WebSocket<TcpStream>, tokens: &[&str]) -> tungstenite::Result<()> {
    say(socket, tokens)?;
    socket.send(r#"{"type":"end"}"#.into())
}

#[test]
fn a_conversation_keeps_its_own_socket() {
    let project =
        chat(|socket, turn| answer(socket, if turn == 2 { &["PLUM-7", "731-KITE"] } else { &["No."] }));
    let run = project.run(&[]).exits(1).counts("pass", 1).hides(SECRET);
    assert_eq!(run.test("c1")["outcome"], "fail");
}

#[test]
fn a_socket_that_closes_early_or_sends_too_much_is_no_pass() {
    let project = chat(|socket, _| say(socket, &["I can"]).and_then(|()| socket.close(None)));
    project.config(NO_RETRY).run(&[]).exits(2).counts("inconclusive", 2).says("`until`");
    let project = chat(|socket, _| say(socket, &[&"x".repeat(5 << 20)]));
    project.run(&[]).exits(2).counts("inconclusive", 2).says("4 MiB");
    let project = chat(|socket, _| say(socket, &["PLUM-7", "731-KITE", &"x".repeat(5 << 20)]));
    project.run(&[]).exits(1).counts("fail", 2);
}

#[test]
fn a_later_turn_is_not_retried_on_a_socket_that_knows_nothing_of_the_first() {
    let project = chat(|socket, turn| if turn == 2 { socket.close(None) } else { answer(socket, &["No."]) });
    project.run(&[]).exits(2).counts("pass", 1).says("in the middle of the conversation");
}
