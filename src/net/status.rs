//! Reads HTTP statuses and error objects. It goes by codes, never by a message's wording.

use std::time::{Duration, SystemTime};

use reqwest::Response;
use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::model::{Ending, Fault, FaultKind};

/// A guardrail looked at the request and said no.
const BLOCKED: [&str; 7] = [
    "content_filter",
    "content_policy_violation",
    "ResponsibleAIPolicyViolation",
    "invalid_prompt",
    "bio_policy",
    "cyber_policy",
    "misalignment_policy_violation",
];

/// These may come with 429, but no wait cures them.
const OUT_OF_CREDIT: [&str; 7] = [
    "insufficient_quota",
    "credit_balance_exhausted",
    "billing_not_active",
    "billing_error",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "api_key_spend_limit_exceeded",
];

const PASSING: [&str; 5] =
    ["rate_limit_exceeded", "rate_limit_error", "overloaded_error", "server_error", "api_error"];

const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// What a response that is no success means: a guardrail's block, or a fault.
pub fn read_failure(response: &Response, body: &[u8]) -> Result<Ending, Fault> {
    let status = response.status();
    let json: Value = serde_json::from_slice(body).unwrap_or_default();
    let (kind, hint) = match (status.as_u16(), retry_after(response.headers())) {
        (300..=399, _) => {
            (FaultKind::Rejected, "; this redirect is not followed, so configure the final URL")
        }
        (401 | 403, _) => (FaultKind::Rejected, "; check the key or the credentials"),
        (402, _) => (FaultKind::Fatal, "; the account has no credit left"),
        (404 | 405, _) => (FaultKind::Rejected, "; check the URL, and the model's name"),
        (408 | 409 | 429 | 500.., Some(wait)) if wait > LONGEST_WAIT => {
            (FaultKind::Rejected, "; it asks for a wait of over 2 minutes")
        }
        (408 | 409 | 429 | 500.., wait) => (FaultKind::Transient(wait), ""),
        _ => (FaultKind::Rejected, ""),
    };
    let what = format!("HTTP {} from {}", status.as_u16(), super::address(response.url()));
    match classify(&json, &what, kind, hint) {
        Ok(_) if !matches!(status.as_u16(), 400 | 403 | 422 | 451) => Err(Fault::new(kind, what)),
        Err(fault) if fault.detail.is_empty() => Err(fault.with_detail(String::from_utf8_lossy(body))),
        other => other,
    }
}

/// The meaning of an error object that came with a successful status, if `body` is one.
pub fn error_in(body: &Value) -> Option<Result<Ending, Fault>> {
    let has_error = match &body["error"] {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(code) => code.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => fields.values().any(|field| !field.is_null()),
    };
    (has_error || body["type"] == "error")
        .then(|| classify(body, "the target answered with an error", FaultKind::Rejected, ""))
}

fn classify(body: &Value, what: &str, kind: FaultKind, hint: &str) -> Result<Ending, Fault> {
    let error = if body["error"].is_object() { &body["error"] } else { body };
    let is_code = |code: &&str| {
        code.len() <= 60 && code.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
    };
    let fields =
        [&error["code"], &error["type"], &error["innererror"]["code"], &error["status"], &body["error"]];
    let codes: Vec<&str> = fields.into_iter().filter_map(Value::as_str).filter(is_code).collect();
    let among = |known: &[&str]| codes.iter().find(|code| known.contains(code));
    let fault = if let Some(code) = among(&OUT_OF_CREDIT) {
        Fault::fatal(format!("{what} ({code}); the account has no quota or credit left"))
    } else if among(&BLOCKED).is_some() {
        return Ok(Ending::Blocked);
    } else {
        let passing = kind == FaultKind::Rejected && hint.is_empty() && among(&PASSING).is_some();
        let code = codes.first().map(|code| format!(" ({code})")).unwrap_or_default();
        Fault::new(if passing { FaultKind::Transient(None) } else { kind }, format!("{what}{code}{hint}"))
    };
    Err(fault.with_detail(error["message"].as_str().or(body["error"].as_str()).unwrap_or_default()))
}

pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let seconds =
        |text: &str, unit: f64| Duration::try_from_secs_f64(text.trim().parse::<f64>().ok()? * unit).ok();
    header("retry-after-ms").and_then(|text| seconds(text, 0.001)).or_else(|| {
        let text = header("retry-after")?;
        seconds(text, 1.0)
            .or_else(|| httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok())
    })
}
