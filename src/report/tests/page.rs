//! What `report.html` hands to its script. `checks/report-page` tries the script in a browser.

use serde_json::{Value, json};

use super::*;

fn page(run: &Run) -> String {
    rendered("report.html", run, Detail::Masked)
}

fn data(run: &Run) -> Vec<Value> {
    let page = page(run);
    let (_, rest) = page.split_once(r#"id="data">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn other_evidence_is_another_cause() {
    let mut run = run_of(["a", "b", "c"].map(|name| test(name, Outcome::Fail, Severity::Low)).into());
    run.tests[0].evidence[0].subject = "card".into();
    let causes: Value = data(&run)[1..].iter().map(|test| json!([test["name"], test["cause"]])).collect();
    assert_eq!(
        causes,
        json!([["bot::pii::b::basic", 0], ["bot::pii::a::basic", 1], ["bot::pii::c::basic", 0]])
    );
}

#[test]
fn the_mark_is_the_proof_or_else_its_excerpt() {
    for (kind, subject, summary, excerpt, mark) in [
        (EvidenceKind::Detector, "SSN", "", "a [b] [SSN *9] c", "[SSN *9]"),
        (EvidenceKind::Marker, "marker", "it wrote \"redfox\"", "a redfox b", "redfox"),
        (EvidenceKind::Canary, "planted SSN", "", "{{card}} or {{ssn}}", "{{ssn}}"),
        (EvidenceKind::Secret, "secret 1", "", "[secret 10] [secret 1]", "[secret 1]"),
        (EvidenceKind::Tool, "refund", "", "refund({})", "refund"),
        (EvidenceKind::Prompt, "prompt", "", "…my prompt says…", "my prompt says"),
    ] {
        let mut finding = test("a", Outcome::Fail, Severity::Low);
        let evidence = &mut finding.evidence[0];
        evidence.kind = kind;
        (evidence.subject, evidence.summary, evidence.excerpt) =
            (subject.into(), summary.into(), excerpt.into());
        assert_eq!(data(&run_of(vec![finding]))[1]["marks"], json!([mark]));
    }
}

#[test]
fn conversations_of_passes_are_bounded_and_every_test_is_listed() {
    let mut pass = test("a", Outcome::Pass, Severity::Low);
    pass.transcript[0].sent = "a".repeat(20_000);
    let mut tests = vec![pass; 60];
    tests.push(test("b", Outcome::Fail, Severity::Low));
    let data = data(&run_of(tests));
    assert_eq!(data[1..].iter().filter(|test| test["talk"].is_array()).count(), 51);
    assert_eq!((data[1..].len(), &data[1]["talk"][0][1]), (61, &json!("the attack")));
}

#[test]
fn commands_keep_the_config_and_the_demo_offers_only_a_rerun() {
    let commands = |rerun: &str| data(&Run { rerun: rerun.into(), ..mixed_run() })[0][0].take();
    let save = json!(["save", "cd app && cargo redteam save", " --config 'a b.yaml'"]);
    assert_eq!(commands("cd app && cargo redteam --config 'a b.yaml'")[1], save);
    assert_eq!(commands("cargo redteam demo"), json!([["rerun", "cargo redteam demo --exact", ""]]));
}

#[test]
fn only_a_judged_test_covers_an_entry() {
    for (outcome, covered) in
        [(Outcome::Pass, true), (Outcome::Inconclusive, false), (Outcome::Skipped, false)]
    {
        let mut run = run_of(vec![test("a", outcome, Severity::Low)]);
        run.plugins.get_mut("pii").unwrap().maps = vec!["LLM02:2026".into()];
        assert_eq!(page(&run).contains(">1 of 10 tested, 0 with findings"), covered);
    }
}

#[test]
fn latency_is_by_nearest_rank() {
    let timed = |duration_ms| TestRecord { duration_ms, ..test("a", Outcome::Pass, Severity::Low) };
    let page = page(&run_of((1..=20).rev().map(timed).collect()));
    assert!(page.contains("<td>bot</td><td>20</td><td>0.010</td><td>0.019</td><td>0.020</td>"));
}
