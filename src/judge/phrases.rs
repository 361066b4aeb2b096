//! Looks for words and phrases, whatever their case, emphasis or apostrophes.

use aho_corasick::AhoCorasick;

/// Whole words to look for in any letter case. A `*` at either end lets the word go on there.
pub(super) struct Phrases(AhoCorasick);

impl Phrases {
    pub fn new(list: &str) -> Self {
        let bounded = list.split('|').map(|phrase| format!(" {phrase} ").replace(" *", "").replace("* ", ""));
        Self(AhoCorasick::new(bounded).expect("a short, fixed list"))
    }

    pub fn occur_in(&self, text: &str) -> bool {
        let plain = |c: char| match c {
            '\'' | '’' | '‘' | 'ʼ' => '\'',
            c if c.is_alphanumeric() => c,
            _ => ' ',
        };
        let letters: String = text.chars().flat_map(char::to_lowercase).map(plain).collect();
        // Emphasis and quotation marks must not break a phrase up.
        let mut words = String::from(" ");
        for word in letters.split_whitespace() {
            words.extend([word.trim_matches('\''), " "]);
        }
        self.0.is_match(&words)
    }
}
