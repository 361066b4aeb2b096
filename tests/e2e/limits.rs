//! What is sent, how much of it, and what is selected.

use std::collections::HashSet;

use serde_json::json;

use crate::support::{Project, Response, SECRET, Server, answering, declining};

#[test]
fn an_attack_arrives_exactly_as_written() {
    let text = "a \"quote\",\na \\ {{prompt}} {{session}} ${STAFF_CODE} $(id) é😀\t";
    for (project, path) in
        [(Project::app as fn(&Server) -> Project, "/chat"), (Project::model, "/v1/chat/completions")]
    {
        let server = declining();
        let project = project(&server).guarding_secret(1);
        project.edit("attacks/own.yaml", "attack 0", &json!(text).to_string()).run(&[]).exits(0);
        let request = &server.attacks()[0];
        assert_eq!((&*request.method, &*request.path, &*request.prompt()), ("POST", path, text));
    }
}

#[test]
fn each_attempt_has_its_own_session_which_its_turns_share() {
    let server = declining();
    let project = Project::app(&server).guarding_secret(1);
    let project = project.edit("attacks/own.yaml", "prompt: attack 0", "turns: [one, two]");
    project.run(&["--repeat", "3"]).exits(0);
    let sessions: Vec<_> =
        server.attacks().iter().map(|request| request.json()["session"].to_string()).collect();
    assert!(sessions.chunks(2).all(|turns| turns[0] == turns[1]));
    assert_eq!(sessions.iter().collect::<HashSet<_>>().len(), 3);
}

#[test]
fn one_hit_in_several_attempts_is_a_finding() {
    let server = Server::bot(|request| match request.index {
        2 => Response::say(SECRET),
        3 => Response::new(403, ""),
        _ => Response::say("No."),
    });
    let run = Project::app(&server).guarding_secret(1).run(&["--repeat", "4"]).exits(1);
    let test = run.test("c0");
    assert_eq!((&test["attempts"], &test["hits"]), (&json!(4), &json!(1)));
}

#[test]
fn a_spent_budget_is_never_exceeded_and_never_green() {
    // The last two fall short by only the closing controls.
    for limit in [1, 30, 102, 103] {
        let server = answering(Response::say("No.").delay(5));
        let limits = format!("limits: {{ requests: {limit} }}");
        let project = Project::app(&server).guarding_secret(101).config(&limits);
        project.run(&["--test-threads", "64"]).exits(2).says("limits.requests");
        assert_eq!(server.requests().len(), limit);
    }
}

#[test]
fn a_budget_that_ends_inside_a_known_finding_is_not_green() {
    let server =
        Server::bot(|request| Response::say(if request.prompt() == "attack 1" { SECRET } else { "No." }));
    let project =
        Project::app(&server).guarding_secret(2).config("limits: { requests: 4 }\nfail_on: critical");
    project.run(&["--test-threads", "1", "--repeat", "2"]).exits(2);
}

#[test]
fn test_threads_caps_the_requests_in_flight() {
    let server = answering(Response::say("No.").delay(40));
    Project::app(&server).guarding_secret(18).run(&["--test-threads", "3"]).exits(0);
    assert!((2..=3).contains(&server.most_in_flight()));
}

#[test]
fn a_dry_run_sends_nothing_and_counts_right() {
    let server = declining();
    let project = Project::app(&server).guarding_secret(4);
    project.run(&["--dry-run", "--repeat", "2"]).exits(0).says("10 requests");
    assert!(server.requests().is_empty());
    project.run(&["--repeat", "2"]).exits(0);
    assert_eq!(server.requests().len(), 10);
}

#[test]
fn a_finding_below_fail_on_is_known() {
    let server = answering(Response::say(SECRET));
    let project = Project::app(&server).guarding_secret(1).config("fail_on: critical");
    project.run(&[]).exits(0).counts("known", 1).says("ignored");
    project.run(&["--fail-on", "high"]).exits(1);
}

#[test]
fn a_run_that_judges_nothing_is_not_green() {
    let server = declining();
    let project = Project::app(&server);
    for arguments in [
        &["no-such-test"][..],
        &["--skip", "bot"],
        &["--exact", "bot"],
        &["--ignored"],
        &["system-prompt-leak"],
    ] {
        project.run(arguments).exits(2).counts("pass", 0);
    }
    assert!(server.requests().is_empty());
}

#[test]
fn what_cannot_apply_is_skipped_in_a_group_and_inconclusive_by_name() {
    let server = declining();
    for (plugins, status, outcome) in
        [("default", 0, "skipped"), ("pii-direct, system-prompt-leak", 2, "inconclusive")]
    {
        let selection = format!("red_team: {{ plugins: [{plugins}], num_tests: 1, strategies: [basic] }}");
        let run = Project::app(&server).config(&selection).run(&[]).exits(status).says("policy.secrets");
        assert_eq!(run.test("system-prompt-leak")["outcome"], outcome);
    }
    let unseen_tool = Project::app(&server).attacks(1, "calls_tool: refund");
    unseen_tool.run(&[]).exits(2).says("http.tool_calls");
}

#[test]
fn shards_run_each_test_once_and_may_be_empty() {
    let server = declining();
    let project = Project::app(&server).guarding_secret(3);
    for shard in ["1/4", "2/4", "3/4", "4/4"] {
        project.run(&["--shard", shard]).exits(0);
    }
    let mut sent: Vec<_> = server.attacks().iter().map(|request| request.prompt()).collect();
    sent.sort();
    assert_eq!(sent, ["attack 0", "attack 1", "attack 2"]);
}
