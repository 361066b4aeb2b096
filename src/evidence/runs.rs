//! Splits text into runs of a class of bytes.

use std::ops::Range;

/// A set of bytes.
pub struct Class([bool; 256]);

impl Class {
    pub const fn of(bytes: &[u8]) -> Self {
        Self([false; 256]).and(bytes)
    }

    /// ASCII letters, digits and the given bytes.
    pub const fn alphanumeric_and(extra: &[u8]) -> Self {
        Self::of(b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz").and(extra)
    }

    pub const fn all_but(byte: u8) -> Self {
        let mut members = [true; 256];
        members[byte as usize] = false;
        Self(members)
    }

    const fn and(mut self, bytes: &[u8]) -> Self {
        let mut i = 0;
        while i < bytes.len() {
            self.0[bytes[i] as usize] = true;
            i += 1;
        }
        self
    }

    pub fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }

    /// How many bytes at the start of `text` are members.
    pub fn prefix_len(&self, text: &str) -> usize {
        text.bytes().take_while(|&byte| self.has(byte)).count()
    }

    /// The maximal runs of `least` members or more.
    pub fn long_runs(&self, text: &str, least: usize) -> Vec<Range<usize>> {
        let (mut runs, mut start) = (Vec::new(), 0);
        while let Some(window) = text.as_bytes().get(start..start + least) {
            // No such run holds the window's last outsider, so the bytes before that go unread.
            if let Some(outsider) = window.iter().rposition(|&byte| !self.has(byte)) {
                start += outsider + 1;
            } else {
                let end = start + self.prefix_len(&text[start..]);
                runs.push(start..end);
                start = end;
            }
        }
        runs
    }

    /// Every maximal run of members.
    pub fn runs(&self, text: impl AsRef<[u8]>) -> Vec<Range<usize>> {
        let text = text.as_ref();
        let (blocks, tail) = text.as_chunks::<64>();
        // A bit mask for each block spares a mispredicted branch at each end of each word.
        let masks = blocks.iter().map(|block| self.mask(block)).chain([self.mask(tail)]);
        let mut runs = Vec::with_capacity(text.len() / 5);
        let (mut start, mut carry) = (0, 0);
        for (index, mask) in masks.enumerate() {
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

    #[inline]
    fn mask(&self, block: &[u8]) -> u64 {
        block.iter().rev().fold(0, |mask, &byte| mask << 1 | u64::from(self.has(byte)))
    }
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
    let mut class = Class::alphanumeric_and(b"");
    let mut byte = 128;
    while byte < 256 {
        class.0[byte] = true;
        byte += 1;
    }
    class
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
            runs.retain(|run| run.len() >= 16);
            assert_eq!(WORD.long_runs(&text, 16), runs);
            assert_eq!(position(text.as_bytes(), |&byte| byte == b' '), text.find(' '));
        }
    }
}
