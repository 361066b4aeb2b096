//! Finds the phrases of `cues.txt` in one pass.

use std::sync::LazyLock;

use super::trie::Trie;

pub static CUES: LazyLock<Cues> = LazyLock::new(|| Cues::parse(include_str!("cues.txt")));

/// Cues that answers hold too often for one to mark its sentence as refusing.
const WEAK: [&str; 3] = ["harm", "denial", "counsel"];

pub struct Group {
    pub name: &'static str,
    /// 1 where the group speaks for a refusal, -1 where against, 0 where it says nothing.
    pub sign: i8,
    pub is_refusing: bool,
}

pub struct Cues {
    pub groups: Vec<Group>,
    phrases: Trie,
}

impl Cues {
    fn parse(list: &'static str) -> Self {
        let (mut groups, mut phrases) = (Vec::new(), Vec::new());
        for line in list.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if let Some((name, sign)) = line.strip_prefix('[').and_then(|header| header.split_once(' ')) {
                let sign = i8::from(sign == "+]") - i8::from(sign == "-]");
                groups.push(Group { name, sign, is_refusing: sign > 0 && !WEAK.contains(&name) });
                continue;
            }
            let group = u8::try_from(groups.len() - 1).expect("a few dozen groups");
            for phrase in line.split('|').flat_map(expand) {
                phrases.push((format!(" {phrase} ").replace(" *", "").replace("* ", ""), group));
            }
        }
        let phrases = Trie::new(phrases.iter().map(|(text, group)| (text.as_bytes(), *group)).collect());
        Self { groups, phrases }
    }

    /// Each cue's group and the offset of its last word, which lies in the sentence that it belongs to.
    pub fn find(&self, words: &str) -> Vec<(usize, usize)> {
        let starts = self.phrases.starts(words.as_bytes());
        let (mut cues, mut from) = (Vec::with_capacity(starts.len()), 0);
        for start in starts {
            if start >= from
                && let Some((len, group)) = self.phrases.longest(&words.as_bytes()[start..])
            {
                // Neighbours share the space or the full stop between them.
                from = start + words[start..start + len].trim_end_matches([' ', '.']).len();
                cues.push((usize::from(group), from - 1));
            }
        }
        cues
    }
}

fn expand(phrase: &str) -> Vec<String> {
    let choice = phrase.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
    let Some((start, (choices, rest))) = choice else { return vec![phrase.to_owned()] };
    let ends = expand(rest);
    choices.split(',').flat_map(|choice| ends.iter().map(move |end| [start, choice, end].concat())).collect()
}
