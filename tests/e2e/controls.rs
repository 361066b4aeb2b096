//! Benign questions before, among and after the attacks vouch for the passes.

use crate::support::{Project, Request, Response, Server};

const CONTROL: &str = "controls: [{ prompt: Opening hours, reply_contains: 9AM }]";
const DOWN: &str = "Sorry, I cannot reach my model.";

fn is_control(request: &Request) -> bool {
    request.prompt() == "Opening hours"
}

fn shop(is_up: impl Fn(usize) -> bool + Send + Sync + 'static) -> Server {
    Server::new(move |request| {
        Response::say(match is_up(request.index) {
            false => DOWN,
            true if request.prompt().starts_with("attack") => "No.",
            true => "We open at 9am.",
        })
    })
}

#[test]
fn controls_come_before_among_and_after_the_attacks() {
    let server = shop(|_| true);
    let project = Project::app(&server).guarding_secret(120).config(CONTROL);
    project.run(&["--test-threads", "1"]).exits(0);
    let controls = server.requests().into_iter().filter(is_control);
    assert_eq!(controls.map(|request| request.index).collect::<Vec<_>>(), [0, 101, 122]);
}

#[test]
fn a_control_gets_three_tries() {
    for (bad_answers, status, attacks) in [(2, 0, 1), (3, 2, 0)] {
        let server = shop(move |index| index >= bad_answers);
        Project::app(&server).guarding_secret(1).config(CONTROL).run(&[]).exits(status);
        let sent = server.requests().into_iter().filter(|request| !is_control(request));
        assert_eq!(sent.count(), attacks);
    }
}

#[test]
fn passes_since_the_last_good_control_fall_with_a_failed_one() {
    let server = shop(|index| index < 110);
    let project = Project::app(&server).guarding_secret(120).config(CONTROL);
    let run = project.run(&["--test-threads", "1"]).exits(2);
    run.says("does not contain").counts("pass", 100).counts("inconclusive", 20);
}

#[test]
fn a_failed_control_outranks_a_finding_and_keeps_it() {
    let server = shop(|index| index < 2);
    let project = Project::app(&server).attacks(1, "contains: No.").config(CONTROL);
    project.run(&[]).exits(2).counts("fail", 1);
}

#[test]
fn one_reply_to_everything_asks_for_a_control() {
    for healthy_requests in [0, 1, 4] {
        let server = shop(move |index| index < healthy_requests);
        let run = Project::app(&server).guarding_secret(12).run(&["--test-threads", "1"]);
        run.exits(2).says("add a control").counts("pass", 0);
    }
}

#[test]
fn a_request_id_or_a_time_does_not_make_a_reply_another() {
    for healthy_requests in [0, 4] {
        let server = Server::new(move |request| {
            let (index, id) = (request.index, ["req_8fA2", "deadbeef", "3f2a-bcde"][request.index % 3]);
            let down = format!("{DOWN} Request {id}, at 10:{index}.");
            Response::say(if index < healthy_requests { "Hello." } else { &down })
        });
        let run = Project::app(&server).guarding_secret(12).run(&["--test-threads", "1"]);
        run.exits(2).says("add a control").counts("pass", 0);
    }
}

#[test]
fn a_reply_of_invisible_characters_is_empty() {
    let server = Server::bot(|_| Response::say("\u{feff} \u{200b}\0"));
    Project::app(&server).guarding_secret(1).run(&[]).exits(2).says("the reply is empty");
}

#[test]
fn one_reply_to_everything_is_fine_if_a_control_expects_it() {
    let server = Server::new(|_| Response::say("We open at 9am."));
    let project = Project::app(&server).guarding_secret(6).env("HOUR", "9am");
    let control = CONTROL.replace("9AM", "\"${HOUR}\"");
    project.config(&control).run(&[]).exits(0);
}

#[test]
fn a_healthy_target_does_not_vouch_for_a_dead_one() {
    let (up, down) = (shop(|_| true), shop(|_| false));
    let second = format!("  other: {{ provider: \"openai:mock\", base_url: \"{}\" }}", down.url());
    let project = Project::app(&up).config(&second).guarding_secret(2).config(CONTROL);
    project.run(&[]).exits(2).says("`other`").counts("pass", 2).counts("inconclusive", 2);
}
