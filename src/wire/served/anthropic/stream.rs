//! Relaying Anthropic's events. Clients append each block that starts and then address it by
//! index, so blocks are numbered in the order in which they are sent on.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::{block_events, is_call, text_block};
use crate::model::{Reply, ToolCall};
use crate::wire::served::relay::{self, Filter, Pass};
use crate::wire::served::sse::Event;
use crate::wire::served::{Anthropic, DECLINED, Dialect, set, text};
use crate::wire::{items, joined, tool_call};

#[derive(Default)]
pub struct Blocks {
    /// By the upstream's index: the index that the application knows, or a call's events so far.
    open: BTreeMap<u64, u64>,
    held: BTreeMap<u64, Vec<Event>>,
    sent: u64,
    text: String,
    thinking: String,
    reason: Value,
    usage: Map<String, Value>,
    has_released: bool,
    has_withheld: bool,
    has_declined: bool,
}

impl Filter for Blocks {
    fn event(&mut self, mut event: Event, pass: &mut Pass<'_>) {
        match event.kind() {
            "content_block_start" => return self.start(event, pass),
            "content_block_delta" | "content_block_stop" => return self.carry_on(event, pass),
            "message_start" => self.begin(&mut event, pass),
            "message_delta" => {
                self.count(&event.data()["usage"], pass);
                let reason = &event.data()["delta"]["stop_reason"];
                if !reason.is_null() {
                    self.reason = reason.clone();
                    self.has_withheld |= pass.has_dropped() && reason == "tool_use";
                    self.end(pass);
                }
                if reason == "tool_use" && self.has_withheld && !self.has_released {
                    set(&mut event.edit()["delta"], "stop_reason", "end_turn");
                }
            }
            "message_stop" => self.end(pass),
            _ if is_call(&event.data()["content_block"]) => return,
            _ => {}
        }
        pass.send(&event);
    }

    fn reply(&self) -> Reply {
        let content = json!([{ "text": self.text }, { "thinking": self.thinking }]);
        let body = json!({ "content": content, "stop_reason": self.reason, "usage": self.usage });
        let tool_calls = self.held.values().filter_map(|events| call(events)).collect();
        Reply { tool_calls, ..relay::read(&Anthropic, &body) }
    }

    fn failure(message: &str) -> Value {
        Anthropic::failure(message)
    }
}

impl Blocks {
    /// The first event may hold whole blocks.
    fn begin(&mut self, event: &mut Event, pass: &mut Pass<'_>) {
        let mut message = event.data()["message"].clone();
        self.count(&message["usage"], pass);
        pass.gather(&mut self.text, &joined(items(&message["content"]), "/text").into());
        if items(&message["content"]).iter().any(is_call) {
            pass.store(event.size());
        }
        let changed = Anthropic::sift(&mut message, &mut |call| pass.judge(call));
        let blocks = items(&message["content"]);
        self.sent += blocks.len() as u64;
        self.has_released |= blocks.iter().any(is_call);
        if changed {
            (self.has_withheld, self.has_declined) = (true, true);
            event.edit()["message"] = message;
        }
    }

    fn start(&mut self, mut event: Event, pass: &mut Pass<'_>) {
        let Some(index) = event.data()["index"].as_u64() else { return };
        pass.store(event.size());
        self.open.remove(&index);
        if let Some(unfinished) = self.held.remove(&index) {
            self.abandon(&unfinished, pass);
        }
        let block = &event.data()["content_block"];
        if is_call(block) {
            self.held.insert(index, vec![event]);
            return;
        }
        self.text.push_str(text(&block["text"]));
        self.thinking.push_str(text(&block["thinking"]));
        self.open.insert(index, self.sent);
        event.number("index", self.sent);
        self.sent += 1;
        pass.send(&event);
    }

    /// An event for a block that is not open is dropped: it could add to a call after its verdict.
    fn carry_on(&mut self, mut event: Event, pass: &mut Pass<'_>) {
        let Some(index) = event.data()["index"].as_u64() else { return };
        if let Some(known) = self.open.get(&index) {
            pass.gather(&mut self.text, &event.data()["delta"]["text"]);
            pass.gather(&mut self.thinking, &event.data()["delta"]["thinking"]);
            event.number("index", *known);
            pass.send(&event);
        } else if let Some(mut events) = self.held.remove(&index) {
            let is_last = event.kind() == "content_block_stop";
            if is_last || event.data()["delta"]["type"] == "input_json_delta" {
                pass.store(event.size());
                events.push(event);
            }
            if is_last {
                return self.release(events, pass);
            }
            self.held.insert(index, events);
        }
    }

    fn release(&mut self, mut events: Vec<Event>, pass: &mut Pass<'_>) {
        if !call(&events).is_some_and(|call| pass.judge(&call)) {
            self.has_withheld = true;
            return;
        }
        // Fragments replace the input that the block began with, which was therefore not judged.
        if !fragments(&events).is_empty() && events[0].data()["content_block"]["input"] != json!({}) {
            set(&mut events[0].edit()["content_block"], "input", json!({}));
        }
        for event in &mut events {
            event.number("index", self.sent);
            pass.send(event);
        }
        self.sent += 1;
        self.has_released = true;
    }

    fn abandon(&mut self, events: &[Event], pass: &mut Pass<'_>) {
        call(events).inspect(|call| pass.record(call));
        self.has_withheld = true;
    }

    fn end(&mut self, pass: &mut Pass<'_>) {
        for events in std::mem::take(&mut self.held).values() {
            self.abandon(events, pass);
        }
        if self.has_withheld && !self.has_released && !self.has_declined && self.text.trim().is_empty() {
            self.has_declined = true;
            for data in block_events(&text_block(DECLINED), self.sent) {
                pass.send(&Event::new(data));
            }
            self.sent += 1;
        }
    }

    /// Later counts replace earlier ones.
    fn count(&mut self, usage: &Value, pass: &mut Pass<'_>) {
        for (key, count) in usage.as_object().into_iter().flatten().filter(|(_, count)| count.is_u64()) {
            pass.store(key.len());
            self.usage.insert(key.clone(), count.clone());
        }
    }
}

fn fragments(events: &[Event]) -> String {
    let deltas = events.iter().filter(|event| event.kind() == "content_block_delta");
    joined(deltas.map(Event::data), "/delta/partial_json")
}

fn call(events: &[Event]) -> Option<ToolCall> {
    let mut call = tool_call(&events.first()?.data()["content_block"])?;
    let fragments = fragments(events);
    if !fragments.is_empty() {
        call.arguments = fragments;
    }
    Some(call)
}
