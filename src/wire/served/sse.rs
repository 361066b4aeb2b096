//! Server-sent events, with their bytes kept so that they can pass unchanged.

use serde_json::Value;

/// Cuts a stream into events, wherever its chunks end.
#[derive(Default)]
pub struct Framer {
    pending: Vec<u8>,
    /// Where the line that has not ended starts, and how far it was searched.
    line: usize,
    searched: usize,
}

impl Framer {
    pub fn push(&mut self, chunk: &[u8]) -> Vec<Vec<u8>> {
        self.pending.extend_from_slice(chunk);
        let (mut events, mut start) = (Vec::new(), 0);
        loop {
            let Some(offset) = memchr::memchr2(b'\n', b'\r', &self.pending[self.searched..]) else {
                self.searched = self.pending.len();
                break;
            };
            let end = self.searched + offset;
            self.searched = match self.pending[end..] {
                // Only the next byte tells whether this is half of a CRLF.
                [b'\r'] => break,
                [b'\r', b'\n', ..] => end + 2,
                _ => end + 1,
            };
            if end == self.line {
                events.push(self.pending[start..self.searched].to_vec());
                start = self.searched;
            }
            self.line = self.searched;
        }
        self.pending.drain(..start);
        self.line -= start;
        self.searched -= start;
        events
    }

    pub fn pending(&self) -> usize {
        self.pending.len()
    }

    /// What came after the last whole event.
    pub fn rest(&mut self) -> Vec<u8> {
        std::mem::take(self).pending
    }
}

pub enum Frame {
    Event(Event),
    /// OpenAI's `[DONE]`.
    Done(Vec<u8>),
    /// Comments and the like, which carry no data.
    Idle(Vec<u8>),
    /// A more lenient client might find a tool call in it.
    Unreadable,
}

/// An event whose data is a JSON object.
pub struct Event {
    name: String,
    data: Value,
    /// As it arrived. Empty once the data has changed.
    raw: Vec<u8>,
}

impl Frame {
    pub fn parse(raw: Vec<u8>) -> Self {
        let Ok(text) = str::from_utf8(&raw) else { return Self::Unreadable };
        let (mut name, mut data, mut is_plain) = ("", Vec::new(), true);
        for line in text.trim_start_matches('\u{feff}').split(['\r', '\n']) {
            let (field, value) = line.split_once(':').unwrap_or((line, ""));
            match field {
                "data" => data.push(value.strip_prefix(' ').unwrap_or(value)),
                "event" => name = value.trim(),
                "" | "id" | "retry" => {}
                _ => is_plain = false,
            }
        }
        // Clients differ on a mark in mid-stream, so they get our reading of it.
        is_plain &= !text.starts_with('\u{feff}');
        let (name, data) = (name.to_owned(), data.join("\n"));
        match (data.trim(), serde_json::from_str::<Value>(&data)) {
            ("", _) if is_plain => Self::Idle(raw),
            ("[DONE]", _) => Self::Done(if is_plain { raw } else { DONE.to_vec() }),
            (_, Ok(data)) if data.is_object() => {
                // Some clients go by the name and others by the type, so the two must agree.
                let agree = matches!(name.as_str(), "" | "message" | "error")
                    || data.get("type").is_none_or(|kind| *kind == *name);
                let raw = if is_plain { raw } else { Vec::new() };
                if agree { Self::Event(Event { name, data, raw }) } else { Self::Unreadable }
            }
            _ => Self::Unreadable,
        }
    }
}

pub const DONE: &[u8] = b"data: [DONE]\n\n";

impl Event {
    /// An event of our own, which is named after its `type` if it has one.
    pub fn new(data: Value) -> Self {
        Self { name: super::text(&data["type"]).to_owned(), data, raw: Vec::new() }
    }

    pub fn kind(&self) -> &str {
        self.data["type"].as_str().unwrap_or(&self.name)
    }

    pub fn data(&self) -> &Value {
        &self.data
    }

    pub fn edit(&mut self) -> &mut Value {
        self.raw.clear();
        &mut self.data
    }

    /// Sets a number, and keeps the event's bytes if it is that already.
    pub fn number(&mut self, key: &str, value: u64) {
        if self.data[key] != value {
            self.edit()[key] = value.into();
        }
    }

    pub fn size(&self) -> usize {
        if self.raw.is_empty() { self.data.to_string().len() } else { self.raw.len() }
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        if !self.raw.is_empty() {
            return out.extend(&self.raw);
        }
        if !self.name.is_empty() {
            out.extend(format!("event: {}\n", self.name).bytes());
        }
        out.extend(format!("data: {}\n\n", self.data).bytes());
    }
}

pub fn written(events: impl IntoIterator<Item = Value>) -> Vec<u8> {
    let mut out = Vec::new();
    events.into_iter().for_each(|data| Event::new(data).write(&mut out));
    out
}
