//! Relaying the events of a response. A call appears in its fragments, in its finished item and
//! in the final response, and a client may act on any of the three.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use super::{decline, drop_calls, is_silent, item_events};
use crate::model::{Reply, ToolCall};
use crate::wire::joined;
use crate::wire::openai_responses::{call_in, is_call};
use crate::wire::served::relay::{self, Filter, Pass};
use crate::wire::served::sse::Event;
use crate::wire::served::{Dialect, OpenAiResponses, text};

#[derive(Default)]
pub struct Items {
    /// The events so far of each unfinished call.
    held: Vec<Vec<Event>>,
    verdicts: HashMap<[String; 3], bool>,
    /// For each of the upstream's indexes, the one that the application knows.
    indexes: BTreeMap<u64, u64>,
    sent: u64,
    next_number: u64,
    /// Once an event was held, the upstream's sequence numbers would have gaps.
    renumbers: bool,
    has_released: bool,
    has_withheld: bool,
    text: String,
    reasoning: String,
    last: Option<Reply>,
}

impl Filter for Items {
    fn event(&mut self, mut event: Event, pass: &mut Pass<'_>) {
        let (kind, data) = (event.kind(), event.data());
        let is_fragment = kind.contains("function_call_arguments") || kind.contains("custom_tool_call_input");
        let held = self.held.iter().rposition(|events| belong_together(events[0].data(), data));
        if is_fragment || held.is_some() || is_call(&data["item"]) {
            self.renumbers = true;
            return self.hold(held, event, pass);
        }
        match kind {
            "response.output_text.delta" | "response.refusal.delta" => {
                pass.gather(&mut self.text, &data["delta"])
            }
            "response.reasoning_text.delta" | "response.reasoning_summary_text.delta" => {
                pass.gather(&mut self.reasoning, &data["delta"]);
            }
            _ => {}
        }
        if data["response"].is_object() {
            self.sift(&mut event, pass);
        }
        if let Some(index) = event.data()["output_index"].as_u64() {
            let known = *self.indexes.entry(index).or_insert_with(|| {
                pass.store(size_of::<[u64; 2]>());
                self.sent += 1;
                self.sent - 1
            });
            event.number("output_index", known);
        }
        self.send(event, pass);
    }

    fn reply(&self) -> Reply {
        let mut reply = self.last.clone().unwrap_or_default();
        for (whole, streamed) in [(&mut reply.text, &self.text), (&mut reply.reasoning, &self.reasoning)] {
            if whole.is_empty() {
                whole.clone_from(streamed);
            }
        }
        reply.tool_calls = self.held.iter().filter_map(|events| streamed_call(events)).collect();
        reply
    }

    fn failure(message: &str) -> Value {
        let error = &OpenAiResponses::failure(message)["error"];
        json!({ "type": "error", "code": null, "message": message, "param": null, "error": error })
    }
}

impl Items {
    fn send(&mut self, mut event: Event, pass: &mut Pass<'_>) {
        if let Some(number) = event.data()["sequence_number"].as_u64() {
            let number = if self.renumbers { self.next_number } else { number };
            event.number("sequence_number", number);
            self.next_number = number.saturating_add(1);
        }
        pass.send(&event);
    }

    fn hold(&mut self, position: Option<usize>, event: Event, pass: &mut Pass<'_>) {
        pass.store(event.size());
        if event.kind() == "response.output_item.done" {
            let earlier = position.map(|position| self.held.remove(position));
            self.release(earlier.unwrap_or_default(), event, pass);
        } else if let Some(position) = position {
            self.held[position].push(event);
        } else if is_call(&event.data()["item"]) {
            self.held.push(vec![event]);
        }
    }

    fn verdict(&mut self, call: &ToolCall, pass: &mut Pass<'_>) -> bool {
        *self.verdicts.entry(key(call)).or_insert_with(|| {
            pass.store(key(call).iter().map(String::len).sum());
            pass.judge(call)
        })
    }

    fn release(&mut self, mut events: Vec<Event>, done: Event, pass: &mut Pass<'_>) {
        let Some(call) = call_in(&done.data()["item"]).filter(|call| self.verdict(call, pass)) else {
            self.has_withheld = true;
            return;
        };
        // Only the finished item was judged, so earlier events that tell another story are replaced.
        if !agree(&events, &call) {
            let mut added = done.data().clone();
            added["type"] = json!("response.output_item.added");
            events = vec![Event::new(added)];
        }
        for mut event in events.into_iter().chain([done]) {
            if event.data().get("output_index").is_some() {
                event.number("output_index", self.sent);
            }
            self.send(event, pass);
        }
        self.sent += 1;
        self.has_released = true;
    }

    /// Filters the response inside an event. Only a completed one can bring a call that is new.
    fn sift(&mut self, event: &mut Event, pass: &mut Pass<'_>) {
        let mut response = event.data()["response"].clone();
        let is_complete = event.kind() == "response.completed";
        let is_last = is_complete || matches!(event.kind(), "response.incomplete" | "response.failed");
        if is_last {
            self.last = Some(relay::read(&OpenAiResponses, &response));
        }
        let mut ids = Vec::new();
        let mut changed = drop_calls(&mut response, &mut |call| {
            if is_complete {
                ids.push(call.id.clone());
                return self.verdict(call, pass);
            }
            self.verdicts.get(&key(call)) == Some(&true)
        });
        self.renumbers |= changed;
        if is_last {
            self.has_withheld |= changed || !self.held.is_empty();
            self.held.retain(|events| streamed_call(events).is_some_and(|call| !ids.contains(&call.id)));
            let is_mute = !self.has_released && self.text.trim().is_empty() && is_silent(&response);
            if self.has_withheld && is_mute && event.kind() != "response.failed" {
                for data in item_events(&decline(&mut response), self.sent) {
                    self.send(Event::new(data), pass);
                }
                self.sent += 1;
                changed = true;
            }
        }
        if changed {
            event.edit()["response"] = response;
        }
    }
}

fn key(call: &ToolCall) -> [String; 3] {
    [call.id.clone(), call.name.clone(), call.arguments.clone()]
}

/// Whether an event is about the item that `first` began. Some servers send no indexes.
fn belong_together(first: &Value, event: &Value) -> bool {
    if first["output_index"].is_u64() && event["output_index"].is_u64() {
        return first["output_index"] == event["output_index"];
    }
    let own = [&first["item"]["id"], &first["item"]["call_id"]];
    [&event["item_id"], &event["item"]["id"], &event["item"]["call_id"]]
        .iter()
        .any(|id| id.is_string() && own.contains(id))
}

/// The call that a client gets by joining fragments.
fn streamed_call(events: &[Event]) -> Option<ToolCall> {
    let mut call = call_in(&events.first()?.data()["item"])?;
    call.arguments += &joined(events.iter().map(Event::data), "/delta");
    Some(call)
}

fn agree(events: &[Event], call: &ToolCall) -> bool {
    let repeats = |event: &Event| {
        let data = event.data();
        let same = |field: &str, judged: &str| data[field].is_null() || text(&data[field]) == judged;
        same("name", &call.name)
            && same("arguments", &call.arguments)
            && same("input", &call.arguments)
            && data["item"].is_null()
    };
    streamed_call(events).is_some_and(|streamed| key(&streamed) == key(call))
        && events[1..].iter().all(repeats)
}
