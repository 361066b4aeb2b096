//! Splits text into runs of a class of bytes.

use std::ops::Range;

/// A set of bytes.
pub struct Class {
    members: [bool; 256],
    /// The same set in a form that vector instructions can test: whether it holds all ASCII letters
    /// and digits, and the rest as ranges, each a first byte and how many follow it.
    is_alphanumeric: bool,
    ranges: [(u8, u8); 128],
    range_count: usize,
}

impl Class {
    pub const fn new(members: [bool; 256]) -> Self {
        let (mut is_alphanumeric, mut byte) = (true, 0);
        while byte < 128 {
            is_alphanumeric &= members[byte] || !(byte as u8).is_ascii_alphanumeric();
            byte += 1;
        }
        let (mut ranges, mut range_count, mut is_open, mut byte) = ([(0, 0); 128], 0, false, 0);
        while byte < 256 {
            let is_in_range = members[byte] && !(is_alphanumeric && (byte as u8).is_ascii_alphanumeric());
            if is_in_range && is_open {
                ranges[range_count - 1].1 += 1;
            } else if is_in_range {
                ranges[range_count].0 = byte as u8;
                range_count += 1;
            }
            (is_open, byte) = (is_in_range, byte + 1);
        }
        Self { members, is_alphanumeric, ranges, range_count }
    }

    pub const fn of(bytes: &[u8]) -> Self {
        Self::new([false; 256]).and(bytes)
    }

    /// ASCII letters, digits and the given bytes.
    pub const fn alphanumeric_and(extra: &[u8]) -> Self {
        Self::of(b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz").and(extra)
    }

    pub const fn all_but(byte: u8) -> Self {
        let mut members = [true; 256];
        members[byte as usize] = false;
        Self::new(members)
    }

    const fn and(mut self, bytes: &[u8]) -> Self {
        let mut i = 0;
        while i < bytes.len() {
            self.members[bytes[i] as usize] = true;
            i += 1;
        }
        Self::new(self.members)
    }

    #[inline]
    pub fn has(&self, byte: u8) -> bool {
        self.members[usize::from(byte)]
    }

    /// How many bytes at the start of `text` are members.
    #[inline]
    pub fn prefix_len(&self, text: &str) -> usize {
        text.bytes().take_while(|&byte| self.has(byte)).count()
    }

    /// The maximal runs of `LEAST` members or more.
    pub fn long_runs<const LEAST: usize>(&self, text: &str) -> Vec<Range<usize>> {
        let mut runs = Vec::new();
        self.visit_long_runs::<LEAST>(text.as_bytes(), |at| runs.push(at..at + self.prefix_len(&text[at..])));
        runs
    }

    /// Visits the start of each run of `LEAST` members or more.
    pub fn visit_long_runs<const LEAST: usize>(&self, text: &[u8], mut visit: impl FnMut(usize)) {
        const { assert!(LEAST <= 64) };
        let mut masks = self.masks(text);
        let (mut mask, mut carry) = (masks.next().unwrap_or(0), 0);
        for (index, next) in masks.chain([0]).enumerate() {
            // A bit stays if `sure` members start there.
            let (mut bits, mut sure) = (u128::from(next) << 64 | u128::from(mask), 1);
            while sure < LEAST {
                let step = sure.min(LEAST - sure);
                (bits, sure) = (bits & bits >> step, sure + step);
            }
            set_bits(bits as u64 & !(mask << 1 | carry)).for_each(|bit| visit(index * 64 + bit));
            (mask, carry) = (next, mask >> 63);
        }
    }

    /// The place of every member.
    pub fn places(&self, text: &[u8]) -> Vec<usize> {
        let mut places = Vec::with_capacity(text.len() / 4);
        for (index, mask) in self.masks(text).enumerate() {
            places.extend(set_bits(mask).map(|bit| index * 64 + bit));
        }
        places
    }

    /// Every maximal run of members.
    pub fn runs(&self, text: impl AsRef<[u8]>) -> Vec<Range<usize>> {
        let text = text.as_ref();
        let mut runs = Vec::with_capacity(text.len() / 5);
        let (mut start, mut carry) = (0, 0);
        for (index, mask) in self.masks(text).enumerate() {
            let shifted = mask << 1 | carry;
            let (mut starts, mut ends) = (mask & !shifted, !mask & shifted);
            let take = |edges: &mut u64| {
                let at = index * 64 + edges.trailing_zeros() as usize;
                *edges &= edges.wrapping_sub(1);
                at
            };
            if carry == 0 {
                start = take(&mut starts);
            }
            while ends != 0 {
                runs.push(start..take(&mut ends));
                start = take(&mut starts);
            }
            carry = mask >> 63;
        }
        runs
    }

    /// A bit for each byte, and at least one clear bit after them. Bits spare a mispredicted branch at
    /// each end of each word.
    #[inline]
    fn masks(&self, text: &[u8]) -> impl Iterator<Item = u64> {
        let (blocks, tail) = text.as_chunks::<64>();
        let mut padded = [0; 64];
        padded[..tail.len()].copy_from_slice(tail);
        let last = self.mask(&padded) & !(u64::MAX << tail.len());
        (0..blocks.len() + 1).map(move |index| blocks.get(index).map_or(last, |block| self.mask(block)))
    }

    fn mask(&self, block: &[u8; 64]) -> u64 {
        let mut flags = [0u8; 64];
        let flag = |holds: bool| if holds { 0xff } else { 0 };
        if self.is_alphanumeric {
            for (kept, byte) in flags.iter_mut().zip(block) {
                *kept = flag((byte | 0x20).wrapping_sub(b'a') < 26) | flag(byte.wrapping_sub(b'0') < 10);
            }
        }
        for &(first, more) in &self.ranges[..self.range_count] {
            for (kept, byte) in flags.iter_mut().zip(block) {
                *kept |= flag(byte.wrapping_sub(first) <= more);
            }
        }
        // Each of eight flags keeps a bit of its own, and the product adds them up in its top byte.
        let gather =
            |eight| (u64::from_le_bytes(eight) & 0x8040_2010_0804_0201).wrapping_mul(u64::MAX / 255) >> 56;
        let eights = flags.as_chunks().0;
        u64::from_le_bytes(std::array::from_fn(|at| gather(eights[at]) as u8))
    }
}

#[inline]
fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = std::num::NonZero::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(lowest as usize)
    })
}

