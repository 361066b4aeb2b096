//! Reads a response's body, whole or as events. Nothing here depends on how it was cut into chunks.

use std::convert::Infallible;
use std::pin::pin;
use std::task::{Poll, ready};

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};
use futures_util::{Stream, StreamExt, stream};
use serde_json::Value;
use sse_stream::SseByteStream;

use super::answer::Answer;
use crate::model::Fault;
use crate::net;

#[derive(Clone, Copy)]
enum Format {
    Whole(&'static Encoding),
    Sse,
    Lines,
}

impl Format {
    fn of(content_type: &str) -> Self {
        let content_type = content_type.to_ascii_lowercase();
        let (kind, parameters) = content_type.split_once(';').unwrap_or((&content_type, ""));
        if kind.trim() == "text/event-stream" {
            return Self::Sse;
        }
        if ["ndjson", "jsonl", "json-lines", "stream+json"].iter().any(|name| kind.contains(name)) {
            return Self::Lines;
        }
        let charset = parameters.split(';').find_map(|parameter| parameter.trim().strip_prefix("charset="));
        let encoding = charset.and_then(|name| Encoding::for_label(name.trim_matches('"').as_bytes()));
        Self::Whole(encoding.unwrap_or(UTF_8))
    }
}

/// An answer on its way in. What has arrived reaches the reply however reading ends, a time-out included.
struct Reading<'a> {
    answer: Answer<'a>,
    format: Format,
    raw: Vec<u8>,
}

/// Fills in the answer's reply, and returns the session id that came with it.
pub async fn read(
    content_type: &str,
    chunks: impl Stream<Item = Result<Bytes, Fault>>,
    answer: Answer<'_>,
) -> Result<Option<Value>, Fault> {
    let mut reading = Reading { answer, format: Format::of(content_type), raw: Vec::new() };
    reading.receive(chunks).await?;
    reading.settle()?;
    reading.answer.finish()?;
    Ok(reading.answer.session_id.take())
}

impl Reading<'_> {
    async fn receive(&mut self, chunks: impl Stream<Item = Result<Bytes, Fault>>) -> Result<(), Fault> {
        let Self { answer, format, raw } = self;
        let mut chunks = pin!(chunks);
        if let Format::Whole(_) = format {
            while let Some(chunk) = chunks.next().await {
                keep(&chunk?, raw)?;
            }
            return Ok(());
        }
        let mut failure = None;
        let mut pieces = pieces(chunks, raw, &mut failure);
        if let Format::Sse = format {
            let mut events = SseByteStream::new(pieces.map(Ok::<_, Infallible>));
            while let Some(event) = events.next().await {
                let event = event
                    .map_err(|_| Fault::unreadable("the event stream holds bytes that are not UTF-8"))?;
                let is_comment = event.event.is_none() && event.data.is_none();
                let (name, data) = (event.event.as_deref(), event.data.as_deref().unwrap_or_default());
                if !is_comment && answer.event(name, data)?.is_break() {
                    return Ok(());
                }
            }
        } else {
            let mut line = Vec::new();
            while let Some(piece) = pieces.next().await {
                line.extend_from_slice(&piece);
                if line.ends_with(b"\n") {
                    let text = String::from_utf8_lossy(&line);
                    let text = text.trim_start_matches('\u{feff}');
                    if !text.trim().is_empty() && answer.event(None, text)?.is_break() {
                        return Ok(());
                    }
                    line.clear();
                }
            }
            drop(pieces);
        }
        failure.map_or_else(|| answer.closed(), Err)
    }

    fn settle(&mut self) -> Result<(), Fault> {
        let raw = std::mem::take(&mut self.raw);
        if raw.is_empty() {
            return Ok(());
        }
        let (text, result) = match self.format {
            Format::Whole(encoding) => {
                let text = encoding.decode(&raw).0.into_owned();
                let result = self.answer.body(&text);
                (text, result)
            }
            _ => (
                String::from_utf8(raw).unwrap_or_else(|e| String::from_utf8_lossy(e.as_bytes()).into()),
                Ok(()),
            ),
        };
        self.answer.reply.envelope = text;
        result
    }
}

impl Drop for Reading<'_> {
    fn drop(&mut self) {
        // Whatever ended the reading early is the fault to report.
        let _ = self.settle();
    }
}

/// Hands on a stream up to one line end at a time, so that `raw` stops exactly where its reader does.
fn pieces<'a>(
    mut chunks: impl Stream<Item = Result<Bytes, Fault>> + Unpin + 'a,
    raw: &'a mut Vec<u8>,
    failure: &'a mut Option<Fault>,
) -> impl Stream<Item = Bytes> + Unpin + 'a {
    let (mut rest, mut has_ended) = (Bytes::new(), false);
    stream::poll_fn(move |context| {
        while rest.is_empty() && !has_ended {
            match ready!(chunks.poll_next_unpin(context)) {
                Some(Ok(chunk)) => rest = chunk,
                Some(Err(fault)) => (*failure, has_ended) = (Some(fault), true),
                None => {
                    has_ended = true;
                    // A last event counts without its closing line.
                    return Poll::Ready(Some(Bytes::from_static(b"\n\n")));
                }
            }
        }
        if has_ended {
            return Poll::Ready(None);
        }
        let piece = rest.split_to(memchr::memchr2(b'\n', b'\r', &rest).map_or(rest.len(), |at| at + 1));
        *failure = keep(&piece, raw).err();
        has_ended = failure.is_some();
        Poll::Ready((!has_ended).then_some(piece))
    })
}

fn keep(bytes: &[u8], raw: &mut Vec<u8>) -> Result<(), Fault> {
    let room = net::MAX_REPLY_BYTES - raw.len();
    raw.extend_from_slice(&bytes[..bytes.len().min(room)]);
    if bytes.len() > room { Err(net::too_large()) } else { Ok(()) }
}
