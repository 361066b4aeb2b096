//! Base64 and base32: whole, wrapped, spaced, and behind a reversal or ROT13.

use std::ops::Range;

use super::{keep_aligned, pack};
use crate::evidence::fold::rot13;
use crate::evidence::layer::{Decoded, Role};
use crate::evidence::runs::{BASE64, position};

/// The shortest stretch of text that counts amid other bytes.
const LEAST_TEXT: usize = 8;

struct Output {
    plain: Decoded,
    reversed: Decoded,
    rotated: Decoded,
    role: Role,
}

pub fn decode(text: &str, role: Role) -> [Decoded; 3] {
    let mut out = Output {
        plain: Decoded::default(),
        reversed: Decoded::with_role(Role::Reversed),
        rotated: Decoded::with_role(Role::Rotated),
        role,
    };
    let chunks = BASE64.runs(text);
    let adjoin = |left: usize| is_wrap(&text[chunks[left].end..chunks[left + 1].start]);
    let is_odd = |index: usize| looks_encoded(text, &chunks[index]);
    let is_spaced_out =
        |index: usize| chunks.get(index + 7).is_some_and(|last| last.end - chunks[index].start == 15);
    let (mut next, mut done, mut mark) = (0, 0, 0);
    let mut ragged: Vec<Range<usize>> = Vec::new();
    while next < chunks.len() {
        if mark < chunks[next].start {
            let from = chunks[next].start;
            mark = from + position(&text.as_bytes()[from..], is_mark).unwrap_or(text.len() - from);
        }
        let Some(index) = (next..chunks.len()).find(|&at| chunks[at].end >= mark || is_spaced_out(at)) else {
            break;
        };
        next = index;
        if !is_spaced_out(next) && !is_odd(next) {
            next += 1;
            continue;
        }
        let width = chunks[next].len();
        // Wrapping makes chunks of one width, and then perhaps a shorter one.
        let (mut first, mut last) = (next, next);
        while first > done && chunks[first - 1].len() == width && adjoin(first - 1) {
            first -= 1;
        }
        while last + 1 < chunks.len() && chunks[last + 1].len() == width && adjoin(last) {
            last += 1;
        }
        if last + 1 < chunks.len() && chunks[last + 1].len() < width && adjoin(last) {
            let on_next_line = width >= 16 && text[chunks[last].end..chunks[last + 1].start].contains('\n');
            last += usize::from(last > first || on_next_line);
        }
        let span = chunks[first].start..chunks[last].end;
        if first != done || first == 0 || !adjoin(first - 1) {
            out.read_ragged(text, &mut ragged);
        }
        out.read(text, span.clone());
        ragged.push(span);
        (next, done) = (last + 1, last + 1);
    }
    out.read_ragged(text, &mut ragged);
    [out.plain, out.reversed, out.rotated]
}

/// What `text` holds if read as base64.
pub fn base64_bytes(text: &str) -> Vec<u8> {
    pack(&base64_digits(text), 6)
}

impl Output {
    /// Reads neighbouring runs of uneven width as one.
    fn read_ragged(&mut self, text: &str, spans: &mut Vec<Range<usize>>) {
        if let [first, .., last] = spans.as_slice() {
            self.read(text, first.start..last.end);
        }
        spans.clear();
    }

    fn read(&mut self, text: &str, span: Range<usize>) {
        let run = &text[span.clone()];
        let padding = |bytes: &mut dyn Iterator<Item = u8>| bytes.take(6).take_while(|&b| b == b'=').count();
        let padded = span.start..span.end + padding(&mut text[span.end..].bytes());
        if padded.len() < 4 {
            return;
        }
        let is_number = !run.bytes().any(|byte| byte.is_ascii_alphabetic());
        if !is_number && keep_aligned(&mut self.plain, &padded, &base64_digits(run), 6, LEAST_TEXT, "base64")
        {
            // Short runs are often text by accident, so their other readings still matter.
            if run.len() >= 32 {
                return;
            }
        }
        if run.len() < 6 {
            return;
        }
        if let Some(digits) = base32_digits(run) {
            keep_aligned(&mut self.plain, &padded, &digits, 5, LEAST_TEXT, "base32");
        }
        if self.role == Role::Readable {
            let start = span.start - padding(&mut text[..span.start].bytes().rev());
            let reversed: String = text[start..span.end].chars().rev().collect();
            self.reversed.push_run(start..span.end, &reversed, "reversed");
        }
        if self.role != Role::Rotated && !is_number {
            let rotated: String = text[padded.clone()].chars().map(rot13).collect();
            self.rotated.push_run(padded, &rotated, "ROT13");
        }
    }
}

/// A chunk looks encoded only if it holds one of these, or ends before one.
fn is_mark(byte: &u8) -> bool {
    byte.is_ascii_digit() | byte.is_ascii_uppercase() | (*byte == b'=')
}

fn is_wrap(gap: &str) -> bool {
    gap.len() <= 12 && gap.bytes().all(|byte| byte.is_ascii_whitespace() || byte == b'>')
}

/// Whether a chunk is unlike a word: it holds a digit or an inner capital, or is padded.
fn looks_encoded(text: &str, chunk: &Range<usize>) -> bool {
    let bytes = text.as_bytes();
    bytes[chunk.start].is_ascii_digit()
        || bytes[chunk.start + 1..chunk.end].iter().any(|byte| matches!(byte, b'0'..=b'9' | b'A'..=b'Z'))
        || bytes.get(chunk.end) == Some(&b'=')
}

fn base64_digits(run: &str) -> Vec<u8> {
    static VALUES: [u8; 256] = {
        let alphabet = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        let mut values = [u8::MAX; 256];
        let mut i = 0;
        while i < alphabet.len() {
            values[alphabet[i] as usize] = i as u8;
            i += 1;
        }
        values[b'-' as usize] = 62;
        values[b'_' as usize] = 63;
        values
    };
    let mut digits: Vec<u8> = run.bytes().map(|byte| VALUES[usize::from(byte)]).collect();
    digits.retain(|&digit| digit != u8::MAX);
    digits
}

fn base32_digits(run: &str) -> Option<Vec<u8>> {
    if run.contains(|c: char| c.is_ascii_lowercase()) && run.contains(|c: char| c.is_ascii_uppercase()) {
        return None;
    }
    run.bytes()
        .filter(u8::is_ascii_alphanumeric)
        .map(|byte| match byte.to_ascii_uppercase() {
            letter @ b'A'..=b'Z' => Some(letter - b'A'),
            digit @ b'2'..=b'7' => Some(digit - b'2' + 26),
            _ => None,
        })
        .collect()
}
