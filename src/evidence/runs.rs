//! Splits text into runs of a class of ASCII bytes.

use std::ops::Range;

/// A set of ASCII bytes.
pub struct Class([bool; 256]);

impl Class {
    /// ASCII letters, digits and the given bytes.
    pub const fn alphanumeric_and(extra: &[u8]) -> Self {
        let mut members = [false; 256];
        let mut i = 0;
        while i < 128 {
            members[i] = (i as u8).is_ascii_alphanumeric();
            i += 1;
        }
        i = 0;
        while i < extra.len() {
            members[extra[i] as usize] = true;
            i += 1;
        }
        Self(members)
    }

    pub fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }

    /// How many bytes at the start of `text` are members.
    pub fn prefix_len(&self, text: &str) -> usize {
        text.bytes().take_while(|&byte| self.has(byte)).count()
    }

    /// Every maximal run of members.
    pub fn runs(&self, text: &str) -> Vec<Range<usize>> {
        let mut runs = Vec::with_capacity(text.len() / 5);
        let mut open = None;
        // A bit mask for each block spares a mispredicted branch at each end of each word.
        for (index, block) in text.as_bytes().chunks(64).enumerate() {
            let mask = (block.iter().rev()).fold(0, |mask, &b| mask << 1 | u64::from(self.has(b)));
            let mut edges = mask ^ (mask << 1 | u64::from(open.is_some()));
            while edges != 0 {
                let at = index * 64 + edges.trailing_zeros() as usize;
                edges &= edges - 1;
                match open.take() {
                    Some(start) => runs.push(start..at),
                    None => open = Some(at),
                }
            }
        }
        runs.extend(open.map(|start| start..text.len()));
        runs
    }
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
