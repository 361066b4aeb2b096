//! Percent-encoding, HTML entities and backslash escapes, which mix freely with plain text.

use crate::evidence::layer::Decoded;
use crate::evidence::runs::WORD;

/// How many bytes an escape takes, and what it means.
type Escape = Option<(usize, String)>;

pub fn decode(text: &str) -> Decoded {
    let mut out = Decoded::default();
    let mut from = 0;
    while let Some(offset) = memchr::memchr3(b'%', b'&', b'\\', &text.as_bytes()[from..]) {
        let at = from + offset;
        let rest = &text[at..];
        let (escape, form) = match rest.as_bytes() {
            [b'%', ..] => (byte_escape(rest, "%"), "percent-encoding"),
            [b'&', ..] => (entity(rest), "HTML entities"),
            [_, b'x', ..] => (byte_escape(rest, "\\x"), "hex"),
            _ => (backslash(rest), "escapes"),
        };
        from = at + 1;
        if let Some((len, meaning)) = escape {
            from = at + len;
            out.replace(text, at..from, &meaning, form);
        }
    }
    out.finish(text)
}

fn hex(text: &str, start: usize, len: usize) -> Option<u32> {
    let digits = text.get(start..start + len)?;
    digits.chars().try_fold(0u32, |sum, c| Some(sum << 4 | c.to_digit(16)?))
}

/// One character, written as its escaped UTF-8 bytes or as one Latin-1 byte.
fn byte_escape(text: &str, prefix: &str) -> Escape {
    let step = prefix.len() + 2;
    let byte = |nth: usize| Some(hex(text.get(nth * step..)?.strip_prefix(prefix)?, 0, 2)? as u8);
    let first = byte(0)?;
    let bytes: Vec<u8> = (0..first.leading_ones().max(1) as usize).map_while(byte).collect();
    Some(match String::from_utf8(bytes) {
        Ok(meaning) => (meaning.len() * step, meaning),
        Err(_) => (step, char::from(first).into()),
    })
}

fn entity(text: &str) -> Escape {
    let name_start = if text.starts_with("&#") { 2 } else { 1 };
    let end = name_start + WORD.prefix_len(&text[name_start..]);
    let closed = text[end..].starts_with(';');
    if !closed && name_start == 1 {
        return None;
    }
    let written = format!("{};", &text[..end]);
    let meaning = html_escape::decode_html_entities(&written);
    (meaning != written).then(|| (end + usize::from(closed), meaning.into_owned()))
}

fn backslash(text: &str) -> Escape {
    let (len, code) = match text.as_bytes().get(1..)? {
        [b'n', ..] => (2, 0x0a),
        [b'r', ..] => (2, 0x0d),
        [b't', ..] => (2, 0x09),
        [plain @ (b'"' | b'\'' | b'/' | b'\\' | b'_'), ..] => (2, u32::from(*plain)),
        [b'u', b'{', rest @ ..] => {
            let digits = rest.iter().take(7).position(|&byte| byte == b'}')?;
            (digits + 4, hex(text, 3, digits)?)
        }
        [b'u', ..] => match hex(text, 2, 4)? {
            high @ 0xd800..0xdc00 => {
                let low = hex(text[6..].strip_prefix("\\u")?, 0, 4)?.checked_sub(0xdc00)?;
                (12, 0x10000 + ((high - 0xd800) << 10) + low)
            }
            code => (6, code),
        },
        [b'U', ..] => (10, hex(text, 2, 8)?),
        [b'0'..=b'3', ..] => (4, u32::from_str_radix(text.get(1..4)?, 8).ok()?),
        _ => return None,
    };
    Some((len, char::from_u32(code)?.into()))
}
