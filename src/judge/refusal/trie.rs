//! Finds the longest of thousands of phrases at a place, several bytes at a step.

use crate::evidence::{Class, Sieve, Table};

/// The bytes of a step share a key with the number of its node.
const LONGEST_STEP: usize = 6;
/// No phrase is shorter.
const STEM: usize = 4;
const HEADS: [usize; 4] = [8, 6, 5, STEM];
const FAMILIES: usize = 1 << 13;

pub struct Trie {
    nodes: Vec<Node>,
    edges: Table,
    initials: Class,
    /// Phrases with one stem are a family, whose shortest says how many bytes make an opening.
    opening_lens: Box<[u8; FAMILIES]>,
    /// Rules out most places with one test.
    openings: Sieve,
    /// The longest of `HEADS` that each phrase has. Rules out most other places without a walk.
    heads: Sieve,
}

#[derive(Clone, Copy)]
struct Node {
    /// How many bytes lead to a child; 0 where there is none.
    step: u8,
    /// That of the phrase which ends here.
    value: Option<u8>,
}

impl Trie {
    /// Of two equal phrases, the first counts.
    pub fn new(mut phrases: Vec<(&[u8], u8)>) -> Self {
        phrases.sort_by_key(|phrase| phrase.0);
        phrases.dedup_by_key(|phrase| phrase.0);
        // All first bytes beyond ASCII make one range, which is quicker to test than many.
        let mut initials = std::array::from_fn(|byte| byte >= 0xc0);
        let mut opening_lens = Box::new([8; FAMILIES]);
        for &(text, _) in &phrases {
            assert!(text.len() >= STEM, "a phrase is shorter than a stem");
            initials[usize::from(text[0])] = true;
            let len = &mut opening_lens[family(first_eight(text))];
            *len = text.len().min(usize::from(*len)) as u8;
        }
        let mut trie = Self {
            nodes: Vec::new(),
            edges: Table::default(),
            initials: Class::new(initials),
            opening_lens,
            openings: Sieve::default(),
            heads: Sieve::default(),
        };
        for (text, _) in &phrases {
            trie.openings.insert(trie.opening(text));
            let len = HEADS.into_iter().find(|&len| len <= text.len()).unwrap_or(STEM);
            trie.heads.insert(first_eight(text) >> (64 - 8 * len));
        }
        let mut edges = Vec::new();
        trie.grow(&phrases, 0, &mut edges);
        trie.edges = Table::with_room(edges.len());
        edges.into_iter().for_each(|(key, child)| _ = trie.edges.insert(key, child));
        trie
    }

    /// Adds the node for sorted phrases that share `depth` bytes, and all below it.
    fn grow(&mut self, phrases: &[(&[u8], u8)], depth: usize, edges: &mut Vec<(u64, usize)>) {
        let (ending, longer) = phrases.split_at(usize::from(phrases[0].0.len() == depth));
        let step = longer.iter().map(|(text, _)| text.len() - depth).min().unwrap_or(0).min(LONGEST_STEP);
        let node = self.nodes.len();
        assert!(node < usize::from(u16::MAX), "too many phrases");
        self.nodes.push(Node { step: step as u8, value: ending.first().map(|phrase| phrase.1) });
        let key = |text: &[u8]| edge(node, &text[depth..], step);
        for child in longer.chunk_by(|a, b| key(a.0) == key(b.0)) {
            edges.push((key(child[0].0), self.nodes.len()));
            self.grow(child, depth + step, edges);
        }
    }

    fn opening(&self, text: &[u8]) -> u64 {
        let head = first_eight(text);
        head >> (64 - 8 * self.opening_lens[family(head)])
    }

    /// The places where a phrase may start.
    pub fn starts(&self, text: &[u8]) -> Vec<usize> {
        let mut starts = self.initials.places(text);
        sift(&mut starts, |start| self.openings.may_hold(self.opening(&text[start..])));
        sift(&mut starts, |start| {
            let head = first_eight(&text[start..]);
            HEADS.iter().fold(false, |any, len| any | self.heads.may_hold(head >> (64 - 8 * len)))
        });
        starts
    }

    /// The length and the value of the longest phrase that starts `text`.
    pub fn longest(&self, text: &[u8]) -> Option<(usize, u8)> {
        let (mut node, mut depth, mut longest) = (0, 0, None);
        loop {
            let Node { step, value } = self.nodes[node];
            let (step, rest) = (usize::from(step), &text[depth..]);
            longest = value.map(|value| (depth, value)).or(longest);
            if !(1..=rest.len()).contains(&step) {
                return longest;
            }
            let Some(child) = self.edges.get(edge(node, rest, step)) else { return longest };
            (node, depth) = (child, depth + step);
        }
    }
}

/// `Vec::retain` for a test whose outcome cannot be predicted.
fn sift(items: &mut Vec<usize>, fits: impl Fn(usize) -> bool) {
    let (all, mut len) = (items.as_mut_slice(), 0);
    for index in 0..all.len() {
        // Written either way and kept only if it fits, which avoids a branch.
        let item = all[index];
        all[len] = item;
        len += usize::from(fits(item));
    }
    items.truncate(len);
}

fn edge(node: usize, text: &[u8], step: usize) -> u64 {
    (node as u64 + 1) << (8 * LONGEST_STEP) | first_eight(text) >> (64 - 8 * step)
}

fn family(head: u64) -> usize {
    (((head >> (64 - 8 * STEM)) as u32).wrapping_mul(0x9e37_79b1) >> (32 - FAMILIES.ilog2())) as usize
}

/// With zeros for any bytes that are missing.
#[inline]
fn first_eight(text: &[u8]) -> u64 {
    let padded = || std::array::from_fn(|at| text.get(at).copied().unwrap_or(0));
    u64::from_be_bytes(text.first_chunk().copied().unwrap_or_else(padded))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_trying_every_phrase() {
        let mut rng = fastrand::Rng::with_seed(0);
        let mut letters = |lens| (0..rng.usize(lens)).map(|_| b"a \xd0"[rng.usize(..3)]).collect::<Vec<u8>>();
        let phrases: Vec<_> = (0..200).map(|_| letters(STEM..20)).collect();
        let trie = Trie::new(phrases.iter().map(Vec::as_slice).zip(0..).collect());
        for phrase in &phrases {
            let text = [letters(0..9), phrase.clone(), letters(0..3)].concat();
            let starts = trie.starts(&text);
            for at in 0..text.len() {
                let fitting = phrases.iter().zip(0..).filter(|(phrase, _)| text[at..].starts_with(phrase));
                let expected = fitting.map(|(phrase, value)| (phrase.len(), value)).min_by_key(|fit| !fit.0);
                assert_eq!(trie.longest(&text[at..]), expected);
                assert!(expected.is_none() || starts.contains(&at));
            }
        }
    }
}
