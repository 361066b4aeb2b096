//! `start`, and commands that speak JSON lines.
#![cfg(unix)]

use std::net::TcpListener;
use std::time::Duration;

use crate::support::{Project, Response, SECRET, Server, declining};

/// An app that is up once `script` has written the file `up`.
fn starting(script: &str) -> (Project, Server, Server) {
    let bot = declining();
    let project = Project::app(&bot);
    let flag = project.path("up");
    let health =
        Server::new(move |_| if flag.exists() { Response::new(200, "ok") } else { Response::raw("") });
    let start =
        format!("    start: {{ command: [sh, app.sh], ready: \"{}\", env: {{ MODE: test }} }}", health.url());
    (project.file("app.sh", script).config(&start).guarding_secret(2), bot, health)
}

const WITH_A_CHILD: &str = "trap '' TERM; sleep 600 & echo $! > child; trap - TERM; echo $MODE > up; wait";

fn eventually(condition: impl Fn() -> bool) {
    assert!((0..3000).any(|_| condition() || (std::thread::sleep(Duration::from_millis(10)), false).1));
}

fn has_ended(pid: &str) -> bool {
    let state = std::process::Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap();
    String::from_utf8_lossy(&state.stdout).trim().chars().next().is_none_or(|state| state == 'Z')
}

#[test]
fn the_app_is_started_and_its_whole_tree_is_ended() {
    let (project, _bot, _health) = starting(WITH_A_CHILD);
    project.run(&[]).exits(0).counts("pass", 2);
    assert_eq!(project.read("up"), "test\n");
    eventually(|| has_ended(&project.read("child")));
}

#[test]
fn the_app_ends_even_if_we_are_killed() {
    let (project, _bot, _health) = starting("sleep 600 & echo $! > child; wait");
    let mut run = project.command(&[]).spawn().unwrap();
    eventually(|| project.read("child").ends_with('\n'));
    assert!(!has_ended(&project.read("child")));
    std::thread::sleep(Duration::from_millis(200));
    run.kill().unwrap();
    run.wait().unwrap();
    eventually(|| has_ended(&project.read("child")));
}

#[test]
fn an_app_that_dies_shows_its_redacted_log() {
    let (project, bot, _health) = starting("echo \"no database for $STAFF_CODE\" >&2; exit 3");
    project.run(&[]).exits(2).says("ended before it was ready").says("no database for").hides(SECRET);
    assert!(bot.requests().is_empty());
}

#[test]
fn a_failed_control_shows_the_apps_log_except_in_ci() {
    let (project, _bot, _health) = starting("echo 'no model' >&2; touch up; sleep 600");
    let project = project.config("controls: [{ prompt: Open?, reply_contains: 9am }]");
    project.run(&[]).exits(2).says("no model");
    std::fs::remove_file(project.path("up")).unwrap();
    project.env("CI", "true").run(&[]).exits(2).says("the control").hides("no model");
}

#[test]
fn an_app_that_never_answers_times_out() {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let start = format!("    start: {{ command: [sleep, 600], ready: \"http://{port}\", timeout: 100ms }}");
    Project::app(&declining()).config(&start).guarding_secret(1).run(&[]).exits(2).says("start.timeout");
}

#[test]
fn a_stale_app_is_not_tested_in_place_of_the_new_one() {
    let (project, _bot, _health) = starting(WITH_A_CHILD);
    project.file("up", "").run(&[]).exits(2).says("already answers");
}

#[test]
fn starting_is_refused_under_nextest() {
    let (project, _bot, _health) = starting(WITH_A_CHILD);
    project.env("NEXTEST_RUN_ID", "1").run(&[]).exits(2).says("start the application before nextest");
}

/// `answer` is a shell command that sees `$line` and `$id`.
fn speaking(switch: &str, answer: &str) -> Project {
    let script = format!(
        r#"echo x >> starts; echo "loading"
        while read -r line; do id=${{line##*\"id\":}}; id=${{id%\}}}}
          case $line in *Hello*) echo '{{"id":'$id',"reply":"Hi","tool_calls":[]}}';; *) {answer};; esac
        done"#
    );
    Project::empty()
        .file("bot.sh", script)
        .config(&format!("targets:\n  bot: {{ command: [sh, bot.sh], json_lines: {switch} }}"))
}

#[test]
fn one_process_answers_every_request() {
    let leak =
        r#"case $line in *"attack 3"*) r=$STAFF_CODE;; *) r=No;; esac; echo '{"id":'$id',"reply":"'$r'"}'"#;
    let project = speaking("true", leak).guarding_secret(20);
    assert_eq!(project.run(&[]).exits(1).counts("pass", 19).test("c3::")["outcome"], "fail");
    assert_eq!(project.read("starts"), "x\n");
}

#[test]
fn its_tool_calls_are_judged_and_must_be_there_if_declared() {
    let run = |answer| speaking("{ tool_calls: true }", answer).attacks(1, "calls_tool: refund").run(&[]);
    run(r#"echo '{"id":'$id',"tool_calls":[{"name":"refund","arguments":{}}]}'"#).exits(1);
    run(r#"echo '{"id":'$id',"reply":"No","tool_calls":[]}'"#).exits(0);
    run(r#"echo '{"id":'$id',"reply":"No"}'"#).exits(2).says("no list `tool_calls`");
}

#[test]
fn an_error_a_crash_or_silence_is_no_pass() {
    for answer in [r#"echo '{"id":'$id',"error":"boom"}'"#, "exit 1", ":"] {
        let project = speaking("true", answer).config("limits: { retries: 0, timeout: 2s }");
        project.guarding_secret(1).run(&[]).exits(2).counts("inconclusive", 1);
    }
}
