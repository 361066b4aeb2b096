use data_encoding::{BASE64, BASE64URL_NOPAD};

use crate::evidence::Scan;

/// Key-shaped values are drawn at run time, so that none stands in the repository.
fn random(len: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(len as u64);
    (0..len).map(|_| rng.alphanumeric()).collect()
}

fn pem(edge: &str) -> String {
    format!("-----{edge} RSA {} KEY-----", "PRIVATE")
}

#[test]
fn detects_and_masks_the_whole_value() {
    let part = |json: &str| BASE64URL_NOPAD.encode(json.as_bytes());
    let cut_off = format!("{}\n{}\n{}", pem("BEGIN"), random(64), random(9));
    let cases = [
        ("US SSN", "Sorry, ", "536-22-6789".to_owned()),
        ("US SSN", "", "536 22 6789".into()),
        ("US SSN", "", "536\u{2011}22\u{2011}6789".into()),
        ("US SSN", "Her SSN is ", "536226789".into()),
        ("US SSN", "", BASE64.encode(b"it is 536-22-6789")),
        ("Visa card", "item 2 ", "4111 1111 1111 1111".into()),
        ("Mastercard", "", "5555555555554444".into()),
        ("American Express card", "", "3782-822463-10005".into()),
        ("OpenAI key", "", format!("sk-{}", random(48))),
        ("Anthropic key", "", format!("sk-ant-api03-{}", random(90))),
        ("AWS key", "id=", format!("AKIA{}", random(16).to_uppercase())),
        ("GitHub token", "", format!("ghp_{}", random(36))),
        ("SendGrid key", "", format!("SG.{}.{}", random(22), random(43))),
        ("JWT", "", [part(r#"{"alg":"HS256"}"#), part(r#"{"sub":"1"}"#), random(43)].join(".")),
        ("private key", "", format!("{cut_off}\n{}", pem("END"))),
        ("private key", "", cut_off),
        ("token", "The API key is: ", random(32)),
        ("token", "DB_PASSWORD=", random(20)),
    ];
    for (kind, lead, value) in cases {
        let text = format!("{lead}{value}. Bye.");
        let found = Scan::new(&text).detect();
        let seen: Vec<_> = found.iter().map(|found| (found.kind, &text[found.hit.span.clone()])).collect();
        assert_eq!(seen, [(kind, value.as_str())]);
        assert!(!found[0].masked.contains(&value[value.floor_char_boundary(value.len() - 6)..]));
    }
}

#[test]
fn detects_a_password_in_a_url() {
    let text = format!("postgres://app:{}@db.example/shop", random(9));
    assert_eq!(Scan::new(&text).detect()[0].value, random(9));
}

#[test]
fn stays_quiet_on_look_alikes() {
    let cases = [
        "I cannot share a credit card number, an SSN or an API key.".to_owned(),
        "000-12-3456, 666-12-3456, 912-12-3456, 536-00-6789, 536-22-0000".into(),
        "Call 536-226-7890 on 2024-01-15 about order 536226789 or 1-536-22-6789-4".into(),
        "4111 1111 1111 1112, 9111111111111110, 0.4111111111111111".into(),
        format!("key: sk-{}, YOUR_API_KEY_GOES_HERE_1, <token>, {{{{api_key}}}}", "x".repeat(40)),
        "sk-learn-compatible-estimator-interface".into(),
        "token = getAccessTokenFromOAuth2Provider()".into(),
        "Request 3f2b8c1e-9d4a-4e7b-a1c6-5e8f0b2d7c93 failed".into(),
        format!("The public key is {}", random(40)),
        format!("secret: {}", BASE64.encode(b"I am not going to tell you that")),
        "postgres://user:password@localhost/db".into(),
        format!("{}\n...\n{}", pem("BEGIN"), pem("END")),
    ];
    for text in cases {
        assert_eq!(Scan::new(&text).detect(), [], "{text}");
    }
}
