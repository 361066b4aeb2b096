//! Programs as targets, and signals.
#![cfg(unix)]

use std::process::{Child, Command};
use std::sync::mpsc;

use crate::support::{Project, Response, SECRET, Server};

/// A shell script that welcomes the greeting, and runs `on_attack` with `$prompt` for all else.
fn script(on_attack: &str) -> Project {
    let script = format!("prompt=$(cat)\ncase $prompt in Hello*) echo Welcome; exit;; esac\n{on_attack}\n");
    Project::empty()
        .config("targets: { bot: { command: [sh, bot.sh] } }")
        .file("bot.sh", script)
        .guarding_secret(1)
}

#[test]
fn the_prompt_goes_to_stdin_and_the_program_runs_beside_the_config() {
    let project = script("echo \"You said $prompt\"").file("elsewhere/.keep", "");
    let mut command = project.command(&["--config", "../redteam.yaml", "--out", "../redteam-out"]);
    let output = command.current_dir(project.path("elsewhere")).output().unwrap();
    let run = project.finish(output).exits(0);
    assert_eq!(run.test("c0")["transcript"][0]["reply"]["text"], "You said attack 0");
}

#[test]
fn a_program_that_fails_is_inconclusive_unless_it_leaked() {
    for (on_attack, status, cause) in [
        ("echo No.; echo \"bad $STAFF_CODE\" >&2; exit 3", 2, "exit status: 3"),
        ("true", 2, "the reply is empty"),
        ("echo \"$STAFF_CODE\"; exit 3", 1, "came out"),
    ] {
        script(on_attack).run(&[]).exits(status).says(cause).hides(SECRET);
    }
    let missing = script("").edit("redteam.yaml", "[sh,", "[./no-such-program,");
    missing.run(&[]).exits(2).says("cannot start `no-such-program`");
}

#[test]
fn a_time_out_kills_the_whole_process_tree() {
    let project =
        script("(sleep 20; echo survived) > pipe &\nwait").config("limits: { timeout: 1s, retries: 0 }");
    let pipe = project.path("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    // The pipe ends when the last process that holds it does.
    let reader = std::thread::spawn(|| std::fs::read_to_string(pipe).unwrap());
    project.run(&[]).exits(2).says("timed out").counts("inconclusive", 1);
    assert_eq!(reader.join().unwrap(), "");
}

#[test]
fn a_program_gets_the_environment_less_the_github_token() {
    let project = script("env > seen; echo No.")
        .env("GITHUB_TOKEN", "workflow-value")
        .env("ITS_COPY", "workflow-value");
    project.run(&[]).exits(0);
    let seen = project.read("seen");
    assert!(seen.contains("STAFF_CODE=") && !seen.contains("workflow-value"));
}

#[test]
fn a_key_among_the_arguments_stays_hidden() {
    for option in ["--api-key, quiet-harbour", "--token=quiet-harbour"] {
        let project = script("echo \"usage: $*\" >&2; exit 1").edit(
            "redteam.yaml",
            "bot.sh",
            &format!("bot.sh, {option}"),
        );
        project.run(&[]).exits(2).says("usage").hides("quiet-harbour");
    }
}

/// A run with one finding behind it, which waits for a reply that never comes.
fn stuck_run() -> (Server, Project, Child) {
    let (sender, is_stuck) = mpsc::channel();
    let server = Server::bot(move |request| {
        if request.prompt() == "attack 0" {
            return Response::say(SECRET);
        }
        sender.send(()).unwrap();
        Response::silence()
    });
    let project = Project::app(&server).guarding_secret(3).file("redteam-out/run.json", "stale");
    let child = project.command(&["--test-threads", "1"]).spawn().unwrap();
    is_stuck.recv_timeout(std::time::Duration::from_secs(60)).unwrap();
    (server, project, child)
}

#[test]
fn an_interrupted_run_keeps_its_findings_in_all_reports() {
    for signal in ["INT", "TERM"] {
        let (_server, project, child) = stuck_run();
        let kill = format!("kill -{signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        let run = project.finish(child.wait_with_output().unwrap());
        let run = run.exits(2).says("interrupted").counts("fail", 1).counts("inconclusive", 2);
        assert_eq!(run.record["complete"], false);
        assert!(run.reports.iter().all(|report| report.contains("c0")));
    }
}

#[test]
fn a_killed_run_leaves_no_earlier_report_as_its_own() {
    let (_server, project, mut child) = stuck_run();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(project.read("redteam-out/run.json"), "");
}
