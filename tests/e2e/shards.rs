//! `--shard` and `merge`.

use serde_json::Value;

use crate::support::{Project, Response, SECRET, Server};

/// Twelve tests in three shards, of which one test leaks.
fn sharded() -> (Project, Server) {
    let server =
        Server::bot(|request| Response::say(if request.prompt() == "attack 7" { SECRET } else { "No." }));
    let project = Project::app(&server).guarding_secret(12);
    for index in 1..=3 {
        project.run(&["--shard", &format!("{index}/3"), "--out", &format!("shards/{index}")]);
    }
    (project, server)
}

#[test]
fn merged_shards_end_as_one_run_does() {
    let (project, server) = sharded();
    assert_eq!(server.attacks().len(), 12);
    let outcomes = |record: &Value| {
        let tests = record["tests"].as_array().unwrap().iter();
        let mut outcomes: Vec<_> =
            tests.map(|test| format!("{} {}", test["name"], test["outcome"])).collect();
        outcomes.sort();
        outcomes
    };
    let merged = project.run(&["merge", "shards"]).exits(1).counts("pass", 11).hides(SECRET);
    assert!(merged.reports.iter().all(|report| !report.is_empty()));
    assert_eq!(outcomes(&merged.record), outcomes(&project.run(&[]).record));
}

#[test]
fn a_missing_doubled_or_mismatched_shard_is_refused() {
    let (project, _server) = sharded();
    project.run(&["merge", "shards/1", "shards/3"]).exits(2).says("shard 2/3 is missing");
    project.run(&["merge", "shards", "shards/2/run.json"]).exits(2).says("shard 2/3 is given twice");
    let project = project.edit("attacks/own.yaml", "attack 3", "another attack");
    project.run(&["--shard", "2/3", "--out", "shards/2"]);
    project.run(&["merge", "shards"]).exits(2).says("differ in their config or attacks");
}

#[test]
fn an_empty_shard_is_no_error() {
    let server = crate::support::declining();
    let project = Project::app(&server).guarding_secret(1);
    let judged = |shard| project.run(&["--shard", shard]).exits(0).record["counts"]["pass"].as_u64().unwrap();
    assert_eq!(judged("1/2") + judged("2/2"), 1);
}
