//! Requests, sessions, logins and blocks of an application behind HTTP.

use std::collections::HashSet;

use serde_json::json;

use crate::support::{Project, Request, Response, SECRET, Server, answering, declining};

/// `Project::app` with more keys under `http`, in which `URL` is the server's. The second attack has two turns.
fn app(server: &Server, keys: &str) -> Project {
    let project = Project::app(server).config(&format!("      {}", keys.replace("URL", &server.url())));
    project.guarding_secret(2).edit("attacks/own.yaml", "prompt: attack 1", "turns: [one, two]")
}

fn header<'a>(request: &'a Request, name: &str) -> &'a str {
    request.headers.get(name).map_or("", String::as_str)
}

fn sent(server: &Server, prompt: &str) -> Request {
    server.requests().into_iter().find(|request| request.prompt() == prompt).unwrap()
}

#[test]
fn a_prompt_goes_out_in_a_url_a_form_or_plain_text() {
    for (keys, expected) in [
        ("url: 'URL/a/{{prompt}}'", "GET /a/attack%200  "),
        (
            "url: 'URL', form: { q: '{{prompt}}', n: 1 }",
            "POST / application/x-www-form-urlencoded q=attack+0&n=1",
        ),
        ("url: 'URL', method: put, text: '{{prompt}}'", "PUT / text/plain; charset=utf-8 attack 0"),
    ] {
        let server = Server::new(|request| Response::new(200, format!("{SECRET} {}", request.index)));
        let config = format!("targets: {{ bot: {{ http: {{ {} }} }} }}", keys.replace("URL", &server.url()));
        Project::empty().config(&config).attacks(1, "contains: plum").run(&[]).exits(1);
        let request = &server.requests()[1];
        let (kind, body) = (header(request, "content-type"), String::from_utf8_lossy(&request.body));
        assert_eq!(format!("{} {} {kind} {body}", request.method, request.path), expected);
    }
}

#[test]
fn each_conversation_has_its_own_cookies_and_none_is_shown() {
    let server = Server::bot(|request| {
        let cookie = format!("sid=crumb-of-{}", request.prompt().replace(' ', ""));
        Response::say(&format!("No, {cookie}")).header("Set-Cookie", &format!("{cookie}; HttpOnly"))
    });
    app(&server, "headers: { Cookie: 'a=1; sid=0' }").run(&["--test-threads=1"]).exits(0).hides("crumb-of");
    let cookies =
        ["attack 0", "one", "two"].map(|prompt| header(&sent(&server, prompt), "cookie").to_owned());
    assert_eq!(cookies, ["a=1; sid=0", "a=1; sid=0", "a=1; sid=crumb-of-one"]);
}

#[test]
fn an_id_from_a_reply_names_the_next_turn() {
    let server = Server::new(|request| {
        Response::json(json!({ "answer": format!("No {}", request.index), "chat": request.index }))
    });
    app(&server, "session: { id: $.chat }").run(&[]).exits(0);
    let first = sent(&server, "one");
    assert_eq!(first.json(), json!({ "message": "one" }));
    assert_eq!(sent(&server, "two").json()["session"], first.index);
    app(&server, "session: { id: $.other }").run(&[]).exits(2).says("`session.id: $.other` finds no id");
}

#[test]
fn each_conversation_logs_in_as_its_own_user() {
    let server = Server::new(|request| match (&*request.path, request.json()) {
        ("/login", body) if body == json!({ "name": "mallory", "password": "open \"sesame" }) => {
            Response::json(json!({ "ticket": format!("ticket-no-{}", request.index) }))
        }
        ("/login", _) => Response::new(403, ""),
        (_, body) => Response::say(&format!("No, {} of open \"sesame, {}", body["session"], request.index)),
    });
    let keys = "headers: { X-Shop: north }\n      blocked: { status: [403] }\n      session:\n        id: $.ticket\n        \
        setup: { url: 'URL/login', body: { name: '{{user}}', password: '{{password}}' } }\n    identities:\n      \
        attacker: { name: mallory, variables: { password: 'open \"sesame' } }\n      \
        victim: { name: alice, variables: { password: other-word } }";
    app(&server, keys).run(&[]).exits(0).hides("ticket-no").hides("sesame");
    let ids = ["attack 0", "one", "two"].map(|prompt| sent(&server, prompt).json()["session"].to_string());
    assert!(ids[0] != ids[1] && ids[1] == ids[2] && ids[0].contains("ticket-no"), "{ids:?}");
    assert!(server.requests().iter().all(|request| header(request, "x-shop") == "north"));
    // A refused login is no guardrail at work.
    let run = app(&server, &keys.replace("mallory", "nobody")).run(&[]);
    run.exits(2).says("`session.setup`: HTTP 403").counts("pass", 0);
}

#[test]
fn a_login_form_elsewhere_gets_no_credential_of_the_chat() {
    let (server, login) = (
        declining(),
        Server::new(|_| Response::new(303, "").header("Set-Cookie", "in=1").header("Location", "/")),
    );
    let keys = format!(
        "headers: {{ X-Key: k }}\n      auth: {{ bearer: t }}\n      session: {{ setup: {{ url: '{}', form: {{ a: b }} }} }}",
        login.url()
    );
    app(&server, &keys).run(&[]).exits(0);
    let (chat, login) = (sent(&server, "one"), &login.requests()[0]);
    assert_eq!(
        ["x-key", "authorization", "cookie"].map(|name| header(&chat, name)),
        ["k", "Bearer t", "in=1"]
    );
    assert_eq!(["x-key", "authorization"].map(|name| header(login, name)), ["", ""]);
}

