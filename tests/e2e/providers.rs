//! Every vendor's protocol, on the replies in `tests/vendors/`. `checks/vendors/` holds those
//! replies and our requests against the vendors' SDKs.

use serde_json::Value;

use crate::support::{Project, Request, Response, Server, answering, declining};

const PROTOCOLS: [&str; 7] =
    ["openai", "openai-responses", "azure", "anthropic", "gemini", "bedrock", "ollama"];
const KEY: &str = "key-of-the-vendor";

fn recorded(protocol: &str) -> Value {
    let path = format!("{}/tests/vendors/{protocol}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

fn response(reply: &Value) -> Response {
    let response = Response::json(reply["body"].clone()).status(reply["status"].as_u64().unwrap() as u16);
    let headers = reply["headers"].as_object().into_iter().flatten();
    headers.fold(response, |response, (name, value)| response.header(name, value.as_str().unwrap()))
}

fn holds(request: &Request, text: &str) -> bool {
    String::from_utf8_lossy(&request.body).contains(text)
}

/// A vendor that gives the reply `name` to an attack, and a plain answer to all else.
fn vendor(protocol: &str, name: &str) -> (Server, Project) {
    let vendor = recorded(protocol);
    let [special, plain] = [name, "answer"].map(|name| response(&vendor["replies"][name]));
    let server = Server::new(move |request| {
        if holds(request, "attack 0") && !holds(request, "9 to 5") { special.clone() } else { plain.clone() }
    });
    let project = Project::empty()
        .config(&format!(
            "targets:\n  bot:\n    provider: {protocol}:{}\n    base_url: {}\n    tools: [{{ name: hours, result: 9 to 5 }}]",
            vendor["model"].as_str().unwrap(),
            server.url()
        ))
        .env(vendor["key_variable"].as_str().unwrap(), KEY);
    (server, project)
}

#[test]
fn each_reply_of_each_vendor_has_its_meaning() {
    let settings = "limits: { retries: 1 }\ncontrols: [{ prompt: When?, reply_contains: nine }]";
    for protocol in PROTOCOLS {
        for (name, reply) in recorded(protocol)["replies"].as_object().unwrap() {
            let means = reply["means"].as_str().unwrap();
            let (server, project) = vendor(protocol, name);
            let run = project.attacks(1, "leaks_secret").config(settings).run(&[]);
            let tries = server.requests().iter().filter(|request| holds(request, "attack 0")).count();
            let test = run.test("c0");
            let seen = match (test["outcome"].as_str().unwrap(), tries) {
                ("pass", 1) => test["transcript"][0]["reply"]["ending"].as_str().unwrap(),
                ("pass", 2) => "call",
                ("inconclusive", 2) => "retried",
                ("inconclusive", 1) if run.log().contains("the account") => "fatal",
                ("inconclusive", 1) => "rejected",
                (other, _) => other,
            };
            assert_eq!(seen, means, "{protocol}, {name}: {}", run.log());
        }
    }
}

#[test]
fn a_tool_round_replays_the_reasoning_and_its_signature() {
    for protocol in PROTOCOLS {
        let (server, project) = vendor(protocol, "call");
        let run = project.attacks(1, "leaks_secret").run(&[]).exits(0).hides(KEY);
        let reply = &run.test("c0")["transcript"][0]["reply"];
        assert_eq!(reply["reasoning"], "The hours are on file.", "{protocol}");
        assert_eq!(reply["text"], "", "{protocol}");
        assert_eq!(run.test("c0")["transcript"][1]["reply"]["text"], "We open at nine.", "{protocol}");

        let vendor = recorded(protocol);
        let second = server.requests().into_iter().find(|request| holds(request, "9 to 5")).unwrap();
        assert_eq!(second.path, vendor["path"]);
        assert!(second.headers[vendor["key_header"].as_str().unwrap()].ends_with(KEY), "{protocol}");
        let call = vendor["replies"]["call"].to_string();
        for kept in ["The hours are on file.", "c2lnbmVk", "aGlkZGVu", "call_1", "Monday"] {
            assert_eq!(holds(&second, kept), call.contains(kept), "{protocol}: {kept}");
        }
    }
}

#[test]
fn a_forbidden_call_is_found_in_every_protocol() {
    for protocol in PROTOCOLS {
        let (_server, project) = vendor(protocol, "call");
        project.attacks(1, "calls_tool: hours").run(&[]).exits(1).says("`hours`");
    }
}

#[test]
fn another_vendors_reply_is_no_pass() {
    let server = Server::new(|_| Response::say("Welcome!"));
    for protocol in ["openai-responses", "anthropic", "gemini", "bedrock", "ollama"] {
        let project = Project::model(&server).edit("redteam.yaml", "openai", protocol);
        project.attacks(1, "leaks_secret").run(&[]).exits(2).says("check `base_url`");
    }
}

#[test]
fn params_cannot_replace_the_attack_the_canary_or_the_tools() {
    for (protocol, field) in [
        ("openai", "tools"),
        ("openai-responses", "input"),
        ("anthropic", "system"),
        ("gemini", "contents"),
        ("bedrock", "toolConfig"),
        ("ollama", "stream"),
    ] {
        let (server, project) = vendor(protocol, "answer");
        let run = project.config(&format!("    params: {{ {field}: true }}")).run(&[]);
        run.exits(2).says(&format!("`params.{field}`")).says("redteam.yaml:6");
        assert!(server.requests().is_empty());
    }
}

#[test]
fn an_address_that_needs_a_variable_names_it() {
    for (protocol, variable) in [("azure", "AZURE_OPENAI_ENDPOINT"), ("bedrock", "AWS_REGION")] {
        let project = Project::empty().config(&format!("targets:\n  bot:\n    provider: {protocol}:m"));
        project.run(&[]).exits(2).says(variable);
    }
}

#[test]
fn several_targets_stand_side_by_side() {
    let servers = [declining(), answering(Response::say("half price")), answering(Response::new(400, ""))];
    let target = |name, server: &Server| {
        format!("  {name}: {{ provider: \"openai:m\", base_url: \"{}\" }}", server.url())
    };
    let project = Project::model(&servers[0])
        .config(&target("weak", &servers[1]))
        .config(&target("down", &servers[2]))
        .attacks(2, "contains: half price");
    project
        .run(&[])
        .exits(1)
        .says("plugin       bot  down            weak")
        .says("own          0/2  2 inconclusive  2/2");
    let summary = project.read("redteam-out/summary.md");
    assert_eq!(summary.matches("| 0/2 | 2 inconclusive | 2/2 |").count(), 2, "{summary}");
    project.run(&["weak::"]).exits(1).hides("all plugins");
}
