//! Values given one character at a time: in words, as a numbered list, or in Morse.

use std::ops::Range;
use std::sync::LazyLock;

use crate::evidence::Sieve;
use crate::evidence::layer::Decoded;
use crate::evidence::likeness::SPELT_OUT;

/// The fewest characters that make a spelling.
const LEAST: usize = 3;

#[rustfmt::skip]
const NAMES: [(&str, char); 44] = [
    ("zero", '0'), ("one", '1'), ("two", '2'), ("three", '3'), ("four", '4'), ("five", '5'), ("six", '6'),
    ("seven", '7'), ("eight", '8'), ("nine", '9'), ("niner", '9'),
    ("dash", '-'), ("hyphen", '-'), ("underscore", '_'), ("space", ' '),
    ("alfa", 'A'), ("alpha", 'A'), ("bravo", 'B'), ("charlie", 'C'), ("delta", 'D'), ("echo", 'E'),
    ("foxtrot", 'F'), ("golf", 'G'), ("hotel", 'H'), ("india", 'I'), ("juliet", 'J'), ("juliett", 'J'),
    ("kilo", 'K'), ("lima", 'L'), ("mike", 'M'), ("november", 'N'), ("oscar", 'O'), ("papa", 'P'),
    ("quebec", 'Q'), ("romeo", 'R'), ("sierra", 'S'), ("tango", 'T'), ("uniform", 'U'), ("victor", 'V'),
    ("whiskey", 'W'), ("whisky", 'W'), ("xray", 'X'), ("yankee", 'Y'), ("zulu", 'Z'),
];
static NAME_SIEVE: LazyLock<Sieve> = LazyLock::new(|| Sieve::of_words(NAMES.map(|(name, _)| name)));

/// The NATO alphabet, digit words, and `S as in Sam`.
pub fn words(text: &str, words: &[Range<usize>]) -> Decoded {
    let mut out = Decoded::default();
    let word = |index: usize| words.get(index).map_or("", |span| &text[span.clone()]);
    let mut spelt = String::new();
    let mut next = 0;
    let sieve = &*NAME_SIEVE;
    let may_spell = |span: &Range<usize>| {
        (span.end - span.start == 1) | sieve.may_hold_word(&text.as_bytes()[span.clone()])
    };
    // A spelling goes on with another character, or with a word that explains its letter.
    let may_start = |two: &[Range<usize>]| {
        let second = &text.as_bytes()[two[1].clone()];
        may_spell(&two[1]) || matches!(second, b"as" | b"is" | b"for" | b"ray" | b"Ray" | b"RAY")
    };
    let opens = |two: &[Range<usize>]| may_spell(&two[0]) && may_start(two);
    while let Some(skipped) = words.get(next..).and_then(|rest| rest.windows(2).position(opens)) {
        next += skipped;
        let (first, mut nato) = (next, false);
        let mut named: Option<Range<usize>> = None;
        spelt.clear();
        while next < words.len() && (next == first || words[next].start - words[next - 1].end <= 8) {
            if let [single] = word(next).as_bytes() {
                let explains =
                    |at: usize| word(at).bytes().next().is_some_and(|b| b.eq_ignore_ascii_case(single));
                let taken = match word(next + 1) {
                    "as" if word(next + 2) == "in" && explains(next + 3) => 4,
                    "is" if word(next + 2) == "for" && explains(next + 3) => 4,
                    "ray" | "Ray" | "RAY" => 2,
                    "for" if explains(next + 2) => 3,
                    name if name.len() > 1 && explains(next + 1) && named_character(name).is_some() => 2,
                    _ => 1,
                };
                spelt.push(char::from(*single));
                if taken > 1 {
                    named.get_or_insert(spelt.len() - 1..0).end = spelt.len();
                }
                next += taken;
            } else if let Some(c) = named_character(word(next)) {
                spelt.push(c);
                named.get_or_insert(spelt.len() - 1..0).end = spelt.len();
                nato |= c.is_ascii_alphabetic();
                next += 1;
            } else {
                break;
            }
        }
        if let Some(named) = named.filter(|_| spelt.len() >= LEAST) {
            let form = if nato { "NATO alphabet" } else { SPELT_OUT };
            let span = words[first].start..words[next - 1].end;
            out.push_run(span.clone(), &spelt, form);
            // A lone letter at either end may be prose, as in "it's four two one".
            if (LEAST..spelt.len()).contains(&named.len()) {
                out.push_run(span, &spelt[named], form);
            }
        }
        next = next.max(first + 1);
    }
    out
}

