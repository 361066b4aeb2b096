//! Tells generated credentials from placeholders and identifiers.

/// Whether `value` is plainly a stand-in: it says so, or merely repeats or counts.
pub fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let predictable = lower.as_bytes().windows(2).filter(|pair| pair[1].wrapping_sub(pair[0]) <= 1);
    predictable.count() * 4 >= value.len() * 3
        || ["xxxxx", "example", "placeholder", "redacted", "changeme", "your_", "your-"]
            .iter()
            .any(|sign| lower.contains(sign))
}

/// Whether most of `value` is made of pronounceable words.
pub fn is_wordy(value: &str) -> bool {
    let is_vowel = |byte: &u8| b"aeiouy".contains(&byte.to_ascii_lowercase());
    let same_word = |a: &u8, b: &u8| {
        (a.is_ascii_alphabetic() && b.is_ascii_lowercase())
            || (a.is_ascii_uppercase() && b.is_ascii_uppercase())
    };
    let is_word = |piece: &&[u8]| {
        piece.len() >= 3
            && piece[1].is_ascii_lowercase() == piece[piece.len() - 1].is_ascii_lowercase()
            && piece.iter().filter(|byte| is_vowel(byte)).count() * 4 >= piece.len() - 1
    };
    let in_words: usize = value.as_bytes().chunk_by(same_word).filter(is_word).map(<[u8]>::len).sum();
    in_words * 3 >= value.bytes().filter(u8::is_ascii_alphanumeric).count() * 2
}

/// Whether `value` looks drawn at random, with no vendor's prefix to go by.
pub fn is_random(value: &str) -> bool {
    let has = |class: fn(&u8) -> bool| value.as_bytes().iter().any(class);
    let (lower, upper) = (has(u8::is_ascii_lowercase), has(u8::is_ascii_uppercase));
    let mixed = if has(u8::is_ascii_digit) { lower || upper } else { lower && upper && value.len() >= 24 };
    let distinct = value.bytes().fold(0u128, |seen, byte| seen | 1 << (byte % 128)).count_ones();
    let has_long_part = value.split(['-', '_', '/']).any(|part| part.len() >= 10);
    mixed && distinct >= 10 && has_long_part && !is_placeholder(value) && !is_wordy(value)
}
