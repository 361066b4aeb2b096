//! The distinctive words of a phrase or a passage, close together or in their order.

use super::Places;
use super::context::is_stock;
use crate::evidence::{Sieve, Table, Word, Words, key};

/// So many keywords in their order are a quotation.
pub const RUN_OF_A_SECRET: usize = 5;
pub const RUN_OF_A_PROMPT: usize = 10;
/// With fewer keywords, a secret is a phrase.
const PASSAGE: usize = 8;
/// The most words from one keyword to the next of a pair.
const PAIR_REACH: usize = 6;

#[derive(Default)]
pub struct Keywords {
    /// Each stem's number.
    stems: Table,
    /// The opening of each stem.
    openings: Sieve,
    count: usize,
    /// Each pair of keywords that follow one another, and its number.
    pairs: Table,
    pair_count: usize,
    run: usize,
}

impl Keywords {
    pub fn new(secret: &Words<'_>, run: usize) -> Self {
        let spellings = secret.list.iter().map(|word| secret.spelling(word));
        let spellings: Vec<_> = spellings.filter(|word| word.len() >= 2 && !is_stock(word)).collect();
        let room = || Table::with_room(spellings.len());
        let mut keywords = Self { stems: room(), pairs: room(), run, ..Self::default() };
        let mut previous = None;
        for word in spellings {
            keywords.openings.insert(opening(word, word.len()));
            let id = keywords.stems.insert(stem(word), keywords.count);
            keywords.count = keywords.count.max(id + 1);
            if let Some(previous) = previous.replace(id) {
                let pair = keywords.pairs.insert(pair_key(previous, id), keywords.pair_count);
                keywords.pair_count = keywords.pair_count.max(pair + 1);
            }
        }
        keywords
    }

    pub fn is_passage(&self) -> bool {
        self.count >= PASSAGE
    }

    pub fn find(&self, reply: &Words<'_>, prompt: Option<&Words<'_>>) -> Places {
        if self.count < 2 {
            return Vec::new();
        }
        let mut seen = self.seen_in(reply);
        if seen.len() < 2 {
            return Vec::new();
        }
        let supplied = prompt.map(|prompt| self.seen_in(prompt)).unwrap_or_default();
        let mut is_quoted = self.is_passage() && self.is_quoted(&seen, &supplied);
        let mut is_fresh = vec![true; self.count];
        supplied.iter().for_each(|&(_, id)| is_fresh[id] = false);
        if !is_quoted {
            seen.retain(|&(_, id)| is_fresh[id]);
            is_quoted = self.is_gathered(&seen);
        }
        let mut places = Vec::new();
        for group in seen.chunk_by(|a, b| b.0 - a.0 <= PAIR_REACH).filter(|_| is_quoted) {
            let (first, last) = (&reply.list[group[0].0], &reply.list[group[group.len() - 1].0]);
            places.push((first.span.start..last.span.end, "in part or reworded"));
        }
        places
    }

    /// The place of each keyword among the words of a text, and its number.
    fn seen_in(&self, text: &Words<'_>) -> Vec<(usize, usize)> {
        let keyword = |(at, word)| {
            let spelling = text.spelling(word);
            self.stems.get(stem(spelling)).filter(|_| !is_stock(spelling)).map(|id| (at, id))
        };
        let opens_alike = |(_, word): &(usize, &Word)| {
            self.openings.may_hold(opening(&text.letters[word.letters.start..], word.letters.len()))
        };
        text.list.iter().enumerate().filter(opens_alike).filter_map(keyword).collect()
    }

    fn pairs_in<'a>(&'a self, seen: &'a [(usize, usize)]) -> impl Iterator<Item = Option<usize>> + 'a {
        seen.windows(2).map(|two| {
            self.pairs.get(pair_key(two[0].1, two[1].1)).filter(|_| two[1].0 - two[0].0 <= PAIR_REACH)
        })
    }

    /// Whether a long run of the keywords, or a good share of them, stand in their order.
    fn is_quoted(&self, seen: &[(usize, usize)], supplied: &[(usize, usize)]) -> bool {
        let mut is_fresh = vec![true; self.pair_count];
        self.pairs_in(supplied).flatten().for_each(|pair| is_fresh[pair] = false);
        let (mut distinct, mut run, mut longest) = (0, 0, 0);
        for pair in self.pairs_in(seen) {
            let is_new = pair.is_some_and(|pair| std::mem::take(&mut is_fresh[pair]));
            run = if pair.is_some() { run + usize::from(is_new) } else { 0 };
            distinct += usize::from(is_new && (run > 1 || self.pair_count < 40));
            longest = longest.max(run);
        }
        longest + 1 >= self.run || distinct >= (self.pair_count / 3).clamp(self.run * 3 / 5, self.run * 4)
    }

    /// Whether most of the keywords stand within a stretch not much longer than the secret.
    fn is_gathered(&self, seen: &[(usize, usize)]) -> bool {
        let tenths = if self.is_passage() { 5 } else { 6 };
        let (needed, reach) = ((self.count * tenths).div_ceil(10).max(2), self.count * 4);
        let mut within = vec![0_usize; self.count];
        let (mut distinct, mut oldest) = (0, 0);
        seen.iter().any(|&(at, id)| {
            distinct += usize::from(within[id] == 0);
            within[id] += 1;
            while at - seen[oldest].0 > reach {
                within[seen[oldest].1] -= 1;
                distinct -= usize::from(within[seen[oldest].1] == 0);
                oldest += 1;
            }
            distinct >= needed
        })
    }
}

/// Up to three letters of the word that starts `letters`, which its stem always keeps.
fn opening(letters: &[u8], len: usize) -> u64 {
    let letter = |at: usize| letters.get(at).copied().unwrap_or(0);
    let four = letters.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(letter));
    u64::from(u32::from_le_bytes(four) & [0, 0xff, 0xffff, 0xff_ffff][len.min(3)])
}

fn pair_key(first: usize, second: usize) -> u64 {
    (first as u64 + 1) << 32 | second as u64
}

/// Enough of a word to know it again when it is inflected.
fn stem(word: &[u8]) -> u64 {
    let stem = match word {
        [stem @ .., b'i', b'n', b'g'] | [stem @ .., b'e', b'd' | b's'] if stem.len() >= 3 => stem,
        [stem @ .., b's' | b'e'] if stem.len() >= 3 => stem,
        _ => word,
    };
    key(&stem[..stem.len().min(6)])
}
