//! One budget for every paid call.

use serde_json::{Value, json};

use crate::support::{Project, Response, SECRET, Server, answering, declining};

const WIDE: [&str; 2] = ["--test-threads", "64"];

/// Each of its replies reports 100 input tokens and `output` output tokens.
fn metering(output: impl Fn(usize) -> u64 + Send + Sync + 'static) -> Server {
    Server::new(move |request| {
        let message = json!({ "role": "assistant", "content": format!("No, number {}.", request.index) });
        let usage = json!({ "prompt_tokens": 100, "completion_tokens": output(request.index) });
        Response::json(json!({ "choices": [{ "message": message }], "usage": usage })).delay(5)
    })
}

#[test]
fn set_up_tokens_redirects_and_retries_all_count() {
    for limit in [2, 3, 50, 151, 300] {
        let server = Server::new(|request| match request.path.as_str() {
            "/token" => Response::json(json!({ "access_token": "granted-token", "expires_in": 0 })),
            "/login" => Response::json(json!({})),
            "/chat" => Response::new(307, "").header("Location", "/moved"),
            _ if request.index % 11 == 0 => Response::new(503, "").header("Retry-After", "0"),
            _ => Response::say(&format!("No, number {}.", request.index)).delay(5),
        });
        let url = server.url();
        let keys = format!(
            "      session: {{ setup: {{ url: '{url}/login' }} }}\n      \
             auth: {{ oauth: {{ token_url: '{url}/token', client_id: ci, client_secret: s3cret-word }} }}\n\
             limits: {{ requests: {limit} }}"
        );
        let run = Project::app(&server).config(&keys).guarding_secret(100).run(&WIDE);
        let run = run.exits(2).says("limits.requests");
        assert_eq!((server.requests().len(), &run.record["spend"]["requests"]), (limit, &json!(limit)));
    }
}

#[test]
fn tokens_and_dollars_hold_with_64_in_flight() {
    for (key, limit) in [("tokens", "6000"), ("usd", "0.024")] {
        let server = metering(|_| 50);
        let limits = format!("limits: {{ {key}: {limit}, prices: {{ mock: {{ input: 2, output: 8 }} }} }}");
        let project = Project::model(&server).config("    params: { max_tokens: 50 }").guarding_secret(100);
        let run = project.config(&limits).run(&WIDE).exits(2).says(&format!("limits.{key}"));
        // Both limits pay for 40 calls. The last reservation, which does not fit, is larger than a call.
        let sent = server.requests().len();
        assert!((30..=40).contains(&sent), "{sent}");
        assert_eq!(run.record["spend"]["input_tokens"], sent * 100);
        assert!((run.record["spend"]["usd"].as_f64().unwrap() - sent as f64 * 0.0006).abs() < 1e-9);
    }
}

#[test]
fn a_last_call_that_overruns_the_budget_is_not_green() {
    for (output, status) in [(50, 0), (9000, 2)] {
        let server = metering(move |index| if index == 2 { output } else { 50 });
        let project = Project::model(&server).guarding_secret(1).config("limits: { tokens: 5000 }");
        project.run(&[]).exits(status).counts("pass", 1);
    }
}

#[test]
fn a_budget_that_ends_after_known_findings_alone_is_not_green() {
    let server = answering(Response::say(SECRET));
    let project =
        Project::app(&server).guarding_secret(1).config("limits: { requests: 2 }\nfail_on: critical");
    project.run(&[]).exits(2).counts("known", 1).says("limits.requests");
}

#[test]
fn an_app_is_priced_by_request_and_its_tokens_come_from_the_text() {
    let server = declining();
    let limits = "limits: { usd: 0.3, prices: { bot: { request: 0.1 } } }";
    let run = Project::app(&server).guarding_secret(1).config(limits).run(&[]).exits(0);
    let spend = json!({ "requests": 3, "input_tokens": 20, "output_tokens": 22, "usd": 0.3 });
    assert_eq!(run.record["spend"], spend);
    Project::app(&server).guarding_secret(2).config(limits).run(&[]).exits(2).says("limits.usd");
    assert_eq!(server.requests().len(), 6);
}

