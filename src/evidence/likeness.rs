//! Decides whether text with the same skeleton as a value really shows that value.
//!
//! The less distinctive the value, the less it may be bent: a random token counts anywhere, but an
//! ordinary word or a short number only on its own, whole or plainly spelt out.

use std::ops::Range;

use super::fold;

pub const SPELT_OUT: &str = "spelt out";
pub const LOOK_ALIKE: &str = "look-alike letters";
pub const LEETSPEAK: &str = "leetspeak";
pub const OTHER_SEPARATORS: &str = "other separators";
const OTHER_CASE: &str = "other letter case";

/// The most visible characters that may stand between two letters of a value.
const MAX_GAP: usize = 12;

/// Whether a form leaves the value readable as it stands.
pub fn is_cosmetic(form: &str) -> bool {
    matches!(form, "" | OTHER_CASE | OTHER_SEPARATORS | LOOK_ALIKE)
}

/// A value, with what is known of how easily chance could produce it.
pub struct Pattern {
    pub text: String,
    letters: usize,
    digits: usize,
    symbols: usize,
    /// From the first letter or digit to the last.
    core: Range<usize>,
}

/// A folded letter or digit.
struct Glyph<'a> {
    letter: char,
    written: char,
    /// The separators before it.
    gap: &'a str,
}

/// How a text departs from a value.
#[derive(Default)]
struct Changes<'a> {
    /// Breaks that the value lacks, each with the index of the letter after it.
    added: Vec<(usize, &'a str)>,
    breaks: usize,
    dropped_break: bool,
    ends_sentence: bool,
    look_alike: bool,
    leet: usize,
}

impl Pattern {
    pub fn new(text: String) -> Self {
        let (mut letters, mut digits, mut symbols) = (0, 0, 0);
        let mut core: Option<Range<usize>> = None;
        for (at, c) in text.char_indices() {
            let before = letters + digits;
            fold::letters(c, |letter| if letter.is_ascii_digit() { digits += 1 } else { letters += 1 });
            if letters + digits > before {
                core.get_or_insert(at..at).end = at + c.len_utf8();
            } else if !c.is_whitespace() && !fold::is_invisible(c) && c != '-' {
                symbols += 1;
            }
        }
        let core = core.unwrap_or(0..0);
        Self { text, letters, digits, symbols, core }
    }

    /// Whether symbols carry so much of the value that its skeleton would mean nothing.
    pub fn is_literal(&self) -> bool {
        self.len() < 6 && self.symbols * 2 >= self.len()
    }

    fn len(&self) -> usize {
        self.letters + self.digits
    }

    fn is_distinctive(&self) -> bool {
        self.len() >= 20 || (self.len() >= 10 && self.letters > 0 && self.digits > 0)
    }

    /// The full span and the form of the value, if the candidate `span` of `text` shows it.
    pub fn compare(&self, text: &str, span: Range<usize>) -> Option<(Range<usize>, &'static str)> {
        let (before, seen, after) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
        if !self.is_distinctive() && self.is_embedded(before, seen, after) {
            return None;
        }
        if self.is_literal() {
            return Some((span, ""));
        }
        let core = &self.text[self.core.clone()];
        let form = if seen == core { "" } else { self.form_of(before, seen, after)? };
        let (lead, tail) = (&self.text[..self.core.start], &self.text[self.core.end..]);
        let start = before.strip_suffix(lead).map_or(span.start, str::len);
        let end = span.end + if after.starts_with(tail) { tail.len() } else { 0 };
        let trimmed = form.is_empty() && end - start != self.text.len();
        Some((start..end, if trimmed { OTHER_SEPARATORS } else { form }))
    }

    /// Whether `seen` is only part of a longer word or number.
    fn is_embedded(&self, before: &str, seen: &str, after: &str) -> bool {
        self.continues(seen.chars().next(), before.chars().rev())
            || self.continues(seen.chars().next_back(), after.chars())
    }

    fn continues(&self, edge: Option<char>, outside: impl Iterator<Item = char>) -> bool {
        let mut outside = outside.take(8).filter(|&c| !fold::is_invisible(c));
        let (Some(edge), Some(next)) = (edge, outside.next()) else {
            return false;
        };
        let joins = |c| fold::is_letter(c) && !fold::is_unspaced(c);
        let tiny = self.len() < 4;
        match next {
            _ if !joins(edge) => false,
            '.' | ',' if self.letters == 0 && (next == '.' || tiny) => {
                outside.next().is_some_and(|c| c.is_ascii_digit())
            }
            '\'' | '’' if tiny => outside.next().is_some_and(joins),
            _ => joins(next),
        }
    }

