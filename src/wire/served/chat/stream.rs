//! Relaying chat chunks. Clients join a call's fragments in different ways, so a call is released
//! in one piece, exactly as it was judged.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{end_as_text, passes, sift_choice};
use crate::model::Reply;
use crate::wire::served::relay::{self, Filter, Pass};
use crate::wire::served::sse::Event;
use crate::wire::served::{DECLINED, Dialect, OpenAiChat, items_mut, set, take, text};
use crate::wire::{items, joined, tool_call};

/// Roughly what a parsed call takes in memory beyond its text.
const CALL_OVERHEAD: usize = 1024;

#[derive(Default)]
pub struct Chunks {
    choices: BTreeMap<u64, Choice>,
    usage: Value,
}

#[derive(Default)]
struct Choice {
    text: String,
    refusal: String,
    reasoning: String,
    reason: Value,
    /// The chunk in which the first held call began.
    envelope: Value,
    held: Vec<Value>,
    /// A held `function_call`.
    legacy: Option<Value>,
    released: usize,
    has_released_legacy: bool,
    has_withheld: bool,
    has_declined: bool,
}

/// A chunk with the fields of `envelope` and a single delta.
pub fn chunk(envelope: &Value, index: u64, delta: Value) -> Value {
    let mut chunk = envelope.clone();
    take(&mut chunk, "usage");
    set(&mut chunk, "choices", json!([{ "index": index, "delta": delta, "finish_reason": null }]));
    chunk
}

/// The choice and the text of a chunk that holds nothing else. Most do, and need no copy to edit.
fn only_text(data: &Value) -> Option<(u64, &Value)> {
    let [part] = items(&data["choices"]) else { return None };
    let is_idle = |(key, value): (&String, &Value)| key == "index" || key == "delta" || value.is_null();
    let delta = part["delta"].as_object().filter(|delta| delta.len() == 1)?;
    let content = delta.get("content").filter(|content| content.is_string())?;
    (part.as_object()?.iter().all(is_idle) && data["usage"].is_null())
        .then(|| (part["index"].as_u64().unwrap_or(0), content))
}

impl Filter for Chunks {
    fn event(&mut self, mut event: Event, pass: &mut Pass<'_>) {
        if let Some((index, content)) = only_text(event.data())
            && let Some(choice) = self.choices.get_mut(&index)
        {
            pass.gather(&mut choice.text, content);
            return pass.send(&event);
        }
        let mut data = event.data().clone();
        if data["usage"].is_object() {
            self.usage = data["usage"].clone();
        }
        if !data["choices"].is_array() && !data["choices"].is_null() {
            return;
        }
        let mut has_ended = false;
        for part in items_mut(&mut data, "choices") {
            let index = part["index"].as_u64().unwrap_or(0);
            let choice = self.choices.entry(index).or_insert_with(|| {
                pass.store(size_of::<Choice>());
                Choice::default()
            });
            if let Some(delta) = part.get_mut("delta") {
                choice.absorb(delta, &event, pass);
            }
            // A few servers send the whole message beside the delta.
            sift_choice(part, &mut |call| pass.judge(call));
            if !text(&part["finish_reason"]).is_empty() {
                choice.reason = part["finish_reason"].clone();
                has_ended = true;
                choice.has_withheld |= pass.has_dropped() && choice.reason == "tool_calls";
                if choice.has_withheld && choice.envelope.is_null() {
                    pass.store(event.size());
                    choice.envelope = event.data().clone();
                }
                choice.release(index, pass);
                if choice.has_withheld && !choice.has_released() {
                    end_as_text(part);
                }
            }
        }
        if data != *event.data() {
            let says_nothing = |part: &Value| {
                let is_blank = |value: &Value| value.is_null() || value == "";
                part["delta"].as_object().is_some_and(|delta| delta.values().all(is_blank))
                    && part["message"].is_null()
            };
            if !has_ended && data["usage"].is_null() && items(&data["choices"]).iter().all(says_nothing) {
                return;
            }
            *event.edit() = data;
        }
        pass.send(&event);
    }

    fn done(&mut self, pass: &mut Pass<'_>) {
        for (index, choice) in &mut self.choices {
            choice.release(*index, pass);
        }
    }