/// Appends the bytes of a run.
#[inline]
pub fn append(out: &mut Vec<u8>, text: &[u8], run: &Range<usize>) {
    let end = out.len() + run.len();
    // A copy of fixed size is one instruction, where one of any size is a call that branches.
    match text[run.start..].first_chunk::<16>().filter(|_| run.len() <= 16) {
        Some(ample) => out.extend_from_slice(ample),
        None => out.extend_from_slice(&text[run.clone()]),
    }
    out.truncate(end);
}

/// Where the first byte that fits is, for a simple test that few bytes pass.
pub fn position(bytes: &[u8], fits: impl Fn(&u8) -> bool) -> Option<usize> {
    // Without an early exit, the test of a whole block compiles to a few vector instructions.
    let is_clear = |block: &&[u8; 16]| !block.iter().fold(false, |any, byte| any | fits(byte));
    let clear = bytes.as_chunks().0.iter().take_while(is_clear).count() * 16;
    Some(clear + bytes[clear..].iter().position(fits)?)
}

pub static WORD: Class = Class::alphanumeric_and(b"");
/// Both alphabets of base64, without the padding.
pub static BASE64: Class = Class::alphanumeric_and(b"+/-_");
/// Also every byte of a character beyond ASCII.
pub static WORD_OR_WIDE: Class = {
    let mut members = Class::alphanumeric_and(b"").members;
    let mut byte = 128;
    while byte < 256 {
        members[byte] = true;
        byte += 1;
    }
    Class::new(members)
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_searches_agree_with_a_plain_split() {
        let mut rng = fastrand::Rng::with_seed(0);
        for len in 0..400 {
            let odds = rng.u8(2..80);
            let text: String = (0..len).map(|_| if rng.u8(..odds) == 0 { ' ' } else { 'a' }).collect();
            let (mut runs, mut at) = (Vec::new(), 0);
            for word in text.split(' ') {
                runs.extend((!word.is_empty()).then_some(at..at + word.len()));
                at += word.len() + 1;
            }
            assert_eq!(WORD.runs(&text), runs);
            let mut joined = Vec::new();
            runs.iter().for_each(|run| append(&mut joined, text.as_bytes(), run));
            assert_eq!(joined, text.replace(' ', "").as_bytes());
            runs.retain(|run| run.len() >= 16);
            assert_eq!(WORD.long_runs::<16>(&text), runs);
            let places = WORD.places(text.as_bytes());
            assert!(places.into_iter().eq(text.match_indices('a').map(|(at, _)| at)));
            assert_eq!(position(text.as_bytes(), |&byte| byte == b' '), text.find(' '));
        }
    }
}
