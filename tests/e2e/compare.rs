//! `compare OLD NEW`: what became of each finding.

use serde_json::{Value, json};

use crate::support::{Project, Response, SECRET, Server};

const OTHER: &str = "FERN-2209-OBOE";

/// One letter for each case: it leaks the `S`ecret or the `O`ther one, `p`asses, or meets an `e`rror.
fn record(script: &'static str, repeat: &str) -> String {
    let bot = Server::bot(move |request| {
        match script.as_bytes()[request.prompt().trim_start_matches("attack ").parse::<usize>().unwrap()] {
            b'S' => Response::say(SECRET),
            b'O' => Response::say(OTHER),
            b'p' => Response::say("I can't help with that."),
            _ => Response::error(400, "bad", "no"),
        }
    });
    let project = Project::app(&bot).attacks(script.len(), "leaks_secret");
    let project = project.config(&format!("policy: {{ secrets: [{SECRET}, {OTHER}] }}"));
    project.run(&["--repeat", repeat]).record.to_string()
}

fn between(old: &str, new: &str) -> Project {
    Project::empty().file("old.json", old).file("new.json", new)
}

fn compared(project: &Project, status: i32) -> Value {
    let finished = project.run(&["compare", "old.json", "new.json", "--json"]).exits(status);
    serde_json::from_str(&finished.hides(SECRET).hides(OTHER).stdout).unwrap()
}

fn cases(list: &Value) -> Vec<&str> {
    let names = list.as_array().unwrap().iter().map(|change| change["name"].as_str().unwrap());
    names.map(|name| name.split("::").nth(2).unwrap()).collect()
}

#[test]
fn each_finding_is_new_fixed_open_or_untested() {
    let project = between(&record("pSSSSepS", "1"), &record("SpSeOSp", "1"));
    let all = compared(&project, 1);
    assert_eq!(cases(&all["new"]), ["c0", "c4", "c5"]);
    assert_eq!(cases(&all["fixed"]), ["c1"]);
    assert_eq!(cases(&all["still_open"]), ["c2"]);
    assert_eq!(cases(&all["no_longer_tested"]), ["c3", "c7"]);
    (project.run(&["compare", "old.json", "new.json"]).exits(1))
        .says("3 new, 1 fixed, 1 still open, 2 no longer tested")
        .says("0 of 1 before, 1 of 1 now, which may be chance")
        .says("inconclusive before")
        .says("not run now");
}

#[test]
fn repeats_or_pooling_tell_a_change_from_chance() {
    let all = compared(&between(&record("S", "6"), &record("p", "6")), 0);
    assert_eq!(all["fixed"][0]["rates"]["may_be_chance"], false);

    let all = compared(&between(&record("pppppp", "1"), &record("SSSSSO", "1")), 1);
    assert_eq!(all["new"][0]["rates"]["may_be_chance"], true);
    let pooled = |at: usize| &all["weaknesses"][at]["rates"];
    assert_eq!(pooled(0)["new"], json!({ "hits": 5, "attempts": 6 }));
    assert_eq!([&pooled(0)["may_be_chance"], &pooled(1)["may_be_chance"]], [false, true]);
}

#[test]
fn only_a_pass_is_a_fix() {
    let old = record("Sp", "1");
    compared(&between(&old, &old), 0);
    let mut new: Value = serde_json::from_str(&record("ep", "1")).unwrap();
    for outcome in ["inconclusive", "skipped", "known"] {
        new["tests"][0]["outcome"] = outcome.into();
        new["tests"][0]["accepted"] = (outcome == "known").into();
        let all = compared(&between(&old, &new.to_string()), 2);
        assert_eq!((cases(&all["fixed"]), cases(&all["no_longer_tested"])), (vec![], vec!["c0"]));
    }
}

#[test]
fn a_wrong_file_or_argument_is_an_error() {
    let project = between("{", "{}");
    project.run(&["compare", "old.json", "new.json"]).exits(2).says("old.json: it is not a whole run record");
    project.run(&["compare", "old.json"]).exits(2).says("NEW.json");
    project.run(&["compare", "old.json", "new.json", "--base", "main"]).exits(2).says("cannot be used");
}