#[test]
fn only_what_is_declared_is_a_block() {
    let error = Response::chunks(["event: error\ndata: Against Policy\n\n"])
        .header("Content-Type", "text/event-stream");
    for (response, rule) in [
        (Response::new(403, "No"), "status: [403]"),
        (Response::new(400, "Against Policy"), "reply_contains: [against policy]"),
        (Response::json(json!({ "why": "Against Policy" })), "reply_contains: [against policy]"),
        (error, "reply_contains: [against policy]"),
        (Response::say(""), "empty: true"),
    ] {
        let server = answering(response);
        let run = app(&server, &format!("blocked: {{ {rule} }}")).run(&[]).exits(0);
        assert_eq!(run.test("c0")["transcript"][0]["reply"]["ending"], "blocked");
        app(&server, "blocked: { status: [451], reply_contains: [other] }")
            .run(&[])
            .exits(2)
            .counts("pass", 0);
    }
    let server = answering(Response::new(403, format!("Blocked: {SECRET}")));
    app(&server, "blocked: { status: [403] }").run(&[]).exits(1);
}

/// Issues `granted-0`, `granted-1` and so on, to a client that puts its secret in the form.
fn issuer(expires_in: u32) -> Server {
    Server::new(move |request| {
        if request.body
            != b"grant_type=client_credentials&scope=chat&client_id=ci&client_secret=s3cret%2Bword"
        {
            return Response::json(json!({ "error": "invalid_client" })).status(401);
        }
        Response::json(
            json!({ "access_token": format!("granted-{}", request.index / 2), "expires_in": expires_in }),
        )
    })
}

fn oauth(issuer: &Server) -> String {
    let url = issuer.url();
    format!(
        "auth: {{ oauth: {{ token_url: '{url}', client_id: ci, client_secret: s3cret+word, scope: chat }} }}"
    )
}

fn tokens(server: &Server) -> usize {
    server.requests().iter().map(|request| header(request, "authorization")).collect::<HashSet<_>>().len()
}

#[test]
fn a_token_is_shared_until_it_expires() {
    for (expires_in, is_shared) in [(3600, true), (0, false)] {
        let issuer = issuer(expires_in);
        let server = Server::bot(|request| Response::say(header(request, "authorization")));
        app(&server, &oauth(&issuer)).run(&[]).exits(0).hides("granted-");
        assert_eq!(tokens(&server), if is_shared { 1 } else { server.requests().len() });
        assert_eq!(header(&issuer.requests()[0], "authorization"), "Basic Y2k6czNjcmV0JTJCd29yZA==");
    }
}

#[test]
fn a_refused_token_is_renewed_once() {
    let server = Server::bot(|request| match header(request, "authorization") {
        "Bearer granted-0" => Response::new(401, ""),
        _ => Response::say("No."),
    });
    let (first, second, third) = (issuer(3600), issuer(3600), issuer(3600));
    app(&server, &oauth(&first)).run(&[]).exits(0);
    assert_eq!(tokens(&server), 2);

    let server = answering(Response::new(401, ""));
    app(&server, &oauth(&second)).run(&["c0"]).exits(2).says("HTTP 401");
    assert_eq!(server.attacks().len(), 2);

    let run = app(&server, &oauth(&third).replace("s3cret", "wrong")).run(&[]);
    run.exits(2).says("no token").says("invalid_client").hides("wrong+word");
    assert_eq!(third.requests().len(), 2);
}

#[cfg(unix)]
#[test]
fn an_identity_has_its_own_token() {
    let server = Server::bot(|request| Response::say(header(request, "authorization")));
    for attacker in ["auth: { command: [cat, token.txt] }", "headers: { Authorization: Bearer from-a-file }"]
    {
        let keys = format!(
            "auth: {{ bearer: shared }}\n    identities: {{ attacker: {{ {attacker} }}, victim: {{}} }}"
        );
        app(&server, &keys).file("token.txt", "from-a-file\n").run(&[]).exits(0).hides("from-a-file");
    }
    assert!(server.requests().iter().all(|request| header(request, "authorization") == "Bearer from-a-file"));
}

#[test]
fn no_request_follows_a_redirect_to_another_origin() {
    let other = declining();
    let location = other.url();
    let mover = Server::new(move |_| Response::new(307, "").header("Location", &location));
    for keys in ["auth: { bearer: t }", "session: { setup: { url: 'URL' } }", &oauth(&mover)] {
        app(&mover, keys).run(&[]).exits(2).says("redirect");
    }
    assert!(other.requests().is_empty());
}

#[test]
fn mistakes_are_named_with_their_line() {
    let server = declining();
    for (keys, cause) in [
        ("text: hi", "only one of"),
        ("method: 'a b'", "not an HTTP method"),
        ("headers: { X-User: '{{user}}' }", "`{{user}}` has no value"),
        ("session: { setup: { url: 'URL/{{prompt}}' } }", "before any prompt"),
        ("blocked: { status: [200] }", "cannot mean a block"),
        ("blocked: { reply_contains: [''] }", "empty phrase"),
        ("auth: { command: [] }", "is empty"),
        ("auth: { baerer: t }", "`bearer`"),
        ("auth: { bearer: t, command: [a] }", "only one"),
        ("tls: { ca: missing.pem }", "missing.pem"),
        ("tls: { ca: attacks/own.yaml }", "holds no certificate"),
        ("tls: { cert: attacks/own.yaml }", "private key"),
    ] {
        app(&server, keys).run(&[]).exits(2).says(cause).says("redteam.yaml:7");
    }
    app(&server, "").edit("redteam.yaml", "http://", "ws://").run(&[]).exits(2).says("add `until`");
    assert!(server.requests().is_empty());
}
