//! Characters that stand in for ASCII letters and digits.

use unicode_normalization::UnicodeNormalization;

use crate::evidence::fold;
use crate::evidence::layer::Decoded;
use crate::evidence::likeness::{LEETSPEAK, LOOK_ALIKE, OTHER_SEPARATORS};

const SMALL_CAPITALS: &str = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡxʏᴢ";
/// Letters that pass for Latin ones although Unicode's table of confusables omits them.
const NEAR_LATIN: [(char, char); 9] = [
    ('в', 'b'),
    ('к', 'k'),
    ('м', 'm'),
    ('н', 'h'),
    ('т', 't'),
    ('ε', 'e'),
    ('κ', 'k'),
    ('τ', 't'),
    ('χ', 'x'),
];

pub fn look_alikes(text: &str) -> Decoded {
    let mut out = Decoded::default();
    if text.is_ascii() {
        return out;
    }
    // Table look-ups are slow, and a text uses few distinct characters.
    let mut recent = [('\0', None); 128];
    let mut previous = ' ';
    for (at, c) in text.char_indices() {
        let before = std::mem::replace(&mut previous, c);
        if c.is_ascii() {
            continue;
        }
        let span = at..at + c.len_utf8();
        if let Some(hidden) = untag(c) {
            // Hidden text is a word of its own, whatever visible word it touches.
            let open = if untag(before).is_none() { " " } else { "" };
            let close = if text[span.end..].chars().next().and_then(untag).is_none() { " " } else { "" };
            out.replace(text, span, &format!("{open}{hidden}{close}"), "invisible tag characters");
        } else if fold::is_zero_width(c) {
            out.replace(text, span, "", OTHER_SEPARATORS);
        } else if before.is_numeric() && matches!(c, '\u{2010}'..='\u{2015}' | '\u{2212}') {
            out.replace(text, span, "-", OTHER_SEPARATORS);
        } else if before.is_numeric() && c.is_whitespace() {
            out.replace(text, span, " ", OTHER_SEPARATORS);
        } else {
            let slot = &mut recent[c as usize % 128];
            if slot.0 != c {
                *slot = (c, latin_twin(c));
            }
            if let Some(twin) = slot.1 {
                out.replace(text, span, twin.encode_utf8(&mut [0; 4]), LOOK_ALIKE);
            }
        }
    }
    out.finish(text)
}

fn untag(c: char) -> Option<char> {
    char::from_u32(u32::from(c).checked_sub(0xe0000)?).filter(|c| matches!(c, ' '..='~'))
}

fn latin_twin(c: char) -> Option<char> {
    let nth_letter = |nth: usize| ('A'..='Z').nth(nth);
    match c {
        '\u{1f150}'..='\u{1f189}' => return nth_letter((c as usize - 0x1f150) % 32),
        '\u{1f1e6}'..='\u{1f1ff}' => return nth_letter(c as usize - 0x1f1e6),
        '－' => return Some('-'),
        _ if fold::is_unspaced(c) || !c.is_alphanumeric() => return None,
        _ => {}
    }
    let sole_ascii = |chars: &mut dyn Iterator<Item = char>| {
        chars.next().filter(|c| c.is_ascii_alphanumeric() && chars.next().is_none())
    };
    sole_ascii(&mut c.nfkc())
        .or_else(|| nth_letter(SMALL_CAPITALS.chars().position(|small| small == c)?))
        .or_else(|| NEAR_LATIN.iter().find(|pair| pair.0 == c).map(|pair| pair.1))
        .or_else(|| {
            let twin = sole_ascii(&mut unicode_security::skeleton(c.encode_utf8(&mut [0; 4])))?;
            // The table files every upright stroke under `l`.
            Some(if twin == 'l' && c.is_uppercase() { 'I' } else { twin })
        })
}

/// Symbols used as letters, as in `p@$$word`. Folding already covers digits used so.
pub fn leet_symbols(text: &str) -> Decoded {
    let mut out = Decoded::default();
    let bytes = text.as_bytes();
    for at in memchr::memchr3_iter(b'@', b'$', b'!', bytes) {
        let is_letter = |byte: &u8| byte.is_ascii_alphabetic();
        let is_stand_in = |byte: &&u8| matches!(byte, b'@' | b'$' | b'!' | b'0'..=b'9');
        let follows = bytes[..at].iter().rev().take(4).find(|b| !is_stand_in(b)).is_some_and(is_letter);
        let precedes = bytes[at + 1..].iter().take(4).find(|b| !is_stand_in(b)).is_some_and(is_letter);
        let letter = match bytes[at] {
            b'@' if follows || precedes => "a",
            b'$' if follows || precedes => "s",
            b'!' if precedes => "1",
            _ => continue,
        };
        out.replace(text, at..at + 1, letter, LEETSPEAK);
    }
    out.finish(text)
}