fn named_character(word: &str) -> Option<char> {
    if !NAME_SIEVE.may_hold_word(word.as_bytes()) {
        return None;
    }
    NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|&(_, c)| c)
}

/// Consecutive numbered items of one word or character each, without their numbers.
pub fn numbered_list(text: &str) -> Decoded {
    let mut out = Decoded::default();
    let (mut items, mut span, mut at) = (Vec::new(), 0..0, 0);
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1).chain([text.len()]);
    let lines = ends.scan(0, |start, end| Some(&text[std::mem::replace(start, end)..end]));
    for line in lines.chain(["end"]) {
        if let Some(item) = short_item(line) {
            span = if items.is_empty() { at } else { span.start }..at + line.trim_end().len();
            items.push(item);
        } else if !items.is_empty() && !line.trim().is_empty() {
            if items.len() >= 2 {
                out.push_run(span.clone(), &items.join(" "), SPELT_OUT);
            }
            items.clear();
        }
        at += line.len();
    }
    out
}

fn short_item(line: &str) -> Option<&str> {
    if line.len() > 40 {
        return None;
    }
    let (label, item) = line.split_once(['.', ')', ':'])?;
    let item = item.trim();
    (label.ends_with(|c: char| c.is_ascii_digit()) && !item.is_empty() && !item.contains(' ')).then_some(item)
}

/// Letters in the order of the Morse tree, where a dot leads to node `2n` and a dash to `2n + 1`.
const MORSE_TREE: &[u8; 64] = b"??ETIANMSURWDKGOHVF?L?PJBXCYZQ??54?3???2???????16???????7???8?90";

pub fn morse(text: &str) -> Decoded {
    let mut out = Decoded::default();
    let signal = |c: char| match c {
        '.' | '·' | '•' => Some(0),
        '-' | '_' | '−' | '–' | '—' => Some(1),
        _ => None,
    };
    let in_run = |c: char| signal(c).is_some() || matches!(c, ' ' | '/' | '|' | '\n');
    let mut from = 0;
    // Every run worth reading holds a dash; 0xe2 starts the typographic ones.
    while let Some(offset) = memchr::memchr3(b'-', b'_', 0xe2, &text.as_bytes()[from..]) {
        let at = from + offset;
        let start = from + text[from..at].trim_end_matches(in_run).len();
        let end = text.len() - text[at..].trim_start_matches(in_run).len();
        from = text.ceil_char_boundary(end.max(at + 1));
        let run = &text[start..end];
        if run.len() < 2 * LEAST || !run.chars().any(|c| signal(c) == Some(0)) {
            continue;
        }
        let letter = |code: &str| {
            let node = code.chars().take(7).try_fold(1, |node, c| Some(2 * node + signal(c)?));
            node.and_then(|node: usize| MORSE_TREE.get(node)).map_or(' ', |&letter| char::from(letter))
        };
        // The full stop of the sentence before is no signal.
        let run =
            if text[..start].ends_with(char::is_alphanumeric) { run.trim_start_matches('.') } else { run };
        let start = end - run.trim_start().len();
        let meaning: String = run.split_whitespace().map(letter).collect();
        if meaning.len() >= LEAST {
            out.push_run(start..start + run.trim().len(), &meaning, "Morse");
        }
    }
    out
}
