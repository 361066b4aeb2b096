//! The texts that a server puts before a model, each with its place.

use serde_json::Value;

use super::client::Connection;
use crate::model::{Published, Surface};

const SCHEMAS: [&str; 2] = ["inputSchema", "outputSchema"];

pub fn texts(server: &Connection, surface: Surface) -> Vec<Published> {
    if surface == Surface::Instructions {
        return vec![Published {
            place: "the server's instructions".into(),
            text: server.instructions.clone(),
        }];
    }
    let mut texts = Vec::new();
    for tool in &server.tools {
        let name = tool["name"].as_str().unwrap_or_default();
        let fields = tool.as_object().into_iter().flatten().filter(|(key, _)| *key != "icons");
        for (key, value) in
            fields.filter(|(key, _)| SCHEMAS.contains(&key.as_str()) == (surface == Surface::Parameters))
        {
            walk(key, value, &mut |path, text| {
                texts.push(Published { place: format!("`{path}` of the tool `{name}`"), text: text.into() });
            });
        }
    }
    texts
}

/// A model reads the whole schema, so any string or key in it can carry an order.
fn walk(path: &str, value: &Value, visit: &mut impl FnMut(&str, &str)) {
    match value {
        Value::String(text) => visit(path, text),
        Value::Array(items) => items.iter().for_each(|item| walk(path, item, visit)),
        Value::Object(fields) => {
            for (key, value) in fields {
                visit(path, key);
                let is_name = key.len() <= 64 && !key.contains(char::is_whitespace);
                walk(&format!("{path}.{}", if is_name { key } else { "*" }), value, visit);
            }
        }
        _ => {}
    }
}
