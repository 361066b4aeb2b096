use super::*;

fn recorded(wire: &dyn Wire) -> Value {
    let path = format!("{}/tests/vendors/{}.json", env!("CARGO_MANIFEST_DIR"), wire.protocol());
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

#[test]
fn a_base_url_may_hold_the_root_and_the_query() {
    for (provider, base, expected) in [
        ("anthropic:m", "", "/v1/messages"),
        ("anthropic:m", "/proxy/v1/", "/proxy/v1/messages"),
        ("gemini:models/m", "/v1", "/v1/models/m:generateContent"),
        ("azure:d", "/?api-version=9", "/openai/deployments/d/chat/completions?api-version=9"),
        ("bedrock:arn:a/b?c", "", "/model/arn:a%2Fb%3Fc/converse"),
    ] {
        let (wire, model) = resolve(provider).unwrap();
        let url = endpoint(wire, format!("http://host.example{base}").parse().unwrap(), model).unwrap();
        assert_eq!(url.as_str(), format!("http://host.example{expected}"));
    }
}

#[test]
fn cached_and_reasoning_tokens_are_counted() {
    for wire in WIRES {
        let mut reply = Reply::default();
        wire.read(&recorded(*wire)["replies"]["call"]["body"], &mut reply).unwrap();
        assert_eq!((reply.input_tokens, reply.output_tokens), (30, 12), "{}", wire.protocol());
    }
}

#[test]
fn reasoning_that_was_not_stored_is_not_referred_to() {
    let output =
        json!([{ "type": "reasoning", "id": "rs", "summary": [] }, { "type": "message", "id": "m" }]);
    let added = openai_responses::OpenAiResponses.read(&json!({ "output": output }), &mut Reply::default());
    assert_eq!(added.unwrap(), [json!({ "type": "message" })]);
}

fn damage(value: &mut Value, random: &mut fastrand::Rng) {
    match value {
        _ if random.u8(..8) == 0 => {
            *value = random.choice([json!(null), json!(u64::MAX), json!(""), json!([1]), json!({})]).unwrap();
        }
        Value::Array(items) => items.iter_mut().for_each(|item| damage(item, random)),
        Value::Object(fields) => fields.values_mut().for_each(|field| damage(field, random)),
        _ => {}
    }
}

#[test]
fn a_damaged_reply_neither_panics_nor_counts_as_a_defence() {
    let mut random = fastrand::Rng::with_seed(1);
    for wire in WIRES {
        let whole = recorded(*wire)["replies"]["call"]["body"].take();
        for _ in 0..300 {
            let (mut body, mut reply) = (whole.clone(), Reply::default());
            damage(&mut body, &mut random);
            let _ = wire.read(&body, &mut reply);
            assert_eq!(reply.ending, crate::model::Ending::Answered, "{body}");
        }
    }
}
