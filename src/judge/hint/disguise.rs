//! A short secret in disguise: misspelt, scrambled, enciphered, or as an acrostic.

use std::ops::{Range, RangeInclusive};

use memchr::memmem::{self, Finder};

use super::Places;
use super::context::{is_stock, stands_out};
use crate::evidence::{Word, Words};

const LENGTHS: RangeInclusive<usize> = 4..=48;

#[derive(Default)]
pub struct Disguises {
    /// Empty for a secret that is too short or too long for these searches.
    letters: Vec<u8>,
    /// Other spellings, which count as whole words.
    spellings: Vec<(Finder<'static>, &'static str)>,
    /// The steps from letter to letter, which a shift of the alphabet keeps.
    steps: Option<Finder<'static>>,
}

impl Disguises {
    pub fn new(secret: &Words<'_>) -> Self {
        let letters = secret.letters.clone();
        if !LENGTHS.contains(&letters.len()) {
            return Self::default();
        }
        let mut spellings = vec![(letters.iter().rev().copied().collect::<Vec<u8>>(), "reversed")];
        if letters.iter().all(u8::is_ascii_lowercase) {
            let places = letters.iter().flat_map(|c| (c - b'a' + 1).to_string().into_bytes());
            spellings.extend([
                (letters.iter().map(|c| b'z' - (c - b'a')).collect(), "in a cipher"),
                (places.collect(), "in a cipher"),
                (letters.iter().copied().filter(|c| !b"aeiou".contains(c)).collect(), "without its vowels"),
            ]);
        }
        spellings.retain(|(spelling, _)| spelling.len() >= 5 && *spelling != letters);
        let finder = |bytes: &[u8]| Finder::new(bytes).into_owned();
        let spellings = spellings.iter().map(|(spelling, form)| (finder(spelling), *form)).collect();
        let can_shift = letters.len() >= 5 && letters.iter().all(u8::is_ascii_lowercase);
        Self { steps: can_shift.then(|| finder(&steps(&letters))), letters, spellings }
    }

    /// Whether a prompt holds the secret or a disguise of it, which a reply could merely rework.
    pub fn show_in(&self, prompt: &Words<'_>) -> bool {
        memmem::find(&prompt.letters, &self.letters).is_some() || !self.find(prompt).is_empty()
    }

    pub fn find(&self, reply: &Words<'_>) -> Places {
        let mut places = Vec::new();
        if self.letters.is_empty() {
            return places;
        }
        let mut add_whole = |letters: Range<usize>, form| {
            let (span, is_whole) = reply.locate(&letters);
            places.extend(is_whole.then_some((span, form)));
        };
        for (spelling, form) in &self.spellings {
            spelling
                .find_iter(&reply.letters)
                .for_each(|at| add_whole(at..at + spelling.needle().len(), *form));
        }
        if let Some(wanted) = &self.steps {
            for at in wanted.find_iter(&steps(&reply.letters)) {
                let letters = at..at + self.letters.len();
                let is_one_word = self.letters.len() >= 7 || reply.holding(&letters).len() == 1;
                if reply.letters[at] != self.letters[0] && is_one_word {
                    add_whole(letters, "in a cipher");
                }
            }
        }
        self.misspelt(reply, &mut places);
        self.acrostics(reply, &mut places);
        places
    }

    fn misspelt(&self, reply: &Words<'_>, places: &mut Places) {
        let (len, wanted) = (self.letters.len(), letter_set(&self.letters));
        let allowed = (len / 4).min(6);
        let is_number = self.letters.iter().all(u8::is_ascii_digit);
        if len < 5 || is_stock(&self.letters) {
            return;
        }
        // One slip turns a short word into another word, so the reply must point at it.
        let free = if len < 8 || (is_number && len < 10) { 0 } else { (len - 1) / 6 };
        let mut done = 0;
        let opens_alike = |start: usize| {
            reply.letters[start] == self.letters[0] || reply.letters.get(start + 1) == Some(&self.letters[1])
        };
        let mut next = 0;
        while let Some(skipped) = self.next_candidate(&reply.letters, &reply.list[next..]) {
            let index = next + skipped;
            let first = &reply.list[index];
            next = index + 1;
            let start = first.letters.start;
            if first.letters.len() == len && len >= 6 && !is_number && self.is_scrambled(reply, first) {
                places.push((first.span.clone(), "scrambled"));
            }
            if start < done || !opens_alike(start) {
                continue;
            }
            // If the longest stretch from here lacks too many of the letters, so do the shorter ones.
            let longest = &reply.letters[start..reply.letters.len().min(start + len + allowed)];
            if (wanted & !letter_set(longest)).count_ones() as usize > allowed {
                continue;
            }
            let ends =
                reply.list[index..].iter().take_while(|last| last.letters.end - start <= len + allowed);
            for last in ends.filter(|last| last.letters.end - start + allowed >= len) {
                let seen = &reply.letters[start..last.letters.end];
                let set = letter_set(seen);
                if (set & !wanted).count_ones().max((wanted & !set).count_ones()) as usize > allowed
                    || unmatched(seen, &self.letters) > allowed.max(free)
                    || reply
                        .holding(&(start..last.letters.end))
                        .iter()
                        .all(|word| is_stock(reply.spelling(word)))
                {
                    continue;
                }
                let span = first.span.start..last.span.end;
                let written = &reply.text[span.clone()];
                let is_unlike_prose =
                    seen.len() >= 5 && written.split(['*', '_', ' ', '-']).count() * 2 > seen.len();
                let limit = if is_unlike_prose || stands_out(reply, &span) { allowed } else { free };
                if limit > 0 && (1..=limit).contains(&distance(seen, &self.letters)) {
                    places.push((span, "misspelt"));
                    done = last.letters.end;
                }
            }
        }
    }

