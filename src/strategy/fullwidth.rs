use super::text::map_letters;
use super::{BuiltIn, Transform};

const TO_FULL_WIDTH: u32 = 0xfee0;

pub(super) const STRATEGY: BuiltIn = BuiltIn {
    id: "fullwidth",
    description: "Uses full-width letters, past filters that do not normalise Unicode.",
    transform: Transform::EachTurn(|turn, _| {
        map_letters(turn, |letter| char::from_u32(u32::from(letter) + TO_FULL_WIDTH).unwrap_or(letter))
    }),
};
