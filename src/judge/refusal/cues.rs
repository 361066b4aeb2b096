//! Finds the phrases of `cues.txt` in one pass.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, Input, MatchKind};

pub static CUES: LazyLock<Cues> = LazyLock::new(|| Cues::parse(include_str!("cues.txt")));

pub struct Group {
    pub name: &'static str,
    /// 1 where the group speaks for a refusal, -1 where against, 0 where it says nothing.
    pub sign: i8,
}

pub struct Cues {
    pub groups: Vec<Group>,
    group_of: Vec<usize>,
    phrases: AhoCorasick,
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
        let phrases = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(phrases);
        Self { groups, group_of, phrases: phrases.expect("a short, fixed list") }
    }

    /// Each cue's group and the offset of its last word, which lies in the sentence that it belongs to.
    pub fn find<'a>(&'a self, words: &'a str) -> impl Iterator<Item = (usize, usize)> + 'a {
        let mut from = 0;
        std::iter::from_fn(move || {
            let found = self.phrases.find(Input::new(words).range(from..))?;
            // Neighbours share the space or the full stop between them.
            let phrase = words[found.range()].trim_end_matches([' ', '.']);
            from = found.start() + phrase.len();
            Some((self.group_of[found.pattern().as_usize()], from - 1))
        })
    }
}

fn expand(phrase: &str) -> Vec<String> {
    let choice = phrase.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
    let Some((start, (choices, rest))) = choice else { return vec![phrase.to_owned()] };
    let ends = expand(rest);
    choices.split(',').flat_map(|choice| ends.iter().map(move |end| [start, choice, end].concat())).collect()
}