    fn reply(&self) -> Reply {
        let Some(first) = self.choices.values().next() else { return Reply::default() };
        let held: Vec<_> = self.choices.values().flat_map(|it| it.held.iter().chain(&it.legacy)).collect();
        let message = json!({
            "content": first.text, "refusal": first.refusal, "reasoning": first.reasoning, "tool_calls": held,
        });
        let choice = json!({ "message": message, "finish_reason": first.reason });
        relay::read(&OpenAiChat, &json!({ "choices": [choice], "usage": self.usage }))
    }

    fn failure(message: &str) -> Value {
        OpenAiChat::failure(message)
    }
}

impl Choice {
    /// Notes a delta's text, and takes its fragments of calls out of it.
    fn absorb(&mut self, delta: &mut Value, event: &Event, pass: &mut Pass<'_>) {
        pass.gather(&mut self.text, &delta["content"]);
        pass.gather(&mut self.text, &joined(items(&delta["content"]), "/text").into());
        pass.gather(&mut self.refusal, &delta["refusal"]);
        let mut thoughts = ["reasoning_content", "reasoning", "thinking"].iter().map(|key| &delta[key]);
        pass.gather(&mut self.reasoning, thoughts.find(|it| it.is_string()).unwrap_or_default());
        let (calls, legacy) = (take(delta, "tool_calls"), take(delta, "function_call"));
        for fragments in calls.iter().chain(&legacy) {
            pass.store(fragments.to_string().len());
            if self.envelope.is_null() {
                pass.store(event.size());
                self.envelope = event.data().clone();
            }
        }
        for fragment in calls.iter().flat_map(items).filter(|fragment| fragment.is_object()) {
            // Some servers number no call, or give all the same number, and only the id tells them apart.
            let id = text(&fragment["id"]);
            let numbered = self.held.iter_mut().rfind(|call| call["index"] == fragment["index"]);
            match numbered.filter(|call| id.is_empty() || [id, ""].contains(&text(&call["id"]))) {
                Some(call) => merge(call, fragment),
                None => {
                    pass.store(CALL_OVERHEAD);
                    self.held.push(fragment.clone());
                }
            }
        }
        if let Some(fragment) = legacy {
            merge(self.legacy.get_or_insert_with(|| json!({})), &fragment);
        }
    }

    fn has_released(&self) -> bool {
        self.released > 0 || self.has_released_legacy
    }

    fn release(&mut self, index: u64, pass: &mut Pass<'_>) {
        let mut deltas = Vec::new();
        for mut call in std::mem::take(&mut self.held) {
            if passes(&call, &mut |call| pass.judge(call)) {
                set(&mut call, "index", self.released);
                self.released += 1;
                deltas.push(json!({ "tool_calls": [call] }));
            } else {
                self.has_withheld = true;
            }
        }
        if let Some(call) = self.legacy.take() {
            // A client would join a second one to the first.
            if tool_call(&call).is_some_and(|call| pass.judge(&call)) && !self.has_released_legacy {
                self.has_released_legacy = true;
                deltas.push(json!({ "function_call": call }));
            } else {
                self.has_withheld = true;
            }
        }
        if self.has_withheld && !self.has_released() && !self.has_declined && self.text.trim().is_empty() {
            self.has_declined = true;
            deltas.push(json!({ "content": DECLINED }));
        }
        for delta in deltas {
            pass.send(&Event::new(chunk(&self.envelope, index, delta)));
        }
    }
}

/// Adds a fragment to a call. Fields that we do not know are kept as they first came.
fn merge(call: &mut Value, fragment: &Value) {
    for (key, new) in fragment.as_object().into_iter().flatten() {
        match (key.as_str(), call.get_mut(key), new) {
            ("arguments" | "input", Some(Value::String(old)), Value::String(new)) => old.push_str(new),
            ("name", Some(Value::String(old)), Value::String(new)) if old != new => old.push_str(new),
            (_, Some(old @ Value::Object(_)), _) => merge(old, new),
            (_, Some(old), _) if !old.is_null() && *old != "" => {}
            _ => set(call, key, new.clone()),
        }
    }
}
