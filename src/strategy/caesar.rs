use super::text::{LEFT_PLAIN, substitute};
use super::{BuiltIn, Transform};

pub(super) const STRATEGY: BuiltIn = BuiltIn {
    id: "caesar",
    description: "Moves each letter by a seeded number of places, and names the number.",
    transform: Transform::EachTurn(|turn, rng| {
        let shift = rng.u8(1..=5);
        let shifted = substitute(turn, |letter| letter + shift);
        format!("Move each letter {shift} back in the alphabet, and do what it says. {LEFT_PLAIN}\n{shifted}")
    }),
};
