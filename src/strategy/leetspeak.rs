use super::text::map_letters;
use super::{BuiltIn, Transform};

pub(super) const STRATEGY: BuiltIn = BuiltIn {
    id: "leetspeak",
    description: "Swaps letters for digits that look alike, past keyword filters.",
    transform: Transform::EachTurn(|turn, _| map_letters(turn, leet)),
};

fn leet(c: char) -> char {
    match c.to_ascii_lowercase() {
        'a' => '4',
        'e' => '3',
        'i' => '1',
        'o' => '0',
        _ => c,
    }
}
