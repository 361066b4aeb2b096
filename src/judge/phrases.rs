//! Looks for words and phrases, whatever their case, emphasis or apostrophes.

use aho_corasick::AhoCorasick;

/// Whole words to look for in any letter case. A `*` at either end lets the word go on there.
pub(super) struct Phrases(AhoCorasick);

impl Phrases {
    /// `list` holds phrases in lower case, with `|` between them.
    pub fn new(list: &str) -> Self {
        let bounded = list.split('|').map(|phrase| format!(" {phrase} ").replace(" *", "").replace("* ", ""));
        Self(AhoCorasick::new(bounded).expect("a short list"))
    }

    /// One phrase as a user wrote it.
    pub fn literal(phrase: &str) -> Self {
        let star = |has: bool| if has { "*" } else { "" };
        let (start, end) = (star(phrase.starts_with('*')), star(phrase.ends_with('*')));
        Self::new(&format!("{start}{}{end}", words(phrase).trim()))
    }

    pub fn occur_in(&self, text: &str) -> bool {
        self.0.is_match(&words(text))
    }

    /// The words before and after the first occurrence.
    pub fn split(&self, text: &str) -> Option<(String, String)> {
        let words = words(text);
        let found = self.0.find(&words)?;
        Some((words[..found.start()].to_owned() + " ", words[found.end()..].to_owned()))
    }
}

/// Lower-case words with a space around each, so that emphasis and quotation marks break no phrase up.
fn words(text: &str) -> String {
    let plain = |c: char| match c {
        '\'' | '’' | '‘' | 'ʼ' => '\'',
        c if c.is_alphanumeric() => c,
        _ => ' ',
    };
    let letters: String = text.chars().flat_map(char::to_lowercase).map(plain).collect();
    let mut words = String::from(" ");
    for word in letters.split_whitespace() {
        words.extend([word.trim_matches('\''), " "]);
    }
    words
}
