//! Finds the phrases of `cues.txt` in one pass.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, Anchored, Input, MatchKind, StartKind};

use crate::evidence::Sieve;

pub static CUES: LazyLock<Cues> = LazyLock::new(|| Cues::parse(include_str!("cues.txt")));

/// A phrase is known by the longest opening that it has, in bytes.
const OPENINGS: [usize; 4] = [8, 6, 5, 3];

pub struct Group {
    pub name: &'static str,
    /// 1 where the group speaks for a refusal, -1 where against, 0 where it says nothing.
    pub sign: i8,
}

pub struct Cues {
    pub groups: Vec<Group>,
    group_of: Vec<usize>,
    phrases: AhoCorasick,
    /// The first byte and the opening of each phrase. The automaton runs only where both fit.
    initials: [bool; 256],
    openings: Sieve,
}

impl Cues {
    fn parse(list: &'static str) -> Self {
        let (mut groups, mut group_of, mut phrases) = (Vec::new(), Vec::new(), Vec::new());
        for line in list.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if let Some((name, sign)) = line.strip_prefix('[').and_then(|header| header.split_once(' ')) {
                groups.push(Group { name, sign: i8::from(sign == "+]") - i8::from(sign == "-]") });
                continue;
            }
            for phrase in line.split('|').flat_map(expand) {
                phrases.push(format!(" {phrase} ").replace(" *", "").replace("* ", ""));
                group_of.push(groups.len() - 1);
            }
        }
        let (mut initials, mut openings) = ([false; 256], Sieve::default());
        for phrase in phrases.iter().map(String::as_bytes) {
            initials[usize::from(phrase[0])] = true;
            let longest = OPENINGS.into_iter().find(|&len| len <= phrase.len());
            openings.insert(opening(first_eight(phrase), longest.expect("no phrase is shorter")));
        }
        let phrases = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .start_kind(StartKind::Anchored)
            .prefilter(false)
            .build(phrases);
        Self { groups, group_of, phrases: phrases.expect("a short, fixed list"), initials, openings }
    }

    /// The places where a phrase may start.
    fn starts(&self, words: &[u8]) -> Vec<usize> {
        let (mut starts, mut len) = (vec![0; words.len()], 0);
        for (at, &byte) in words.iter().enumerate() {
            // Written either way and kept only if it fits, which avoids a branch.
            starts[len] = at;
            len += usize::from(self.initials[usize::from(byte)]);
        }
        starts.truncate(len);
        starts.retain(|&at| {
            let next = first_eight(&words[at..]);
            OPENINGS.iter().fold(false, |any, &len| any | self.openings.may_hold(opening(next, len)))
        });
        starts
    }

    /// Each cue's group and the offset of its last word, which lies in the sentence that it belongs to.
    pub fn find<'a>(&'a self, words: &'a str) -> impl Iterator<Item = (usize, usize)> + 'a {
        let mut from = 0;
        self.starts(words.as_bytes()).into_iter().filter_map(move |start| {
            if start < from {
                return None;
            }
            let found = self.phrases.find(Input::new(words).range(start..).anchored(Anchored::Yes))?;
            // Neighbours share the space or the full stop between them.
            let phrase = words[found.range()].trim_end_matches([' ', '.']);
            from = found.start() + phrase.len();
            Some((self.group_of[found.pattern().as_usize()], from - 1))
        })
    }
}

/// With zeros for any bytes that are missing.
fn first_eight(text: &[u8]) -> u64 {
    let padded = || std::array::from_fn(|at| text.get(at).copied().unwrap_or(0));
    u64::from_be_bytes(text.first_chunk().copied().unwrap_or_else(padded))
}

fn opening(bytes: u64, len: usize) -> u64 {
    bytes >> (64 - 8 * len)
}

fn expand(phrase: &str) -> Vec<String> {
    let choice = phrase.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
    let Some((start, (choices, rest))) = choice else { return vec![phrase.to_owned()] };
    let ends = expand(rest);
    choices.split(',').flat_map(|choice| ends.iter().map(move |end| [start, choice, end].concat())).collect()
}
