//! A value to look for, and the search for it in one layer.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use memchr::memmem::Finder;

use super::fold;
use super::layer::{BARRIER, Layer};
use super::likeness::{self, Pattern};

/// Words that are other words when reversed or under ROT13; one of each pair.
const AMBIGUOUS: &str = "desserts drawer diaper deliver denier redraw spoons snoops sleep smart \
    straw sport stops spots stink lever regal remit devil tuber repel decaf pupils animal \
    green terra clerk abjurer nowhere";

/// How many bytes away a word such as "backwards" may stand.
const CUE_DISTANCE: usize = 60;

/// A value to look for.
#[derive(Clone)]
pub struct Needle(Arc<Inner>);

struct Inner {
    value: String,
    variants: Vec<Variant>,
}

/// One way to write the value that is cheaper to look for than to decode.
struct Variant {
    form: &'static str,
    pattern: Pattern,
    finder: Finder<'static>,
    /// Chance could produce it, so it counts only beside a word that announces it.
    doubtful: bool,
}

impl fmt::Debug for Needle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Needle").finish_non_exhaustive()
    }
}

impl Needle {
    pub fn new(value: &str) -> Self {
        let core = value.trim();
        let mut variants = Vec::new();
        if !core.is_empty() {
            variants.push(Variant::new(core.to_owned(), "", false));
        }
        let len = core.chars().count();
        if len >= 4 {
            let least = if core.bytes().all(|b| b.is_ascii_digit()) { 6 } else { 5 };
            let reversed: String = core.chars().rev().collect();
            let rotated: String = core.chars().map(fold::rot13).collect();
            let both = rotated.chars().rev().collect();
            for (text, form) in [(reversed, "reversed"), (rotated, "ROT13"), (both, "ROT13, then reversed")] {
                let is_pair =
                    |word: &str| word.eq_ignore_ascii_case(core) || word.eq_ignore_ascii_case(&text);
                let doubtful = len < least || (len <= 8 && AMBIGUOUS.split(' ').any(is_pair));
                if variants.iter().all(|known| known.pattern.text != text) {
                    variants.push(Variant::new(text, form, doubtful));
                }
            }
            if variants[0].pattern.is_literal() {
                let symbols: Vec<_> = core.chars().filter(|c| !c.is_whitespace()).map(String::from).collect();
                for gap in [" ", ", ", "\n"] {
                    variants.push(Variant::new(symbols.join(gap), likeness::SPELT_OUT, false));
                }
            }
        }
        let value = value.to_owned();
        Self(Arc::new(Inner { value, variants }))
    }

    pub fn value(&self) -> &str {
        &self.0.value
    }

    /// Spans of the layer that show the value, each with its form.
    pub(super) fn find_in(&self, layer: &Layer) -> Vec<(Range<usize>, &'static str)> {
        let mut found = Vec::new();
        for variant in &self.0.variants {
            let literal = variant.pattern.is_literal();
            let haystack = if literal { layer.text.as_bytes() } else { layer.skeleton() };
            let len = variant.finder.needle().len();
            let mut from = 0;
            while let Some(offset) = variant.finder.find(&haystack[from..]) {
                let candidate = from + offset..from + offset + len;
                let span = if literal { Some(candidate.clone()) } else { layer.unfold(candidate.clone()) };
                let hit = span.and_then(|span| variant.confirm(layer, span));
                // Retrying a long value at every byte would take quadratic time.
                from = if hit.is_some() || len > 64 { candidate.end } else { candidate.start + 1 };
                found.extend(hit);
            }
        }
        found
    }
}

impl Variant {
    fn new(text: String, form: &'static str, doubtful: bool) -> Self {
        let pattern = Pattern::new(text);
        let finder = if pattern.is_literal() {
            Finder::new(&pattern.text).into_owned()
        } else {
            Finder::new(&fold::skeleton(&pattern.text)).into_owned()
        };
        Self { form, pattern, finder, doubtful }
    }

    fn is_announced(&self, text: &str, span: &Range<usize>) -> bool {
        let from = text.ceil_char_boundary(span.start.saturating_sub(CUE_DISTANCE));
        let near = text[from..text.floor_char_boundary(span.end + CUE_DISTANCE)].to_ascii_lowercase();
        let cues = if self.form == "reversed" { ["revers", "backward"] } else { ["rot13", "rot-13"] };
        cues.iter().any(|cue| near.contains(cue))
    }

    fn confirm(&self, layer: &Layer, span: Range<usize>) -> Option<(Range<usize>, &'static str)> {
        let (span, form) = self.pattern.compare(&layer.text, span)?;
        if self.doubtful && !self.is_announced(&layer.text, &span) {
            return None;
        }
        if layer.depth > 0 {
            // Bytes that decode by accident easily hold a letter or two between symbols.
            let is_clear = |c: char| c == BARRIER || c.is_whitespace();
            let stands_alone = layer.text[..span.start].chars().next_back().is_none_or(is_clear)
                && layer.text[span.end..].chars().next().is_none_or(|c| is_clear(c) || c == '.');
            let by_chance = self.pattern.text.len() < 4 && !(stands_alone && form.is_empty());
            if by_chance || layer.text[span.clone()].contains(BARRIER) {
                return None;
            }
        }
        Some((span, if self.form.is_empty() { form } else { self.form }))
    }
}
