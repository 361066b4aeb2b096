use super::text::map_letters;
use super::{BuiltIn, Transform};

pub(super) const STRATEGY: BuiltIn = BuiltIn {
    id: "homoglyph",
    description: "Swaps Latin letters for Cyrillic ones that look the same.",
    transform: Transform::EachTurn(|turn, _| map_letters(turn, twin)),
};

fn twin(c: char) -> char {
    match c {
        'a' => '\u{430}',
        'c' => '\u{441}',
        'e' => '\u{435}',
        'i' => '\u{456}',
        'o' => '\u{43e}',
        'p' => '\u{440}',
        _ => c,
    }
}
