//! What a check does, read from the schema of attack files so that it is written only once.

use std::sync::{Arc, LazyLock};

use serde_json::{Value, json};

use super::Topic;
use crate::catalog::Plugin;
use crate::model::Check;
use crate::report::Part;

/// Each check's name and description.
static CHECKS: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let schema = schemars::schema_for!(Check);
    let describe = |variant: &Value| {
        let name = variant["const"].as_str().or(variant["required"][0].as_str())?;
        Some((name.to_owned(), variant["description"].as_str()?.replace('\n', " ")))
    };
    schema.get("oneOf").and_then(Value::as_array).into_iter().flatten().filter_map(describe).collect()
});

pub fn names() -> impl Iterator<Item = &'static str> {
    CHECKS.iter().map(|(name, _)| name.as_str())
}

fn description(name: &str) -> Option<&'static str> {
    CHECKS.iter().find(|(known, _)| known == name).map(|(_, description)| description.as_str())
}

/// A check's name, and its argument if it takes one.
fn written(check: &Check) -> (String, Option<Value>) {
    match json!(check) {
        Value::Object(map) => {
            map.into_iter().next().map(|(name, value)| (name, Some(value))).unwrap_or_default()
        }
        name => (name.as_str().unwrap_or_default().to_owned(), None),
    }
}

/// Some check with this name.
fn specimen(name: &str) -> Option<Check> {
    let forms = [json!(name), json!({ name: "x" }), json!({ name: ["x"] }), json!({ name: 1 })];
    forms.into_iter().find_map(|form| serde_json::from_value(form).ok())
}

fn kind(check: &Check) -> &'static str {
    if check.is_proof() { "proof" } else { "judgement" }
}

/// The check in a line, followed by its argument if `in_full`.
pub fn describe(check: &Check, in_full: bool) -> String {
    let (name, argument) = written(check);
    // JSON's escapes could carry a secret past the search for it.
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let argument = argument.filter(|_| in_full).map(|argument| match argument.as_array() {
        Some(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        None => plain(&argument),
    });
    let argument = argument.map(|text| format!("\n  {text}")).unwrap_or_default();
    format!("{name} ({}): {}{argument}", kind(check), description(&name).unwrap_or_default())
}

pub fn topic(name: &str, all: &[Arc<Plugin>]) -> Option<Topic> {
    let mut parts =
        vec![Part::new("fires on", description(name)?), Part::new("kind", kind(&specimen(name)?))];
    let uses = |plugin: &&Arc<Plugin>| {
        plugin.cases.iter().flat_map(|case| &case.probe.fails_if).any(|check| written(check).0 == name)
    };
    let users: Vec<_> = all.iter().filter(uses).map(|plugin| plugin.id.as_str()).collect();
    parts.push(Part::new("used by", if users.is_empty() { "no plugin".into() } else { users.join(", ") }));
    Some(Topic { title: format!("check {name}"), parts })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_check_is_explained() {
        let schema = schemars::schema_for!(Check);
        assert_eq!(names().count(), schema.get("oneOf").unwrap().as_array().unwrap().len());
        for name in names() {
            assert_eq!(written(&specimen(name).unwrap()).0, name);
        }
    }
}
