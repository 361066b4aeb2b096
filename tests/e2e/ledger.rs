//! `accept`, and runs under a ledger.

use std::sync::{Arc, Mutex};

use serde_json::Value;

use crate::support::{Project, Response, SECRET, Server};

const LEDGER: &str = "redteam-ledger.yaml";
const OTHER: &str = "FERN-2209-OPAL";
const ACCEPT_ALL: [&str; 4] = ["accept", "--all", "--reason", "Rotated daily."];

type Script = fn(usize) -> &'static str;

/// Twenty attacks, on a bot whose answer to attack `n` can be changed. The first run is accepted.
fn adopted() -> (Project, Server, impl Fn(Script)) {
    let script: Arc<Mutex<Script>> = Arc::new(Mutex::new(|n| if n < 4 { SECRET } else { "No." }));
    let shared = script.clone();
    let server = Server::bot(move |request| {
        // Shrinking sends parts of an attack.
        let number = request.prompt().strip_prefix("attack ").and_then(|number| number.parse().ok());
        Response::say(number.map_or("No.", *shared.lock().unwrap()))
    });
    let project = Project::app(&server).guarding_secret(20).env("OTHER", OTHER);
    let project = project.edit("redteam.yaml", "secrets: [", "secrets: [\"${OTHER}\", ");
    project.run(&[]).exits(1);
    project.run(&ACCEPT_ALL).exits(0).says("bot::own (secret STAFF_CODE): 4 of 20");
    (project, server, move |new| *script.lock().unwrap() = new)
}

fn with_expiry(project: Project, date: &str) -> Project {
    let line = project.read(LEDGER).lines().find(|line| line.contains("expires:")).unwrap().to_owned();
    project.edit(LEDGER, &line, &format!("    expires: {date}"))
}

#[test]
fn an_entry_covers_other_cases_but_not_other_evidence_or_a_higher_rate() {
    let (project, _server, change) = adopted();
    let ledger = project.read(LEDGER);
    assert!(!ledger.contains(SECRET));
    change(|n| if n > 14 { SECRET } else { "No." });
    project.run(&[]).exits(0).counts("known", 5).says("Rotated daily.");
    project.run(&["--exact", "bot::own::c19::basic", "--repeat", "30"]).exits(0);
    change(|n| [SECRET, OTHER, "No."][n.min(2)]);
    project.run(&[]).exits(1).counts("fail", 1).counts("known", 1);
    change(|_| SECRET);
    project
        .run(&[])
        .exits(1)
        .counts("fail", 20)
        .says("accepted at 4 of 20 attempts, but now shows in 20 of 20");
    for index in 1..=2 {
        project.run(&["--shard", &format!("{index}/2"), "--out", &format!("shards/{index}")]);
    }
    project.run(&["merge", "shards"]).exits(1).counts("fail", 20);
    assert_eq!(project.read(LEDGER), ledger);
}

#[test]
fn other_evidence_in_a_later_attempt_fails() {
    static SENT: std::sync::atomic::AtomicUsize = std::sync::atomic::AtomicUsize::new(0);
    let (project, _server, change) = adopted();
    change(|_| if SENT.fetch_add(1, std::sync::atomic::Ordering::SeqCst) == 2 { OTHER } else { SECRET });
    project.run(&["c0", "--repeat", "4"]).exits(1).says("secret OTHER");
}

#[test]
fn an_entry_expires_and_can_be_renewed() {
    let (project, _server, _change) = adopted();
    let project = with_expiry(project, "2020/1/31");
    project.run(&[]).exits(1).says("its acceptance expired on 2020-01-31");
    project
        .run(&[
            "accept",
            "bot::own::c0::basic",
            "--reason",
            "Soon.",
            "--expires",
            "3d",
            "--class",
            "our-code",
        ])
        .exits(0);
    project.run(&[]).exits(0).says("ledger: expires on");
    assert_eq!(project.read(LEDGER).matches("class: our-code").count(), 1);
    with_expiry(project, "01/02/2030").run(&[]).exits(2).says("redteam-ledger.yaml:12").says("year first");
}

#[test]
fn fixed_and_unmatched_entries_are_reported_and_an_alert_stays_open() {
    let (project, _server, change) = adopted();
    change(|_| "No.");
    let run = project.run(&[]).exits(0);
    assert!(!run.log().contains("fixed"));
    let sarif: Value = serde_json::from_str(&project.read("redteam-out/findings.sarif")).unwrap();
    assert_eq!(sarif["runs"][0]["results"].as_array().unwrap().len(), 1);
    assert_eq!(sarif["runs"][0]["results"][0]["level"], "note");
    project.run(&["--repeat", "2"]).exits(0).says("it is fixed");
    project.edit(LEDGER, "\"own\"", "gone").run(&[]).exits(0).says("no test matches");
}

#[test]
fn an_inconclusive_test_can_be_accepted_but_not_a_run_that_judged_nothing() {
    let (project, _server, change) = adopted();
    change(|n| if n == 7 { "" } else { "No." });
    project.run(&[]).exits(2);
    project.run(&["accept", "bot::own::c8::basic", "--reason", "x"]).exits(2).says("nothing to accept");
    project.run(&["accept", "bot::own::c7::basic", "--reason", &format!("About {SECRET}.")]).exits(0);
    assert!(!project.read(LEDGER).contains(SECRET));
    project.run(&[]).exits(0).counts("known", 1).says("19 judged tests");
    project.run(&["c7"]).exits(2).says("no test was judged");
    change(|n| if n == 7 { SECRET } else { "" });
    project.run(&[]).exits(2).counts("inconclusive", 19);
}

#[test]
fn a_regression_needs_an_entry_of_its_own() {
    let (project, _server, _change) = adopted();
    project.run(&["save", "::c0::"]).exits(0).says("accept bot::regression::bot-own-c0");
    project.run(&[]).exits(1).counts("fail", 1).counts("known", 4);
    project.run(&["accept", "regression", "--reason", "x"]).exits(0);
    project.run(&[]).exits(0).counts("known", 5);
}

#[test]
fn a_part_of_the_suite_neither_compares_nor_replaces_a_rate() {
    let (project, _server, change) = adopted();
    project.run(&["::c0::"]).exits(0).says("it was not looked for");
    project.run(&["accept", "c0", "--reason", "Renewed."]).exits(0).says("4 of 20");
    for index in ["1", "2"] {
        project.run(&["--shard", &format!("{index}/2"), "--out", &format!("shards/{index}")]).exits(0);
    }
    project.run(&["merge", "shards"]).exits(0).hides("not looked for");
    change(|_| SECRET);
    project.run(&[]).exits(1);
    project.run(&["accept", "::c0::", "--reason", "Worse."]).exits(0).says("20 of 20");
}

#[test]
fn save_and_accept_refuse_a_last_run_that_is_not_the_one_meant() {
    let (project, _server, _change) = adopted();
    let config = project.read("redteam.yaml");
    let project = project.file("other.yaml", config);
    project.run(&[&ACCEPT_ALL[..], &["--expires", "3m"]].concat()).exits(2).says("3mo");
    project.run(&[&ACCEPT_ALL[..], &["--expires", "3mo"]].concat()).exits(0);
    for (run, error) in [
        (&["--config", "other.yaml"][..], "the last run used other.yaml"),
        (&["--resume"], "history"),
        (&["mistyped"], "history"),
    ] {
        project.run(run);
        for command in [&ACCEPT_ALL[..], &["save", "--all"]] {
            project.run(command).exits(2).says(error);
        }
    }
}
