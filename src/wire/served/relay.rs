//! What the relays of all protocols share: framing, verdicts on calls, and the bound on memory.

use serde_json::Value;

use super::sse::{Event, Frame, Framer};
use super::{Keep, Relay};
use crate::model::{Ending, Fault, Reply, ToolCall};
use crate::net::{self, MAX_REPLY_BYTES};
use crate::wire::Wire;

/// One protocol's handling of events. An event that it does not send is gone.
pub trait Filter: Send {
    fn event(&mut self, event: Event, pass: &mut Pass<'_>);

    /// The upstream has sent `[DONE]`.
    fn done(&mut self, _pass: &mut Pass<'_>) {}

    /// The text so far, and the calls that are still held.
    fn reply(&self) -> Reply;

    /// The data of an event that makes a client fail.
    fn failure(message: &str) -> Value;
}

/// A filter's way to the application and to the verdict.
pub struct Pass<'a> {
    out: &'a mut Vec<u8>,
    keep: Keep<'a>,
    tally: &'a mut Tally,
}

#[derive(Default)]
struct Tally {
    calls: Vec<ToolCall>,
    stored: usize,
    has_dropped: bool,
}

impl Pass<'_> {
    pub fn send(&mut self, event: &Event) {
        event.write(self.out);
    }

    /// Records a complete call, and says whether it may pass.
    pub fn judge(&mut self, call: &ToolCall) -> bool {
        self.record(call);
        (self.keep)(call)
    }

    pub fn record(&mut self, call: &ToolCall) {
        self.tally.calls.push(call.clone());
    }

    /// Whether an event could not be read. It may have been a call.
    pub fn has_dropped(&self) -> bool {
        self.tally.has_dropped
    }

    /// Counts bytes that the filter keeps in memory.
    pub fn store(&mut self, bytes: usize) {
        self.tally.stored += bytes;
    }

    /// Adds a fragment, if it is text, to a text that the filter keeps.
    pub fn gather(&mut self, text: &mut String, fragment: &Value) {
        let fragment = super::text(fragment);
        self.store(fragment.len());
        text.push_str(fragment);
    }
}

#[derive(Default)]
pub struct Stream<F> {
    framer: Framer,
    filter: F,
    tally: Tally,
    is_cut: bool,
    fault: Option<Fault>,
}

impl<F: Filter> Stream<F> {
    fn handle(&mut self, raw: Vec<u8>, keep: Keep<'_>, out: &mut Vec<u8>) {
        self.bound(raw.len(), out);
        if self.is_cut {
            return;
        }
        let mut pass = Pass { out, keep, tally: &mut self.tally };
        match Frame::parse(raw) {
            Frame::Event(event) => {
                self.fault = self.fault.take().or_else(|| failure_in(event.data()));
                self.filter.event(event, &mut pass);
            }
            Frame::Done(raw) => {
                self.filter.done(&mut pass);
                out.extend(raw);
            }
            Frame::Idle(raw) => out.extend(raw),
            Frame::Unreadable => self.tally.has_dropped = true,
        }
    }

    /// Ends the stream with an error once it would take too much memory.
    fn bound(&mut self, event_size: usize, out: &mut Vec<u8>) {
        if !self.is_cut && self.tally.stored.max(event_size) > MAX_REPLY_BYTES {
            self.is_cut = true;
            let message = format!("the reply is over the gateway's limit of {} MiB", MAX_REPLY_BYTES >> 20);
            Event::new(F::failure(&message)).write(out);
            self.fault = Some(Fault::rejected(message));
        }
    }
}

impl<F: Filter> Relay for Stream<F> {
    fn feed(&mut self, chunk: &[u8], keep: Keep<'_>) -> Vec<u8> {
        let mut out = Vec::new();
        if !self.is_cut {
            for raw in self.framer.push(chunk) {
                self.handle(raw, keep, &mut out);
            }
            self.bound(self.framer.pending(), &mut out);
        }
        out
    }

    fn finish(&mut self, keep: Keep<'_>) -> Vec<u8> {
        let mut out = Vec::new();
        // Some clients read a last event that lacks its blank line, so it is filtered like any other.
        let rest = self.framer.rest();
        self.handle(rest, keep, &mut out);
        out
    }

    fn reply(&self) -> Reply {
        let mut reply = self.filter.reply();
        reply.tool_calls.splice(..0, self.tally.calls.iter().cloned());
        if self.is_cut || self.tally.has_dropped {
            reply.ending = Ending::CutOff;
        }
        reply
    }

    fn fault(&self) -> Option<Fault> {
        let dropped = || Fault::rejected("an event of its stream is not JSON, and was dropped");
        self.fault.clone().or_else(|| self.tally.has_dropped.then(dropped))
    }
}

/// Responses has its errors inside `response`.
fn failure_in(data: &Value) -> Option<Fault> {
    net::error_in(data).or_else(|| net::error_in(&data["response"]))?.err()
}

/// Reads a body that was put together from events. A failed answer still has its text so far.
pub fn read(wire: &dyn Wire, body: &Value) -> Reply {
    let mut reply = Reply::default();
    if wire.read(body, &mut reply).is_err() {
        reply.ending = Ending::CutOff;
    }
    reply
}
