//! Picks the reply and the tool calls out of a response.

use jsonpath_rust::parser::model::JpQuery;
use jsonpath_rust::parser::parse_json_path;
use jsonpath_rust::query::js_path_process;
use serde_json::Value;

use crate::config::{Env, HttpConfig};
use crate::error::{Error, Result};
use crate::model::{Fault, Reply};
use crate::net;
use crate::wire::{shape, tool_call};

pub struct Extractor {
    reply: JsonPath,
    tool_calls: Option<JsonPath>,
}

struct JsonPath {
    written: String,
    query: JpQuery,
}

impl JsonPath {
    fn new(written: &str, env: Env<'_>) -> Result<Self> {
        let invalid = Error::new(format!("`{written}` is not a JSONPath"))
            .help("write it like `$.answer` or `$.choices[0].text`");
        let query = parse_json_path(written).map_err(|_| env.blame(written, invalid))?;
        Ok(Self { written: written.to_owned(), query })
    }

    fn find<'a>(&self, body: &'a Value) -> Vec<&'a Value> {
        js_path_process(&self.query, body).unwrap_or_default().into_iter().map(|found| found.val()).collect()
    }
}

impl Extractor {
    pub fn new(config: &HttpConfig, env: Env<'_>) -> Result<Self> {
        let tool_calls = config.tool_calls.as_ref().map(|path| JsonPath::new(path, env)).transpose()?;
        Ok(Self { reply: JsonPath::new(&config.reply, env)?, tool_calls })
    }

    /// Fills in `reply` from its envelope.
    pub fn read(&self, reply: &mut Reply) -> Result<(), Fault> {
        let body: Value = serde_json::from_str(&reply.envelope).map_err(|cause| {
            Fault::unreadable(format!("the answer is not JSON ({cause})")).with_detail(&reply.envelope)
        })?;
        let path = &self.reply.written;
        let calls = self.tool_calls.iter().flat_map(|path| path.find(&body));
        for call in calls
            .flat_map(|found| found.as_array().map_or(std::slice::from_ref(found), Vec::as_slice))
            .filter(|call| !call.is_null())
        {
            let unnamed = || {
                Fault::unreadable(format!(
                    "`tool_calls` must pick `{{name, arguments}}`, but picks {}",
                    shape(call)
                ))
            };
            reply.tool_calls.push(tool_call(call).ok_or_else(unnamed)?);
        }
        let found = self.reply.find(&body);
        for value in &found {
            match value {
                Value::String(text) => reply.text.push_str(text),
                Value::Null => {}
                other => {
                    return Err(Fault::unreadable(format!(
                        "`reply: {path}` must pick text, but picks {}",
                        shape(other)
                    )));
                }
            }
        }
        // Text beside an error is an apology, and no answer to the attack.
        if let Some(meaning) = net::error_in(&body) {
            reply.ending = meaning?;
        } else if reply.is_empty() && found.is_empty() {
            return Err(Fault::unreadable(format!(
                "`reply: {path}` finds nothing in the answer, which is {}",
                shape(&body)
            )));
        }
        Ok(())
    }
}
