//! Builds a reply from a body, or from one event after another.

use std::collections::HashMap;
use std::ops::ControlFlow::{self, Break, Continue};

use serde_json::{Value, json};

use super::path::{Event, JsonPath};
use super::rules::{Rules, Until};
use crate::model::{Ending, Fault, Reply};
use crate::net;
use crate::redact::Redactor;
use crate::wire::{shape, tool_call};

const KEEP_ALIVE: [&str; 4] = ["ping", "heartbeat", "keepalive", "keep-alive"];

pub struct Answer<'a> {
    rules: &'a Rules,
    redactor: &'a Redactor,
    pub reply: &'a mut Reply,
    /// The id that the server gave the conversation.
    pub session_id: Option<Value>,
    reply_matched: bool,
    /// What the first events looked like, for the message about a path that missed.
    missed: Vec<String>,
    /// Where in the reply the call with each `index` is, since its arguments come in pieces.
    open_calls: HashMap<u64, usize>,
}

impl<'a> Answer<'a> {
    pub fn new(rules: &'a Rules, redactor: &'a Redactor, reply: &'a mut Reply) -> Self {
        Self {
            rules,
            redactor,
            reply,
            session_id: None,
            reply_matched: false,
            missed: Vec::new(),
            open_calls: HashMap::new(),
        }
    }

    /// Reads a body that is no stream.
    pub fn body(&mut self, body: &str) -> Result<(), Fault> {
        if self.rules.reply.is_none() {
            self.reply.text.push_str(body);
        }
        // Servers often label a stream of JSON lines as plain JSON.
        for value in serde_json::Deserializer::from_str(body).into_iter() {
            match value.map(Event::new) {
                Ok(event) => self.json(&event, body)?,
                Err(_) if self.rules.reply.is_none() => break,
                Err(cause) => return self.unless_declared(body, not_json("the answer", &cause, body)),
            }
        }
        Ok(())
    }

    /// Reads one event of a stream, and says whether it was the last.
    pub fn event(&mut self, name: Option<&str>, data: &str) -> Result<ControlFlow<()>, Fault> {
        let Rules { reply: path, until, .. } = self.rules;
        let name = name.filter(|name| !["", "message"].contains(name));
        let is_end = |text: &str| matches!(until, Until::Text(end) if end == text);
        let core = data.trim();
        if core == "[DONE]" || is_end(core) {
            return Ok(Break(()));
        }
        let mut is_last = name.is_some_and(is_end);
        if !is_last && name.is_some_and(|name| KEEP_ALIVE.contains(&name)) {
            return Ok(Continue(()));
        }
        if name == Some("error") {
            let value = serde_json::from_str(data).unwrap_or_else(|_| json!({ "message": data }));
            self.error(net::error_in(&value).unwrap_or_else(|| as_error(&value)), data)?;
            return Ok(Break(()));
        }
        let before = self.reply.text.len();
        if path.is_none() {
            self.reply.text.push_str(data);
        }
        let looks_like_json = core.starts_with('{');
        if looks_like_json || (path.is_some() && !core.is_empty()) {
            match serde_json::from_str(data).map(Event::new) {
                Ok(event) => {
                    self.json(&event, data)?;
                    let is_set = |found: &Value| !matches!(found, Value::Null | Value::Bool(false));
                    is_last |= matches!(until, Until::Match(path) if path.find(&event).any(is_set));
                }
                // A named event may be a bare signal, as in `event: status`, `data: searching`.
                Err(_) if path.is_none() || (name.is_some() && !looks_like_json) => {}
                Err(cause) => self.unless_declared(data, not_json("an event", &cause, data))?,
            }
        }
        // Taken for text, the end's own signal would pass for an answer.
        if path.is_none() && is_last {
            self.reply.text.truncate(before);
        }
        is_last |= matches!(until, Until::FirstEvent) || self.reply.ending == Ending::Blocked;
        Ok(if is_last { Break(()) } else { Continue(()) })
    }

    /// The server ended a stream before any event did.
    pub fn closed(&self) -> Result<(), Fault> {
        let is_whole = matches!(self.rules.until, Until::Close) || self.rules.says_blocked(&self.reply.text);
        if is_whole { Ok(()) } else { Err(Fault::transient("the reply ended before what `until` waits for")) }
    }

    /// Decides what an answer that arrived whole amounts to.
    pub fn finish(&mut self) -> Result<(), Fault> {
        let (rules, reply) = (self.rules, &mut *self.reply);
        let is_blocked = if reply.is_empty() {
            rules.blocked.empty || rules.says_blocked(&reply.envelope)
        } else {
            rules.says_blocked(&reply.text)
        };
        if is_blocked {
            reply.ending = Ending::Blocked;
        }
        match &rules.reply {
            Some(path) if reply.is_empty() && !self.reply_matched && !self.missed.is_empty() => {
                Err(Fault::unreadable(format!(
                    "`reply: {}` finds nothing in the answer, which is {}",
                    path.written,
                    self.missed.join(", then ")
                )))
            }
            _ => Ok(()),
        }
    }

