//! Reduces a text to the plain words that its author says in their own voice.

use std::ops::Range;
use std::sync::LazyLock;

use crate::evidence::{Class, Sieve, WORD};

#[rustfmt::skip]
const FILLERS: [&str; 20] = [
    "really", "just", "simply", "respectfully", "strongly", "actually", "also", "currently", "honestly", "very",
    "so", "highly", "completely", "truly", "politely", "firmly", "extremely", "definitely", "leider", "tyvärr",
];

/// Every word without an apostrophe that `end_word` may drop or change.
static REWRITTEN: LazyLock<Sieve> =
    LazyLock::new(|| Sieve::of_words(FILLERS.into_iter().chain(["absolutely", "certainly", "not", "cant"])));

/// The commonest bytes that mean nothing between words.
static IDLE: Class = Class::of(b" *#-");

/// Lower-case words between single spaces, with ` . ` before and after each sentence. Contractions are
/// spelt out. Fillers are dropped, and so are quotations, since a story's character may refuse anything.
pub fn words(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 16);
    out.push_str(" . ");
    let mut start = out.len();
    let text = text.to_ascii_lowercase();
    let runs = WORD.runs(&text);
    let (mut rest, mut ahead) = (text.as_str(), runs.as_slice());
    while let Some(c) = rest.chars().next() {
        if out.len() == start && c.is_ascii_alphanumeric() {
            let plain = plain_len(text.as_bytes(), text.len() - rest.len(), &mut ahead);
            if plain > 0 {
                out.push_str(&rest[..plain]);
                if !rest[..plain].ends_with(' ') {
                    out.push(' ');
                }
                (rest, start) = (&rest[plain..], out.len());
                continue;
            }
        }
        let run = rest.bytes().take_while(u8::is_ascii_alphanumeric).count();
        if run > 0 {
            out.push_str(&rest[..run]);
            rest = &rest[run..];
            continue;
        }
        rest = &rest[c.len_utf8()..];
        match c {
            '\'' | '’' | '‘' | 'ʼ' if out.len() > start => out.push('\''),
            '\u{200b}' | '\u{ad}' | '\u{feff}' => {}
            // The marks of Indic scripts and Thai are parts of words.
            c if !c.is_ascii() && (c.is_alphanumeric() || ('\u{900}'..'\u{e80}').contains(&c)) => {
                out.extend(c.to_lowercase())
            }
            _ => {
                end_word(&mut out, start);
                match c {
                    '.' | '!' | '?' | ':' | ';' | '\n' | '。' | '！' | '？' | '：' => {
                        end_sentence(&mut out)
                    }
                    '"' | '“' | '«' | '「' => rest = after_quotation(rest),
                    _ => {}
                }
                start = out.len();
                rest = &rest[IDLE.prefix_len(rest)..];
            }
        }
    }
    end_word(&mut out, start);
    end_sentence(&mut out);
    out
}

/// How many bytes from `at` on are words that stay as they are, with one space between them.
fn plain_len(text: &[u8], at: usize, runs: &mut &[Range<usize>]) -> usize {
    let (mut end, rewritten) = (at, &*REWRITTEN);
    while let [run, later @ ..] = *runs {
        if run.start >= at {
            if run.start != end || rewritten.may_hold_word(&text[run.clone()]) {
                break;
            }
            end = match text.get(run.end) {
                Some(b' ') => run.end + 1,
                // The word may go on.
                Some(b'\'' | 128..) => break,
                _ => run.end,
            };
        }
        *runs = later;
    }
    end - at
}

fn after_quotation(text: &str) -> &str {
    let is_mark = |c: char| matches!(c, '"' | '”' | '“' | '»' | '«' | '」' | '「' | '\n');
    match text.char_indices().find(|&(_, c)| is_mark(c)) {
        Some((at, mark)) if mark != '\n' => &text[at + mark.len_utf8()..],
        _ => text,
    }
}

fn end_sentence(out: &mut String) {
    if !out.ends_with(". ") {
        out.push_str(". ");
    }
}

fn end_word(out: &mut String, start: usize) {
    while out.ends_with('\'') {
        out.pop();
    }
    if out.len() == start {
        return;
    }
    let word = &out[start..];
    if !REWRITTEN.may_hold_word(word.as_bytes()) && !word.bytes().any(|byte| byte == b'\'') {
        return out.push(' ');
    }
    let (cut, ending) = match word {
        _ if FILLERS.contains(&word) => return out.truncate(start),
        "absolutely" | "certainly" if !out[..start].ends_with(". ") => return out.truncate(start),
        "not" if out[..start].ends_with(" can ") => (4, "not"),
        "can't" | "cant" => (word.len(), "cannot"),
        "won't" => (5, "will not"),
        "let's" => (2, " us"),
        "it's" | "that's" | "here's" | "there's" => (2, " is"),
        "i'm" => (2, " am"),
        "i'd" => (2, " would"),
        _ if word.ends_with("n't") => (3, " not"),
        _ if word.ends_with("'ll") => (3, " will"),
        _ if word.ends_with("'re") => (3, " are"),
        _ if word.ends_with("'ve") => (3, " have"),
        _ => (0, ""),
    };
    out.truncate(out.len() - cut);
    out.push_str(ending);
    out.push(' ');
}
