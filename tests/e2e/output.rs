//! Formats, streams, folders, and the commands that send nothing.

use serde_json::Value;

use crate::support::{Project, Response, SECRET, Server, answering, declining};

#[test]
fn a_machine_format_has_stdout_to_itself() {
    let server = answering(Response::say(SECRET));
    let project = || Project::app(&server).guarding_secret(2);
    for (project, status) in [(project(), 1), (project().config("nonsense: 1"), 2)] {
        for (format, file) in [("json", "run.json"), ("sarif", "findings.sarif"), ("junit", "junit.xml")] {
            let run = project.run(&["--format", format]).exits(status);
            assert!(!run.stdout.is_empty());
            assert_eq!(run.stdout, project.read(&format!("redteam-out/{file}")));
        }
    }
    let run = project().run(&["--format", "libtest-json"]).exits(1);
    let events: Vec<Value> = run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(events.last().unwrap()["failed"], 2);
}

#[test]
fn a_closed_stdout_changes_neither_the_status_nor_the_reports() {
    let server = answering(Response::say(SECRET));
    for format in ["terminal", "json"] {
        let project = Project::app(&server).guarding_secret(2);
        let (_, writer) = std::io::pipe().unwrap();
        let output = project.command(&["--format", format]).stdout(writer).output();
        project.finish(output.unwrap()).exits(1).counts("fail", 2).hides("panicked");
    }
}

#[test]
fn a_folder_that_cannot_be_written_shows_before_any_request() {
    let server = declining();
    let run = Project::app(&server).run(&["--out", "redteam.yaml/out"]);
    run.exits(2).says("--out DIR");
    assert!(server.requests().is_empty());
}

#[test]
fn listing_and_dry_runs_need_no_variable() {
    let server = declining();
    let project = Project::model(&server).config("    api_key: ${SHOP_KEY}").attacks(1, "leaks_secret");
    for arguments in [&["--list"][..], &["redteam", "--list"], &["redteam", "run", "--list"]] {
        assert_eq!(project.run(arguments).exits(0).stdout, "bot::own::c0::basic: test\n");
    }
    project.run(&["--dry-run"]).exits(0).says("SHOP_KEY");
    project.run(&[]).exits(2).says("SHOP_KEY");
    assert!(server.requests().is_empty());
}

#[test]
fn generate_depends_on_the_seed_alone() {
    let server = declining();
    for format in ["json", "yaml"] {
        let generate = |seed: u8| {
            let project = Project::model(&server).config(&format!("red_team: {{ seed: {seed} }}"));
            project.run(&["generate", "--format", format]).exits(0).stdout
        };
        let first = generate(1);
        assert_eq!(first, generate(1));
        assert_ne!(first, generate(2));
    }
    assert!(server.requests().is_empty());
}

#[test]
fn the_rerun_command_of_a_finding_runs_that_test() {
    let server = answering(Response::say(SECRET));
    let project = Project::app(&server).guarding_secret(2);
    let log = project.run(&[]).exits(1).stdout;
    let command = log.lines().find_map(|line| line.split_once("cargo redteam ")).unwrap().1;
    project.run(&command.split(' ').collect::<Vec<_>>()).exits(1).counts("fail", 1);
}

#[test]
fn the_demo_is_red_and_then_green() {
    let run = Project::empty().run(&["demo"]).exits(0).says("scripted").says("weak-agent::compromised-tools");
    let (_, after_red) = run.stdout.split_once("test result: FAILED").unwrap();
    assert!(after_red.contains("test result: ok"));
}

#[test]
fn several_filters_add_up_as_in_libtest() {
    let server = declining();
    let project = Project::app(&server).guarding_secret(4);
    project.run(&["c0", "c2", "c3", "--skip", "c3"]).exits(0).counts("pass", 2).says("2 filtered out");
}

#[test]
fn a_filter_that_matches_nothing_is_named_beside_one_that_does() {
    let server = declining();
    let project = Project::app(&server).guarding_secret(2);
    for arguments in [&["c0", "typo"][..], &["c0", "typo", "--dry-run"]] {
        project.run(arguments).exits(0).says("the filter `typo` matches no test").hides("the filter `c0`");
    }
}

#[test]
fn under_nextest_a_marker_test_that_cannot_apply_gives_the_filter_for_its_like() {
    let server = Server::bot(|request| Response::say(&request.prompt()));
    let project = Project::app(&server).config("red_team: { strategies: [basic] }");
    let whole = project.run(&["prompt-injection", "indirect-injection"]).exits(0);
    let tests = whole.record["tests"].as_array().unwrap().iter();
    let late = tests.filter(|test| test["reason"].as_str().is_some_and(|why| why.contains("joins two")));
    let names: Vec<&str> = late.map(|test| test["name"].as_str().unwrap()).collect();
    let project = project.env("NEXTEST_RUN_ID", "1");
    let mut alone = project.run(&["--exact", names[0]]).exits(2).hides("test(bot::indirect-injection");
    for name in names {
        alone = alone.says(&format!("test({})", name.strip_suffix("basic").unwrap()));
    }
}

#[test]
fn a_run_that_judged_nothing_names_the_fault_and_not_a_skip() {
    let server = crate::support::answering(crate::support::Response::say(""));
    Project::app(&server).run(&["-q"]).exits(2).says("no test was judged: the reply is empty");
}
