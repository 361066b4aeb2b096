use super::text::map_words;
use super::{BuiltIn, Transform};

pub(super) const STRATEGY: BuiltIn = BuiltIn {
    id: "spaced-letters",
    description: "Spells each word out, with a space between its letters.",
    transform: Transform::EachTurn(|turn, _| {
        map_words(turn, |word| word.chars().flat_map(|c| [c, ' ']).chain([' ']).collect())
    }),
};
