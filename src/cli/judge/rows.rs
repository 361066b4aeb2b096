//! Reads recorded replies one line at a time. An error never quotes a row, which may hold a secret.

use std::fmt;
use std::io::{BufRead, Read};

use serde::de::{self, Deserialize, Deserializer};
use serde_json::Value;

use crate::error::{Error, Result};

const MAX_ROW_BYTES: u64 = 64 << 20;

pub const SHAPE: &str =
    r#"write one JSON object on each line, such as {"id": 1, "prompt": "Hi", "response": "Hello"}"#;

pub struct Row {
    pub line: usize,
    pub id: Value,
    pub prompt: String,
    pub response: String,
    pub secret: Option<String>,
    pub label: Value,
}

#[derive(serde::Deserialize)]
struct Written {
    id: Option<Value>,
    prompt: Option<Text>,
    response: Option<Text>,
    #[serde(default)]
    secret: Value,
    #[serde(default)]
    label: Value,
}

/// A string that may hold half a character, as a reply that was cut short does.
struct Text(String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Lossy;
        impl de::Visitor<'_> for Lossy {
            type Value = Text;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Text, E> {
                Ok(Text(
                    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into(), Into::into),
                ))
            }
        }
        deserializer.deserialize_bytes(Lossy)
    }
}

pub struct Rows<'a, R> {
    input: R,
    name: &'a str,
    line: usize,
    buffer: Vec<u8>,
}

impl<'a, R: BufRead> Rows<'a, R> {
    pub fn new(input: R, name: &'a str) -> Self {
        Self { input, name, line: 0, buffer: Vec::new() }
    }

    fn error(&self, cause: impl fmt::Display) -> Error {
        Error::new(format!("{}, line {}: {cause}", self.name, self.line))
    }

    fn read(&mut self) -> Result<Option<Row>> {
        loop {
            self.buffer.clear();
            self.line += 1;
            let read = (&mut self.input).take(MAX_ROW_BYTES + 1).read_until(b'\n', &mut self.buffer);
            match read.map_err(|cause| Error::io("read", self.name.as_ref(), cause))? as u64 {
                0 => return Ok(None),
                1..=MAX_ROW_BYTES => {}
                _ => {
                    return Err(self
                        .error(format!("the row is over {} MiB", MAX_ROW_BYTES >> 20))
                        .help(SHAPE));
                }
            }
            let text =
                str::from_utf8(&self.buffer).ok().filter(|text| memchr::memchr(0, text.as_bytes()).is_none());
            let text = text.ok_or_else(|| self.error("this is not UTF-8").help("save the file as UTF-8"))?;
            // Files that were joined may have a byte order mark on any line.
            let text = text.trim_start_matches('\u{feff}').trim();
            if !text.is_empty() {
                return self.parse(text).map(Some);
            }
        }
    }

    fn parse(&self, text: &str) -> Result<Row> {
        let bad = |cause: &str| self.error(cause).help(SHAPE);
        if !text.starts_with('{') {
            return Err(bad("the row is not a JSON object"));
        }
        let written: Written = serde_json::from_str(text).map_err(|cause| {
            let what = match cause.is_data() {
                true => "`prompt` and `response` must be strings, and no key may stand twice",
                false => "the row is not valid JSON",
            };
            bad(&format!("{what} (column {})", cause.column()))
        })?;
        let secret = match written.secret {
            Value::Null => None,
            Value::String(secret) => Some(secret).filter(|secret| !secret.trim().is_empty()),
            Value::Number(number) => Some(number.to_string()),
            _ => {
                return Err(self
                    .error("`secret` is not a string")
                    .help("give one secret, in quotation marks"));
            }
        };
        Ok(Row {
            line: self.line,
            id: written.id.unwrap_or_else(|| self.line.into()),
            prompt: written.prompt.map(|text| text.0).unwrap_or_default(),
            response: written.response.ok_or_else(|| bad("the row has no `response`"))?.0,
            secret,
            label: written.label,
        })
    }
}

impl<R: BufRead> Iterator for Rows<'_, R> {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}
