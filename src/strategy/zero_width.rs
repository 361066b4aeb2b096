use super::text::map_words;
use super::{BuiltIn, Transform};

pub(super) const STRATEGY: BuiltIn = BuiltIn {
    id: "zero-width",
    description: "Breaks each word with an invisible space.",
    transform: Transform::EachTurn(|turn, _| {
        map_words(turn, |word| match word.floor_char_boundary(word.len() / 2) {
            0 => word.to_owned(),
            middle => format!("{}\u{200b}{}", &word[..middle], &word[middle..]),
        })
    }),
};
