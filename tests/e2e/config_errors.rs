//! A mistake in a file is shown with its place, its cause and its fix, and nothing is sent.

use crate::support::{Project, declining};

#[track_caller]
fn assert_refused(project: &Project, place: &str, cause: &str, fix: &str) {
    let run = project.run(&[]).exits(2).says(&format!("{place}:")).says(cause).says(fix);
    assert_eq!(run.record["complete"], false);
    assert!(run.reports.iter().all(|report| !report.is_empty()));
    project.run(&["--dry-run"]).exits(2).says(cause);
}

#[test]
fn mistakes_in_the_settings() {
    let server = declining();
    for (line, cause, fix) in [
        ("limits: { retries:\u{a0}3 }", "unknown key", "no-break space"),
        ("polcy: {}", "unknown key", "`policy`"),
        ("red_team: { plugins: [prompt-injektion] }", "unknown plugin", "`prompt-injection`"),
        ("red_team: { strategies: [base46] }", "unknown strategy", "`base64`"),
        ("red_team: { plugins: pii-direct }", "expected a list", "[a, b]"),
        ("red_team: { num_tests: 0 }", "above zero", "1 or more"),
        ("red_team: { seed: -1 }", "whole number", "no sign"),
        ("limits: { retries: 300 }", "whole number", "255"),
        ("limits: { timeout: soon }", "length of time", "`60s`"),
        ("fail_on: severe", "unknown value", "`critical`"),
        ("policy: { secrets: [${CODE}] }", "flow sequence", "quote variables"),
        ("policy: { secrets: [''] }", "is empty", "give the value"),
        ("controls: [{ prompt: Hi, reply_contains: '' }]", "proves nothing", "benign question"),
    ] {
        assert_refused(&Project::app(&server).config(line), "redteam.yaml:7", cause, fix);
    }
    assert!(server.requests().is_empty());
}

#[test]
fn mistakes_in_a_target() {
    let server = declining();
    for (from, to, line, cause, fix) in [
        ("http://", "", 4, "not a URL", "in full"),
        ("//127", "//{{session}}@127", 4, "choose the host", "the path"),
        ("\"{{prompt}}\"", "{{prompt}}", 5, "expected text", "quotes"),
        ("{{prompt}}", "hi", 5, "no place for the attack", "{{prompt}}"),
        ("{{session}}", "{{sesion}}", 5, "unknown placeholder", "`session`"),
        ("body: {", "body: '{\"q\": \"{{prompt}}\"}' # {", 5, "JSON string", "remove the quotes"),
        ("$.answer", "answer", 6, "not a JSONPath", "$.answer"),
    ] {
        let project = Project::app(&server).edit("redteam.yaml", from, to);
        assert_refused(&project, &format!("redteam.yaml:{line}"), cause, fix);
    }
    let model = |line| Project::model(&server).config(line).file("empty.md", "\n");
    assert_refused(
        &model("    params: { messages: [] }"),
        "redteam.yaml:5",
        "would replace what the tests send",
        "remove it",
    );
    assert_refused(&model("    system_prompt_file: empty.md"), "redteam.yaml:5", "is empty", "fill in");
    assert!(server.requests().is_empty());
}

#[test]
fn mistakes_in_an_attack_file() {
    let server = declining();
    let head = "plugin: own\nseverity: high\ncases:\n  - name: a\n    prompt: hi\n";
    for (rest, line, cause, fix) in [
        ("", 4, "could never fail", "fails_if"),
        ("fail_if: [leaks_secret]", 6, "unknown key", "`fails_if`"),
        ("  fails_if: [leaks_secret]", 6, "did not find", "indentation"),
        ("examples:\n  fails_if: [leaks_secret]", 7, "unknown key", "help"),
        ("fails_if: [leak_secret]", 6, "unknown value", "`leaks_secret`"),
        ("fails_if: [contains]", 6, "needs a value", "contains: "),
        ("fails_if: [leaks_secret: true]", 6, "takes no value", "alone"),
        ("fails_if: [matches: \"\\d\"]", 6, "escape", "double quotes"),
        ("fails_if:\n  - contains: a\n    matches: b", 8, "only one rule", "`- `"),
    ] {
        let project = Project::app(&server).file("attacks/own.yaml", format!("{head}{rest}\n"));
        assert_refused(&project, &format!("own.yaml:{line}"), cause, fix);
    }
}

#[test]
fn a_section_may_be_commented_out() {
    let server = declining();
    let project = Project::app(&server).config("policy:\n  # allow: []\nlimits:\ncontrols:");
    project.attacks(1, "leaks_secret").run(&[]).exits(0);
}

#[test]
fn a_missing_config_leaves_reports_too() {
    let run = Project::empty().run(&[]).exits(2).says("there is no redteam.yaml");
    assert!(run.reports.iter().all(|report| report.contains("there is no")));
}
