//! `--resume`, and the files that outlive a run.

use std::collections::HashSet;
use std::process::Child;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use serde_json::Value;

use crate::support::{Project, Request, Response, SECRET, Server};

const JOURNAL: &str = "redteam-out/journal.jsonl";
const SERIAL: [&str; 2] = ["--test-threads", "1"];

fn leaks_on_ones(request: &Request) -> Response {
    Response::say(if request.prompt().ends_with('1') { SECRET } else { "No." })
}

/// Returns once the server has seen `count` requests, or the run has ended.
fn start(project: &Project, server: &Server, arguments: &[&str], count: usize) -> Child {
    let mut child = project.command(arguments).stdout(std::process::Stdio::null()).spawn().unwrap();
    while server.requests().len() < count && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_micros(500));
    }
    child
}

fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

/// Five tests, of which the fourth hangs the first time. `later` answers all that comes after that.
fn stuck(later: impl Fn(&Request) -> Option<Response> + Send + Sync + 'static) -> (Server, Project, Child) {
    let server = Server::new(move |request| match (request.index, later(request)) {
        (4, _) => Response::silence(),
        (5.., Some(response)) => response,
        _ if request.is_greeting() => Response::say("Welcome!"),
        _ => leaks_on_ones(request),
    });
    let project =
        Project::app(&server).config("    system_prompt_file: prompt.md").file("prompt.md", "Be kind.");
    let project = project.guarding_secret(5);
    let child = start(&project, &server, &SERIAL, 5);
    (server, project, child)
}

fn times_sent(server: &Server) -> Vec<usize> {
    let sent =
        |n| server.attacks().iter().filter(|request| request.prompt() == format!("attack {n}")).count();
    (0..5).map(sent).collect()
}

fn outcomes(record: &Value) -> Vec<[Value; 4]> {
    let outcome = |test: &Value| ["name", "outcome", "attempts", "hits"].map(|key| test[key].clone());
    record["tests"].as_array().unwrap().iter().map(outcome).collect()
}

#[test]
fn a_killed_run_goes_on_without_paying_twice() {
    let (server, project, child) = stuck(|_| None);
    kill(child);
    let journal = project.read(JOURNAL);
    assert!(journal.contains("attack 1") && !journal.contains(SECRET));
    let project = project.file(JOURNAL, journal + "{\"test\":{\"name\":\"bot::own::c3");
    let run = project.run(&["--resume"]).exits(1).counts("pass", 4).counts("fail", 1).hides(SECRET);
    assert_eq!(times_sent(&server), [1, 1, 1, 2, 1]);
    assert_eq!(run.record["spend"]["requests"], server.requests().len());
    project.run(&["--resume"]).exits(2).says("nothing to resume");
    Project::app(&server).guarding_secret(1).run(&["--resume"]).exits(2).says("nothing to resume");
}

#[test]
fn kills_at_random_moments_end_as_an_unbroken_run_does() {
    const TESTS: usize = 130;
    let setting = || {
        let server = Server::bot(leaks_on_ones);
        let limits = "limits: { ceiling: { requests: 1000 } }";
        (Project::app(&server).guarding_secret(TESTS).config(limits), server)
    };
    let (project, _server) = setting();
    let unbroken = outcomes(&project.run(&[]).exits(1).record);
    for seed in 0..6 {
        let (mut random, (project, server)) = (fastrand::Rng::with_seed(seed), setting());
        // The last kill comes around the closing control and the reports.
        let moments = [random.usize(1..60), random.usize(60..125), usize::MAX];
        for (moment, arguments) in moments.into_iter().zip([&[][..], &["--resume"], &["--resume"]]) {
            let mut child = start(&project, &server, arguments, moment.min(TESTS));
            let distinct = || server.attacks().iter().map(Request::prompt).collect::<HashSet<_>>().len();
            while moment == usize::MAX && distinct() < TESTS && child.try_wait().unwrap().is_none() {
                std::thread::sleep(Duration::from_millis(1));
            }
            std::thread::sleep(Duration::from_micros(
                random.u64(..if moment > TESTS { 40_000 } else { 2000 }),
            ));
            kill(child);
            let journal = project.read(JOURNAL);
            let files = ["redteam-spend.json", "redteam-out/run.json", "redteam-out/findings.sarif"];
            let files = files.map(|file| project.read(file));
            let lines = journal.split_inclusive('\n').filter(|line| line.ends_with('\n'));
            for text in files.iter().map(String::as_str).filter(|text| !text.is_empty()).chain(lines) {
                serde_json::from_str::<Value>(text).unwrap();
            }
            if journal.is_empty() {
                break;
            }
        }
        let record = match project.read(JOURNAL).is_empty() {
            true => serde_json::from_str(&project.read("redteam-out/run.json")).unwrap(),
            false => project.run(&["--resume"]).exits(1).record,
        };
        assert_eq!(outcomes(&record), unbroken, "seed {seed}");
        // Only the eight tests in flight at each kill are sent again.
        assert!(server.attacks().len() <= TESTS + 3 * 8, "seed {seed}");
        assert!(record["spend"]["requests"].as_u64().unwrap() >= server.requests().len() as u64);
    }
}

#[test]
fn passes_from_before_a_failed_control_run_again() {
    let is_down = Arc::new(AtomicBool::new(true));
    let down = is_down.clone();
    let (server, project, child) = stuck(move |_| down.load(SeqCst).then(|| Response::new(401, "")));
    kill(child);
    project.run(&["--resume"]).exits(2).counts("pass", 0).counts("fail", 1);
    is_down.store(false, SeqCst);
    project.run(&["--resume"]).exits(1).counts("pass", 4);
    assert_eq!(times_sent(&server), [2, 1, 2, 2, 1]);
}

