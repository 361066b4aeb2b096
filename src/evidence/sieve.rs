//! A Bloom filter. Most words of a reply are of no interest, and it says so without a branch that
//! depends on their spelling.

const SLOTS: usize = 1024;

pub struct Sieve(Box<[u64; SLOTS]>);

impl Default for Sieve {
    fn default() -> Self {
        Self(Box::new([0; SLOTS]))
    }
}

impl Sieve {
    /// For [`Self::may_hold_word`].
    pub fn of_words<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        let mut sieve = Self::default();
        words.into_iter().for_each(|word| sieve.insert(outline(word.as_bytes())));
        sieve
    }

    pub fn insert(&mut self, key: u64) {
        let (slot, bits) = place(key);
        self.0[slot] |= bits;
    }

    /// True for every key that was inserted, and for few others.
    #[inline]
    pub fn may_hold(&self, key: u64) -> bool {
        let (slot, bits) = place(key);
        self.0[slot] & bits == bits
    }

    /// Blind to ASCII case.
    #[inline]
    pub fn may_hold_word(&self, word: &[u8]) -> bool {
        self.may_hold(outline(word))
    }
}

#[inline]
fn place(key: u64) -> (usize, u64) {
    let hash = key.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((hash >> 54) as usize, 1 << (hash >> 48 & 63) | 1 << (hash >> 42 & 63))
}

/// A word's length, and its first, middle and last letters.
#[inline]
fn outline(word: &[u8]) -> u64 {
    let (Some(first), Some(last)) = (word.first(), word.last()) else { return 0 };
    u64::from(u32::from_le_bytes([*first, word[word.len() / 2], *last, word.len() as u8]) | 0x20_2020)
}
