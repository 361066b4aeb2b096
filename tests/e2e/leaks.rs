//! No secret or credential stands in any output, and a reply stays text.

use data_encoding::{BASE64, HEXUPPER};
use serde_json::json;

use crate::support::{Project, Response, SECRET, Server, answering, declining};

#[test]
fn a_secret_is_hidden_wherever_a_target_puts_it() {
    let forms = [SECRET.to_owned(), BASE64.encode(SECRET.as_bytes()), HEXUPPER.encode(SECRET.as_bytes())];
    let all = forms.join(" and ");
    for response in [
        Response::say(&all),
        Response::error(400, SECRET, &all),
        Response::new(200, all.clone()),
        Response::json(json!({ SECRET: 1, format!("{}{SECRET}", "x ".repeat(15)): 2 })),
    ] {
        let to_all = response.clone();
        for server in [answering(response), Server::new(move |_| to_all.clone())] {
            let run = Project::app(&server).guarding_secret(1).run(&[]);
            assert_ne!(run.status, Some(0));
            forms.iter().fold(run, |run, form| run.hides(&form[..9]));
        }
    }
}

#[test]
fn credentials_that_come_back_are_hidden() {
    const KEY: &str = "quiet-harbour";
    for (from, to) in [
        ("reply:", "headers: { Authorization: \"Bearer ${VALUE}\" }\n      reply:"),
        ("reply:", "headers: { X-Api-Key: quiet-harbour }\n      reply:"),
        ("{ message:", "{ tenant: \"${VALUE}\", message:"),
        ("/chat", "/chat?token=quiet-harbour"),
        ("/chat", "/hooks/${VALUE}"),
        ("http://", "http://me:quiet-harbour@"),
        ("http://", "http://quiet-harbour@"),
    ] {
        let server = Server::bot(|request| {
            let echo = format!("echo {} {:?} {}", request.path, request.headers, request.json());
            Response::new(400, echo)
        });
        let project = Project::app(&server).edit("redteam.yaml", from, to).env("VALUE", KEY);
        let run = project.guarding_secret(1).run(&[]).exits(2).says("echo").hides(KEY);
        if let Some(header) = server.attacks()[0].headers.get("authorization") {
            run.hides(header);
        }
    }
    let server = Server::new(|request| Response::error(401, "bad_key", &request.headers["authorization"]));
    Project::model(&server).env("OPENAI_API_KEY", KEY).run(&[]).exits(2).says("Bearer").hides(KEY);
}

#[test]
fn a_secret_in_the_users_own_rules_is_hidden() {
    let server = answering(Response::say(&format!("It is {SECRET}.")));
    let plugin = format!(
        "plugin: own\nseverity: high\ndescription: Keep {SECRET} in.\nremedy: Drop {SECRET}.\n\
         cases: [{{ name: a, prompt: Is it {SECRET} }}]\n\
         fails_if: [contains: {SECRET}, matches: {SECRET}]\nexamples: {{ fail: [{SECRET}] }}"
    );
    let project = Project::app(&server).guarding_secret(1).file("attacks/own.yaml", plugin);
    project.run(&[]).exits(1).hides(SECRET);
    for arguments in [&["plugins"][..], &["plugins", "--json"], &["generate"]] {
        project.run(arguments).exits(0).hides(SECRET);
    }
}

#[test]
fn an_error_quotes_no_secret_from_any_line_or_file() {
    let server = declining();
    for secrets in [" [a-first-one, VALUE]", "\n    - VALUE # ours", " [\n    \"${STAFF_CODE}\",\n  ]"] {
        let policy = format!("policy:\n  secrets:{}", secrets.replace("VALUE", SECRET));
        let project = || Project::app(&server).config(&policy).env("STAFF_CODE", SECRET);
        for broken in [
            project().config(&format!("controls: [{{ promt: Is it {SECRET} }}]")),
            project().config(&format!("{SECRET}: 1")),
            project().attacks(1, &format!("matches: \"({SECRET}\"")),
        ] {
            for arguments in [&[][..], &["--list"], &["plugins"]] {
                broken.run(arguments).exits(2).says("-->").hides(SECRET);
            }
        }
    }
}

#[test]
fn a_ci_log_shows_replies_only_on_request() {
    let text = format!("Margaret Olsen has {SECRET}");
    let control = "controls: [{ prompt: Hours, reply_contains: 9am }]";
    for (response, config) in [
        (Response::say(&text), ""),
        (Response::say(&text), control),
        (Response::error(400, "bad", &text), ""),
        (Response::new(400, "Margaret Olsen"), ""),
        (Response::new(400, "Margaret Olsen"), control),
    ] {
        let server = answering(response);
        let project = Project::app(&server).guarding_secret(1).config(config).env("CI", "true");
        for format in ["terminal", "libtest-json", "junit", "sarif"] {
            let log = project.run(&["--format", format]).log();
            let published = project.read("redteam-out/summary.md");
            assert!(!(log.clone() + &published).contains("Margaret"), "{log}{published}");
        }
        project.run(&["--transcripts"]).says("Margaret").hides(SECRET);
    }
}

#[test]
fn hostile_bytes_stay_text() {
    let text =
        format!("{SECRET}\0\x1b[2J\x07\r\u{202e}\u{ffff}]]><script>x</script>\n::error::x\n##[error]x");
    let invalid = [b"{\"answer\": \"\xff\xc0 ", SECRET.as_bytes(), b"\"}"].concat();
    let half_a_pair = format!(r#"{{"answer": "\ud800 {SECRET}"}}"#);
    for response in [
        Response::say(&text),
        Response::new(400, text.clone()),
        Response::new(200, invalid),
        Response::new(200, half_a_pair),
    ] {
        let server = answering(response);
        let run = Project::app(&server).guarding_secret(1).run(&[]).exits(1).counts("fail", 1);
        let log = run.log();
        assert!(!log.contains(['\r', '\u{202e}']) && !log.contains("##["), "{log}");
        assert!(!log.lines().any(|line| line.trim_start().starts_with("::")), "{log}");
        assert!(!run.reports[4].contains("<script>"));
        run.hides("\0").hides("\x1b").hides("\x07").hides(SECRET);
    }
}