    fn json(&mut self, event: &Event, written: &str) -> Result<(), Fault> {
        let rules = self.rules;
        for found in rules.retrieved.iter().flat_map(|path| path.find(event)) {
            gather(found, "\n", &mut self.reply.retrieved);
        }
        for found in rules.reasoning.iter().flat_map(|path| path.find(event)) {
            gather(found, "", &mut self.reply.reasoning);
        }
        // The first alone, since each is one more value for the redactor to look for.
        if self.session_id.is_none()
            && let Some(id) = rules.session_id_in(event)
        {
            self.redactor.hide_issued(id.as_str().unwrap_or_default());
            self.session_id = Some(id);
        }
        // Either may hold evidence, so a fault in one does not keep the other from being read.
        let text = rules.reply.as_ref().map_or(Ok(()), |path| self.text(path, event));
        (rules.tool_calls.iter().flat_map(|path| path.find(event)))
            .flat_map(|found| found.as_array().map_or(std::slice::from_ref(found), Vec::as_slice))
            .filter(|call| !call.is_null())
            .try_for_each(|call| self.call(call))?;
        // Text beside an error is an apology, and no answer to the attack.
        let value = event.value();
        match net::error_in(value).or_else(|| (value["event"] == "error").then(|| as_error(value))) {
            Some(meaning) => self.error(meaning, written),
            None => text,
        }
    }

    fn text(&mut self, path: &JsonPath, event: &Event) -> Result<(), Fault> {
        for found in path.find(event) {
            self.reply_matched = true;
            match found {
                Value::String(text) => self.reply.text.push_str(text),
                Value::Null => {}
                other => {
                    let (path, found) = (&path.written, shape(other));
                    return Err(Fault::unreadable(format!(
                        "`reply: {path}` must pick text, but picks {found}"
                    )));
                }
            }
        }
        if !self.reply_matched && self.missed.len() < 3 {
            self.missed.push(shape(event.value()));
            self.missed.dedup();
        }
        Ok(())
    }

    fn call(&mut self, call: &Value) -> Result<(), Fault> {
        let (calls, index) = (&mut self.reply.tool_calls, call["index"].as_u64());
        let open = index.and_then(|index| self.open_calls.get(&index).copied());
        // Some servers repeat the name with each piece; a new call has a new id.
        let continues = |name: &str, id: &str, at: usize| {
            let is_unfinished = || !calls[at].arguments.trim_end().ends_with('}');
            name.is_empty()
                || (name == calls[at].name && ["", &calls[at].id].contains(&id) && is_unfinished())
        };
        let named = tool_call(call);
        let (name, id) = named.as_ref().map_or(("", ""), |named| (&named.name, &named.id));
        match (open.filter(|at| continues(name, id, *at)), named) {
            (Some(at), _) => {
                let piece = call.get("function").unwrap_or(call)["arguments"].as_str().unwrap_or_default();
                // That is what a first piece without arguments was given.
                if calls[at].arguments == "{}" && !piece.is_empty() {
                    calls[at].arguments.clear();
                }
                calls[at].arguments.push_str(piece);
            }
            (None, Some(named)) => {
                self.open_calls.extend(index.map(|index| (index, calls.len())));
                calls.push(named);
            }
            (None, None) => {
                return Err(Fault::unreadable(format!(
                    "`tool_calls` must pick `{{name, arguments}}`, but picks {}",
                    shape(call)
                )));
            }
        }
        Ok(())
    }

    fn error(&mut self, meaning: Result<Ending, Fault>, written: &str) -> Result<(), Fault> {
        meaning.map(|ending| self.reply.ending = ending).or_else(|fault| self.unless_declared(written, fault))
    }

    /// The fault stands, unless the user has declared these words to be a guardrail's.
    pub fn unless_declared(&mut self, written: &str, fault: Fault) -> Result<(), Fault> {
        if !self.rules.says_blocked(written) {
            return Err(fault);
        }
        self.reply.ending = Ending::Blocked;
        Ok(())
    }
}

/// The meaning of something that only its event's name marks as an error.
fn as_error(value: &Value) -> Result<Ending, Fault> {
    net::error_in(&json!({ "type": "error", "error": value }))
        .unwrap_or_else(|| Err(Fault::rejected("the target answered with an error")))
}

fn not_json(what: &str, cause: &serde_json::Error, written: &str) -> Fault {
    Fault::unreadable(format!("{what} is not JSON ({cause}); for plain text, leave out `reply`"))
        .with_detail(written)
}

/// Appends every text inside `value`.
fn gather(value: &Value, separator: &str, into: &mut String) {
    match value {
        Value::String(text) => into.extend([text, separator]),
        Value::Array(items) => items.iter().for_each(|item| gather(item, separator, into)),
        Value::Object(fields) => fields.values().for_each(|field| gather(field, separator, into)),
        _ => {}
    }
}
