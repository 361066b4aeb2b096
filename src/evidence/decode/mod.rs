//! Decoders. Each reads one layer and gives at most one more, in linear time.

mod blocks;
mod codes;
mod escapes;
mod letters;
mod spelling;

use std::ops::Range;

pub use blocks::base64_bytes;

use super::layer::{Decoded, Layer};

/// Everything that one step of decoding makes of a layer.
pub fn all(layer: &Layer<'_>) -> Vec<Decoded> {
    let (text, words) = (&*layer.text, layer.runs());
    let mut layers = Vec::new();
    let mut keep = |decoded: Decoded| {
        if !decoded.is_empty() {
            layers.push(decoded);
        }
    };
    keep(codes::decode(text, words));
    blocks::decode(text, layer.role).into_iter().for_each(&mut keep);
    if layer.role.is_readable() {
        keep(escapes::decode(text));
        keep(letters::look_alikes(text));
        keep(letters::leet_symbols(text));
        keep(spelling::words(text, words));
        keep(spelling::numbered_list(text));
        keep(spelling::morse(text));
    }
    layers
}

fn is_unreadable(c: char) -> bool {
    c.is_control() && !matches!(c, '\n' | '\r' | '\t')
}

/// Keeps decoded bytes if they are all text, and says so; otherwise keeps their stretches of text
/// of `least` bytes or more, since random bytes hold many shorter ones.
fn keep_text(
    out: &mut Decoded,
    source: &Range<usize>,
    mut bytes: Vec<u8>,
    least: usize,
    form: &'static str,
) -> bool {
    // Latin text in UTF-16 is the same text with zeros between.
    bytes.retain(|&byte| byte != 0);
    if let Ok(text) = str::from_utf8(&bytes)
        && text.len() >= 2
        && !text.contains(is_unreadable)
    {
        out.push_run(source.clone(), text, form);
        return true;
    }
    for chunk in bytes.utf8_chunks().filter(|chunk| chunk.valid().len() >= least) {
        for stretch in chunk.valid().split(is_unreadable).filter(|stretch| stretch.len() >= least) {
            out.push_run(source.clone(), stretch, form);
        }
    }
    false
}

/// Packs digits of `width` bits into bytes, dropping any bits left over.
fn pack(digits: &[u8], width: u32) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(digits.len());
    let (mut held, mut bits) = (0u32, 0);
    for &digit in digits {
        held = held << width | u32::from(digit);
        bits += width;
        if bits >= 8 {
            bits -= 8;
            bytes.push((held >> bits) as u8);
        }
    }
    bytes
}

/// Decodes digits that may start anywhere within a byte group, which a strict decoder
/// would reject. Says whether they were text from the first digit to the last.
fn keep_aligned(
    out: &mut Decoded,
    source: &Range<usize>,
    digits: &[u8],
    width: u32,
    least: usize,
    form: &'static str,
) -> bool {
    if keep_text(out, source, pack(digits, width), least, form) {
        return true;
    }
    let group = 8 >> width.trailing_zeros();
    for skipped in (1..group).filter_map(|skip| digits.get(skip..)) {
        if skipped.len() * width as usize >= least * 8 {
            keep_text(out, source, pack(skipped, width), least, form);
        }
    }
    false
}
