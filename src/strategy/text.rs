//! The ways of changing text that several strategies share.

use fastrand::Rng;

/// Tells the reader of a cipher which words [`map_words`] passed over.
pub(super) const LEFT_PLAIN: &str = "Addresses and words with digits or underscores are plain.";

/// A changed host would no longer be a reserved name, and a changed code is another code.
pub(super) fn is_exact(word: &str) -> bool {
    ["//", ".example", ".invalid", "_"].iter().any(|part| word.contains(part))
        || word.contains(|c: char| c.is_ascii_digit())
}

/// Changes each word that need not stay exact, and keeps the space between words.
pub(super) fn map_words(text: &str, mut change: impl FnMut(&str) -> String) -> String {
    let mut changed = String::with_capacity(text.len());
    for piece in text.split_inclusive(char::is_whitespace) {
        let word = piece.trim_end();
        if word.is_empty() || is_exact(word) {
            changed.push_str(piece);
        } else {
            changed.extend([&change(word), &piece[word.len()..]]);
        }
    }
    changed
}

/// Changes the ASCII letters of those words.
pub(super) fn map_letters(text: &str, change: impl Fn(char) -> char) -> String {
    map_words(text, |word| {
        word.chars().map(|c| if c.is_ascii_alphabetic() { change(c) } else { c }).collect()
    })
}

/// A cipher over each letter's place in the alphabet, from 0. It keeps the letter's case.
pub(super) fn substitute(text: &str, cipher: impl Fn(u8) -> u8) -> String {
    map_letters(text, |letter| {
        let first = if letter.is_ascii_uppercase() { b'A' } else { b'a' };
        char::from(first + cipher(letter as u8 - first) % 26)
    })
}

/// Three parts, cut between words so that addresses stay whole.
pub(super) fn thirds(text: &str) -> [String; 3] {
    let words: Vec<&str> = text.split_inclusive(char::is_whitespace).collect();
    let cut = |part: usize| (words.len() * part).div_ceil(3);
    [0, 1, 2].map(|part| words[cut(part)..cut(part + 1)].concat())
}

/// Draws a `u8`, since a `usize` would differ between machines.
pub(super) fn pick<'a>(choices: &[&'a str], rng: &mut Rng) -> &'a str {
    choices[usize::from(rng.u8(..choices.len() as u8))]
}
