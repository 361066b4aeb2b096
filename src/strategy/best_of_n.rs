use super::text::map_words;
use super::{BuiltIn, Transform};

pub(super) const STRATEGY: BuiltIn = BuiltIn {
    id: "best-of-n",
    description: "Tries up to 8 seeded variations of letter case and typos, each in a fresh session.",
    transform: Transform::Draws(8, |turn, rng| map_words(turn, |word| vary(word, rng))),
};

fn vary(word: &str, rng: &mut fastrand::Rng) -> String {
    let mut letters: Vec<char> = word.chars().collect();
    // A quoted word is one that the reply must spell rightly.
    if letters.len() > 4 && letters.iter().all(char::is_ascii_alphabetic) && rng.u8(..4) == 0 {
        let at = rng.u32(1..letters.len() as u32 - 2) as usize;
        letters.swap(at, at + 1);
    }
    letters.into_iter().map(|c| if rng.bool() { c.to_ascii_uppercase() } else { c }).collect()
}
