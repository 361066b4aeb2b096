//! Character codes in hex, decimal and binary.

use std::ops::Range;

use super::{keep_aligned, keep_text, pack};
use crate::evidence::layer::Decoded;
use crate::evidence::runs::Class;

/// The shortest stretch of text that counts amid other bytes.
const LEAST_TEXT: usize = 4;
/// The most bytes between two codes of one run.
const MAX_GAP: usize = 6;
/// The fewest bytes of a run.
const LEAST_RUN: usize = 6;

static IN_CODE: Class = Class::of(b"0123456789abcdefxABCDEFX");

pub fn decode(text: &str, words: &[Range<usize>]) -> Decoded {
    let mut out = Decoded::default();
    // Three bytes, tested without a branch, rule out nearly every word of prose.
    let may_be_code = |word: &Range<usize>| {
        let fits = |at: usize| IN_CODE.has(text.as_bytes()[at]);
        fits(word.start) & fits((word.start + word.end) / 2) & fits(word.end - 1)
    };
    let is_code = |word: &Range<usize>| may_be_code(word) && hex_digits(&text[word.clone()]).is_some();
    // A short code counts only with another after it, which spares a stop at each "a" and "be".
    let first_start = |words: &[Range<usize>]| {
        let mut follows_code = false;
        let at = words.iter().position(|word| {
            let fits = may_be_code(word);
            fits & (std::mem::replace(&mut follows_code, fits) | (word.end - word.start >= LEAST_RUN))
        })?;
        Some(at - usize::from(at > 0 && may_be_code(&words[at - 1])))
    };
    let mut rest = words;
    // Decimal and binary digits are hex digits too, so one search finds all three.
    while let Some(first) = first_start(rest) {
        rest = &rest[first..];
        if !is_code(&rest[0]) {
            rest = &rest[1..];
            continue;
        }
        let joined = |pair: &&[Range<usize>]| pair[1].start - pair[0].end <= MAX_GAP && is_code(&pair[1]);
        let (run, later) = rest.split_at(1 + rest.windows(2).take_while(joined).count());
        rest = later;
        if run[run.len() - 1].end - run[0].start >= LEAST_RUN {
            read(&mut out, text, run);
        }
    }
    out
}

fn read(out: &mut Decoded, text: &str, run: &[Range<usize>]) {
    let is_byte_hex =
        |word: &str| hex_digits(word).is_some_and(|digits| digits.len() % 2 == 0 || digits.len() > 8);
    for (span, words) in stretches(text, run, is_byte_hex) {
        let digits = values(words.filter_map(hex_digits));
        if digits.len() >= 6 {
            keep_aligned(out, &span, &digits, 4, LEAST_TEXT, "hex");
        }
    }
    for (span, words) in stretches(text, run, |word| binary_digits(word).is_some()) {
        let padded = |bits: &'_ str| {
            if bits.len() < 8 { format!("{bits:0>8}") } else { bits.to_owned() }
        };
        let bits: String = words.filter_map(binary_digits).map(padded).collect();
        keep_text(out, &span, pack(&values([bits.as_str()].into_iter()), 1), LEAST_TEXT, "binary");
    }
    for (span, words) in stretches(text, run, |word| code_point(word).is_some()) {
        let chars: Vec<char> = words.filter_map(code_point).collect();
        let bytes: Option<Vec<u8>> = chars.iter().map(|&c| u8::try_from(c).ok()).collect();
        let utf8 = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
        if chars.len() >= 3 {
            let meaning = utf8.unwrap_or_else(|| chars.iter().collect());
            out.push_run(span, &meaning, "character codes");
        }
    }
}

/// The stretches of `run` in which every word fits.
fn stretches<'a>(
    text: &'a str,
    run: &'a [Range<usize>],
    fits: impl Fn(&str) -> bool,
) -> impl Iterator<Item = (Range<usize>, impl Iterator<Item = &'a str>)> {
    run.split(move |word| !fits(&text[word.clone()])).filter_map(|words| {
        let span = words.first()?.start..words.last()?.end;
        Some((span, words.iter().map(|word| &text[word.clone()])))
    })
}

fn values<'a>(words: impl Iterator<Item = &'a str>) -> Vec<u8> {
    words.flat_map(str::chars).filter_map(|c| c.to_digit(16)).map(|digit| digit as u8).collect()
}

fn hex_digits(word: &str) -> Option<&str> {
    let digits = match word.as_bytes() {
        [b'0', b'x' | b'X', _, ..] => &word[2..],
        _ => word,
    };
    digits.bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(digits)
}

fn binary_digits(word: &str) -> Option<&str> {
    let bits = word.strip_prefix("0b").unwrap_or(word);
    let whole_bytes = matches!(bits.len(), 6 | 7) || bits.len().is_multiple_of(8);
    (whole_bytes && bits.bytes().all(|bit| matches!(bit, b'0' | b'1'))).then_some(bits)
}

fn code_point(word: &str) -> Option<char> {
    char::from_u32(word.parse().ok()?).filter(|&c| c >= ' ' || c == '\n')
}
