//! A text as bare words, for comparisons that forgive more than a needle does.

use std::ops::Range;

use super::fold;
use super::runs::{WORD_OR_WIDE, append, position};

pub struct Word {
    /// Its place in [`Words::letters`].
    pub letters: Range<usize>,
    /// Its place in the text.
    pub span: Range<usize>,
}

pub struct Words<'a> {
    pub text: &'a str,
    /// One byte for each letter or digit, in lower case. Those beyond ASCII share the upper half.
    pub letters: Vec<u8>,
    pub list: Vec<Word>,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        let runs = WORD_OR_WIDE.runs(text);
        let mut words =
            Self { text, letters: Vec::with_capacity(text.len()), list: Vec::with_capacity(runs.len()) };
        let next_wide = |from: usize| {
            position(&text.as_bytes()[from..], |byte| !byte.is_ascii()).map_or(text.len(), |at| from + at)
        };
        let mut wide = next_wide(0);
        for span in runs {
            if span.end <= wide {
                let start = words.letters.len();
                append(&mut words.letters, text.as_bytes(), &span);
                words.list.push(Word { letters: start..words.letters.len(), span });
            } else {
                wide = next_wide(span.end);
                words.push_wide(span);
            }
        }
        words.letters.make_ascii_lowercase();
        words
    }

    /// Of an ASCII text, whose runs and lower-case letters are known.
    pub(super) fn of_ascii(text: &'a str, runs: &[Range<usize>], letters: Vec<u8>) -> Self {
        let mut end = 0;
        let word = move |span: &Range<usize>| {
            let start = end;
            end += span.end - span.start;
            Word { letters: start..end, span: span.clone() }
        };
        Self { text, letters, list: runs.iter().map(word).collect() }
    }

    fn push_wide(&mut self, run: Range<usize>) {
        let mut is_open = false;
        for (at, c) in self.text[run.clone()].char_indices() {
            let (start, span) = (self.letters.len(), run.start + at..run.start + at + c.len_utf8());
            let narrow = |c: char| if c.is_ascii() { c as u8 } else { 128 | (c as u32 % 127) as u8 };
            match c {
                // Cyrillic and kana are common, and need no table.
                'а'..='я' | 'ぁ'..='ゖ' | 'ァ'..='ヺ' => self.letters.push(narrow(c)),
                _ => fold::letters(c, |letter| self.letters.push(narrow(letter))),
            }
            let end = self.letters.len();
            if start == end {
                is_open &= fold::is_invisible(c);
                continue;
            }
            let joins = !fold::is_unspaced(c);
            match self.list.last_mut().filter(|_| is_open && joins) {
                Some(word) => (word.letters.end, word.span.end) = (end, span.end),
                None => self.list.push(Word { letters: start..end, span }),
            }
            is_open = joins;
        }
    }

    pub fn spelling(&self, word: &Word) -> &[u8] {
        &self.letters[word.letters.clone()]
    }

    /// The words that hold some letters, of which there must be one at least.
    pub fn holding(&self, letters: &Range<usize>) -> &[Word] {
        let rest = &self.list[self.list.partition_point(|word| word.letters.end <= letters.start)..];
        &rest[..rest.iter().take_while(|word| word.letters.start < letters.end).count()]
    }

    /// The span of the words that hold some letters, and whether they hold no others.
    pub fn locate(&self, letters: &Range<usize>) -> (Range<usize>, bool) {
        let words = self.holding(letters);
        let (first, last) = (&words[0], &words[words.len() - 1]);
        (first.span.start..last.span.end, (first.letters.start..last.letters.end) == *letters)
    }
}