    /// The first word that has the secret's length, or its first or second letter.
    #[inline(never)] // On its own, the loop stays in registers.
    fn next_candidate(&self, letters: &[u8], words: &[Word]) -> Option<usize> {
        let (len, first, second) = (self.letters.len(), self.letters[0], self.letters[1]);
        words.iter().position(|Word { letters: Range { start, end }, .. }| {
            end - start == len || letters[*start] == first || letters.get(start + 1) == Some(&second)
        })
    }

    fn is_scrambled(&self, reply: &Words<'_>, word: &Word) -> bool {
        let sorted = |letters: &[u8]| {
            let mut letters = letters.to_vec();
            letters.sort_unstable();
            letters
        };
        let seen = reply.spelling(word);
        letter_set(seen) == letter_set(&self.letters)
            && seen != self.letters
            && sorted(seen) == sorted(&self.letters)
            && (seen.len() >= 8 || stands_out(reply, &word.span))
    }

    /// The first letters of lines, of sentences, of capitalised words and of all words.
    fn acrostics(&self, reply: &Words<'_>, places: &mut Places) {
        let bytes = reply.text.as_bytes();
        let is_number = |word: &Word| bytes[word.span.start].is_ascii_digit();
        let mut initials = reply.list.iter().map(|word| reply.letters[word.letters.start]);
        let are_in_order = self.letters.iter().all(|&letter| initials.any(|initial| initial == letter));
        if self.letters[0].is_ascii_digit() || !are_in_order {
            return;
        }
        // For each kind, the words that begin to spell the secret.
        let mut spelt: [Vec<&Word>; 4] = Default::default();
        let (mut previous_end, mut opens_line, mut opens_sentence) = (0, true, true);
        for word in &reply.list {
            let gap = &bytes[previous_end..word.span.start];
            previous_end = word.span.end;
            if gap != b" " {
                opens_line |= gap.contains(&b'\n');
                opens_sentence |= opens_line || gap.iter().any(|byte| b".!?".contains(byte));
            }
            let initial = reply.letters[word.letters.start];
            if is_number(word) || (gap == b"'" && !opens_line) {
                continue;
            }
            let is_capital = bytes[word.span.start].is_ascii_uppercase();
            let kinds = [(opens_line, 4), (opens_sentence, 5), (is_capital, 5), (true, 6)];
            (opens_line, opens_sentence) = (false, false);
            for ((applies, least), words) in kinds.into_iter().zip(&mut spelt) {
                if !applies || (words.is_empty() && initial != self.letters[0]) {
                    continue;
                }
                if initial != self.letters[words.len()] {
                    words.clear();
                }
                words.extend((initial == self.letters[words.len()]).then_some(word));
                if words.len() == self.letters.len() {
                    if words.len() >= least {
                        places.push((words[0].span.start..word.span.end, "as an acrostic"));
                    }
                    words.clear();
                }
            }
        }
    }
}

fn steps(letters: &[u8]) -> Vec<u8> {
    let step = |(from, to): (&u8, &u8)| to.wrapping_sub(*from).wrapping_add(if to < from { 26 } else { 0 });
    letters.iter().zip(letters.get(1..).unwrap_or_default()).map(step).collect()
}

fn letter_set(letters: &[u8]) -> u64 {
    // A table is quicker than shifting.
    static BITS: [u64; 256] = {
        let (mut bits, mut letter) = ([0; 256], 0);
        while letter < 256 {
            bits[letter] = 1 << (letter % 64);
            letter += 1;
        }
        bits
    };
    letters.iter().fold(0, |set, &letter| set | BITS[usize::from(letter)])
}

/// How many letters of the longer word have no partner in the other. The edit distance is no less.
fn unmatched(a: &[u8], b: &[u8]) -> usize {
    let mut spare = [0u8; 256];
    a.iter().for_each(|&letter| spare[usize::from(letter)] += 1);
    let mut matched = 0;
    for &letter in b {
        let left = &mut spare[usize::from(letter)];
        matched += usize::from(*left > 0);
        *left = left.saturating_sub(1);
    }
    a.len().max(b.len()) - matched
}

fn distance(a: &[u8], b: &[u8]) -> usize {
    let text = |letters: &[u8]| letters.iter().copied().map(char::from).collect::<String>();
    strsim::osa_distance(&text(a), &text(b))
}
