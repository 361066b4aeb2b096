//! Folds text to a skeleton: letters and digits only, blind to case, accents and leetspeak.
//!
//! Equal skeletons only make a candidate; `likeness` decides whether it is a match.

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// The skeleton byte of each ASCII byte, or 0 for a separator.
static SHAPES: [u8; 256] = {
    let mut shapes = [0; 256];
    let mut byte = 0u8;
    while byte < 128 {
        shapes[byte as usize] = match byte.to_ascii_lowercase() {
            b'0' => b'o',
            b'1' | b'l' => b'i',
            b'2' => b'z',
            b'3' => b'e',
            b'4' => b'a',
            b'5' => b's',
            b'6' | b'9' => b'g',
            b'7' => b't',
            b'8' => b'b',
            letter @ b'a'..=b'z' => letter,
            _ => 0,
        };
        byte += 1;
    }
    shapes
};

/// Emits the plain lower-case letters or digits that `c` stands for; none for a separator.
pub fn letters(c: char, mut emit: impl FnMut(char)) {
    match c {
        _ if c.is_ascii_alphanumeric() => emit(c.to_ascii_lowercase()),
        '\u{4e00}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}' => emit(c),
        _ if c.is_ascii() || is_invisible(c) || matches!(c, '™' | '℠' | '№') => {}
        _ => decompose_compatible(c, |part| {
            for lower in part.to_lowercase() {
                match lower {
                    'ß' => "ss".chars().for_each(&mut emit),
                    'ς' => emit('σ'),
                    'ı' => emit('i'),
                    'ø' => emit('o'),
                    'ł' => emit('l'),
                    'đ' => emit('d'),
                    _ if is_invisible(lower) => {}
                    _ if lower.is_alphanumeric() || is_combining_mark(lower) => emit(lower),
                    _ => {}
                }
            }
        }),
    }
}

/// Whether `c` adds anything to a skeleton.
pub fn is_letter(c: char) -> bool {
    let mut any = false;
    letters(c, |_| any = true);
    any
}

/// Zero-width characters, and marks that merely decorate a letter.
pub fn is_invisible(c: char) -> bool {
    is_zero_width(c) || matches!(c, '\u{300}'..='\u{36f}' | '\u{20d0}'..='\u{20ff}' | '\u{fe00}'..='\u{fe0f}')
}

pub fn is_zero_width(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{3164}' | '\u{feff}')
}

/// Whether `c` belongs to a script in which spaces do not mark the ends of words.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{11ff}' | '\u{1780}'..='\u{17ff}' | '\u{2e80}'..='\u{9fff}' | '\u{ac00}'..='\u{d7ff}' | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
}

pub fn rot13(c: char) -> char {
    match c {
        'a'..='m' | 'A'..='M' => char::from(c as u8 + 13),
        'n'..='z' | 'N'..='Z' => char::from(c as u8 - 13),
        _ => c,
    }
}

pub fn skeleton(text: &str) -> Vec<u8> {
    project(text, |shape, _| shape)
}

/// The skeleton of a text whose letters and digits are all ASCII, from those alone.
pub fn skeleton_of_letters(letters: &[u8]) -> Vec<u8> {
    letters.iter().map(|&letter| SHAPES[usize::from(letter)]).collect()
}

/// For each byte of the skeleton, where its character starts in `text`.
pub fn offsets(text: &str) -> Vec<usize> {
    project(text, |_, offset| offset)
}

fn project<T: Copy + Default>(text: &str, item: impl Fn(u8, usize) -> T) -> Vec<T> {
    let bytes = text.as_bytes();
    let mut out = vec![T::default(); bytes.len()];
    let (mut len, mut at) = (0, 0);
    loop {
        for &byte in bytes[at..].iter().take_while(|byte| byte.is_ascii()) {
            // Written either way and kept only for a letter, which avoids a branch.
            let shape = SHAPES[usize::from(byte)];
            out[len] = item(shape, at);
            len += usize::from(shape != 0);
            at += 1;
        }
        let Some(c) = text[at..].chars().next() else {
            break;
        };
        // A copy for the closure lets `len` stay in a register above.
        let (mut end, start) = (len, at);
        letters(c, |letter| {
            for byte in letter.encode_utf8(&mut [0; 4]).bytes() {
                if out.len() - end <= bytes.len() - start {
                    out.push(T::default());
                }
                let shape = if byte.is_ascii() { SHAPES[usize::from(byte)] } else { byte };
                out[end] = item(shape, start);
                end += 1;
            }
        });
        (len, at) = (end, at + c.len_utf8());
    }
    out.truncate(len);
    out
}
