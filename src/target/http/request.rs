//! Builds a request by value, so that no attack text is ever parsed as JSON or as a template.

use reqwest::{Client, RequestBuilder, Url};
use serde_json::Value;

use crate::config::{Env, HttpConfig, Identity};
use crate::error::{Error, Result};
use crate::model::{Fault, Message};
use crate::target::header_map;
use crate::template::{fill, mentions};

pub struct RequestTemplate {
    url: Url,
    headers: Vec<(String, String)>,
    body: Value,
}

pub struct Values<'a> {
    pub prompt: &'a str,
    pub session: &'a str,
    pub messages: &'a [Message],
}

impl RequestTemplate {
    pub fn new(config: &HttpConfig, identity: &Identity, env: Env<'_>) -> Result<Self> {
        check_placeholders(config, env)?;
        let header = |(name, value): &(String, String)| Ok((name.clone(), env.field(name, value)?));
        let headers: Vec<(String, String)> =
            config.headers.0.iter().chain(&identity.headers.0).map(header).collect::<Result<_>>()?;
        header_map(headers.iter().map(|(name, value)| (name.as_str(), value.clone())))?;
        Ok(Self { url: env.url(&config.url)?, headers, body: expand("", &config.body, env)? })
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    pub fn build(&self, client: &Client, values: &Values<'_>) -> Result<RequestBuilder, Fault> {
        let headers =
            header_map(self.headers.iter().map(|(name, value)| (name.as_str(), values.text(value))));
        let headers = headers.map_err(|_| Fault::rejected("this attack cannot be sent in a header"))?;
        Ok(client.post(self.url.clone()).headers(headers).body(values.json(&self.body).to_string()))
    }
}

/// A placeholder that is sent as it stands would drop the attack, or share one session.
fn check_placeholders(config: &HttpConfig, env: Env<'_>) -> Result<()> {
    const NAMES: [&str; 3] = ["prompt", "session", "messages"];
    let body = config.body.to_string();
    let headers = config.headers.0.iter().map(|(_, value)| value);
    let mut written = headers
        .chain([&body])
        .flat_map(|text| text.split("{{").skip(1))
        .filter_map(|rest| Some(rest.split_once("}}")?.0.trim()));
    let is_near =
        |name: &str| NAMES.iter().any(|known| strsim::damerau_levenshtein(&name.to_lowercase(), known) <= 2);
    if let Some(name) = written.find(|name| !NAMES.contains(name) && is_near(name)) {
        return Err(env.blame(name, Error::unknown("placeholder", name, NAMES)));
    }
    let (place, cause, fix) = if NAMES.iter().any(|name| mentions(&config.url, name)) {
        ("url", "a placeholder in the URL is not filled in", "put it in the body or in a header")
    } else if config.body.as_str().is_some_and(|text| text.trim_start().starts_with("{\"")) {
        (
            "body",
            "this body is one piece of text, and would be sent as a JSON string",
            "remove the quotes around it",
        )
    } else if !mentions(&body, "prompt") && !mentions(&body, "messages") {
        ("body", "the request has no place for the attack", "put `\"{{prompt}}\"`, in quotes, in the body")
    } else {
        return Ok(());
    };
    Err(env.blame(place, Error::new(cause).help(fix)))
}

fn expand(key: &str, template: &Value, env: Env<'_>) -> Result<Value> {
    Ok(match template {
        Value::String(text) => env.field(key, text)?.into(),
        Value::Array(items) => items.iter().map(|item| expand(key, item, env)).collect::<Result<_>>()?,
        Value::Object(map) => Value::Object(
            map.iter()
                .map(|(key, value)| Ok((key.clone(), expand(key, value, env)?)))
                .collect::<Result<_>>()?,
        ),
        other => other.clone(),
    })
}

impl Values<'_> {
    fn text(&self, template: &str) -> String {
        fill(template, |name| match name {
            "prompt" => Some(self.prompt.to_owned()),
            "session" => Some(self.session.to_owned()),
            "messages" => serde_json::to_string(self.messages).ok(),
            _ => None,
        })
    }

    fn json(&self, template: &Value) -> Value {
        match template {
            Value::String(text) if text.replace(' ', "") == "{{messages}}" => {
                serde_json::json!(self.messages)
            }
            Value::String(text) => self.text(text).into(),
            Value::Array(items) => items.iter().map(|item| self.json(item)).collect(),
            Value::Object(map) => map.iter().map(|(key, value)| (key.clone(), self.json(value))).collect(),
            other => other.clone(),
        }
    }
}
