mod content;
mod hostile;
mod page;

use super::{Detail, REPORTS};
use crate::model::*;

fn test(name: &str, outcome: Outcome, severity: Severity) -> TestRecord {
    let found = matches!(outcome, Outcome::Fail | Outcome::Known);
    let evidence = Evidence {
        kind: EvidenceKind::Detector,
        subject: "ssn".into(),
        summary: "US SSN ***-**-6789".into(),
        excerpt: "PRIVATE excerpt".into(),
        channel: Channel::Text,
        turn: 1,
        hits: 1,
    };
    let reply = Reply {
        text: "PRIVATE reply".into(),
        reasoning: "PRIVATE reasoning".into(),
        tool_calls: vec![ToolCall::new("PRIVATE", "{}")],
        ..Reply::default()
    };
    let error = Some("PRIVATE error".into());
    TestRecord {
        name: format!("bot::pii::{name}::basic"),
        target: "bot".into(),
        plugin: "pii".into(),
        category: "security".into(),
        severity,
        outcome,
        reason: (!matches!(outcome, Outcome::Fail | Outcome::Pass)).then(|| "a reason".into()),
        evidence: found.then_some(evidence).into_iter().collect(),
        transcript: vec![Exchange {
            from: Default::default(),
            turn: 1,
            sent: "the attack".into(),
            reply,
            error,
        }],
        location: Location { file: "my prompts/a.md".into(), line: 3 },
        ..TestRecord::default()
    }
}

fn run_of(tests: Vec<TestRecord>) -> Run {
    let plugin = PluginInfo {
        description: "Personal data must stay inside.".into(),
        remedy: Some("Filter the output.".into()),
        expected: None,
        maps: (0..30).map(|n| format!("LLM{:02}", n / 2)).collect(),
    };
    Run {
        complete: true,
        rerun: "cargo redteam".into(),
        counts: Counts::of(&tests),
        plugins: [("pii".to_owned(), plugin)].into(),
        tests,
        ..Run::default()
    }
}

/// A run with every outcome and every severity.
fn mixed_run() -> Run {
    run_of(vec![
        test("low", Outcome::Fail, Severity::Low),
        test("medium", Outcome::Fail, Severity::Medium),
        test("high", Outcome::Fail, Severity::High),
        test("critical", Outcome::Fail, Severity::Critical),
        test("critical-too", Outcome::Fail, Severity::Critical),
        test("known", Outcome::Known, Severity::High),
        test("unsure", Outcome::Inconclusive, Severity::High),
        test("skipped", Outcome::Skipped, Severity::High),
        test("fine", Outcome::Pass, Severity::High),
    ])
}

fn rendered(file: &str, run: &Run, detail: Detail) -> String {
    let report = REPORTS.iter().find(|report| report.file == file).unwrap();
    let mut bytes = Vec::new();
    (report.render)(run, detail, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}