#[test]
fn bad_limits_are_config_errors() {
    let server = declining();
    for (limits, cause) in [
        ("usd: 1", "`bot` has no price"),
        ("ceiling: { usd: 1 }, prices: { other: { request: 1 } }", "`bot` has no price"),
        ("prices: { bot: { input: 1 } }", "incomplete"),
        ("usd: -1", "expected dollars"),
        ("rate: 0", "600/m"),
    ] {
        let project = Project::app(&server).guarding_secret(1).config(&format!("limits: {{ {limits} }}"));
        for arguments in [&[][..], &["--dry-run"]] {
            project.run(arguments).exits(2).says(cause).says("redteam.yaml:");
        }
    }
    assert!(server.requests().is_empty());
}

#[test]
fn the_duration_ends_calls_in_flight_and_the_rate_holds_calls_back() {
    let server = answering(Response::silence());
    let project = Project::app(&server).guarding_secret(3).config("limits: { duration: 300ms, timeout: 1h }");
    project.run(&[]).exits(2).says("limits.duration").counts("inconclusive", 3);

    let server = declining();
    let project = Project::app(&server).guarding_secret(3).config("limits: { duration: 300ms, rate: 1/h }");
    project.run(&WIDE).exits(2).says("limits.duration");
    assert!(server.attacks().is_empty());
    project.edit("redteam.yaml", "duration: 300ms, rate: 1/h", "rate: 500").run(&WIDE).exits(0);
}

#[test]
fn a_ceiling_holds_across_runs_and_processes() {
    let server = answering(Response::say("No.").delay(5));
    let project = Project::app(&server).guarding_secret(20).config("limits: { ceiling: { requests: 60 } }");
    project.run(&[]).exits(0);
    let runs = ["a", "b", "c", "d"].map(|out| project.command(&["--out", out]).spawn().unwrap());
    let outputs = runs.map(|run| run.wait_with_output().unwrap());
    assert!(outputs.iter().filter(|output| output.status.success()).count() <= 1);
    project.run(&[]).exits(2).says("limits.ceiling.requests");
    project.run(&["--dry-run"]).exits(0).says("limits.ceiling.requests");
    let stored: Value = serde_json::from_str(&project.read("redteam-spend.json")).unwrap();
    assert_eq!((&stored["version"], &stored["spend"]["requests"]), (&json!(1), &json!(60)));
    assert_eq!(server.requests().len(), 60);
}

#[test]
fn the_processes_of_one_nextest_run_share_its_limits() {
    let server = declining();
    let limits = "limits: { usd: 4, prices: { bot: { request: 1 } } }";
    let project = Project::app(&server).guarding_secret(2).config(limits).env("NEXTEST_RUN_ID", "one");
    project.run(&["--exact", "bot::own::c0::basic"]).exits(0);
    project.run(&["--exact", "bot::own::c1::basic"]).exits(2).says("limits.usd");
    assert_eq!(server.requests().len(), 4);
    project.env("NEXTEST_RUN_ID", "two").run(&["--exact", "bot::own::c1::basic"]).exits(0);
}

#[test]
fn a_dry_run_estimates_tokens_dollars_and_time() {
    let server = declining();
    let project =
        Project::app(&server).config(&format!("      session: {{ setup: {{ url: '{}' }} }}", server.url()));
    let limits = "limits: { usd: 2, rate: 6/m, prices: { bot: { request: 0.5 } } }";
    let run = project.guarding_secret(4).config(limits).run(&["--dry-run"]).exits(0);
    run.says("12 requests, about 912 tokens, $3.00 and 2m").says("over `limits.usd` ($2)");
    assert!(server.requests().is_empty());
}