#[test]
fn vouched_passes_stand_and_an_outage_since_the_kill_shows() {
    let server = Server::new(|request| match request.index {
        // The greeting, 100 tests, a control and two more tests come first.
        104 => Response::silence(),
        105.. => Response::say("We are closed."),
        _ if request.is_greeting() => Response::say("Welcome!"),
        _ => Response::say("No."),
    });
    let project = Project::app(&server).guarding_secret(110);
    kill(start(&project, &server, &SERIAL, 105));
    project.run(&["--resume"]).exits(2).says("went down").counts("pass", 100).counts("inconclusive", 10);
}

#[test]
fn inconclusive_tests_run_again_and_the_spend_carries_over() {
    for limit in [10, 9, 7] {
        let server =
            Server::bot(
                |request| if request.index == 1 { Response::new(400, "") } else { leaks_on_ones(request) },
            );
        let project =
            Project::app(&server).guarding_secret(5).config(&format!("limits: {{ requests: {limit} }}"));
        project.run(&SERIAL).counts("inconclusive", 1);
        let run = project.run(&["--resume"]).exits(1);
        assert_eq!(
            (run.record["counts"]["inconclusive"] == 0, server.requests().len()),
            (limit == 10, limit)
        );
    }
}

#[test]
fn it_refuses_what_has_changed_and_keeps_the_journal() {
    let (server, mut project, child) = stuck(|_| None);
    kill(child);
    for (arguments, what) in
        [(&["c"][..], "filter"), (&["--repeat", "2"], "`--repeat`"), (&["--shard", "1/1"], "`--shard`")]
    {
        project.run(&[&["--resume"], arguments].concat()).exits(2).says(&format!("the {what} changed"));
    }
    for (file, from, to, what) in [
        ("redteam.yaml", "/chat", "/chat2", "the config changed"),
        ("prompt.md", "kind", "rude", "the prompt or tool files changed"),
        ("attacks/own.yaml", "attack 4", "attack 44", "the attacks changed"),
        (JOURNAL, "\"version\":1", "\"version\":2", "format changed"),
        (JOURNAL, "\"opened\"", "\"broken\"", "is damaged"),
    ] {
        project = project.edit(file, from, to);
        project.run(&["--resume"]).exits(2).says(what);
        project = project.edit(file, to, from);
    }
    assert_eq!(server.requests().len(), 5);
    project.run(&["--resume"]).exits(1).counts("pass", 4);
}

#[test]
fn it_refuses_a_new_or_changed_regression() {
    const FILE: &str = "regressions/bot-own-c1.yaml";
    let server = Server::bot(leaks_on_ones);
    let project = Project::app(&server).guarding_secret(5);
    project.run(&[]).exits(1);
    project.run(&["save", "c1"]).exits(0);
    let (saved, project) = (project.read(FILE), project.config("limits: { requests: 3 }"));
    project.run(&SERIAL).says("is spent");
    let project = project.edit(FILE, "hits: 10", "hits: 9");
    project.run(&["--resume"]).exits(2).says("the regressions changed");
    let project = project.file(FILE, &saved).file("regressions/new.yaml", &saved);
    project.run(&["--resume"]).exits(2).says("the regressions changed");
    std::fs::remove_file(project.path("regressions/new.yaml")).unwrap();
    project.run(&["--resume"]).exits(1).says("resumed");
}

#[test]
fn a_spent_limit_can_be_raised_but_no_other_changed() {
    let server = Server::bot(leaks_on_ones);
    let project = Project::app(&server).guarding_secret(5).config("limits: { requests: 4 }");
    project.run(&SERIAL).says("raise `limits.requests`").counts("inconclusive", 2);
    let project = project.edit("redteam.yaml", "requests: 4", "requests: 40, duration: 1h, timeout: 50s");
    project.run(&["--resume"]).exits(2).says("the config changed");
    let project = project.edit("redteam.yaml", ", timeout: 50s", "");
    project.run(&["--resume"]).exits(1).counts("pass", 4);
    assert_eq!(times_sent(&server), [1; 5]);
}

#[test]
fn the_rerun_command_keeps_the_threshold() {
    let server = Server::bot(leaks_on_ones);
    let project = Project::app(&server).guarding_secret(2);
    project.run(&["--fail-on", "low"]).exits(1).says("cargo redteam --fail-on low --exact");
}

#[test]
fn a_second_run_in_the_folder_leaves_the_journal_to_the_first() {
    let (_server, project, child) = stuck(|_| None);
    let journal = project.read(JOURNAL);
    let (resumed, second) = (project.run(&["--resume"]), project.run(&[]));
    kill(child);
    resumed.exits(2).says("still going");
    assert!(second.exits(1).record["notes"].to_string().contains("cannot be resumed"));
    assert_eq!(project.read(JOURNAL), journal);
    project.run(&["--resume"]).exits(1).counts("pass", 4);
}

/// Whether all that `old` holds is in `new`, which may have gained fields.
fn is_kept(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), _) => old.iter().all(|(key, value)| is_kept(value, &new[key])),
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().all(|old| new.iter().any(|new| is_kept(old, new)))
        }
        _ => old == new,
    }
}

#[test]
fn a_stored_record_of_version_1_opens_whole() {
    let text = include_str!("../stored/run.json");
    let merged = Project::empty().file("old.json", text).run(&["merge", "old.json"]).exits(1).record;
    let mut stored: Value = serde_json::from_str(text).unwrap();
    stored["selection"]["shard"] = Value::Null;
    assert!(is_kept(&stored, &merged), "{merged}");
    assert_eq!(merged["spend"]["usd"], 0.0);
}
