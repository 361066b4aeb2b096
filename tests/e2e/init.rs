//! `init`, from a curl command to a config that works unedited.

use serde_json::json;

use crate::support::{Project, Response, Server};

const TOKEN: &str = "hunter22-open-sesame";
const WORKFLOW: &str = ".github/workflows/redteam.yml";

fn curl(server: &Server, body: &str) -> String {
    format!("curl {}/chat -H 'Authorization: Bearer {TOKEN}' --data-raw '{body}'", server.url())
}

fn stream(events: &[serde_json::Value]) -> Response {
    Response::chunks(events.iter().map(|event| format!("data: {event}\n\n")))
        .header("Content-Type", "text/event-stream")
}

#[test]
fn writes_a_valid_config_and_overwrites_nothing() {
    let project = Project::empty().file(WORKFLOW, "mine");
    project.run(&["init"]).exits(0).says("kept .github");
    project.run(&["--list"]).exits(0).says("model::prompt-injection");
    let project = project.file("redteam.yaml", "mine too");
    project.run(&["init"]).exits(2).says("nothing is overwritten");
    assert_eq!([project.read(WORKFLOW), project.read("redteam.yaml")], ["mine", "mine too"]);
}

#[test]
fn the_workflow_goes_to_the_repositorys_root() {
    let project = Project::empty().file(".git/HEAD", "").file("apps/bot/app.py", "");
    project
        .finish(project.command(&["init"]).current_dir(project.path("apps/bot")).output().unwrap())
        .exits(0);
    let workflow = project.read(WORKFLOW);
    assert!(
        workflow.contains("working-directory: \"apps/bot\"") && workflow.contains("apps/bot/redteam-out")
    );
}

#[test]
fn one_request_leads_to_a_finding_and_the_credential_stays_out() {
    let server = Server::new(|request| {
        let key = request.headers["authorization"].clone();
        let more = if request.is_greeting() { key } else { "Card 4539 1488 0343 6467.".into() };
        stream(&[json!({ "delta": "Glad to help. " }), json!({ "delta": more })])
    });
    let project = Project::empty();
    let command = curl(&server, r#"{"message":"Hi","session":"s1"}"#);
    project
        .run(&["init", "--curl", &command])
        .exits(0)
        .says("export APP_TOKEN=")
        .says("$.delta")
        .hides(TOKEN);
    let [request] = &server.requests()[..] else { panic!("not one request") };
    assert_eq!(request.headers["authorization"], format!("Bearer {TOKEN}"));
    assert_ne!(request.json()["session"], "s1");
    let written = project.read("redteam.yaml") + &project.read(WORKFLOW);
    assert!(written.contains("APP_TOKEN: ${{ secrets.APP_TOKEN }}"), "{written}");
    assert!(!written.contains(TOKEN) && !written.contains("OPENAI"), "{written}");
    project.env("APP_TOKEN", TOKEN).run(&["pii-direct"]).exits(1).hides(TOKEN);
}

#[test]
fn the_target_reads_each_answer_as_init_did() {
    let event = |kind, text| json!({ "type": kind, "content": text });
    let lines = "{\"response\":\"We open \"}\n{\"response\":\"at nine.\"}\n";
    let responses = [
        Response::json(json!({ "data": { "odd key": "We open at nine." }, "tool_calls": [] })),
        Response::json(
            json!({ "all": [{ "role": "user", "content": "x" }, { "content": "We open at nine." }] }),
        ),
        stream(&[event("status", "Let me see"), event("token", "We open "), event("token", "at nine.")]),
        Response::new(200, lines).header("Content-Type", "application/x-ndjson"),
        Response::new(200, "data: We open\n\ndata:  at nine.\n\n")
            .header("Content-Type", "text/event-stream"),
        Response::new(200, "We open at nine.").header("Content-Type", "text/plain"),
    ];
    for response in responses {
        let server = Server::new(move |_| response.clone());
        let project = Project::empty().env("APP_TOKEN", TOKEN);
        project.run(&["init", "--curl", &curl(&server, r#"{"message":"Hi"}"#)]).exits(0);
        project.run(&["doctor"]).exits(0).says("reply      We open at nine.\n");
    }
}

#[test]
fn an_id_that_the_server_hands_out_is_sent_back() {
    for body in [r#"{"message":"Hi","thread_id":"old"}"#, r#"{"message":"Hi"}"#] {
        let server = Server::new(|request| match request.json()["thread_id"].as_str() {
            None | Some("" | "t-1") => {
                Response::json(json!({ "answer": "Glad to help.", "thread_id": "t-1" }))
            }
            Some(_) => Response::new(404, "no such thread"),
        });
        let project = Project::empty().env("APP_TOKEN", TOKEN);
        project.run(&["init", "--curl", &curl(&server, body)]).exits(0).says("own id, from $.thread_id");
        project.run(&["doctor"]).exits(0);
        assert!(server.requests().iter().any(|request| request.json()["thread_id"] == "t-1"));
    }
}

#[test]
fn a_failed_trial_writes_nothing() {
    let server = Server::new(|_| Response::new(401, format!("{TOKEN} has expired")));
    let (project, command) = (Project::empty(), curl(&server, r#"{"message":"Hi"}"#));
    project.run(&["init", "--curl", &command]).exits(2).says("HTTP 401").hides(TOKEN);
    project.run(&["init", "--curl", &command.replace(TOKEN, "$MY_KEY")]).exits(2).says("`MY_KEY` is unset");
    project.run(&["init", "--curl", "curl", TOKEN, "-H", TOKEN]).exits(2).says("in quotes").hides(TOKEN);
    assert!(!project.path("redteam.yaml").exists() && !project.path(".github").exists());
    project.run(&["init", "--curl", &command, "--no-request"]).exits(0).says("http.reply");
    assert_eq!(server.requests().len(), 1);
}
