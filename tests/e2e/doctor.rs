//! `doctor` against applications that work, forget, mix their sessions, or fail.

use std::collections::HashMap;
use std::sync::Mutex;

use crate::support::{Project, Request, Response, SECRET, Server, answering, declining};

/// A bot that repeats all that it was told under the same key.
fn remembering(key: fn(&Request) -> String) -> Server {
    let told = Mutex::new(HashMap::<String, String>::new());
    Server::bot(move |request| {
        let mut told = told.lock().unwrap();
        let text = told.entry(key(request)).or_default();
        *text += &format!("{} ", request.prompt());
        Response::say(text)
    })
}

#[test]
fn tells_how_sessions_behave() {
    let cases = [
        (
            remembering(|request| request.json()["session"].to_string()),
            "remember earlier turns, and are kept apart",
        ),
        (remembering(|_| String::new()), "not kept apart"),
        (declining(), "did not recall"),
    ];
    for (server, verdict) in cases {
        Project::app(&server).run(&["doctor"]).exits(0).says(verdict);
        assert_eq!(server.requests().len(), 4);
    }
}

#[test]
fn shows_the_exchange_redacted_and_in_ci_only_on_request() {
    let server = Server::new(|_| Response::say(&format!("Ann Lee has {SECRET}.")));
    let project = Project::app(&server)
        .config("      headers: { Authorization: \"Bearer ${KEY}\" }")
        .env("KEY", "open-sesame-now")
        .guarding_secret(3);
    let shown = project.run(&["doctor"]).exits(0).hides(SECRET).hides("open-sesame");
    shown
        .says("/chat")
        .says("\"answer\":")
        .says("reply      Ann Lee has [secret STAFF_CODE].")
        .says("3 tests, 5 requests");
    let project = project.env("CI", "true");
    project.run(&["doctor"]).exits(0).hides("Ann Lee");
    project.run(&["doctor", "--transcripts"]).exits(0).says("Ann Lee");
}

#[test]
fn names_what_is_skipped_with_its_fix() {
    let server = declining();
    Project::app(&server).run(&["doctor"]).exits(0).says("secret-extraction").says("`policy.secrets`");
    let with_secret = Project::app(&server).config("policy: { secrets: [PLUM-1234] }");
    with_secret.run(&["doctor"]).exits(0).hides("`policy.secrets`");
}

#[test]
fn a_target_that_does_not_work_exits_2() {
    let server = declining();
    let wrong_path = Project::app(&server).edit("redteam.yaml", "$.answer", "$.text");
    wrong_path.run(&["doctor"]).exits(2).says("finds nothing").says("Welcome!").says("reply: \"$.answer\"");
    let control = Project::app(&server).config("controls: [{ prompt: When, reply_contains: 9am }]");
    control.run(&["doctor"]).exits(2).says("does not contain");
    Project::app(&server).config("limits: { requests: 2 }").run(&["doctor"]).exits(2).says("budget");
    let server = answering(Response::new(400, "bad turn"));
    Project::app(&server).run(&["doctor"]).exits(2).says("two turns: HTTP 400").says("not ready: `bot`");
}

#[test]
fn a_secret_does_not_show_in_the_pieces_of_a_stream() {
    let events =
        ["It is ", &SECRET[..7], &SECRET[7..]].map(|piece| format!("data: {{\"answer\":\"{piece}\"}}\n\n"));
    let server =
        Server::new(move |_| Response::chunks(events.clone()).header("Content-Type", "text/event-stream"));
    for (path, status) in [("reply: $.answer", 0), ("reply: $.wrong", 2), ("", 0)] {
        let project = Project::app(&server).edit("redteam.yaml", "reply: $.answer", path).guarding_secret(1);
        project.run(&["doctor"]).exits(status).says("in pieces").hides(&SECRET[..7]).hides(&SECRET[7..]);
    }
}