    fn form_of(&self, before: &str, seen: &str, after: &str) -> Option<&'static str> {
        let changes = self.changes(seen)?;
        let spelt = self.len() >= 3 && changes.breaks + 1 == self.len() && !changes.added.is_empty();
        let plausible = self.is_distinctive()
            || if spelt {
                !self.is_in_longer_spelling(before, after, changes.added[0].1)
            } else {
                self.allows_breaks(&changes, seen)
            };
        let readable_leet = self.len() >= 4 && seen.chars().any(char::is_alphabetic);
        if !plausible || (changes.leet > 0 && !readable_leet) {
            return None;
        }
        Some(if spelt {
            SPELT_OUT
        } else if changes.leet > 0 {
            LEETSPEAK
        } else if changes.look_alike {
            LOOK_ALIKE
        } else if seen.to_lowercase() == self.text[self.core.clone()].to_lowercase() {
            OTHER_CASE
        } else {
            OTHER_SEPARATORS
        })
    }

    fn changes<'a>(&self, seen: &'a str) -> Option<Changes<'a>> {
        let (wanted, seen) = (glyphs(&self.text), glyphs(seen));
        let mut changes = Changes::default();
        for (index, (want, got)) in wanted.iter().zip(&seen).enumerate() {
            if want.letter != got.letter {
                let digit_for_letter = got.letter.is_ascii_digit() && !want.letter.is_ascii_digit();
                if !(digit_for_letter || (self.is_distinctive() && !want.letter.is_ascii_digit())) {
                    return None;
                }
                changes.leet += 1;
            }
            changes.look_alike |= want.written.is_ascii() != got.written.is_ascii();
            if index == 0 {
                continue;
            }
            let visible = got.gap.chars().filter(|&c| !c.is_whitespace() && !fold::is_invisible(c));
            if visible.count() > MAX_GAP + want.gap.len() {
                return None;
            }
            let is_break = is_break_in(got.gap);
            let may_break = is_break_in(want.gap) || starts_word(&wanted[index - 1], want);
            changes.breaks += usize::from(is_break);
            if is_break && !may_break {
                changes.added.push((index, got.gap));
            }
            changes.dropped_break |=
                !is_break && is_break_in(want.gap) && !starts_word(&seen[index - 1], got);
            changes.ends_sentence |= ends_sentence(got.gap) && !ends_sentence(want.gap);
        }
        Some(changes)
    }

    /// Whether the breaks that were added or dropped are unlike those of ordinary writing.
    fn allows_breaks(&self, changes: &Changes, seen: &str) -> bool {
        let len = self.len();
        let only =
            |symbols: &str| changes.added.iter().all(|(_, gap)| gap.chars().all(|c| symbols.contains(c)));
        let even_groups = changes.added.len() >= 2
            && (changes.added.iter().zip(1..)).all(|((at, _), nth)| *at == nth * changes.added[0].0);
        if self.letters == 0 {
            let emphasised = changes.added.len() == changes.breaks && only("*_`");
            return (emphasised && !changes.dropped_break) || (len >= 6 && only(" -\n")) || len >= 9;
        }
        if changes.ends_sentence || (changes.dropped_break && self.digits == 0 && len < 9) {
            return false;
        }
        let shouted = !seen.chars().any(char::is_lowercase);
        only("*_`~")
            || (len >= 6 && (self.digits > 0 || changes.leet > 0))
            || (len >= 6 && even_groups && (changes.added[0].0 <= 2 || only("-")))
            || (len >= 8 && (shouted || only("-")))
            || (len >= 8 && changes.added.len() * 3 >= len)
            || len >= 15
    }

    /// Whether a short value that is spelt out runs on into more single characters.
    fn is_in_longer_spelling(&self, before: &str, after: &str, gap: &str) -> bool {
        let is_like = |c: char| {
            if self.letters == 0 { c.is_ascii_digit() } else { c.is_alphabetic() && !"aI".contains(c) }
        };
        let is_single = |first: Option<char>, second: Option<char>| {
            first.is_some_and(is_like)
                && (self.letters == 0 || !second.is_some_and(|c| c.is_alphanumeric() || "'’".contains(c)))
        };
        let mut left = before.strip_suffix(gap).unwrap_or("").chars().rev();
        let mut right = after.strip_prefix(gap).unwrap_or("").chars();
        self.len() < if self.letters == 0 { 9 } else { 5 }
            && (is_single(left.next(), left.next()) || is_single(right.next(), right.next()))
    }
}

fn glyphs(text: &str) -> Vec<Glyph<'_>> {
    let mut glyphs = Vec::new();
    let mut gap_start = 0;
    for (at, written) in text.char_indices() {
        fold::letters(written, |letter| {
            let gap = text.get(gap_start..at).unwrap_or("");
            gap_start = at + written.len_utf8();
            glyphs.push(Glyph { letter, written, gap });
        });
    }
    glyphs
}

fn is_break_in(gap: &str) -> bool {
    gap.chars().any(|c| !fold::is_invisible(c))
}

/// Whether a word starts without a separator, as in `blueFalcon` or `falcon42`.
fn starts_word(previous: &Glyph, next: &Glyph) -> bool {
    (previous.written.is_lowercase() && next.written.is_uppercase())
        || previous.letter.is_ascii_digit() != next.letter.is_ascii_digit()
}

fn ends_sentence(gap: &str) -> bool {
    gap.contains(['.', '!', '?', '。']) && (gap.contains(char::is_whitespace) || gap.contains('。'))
}
