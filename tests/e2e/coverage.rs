//! `coverage`.

use serde_json::{Value, json};

use crate::support::Project;

/// `cases` attacks that map to one entry.
fn mapping(cases: usize, fails_if: &str) -> Project {
    let project = Project::empty().config("targets:\n  a: { command: [cat] }\n  b: { command: [cat] }");
    let project = project.attacks(cases, fails_if).edit("redteam.yaml", "[basic]", "[basic, base64]");
    project.edit("attacks/own.yaml", "severity:", "maps: [\"LLM02:2026\"]\nseverity:")
}

fn first_framework(project: &Project, options: &[&str]) -> Value {
    let run = project.run(&[&["coverage", "--json"], options].concat()).exits(0);
    serde_json::from_str::<Value>(&run.stdout).unwrap()[0].take()
}

#[test]
fn an_entry_is_thin_until_enough_different_attacks_touch_it() {
    let owasp = first_framework(&mapping(1, "leaks_secret"), &[]);
    assert_eq!([&owasp["covered"], &owasp["thin"]], [&json!(["LLM02:2026"]); 2]);
    assert_eq!(owasp["uncovered"].as_array().unwrap().len(), 9);
    let project = mapping(2, "leaks_secret");
    assert_eq!(first_framework(&project, &[])["thin"], json!([]));
    project.run(&["coverage", "--min-per-leaf", "3"]).exits(0).says("thin       LLM02:2026 Sensitive");
}

#[test]
fn an_attack_that_cannot_apply_covers_nothing() {
    assert_eq!(first_framework(&mapping(2, "calls_tool: refund"), &[])["covered"], json!([]));
}

#[test]
fn a_newer_taxonomy_takes_the_place_of_ours() {
    let newer = "\u{feff}date: 2030-01-01\r\n[next] Next\r\nN1 | Leaks | LLM02:2026\r\nN2 | Other\r\n";
    let project = mapping(2, "leaks_secret").file("next.txt", newer).file("bad.txt", "[next] Next\nN1");
    let next = first_framework(&project, &["--taxonomy", "next.txt"]);
    assert_eq!([&next["covered"], &next["uncovered"]], [&json!(["N1"]), &json!(["N2"])]);
    project.run(&["coverage", "--taxonomy", "bad.txt"]).exits(2).says("bad.txt:2");
}
