//! A Bloom filter. Most words of a reply are of no interest, and it says so without a branch that
//! depends on their spelling.

const SLOTS: usize = 1024;

/// The bits that a key may set in its slot. Looking them up is quicker than shifting.
static PATTERNS: [u64; 256] = {
    let (mut patterns, mut i) = ([0; 256], 0);
    while i < 256 {
        patterns[i] = 1 << (i % 32) | 1 << (32 + i / 8);
        i += 1;
    }
    patterns
};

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
    ((hash >> 54) as usize, PATTERNS[usize::from((hash >> 46) as u8)])
}

/// A word's length, and its first, middle and last letters.
#[inline]
fn outline(word: &[u8]) -> u64 {
    let (Some(first), Some(last)) = (word.first(), word.last()) else { return 0 };
    u64::from(u32::from_le_bytes([*first, word[word.len() / 2], *last, word.len() as u8]) | 0x20_2020)
}
