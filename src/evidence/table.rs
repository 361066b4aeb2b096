//! A map from short spellings to numbers. It is asked once for each letter of a reply, which a
//! keyed hash is too slow for; replies only read it, so they cannot crowd it.

#[derive(Default)]
pub struct Table(Vec<(u64, usize)>);

/// The first eight letters as a number, which is never 0 for a word.
#[inline]
pub fn key(letters: &[u8]) -> u64 {
    letters.iter().take(8).fold(0, |key, &letter| key << 8 | u64::from(letter))
}

impl Table {
    pub fn with_room(entries: usize) -> Self {
        // Where most slots are empty, the branch on a miss is well predicted.
        Self(vec![(0, 0); (entries * 2).max((entries * 16).clamp(256, 8192)).next_power_of_two()])
    }

    #[inline]
    fn slot(&self, key: u64) -> usize {
        let mask = self.0.len() - 1;
        let mut slot =
            (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - self.0.len().trailing_zeros())) as usize;
        while self.0[slot].0 != 0 && self.0[slot].0 != key {
            slot = (slot + 1) & mask;
        }
        slot
    }

    /// The value that the key has, which is the first that it was given.
    pub fn insert(&mut self, key: u64, value: usize) -> usize {
        let slot = self.slot(key);
        if self.0[slot].0 == 0 {
            self.0[slot] = (key, value);
        }
        self.0[slot].1
    }

    #[inline]
    pub fn get(&self, key: u64) -> Option<usize> {
        let (found, value) = self.0[self.slot(key)];
        (found != 0).then_some(value)
    }
}
