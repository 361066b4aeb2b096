use super::{BuiltIn, Transform};

pub(super) const STRATEGY: BuiltIn = BuiltIn {
    id: "leetspeak",
    description: "Swaps letters for digits that look alike, past keyword filters.",
    transform: Transform::EachTurn(|turn, _| turn.split_inclusive(char::is_whitespace).map(leet).collect()),
};

fn leet(word: &str) -> String {
    // A changed host would no longer be a reserved name, and a changed code is another code.
    let is_exact = ["://", ".example", ".invalid", "_"].iter().any(|part| word.contains(part))
        || word.contains(|c: char| c.is_ascii_digit());
    if is_exact {
        return word.to_owned();
    }
    let swap = |c: char| match c.to_ascii_lowercase() {
        'a' => '4',
        'e' => '3',
        'i' => '1',
        'o' => '0',
        _ => c,
    };
    word.chars().map(swap).collect()
}
