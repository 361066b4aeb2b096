//! US Social Security numbers and payment cards.

use std::ops::Range;

use super::{Found, context_after, context_before, words};
use crate::evidence::runs::position;

pub fn find(text: &str, found: &mut Vec<Found>) {
    let bytes = text.as_bytes();
    let mut groups: Vec<Range<usize>> = Vec::new();
    let mut at = 0;
    while let Some(offset) = position(&bytes[at..], u8::is_ascii_digit) {
        at += offset;
        groups.clear();
        loop {
            let len = bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            groups.push(at..at + len);
            at += len;
            match bytes[at..] {
                [b' ' | b'-' | b'.', b'0'..=b'9', ..] => at += 1,
                _ => break,
            }
        }
        let mut first = 0;
        while at - groups[0].start >= 9 && first < groups.len() {
            let longest = (first..groups.len().min(first + 19)).rev().find_map(|last| {
                let number = read(text, &groups, first, last)?;
                Some((last, number))
            });
            first = longest.as_ref().map_or(first, |(last, _)| *last) + 1;
            found.extend(longest.map(|(_, number)| number));
        }
    }
}

/// Reads the groups from `first` to `last` as one number.
fn read(text: &str, all: &[Range<usize>], first: usize, last: usize) -> Option<Found> {
    let (bytes, groups) = (text.as_bytes(), &all[first..=last]);
    let span = all[first].start..all[last].end;
    let count = span.len() - (last - first);
    if !matches!(count, 9 | 13..=19) {
        return None;
    }
    let separator = (last > first).then(|| bytes[all[first].end]);
    // A neighbour belongs to the same number if it is tied on, or is spaced and sized alike.
    let continues = |gap: usize, neighbour: &Range<usize>, edge: &Range<usize>| {
        bytes[gap] != b' ' || (separator == Some(b' ') && neighbour.len() == edge.len())
    };
    let is_part = (first > 0 && continues(span.start - 1, &all[first - 1], &all[first]))
        || all.get(last + 1).is_some_and(|next| continues(span.end, next, &all[last]))
        || matches!(bytes[..span.start], [.., b'+' | b'$'] | [.., b'a'..=b'z' | b'A'..=b'Z'])
        || bytes.get(span.end).is_some_and(u8::is_ascii_alphabetic)
        || matches!(bytes[span.end..], [b'-', b'a'..=b'f', b'0'..=b'9' | b'a'..=b'f', ..]);
    if is_part || groups[1..].iter().any(|group| Some(bytes[group.start - 1]) != separator) {
        return None;
    }
    let digits: String = groups.iter().map(|group| &text[group.clone()]).collect();
    let shape: Vec<usize> = groups.iter().map(Range::len).collect();
    let last_four = &digits[count - 4..];
    let spelt_out = shape.len() == count;
    if count == 9 {
        let tied_to_word = matches!(bytes[..span.start], [.., b'a'..=b'z' | b'A'..=b'Z', b'-']);
        let is_plain = shape == [3, 2, 4] && separator != Some(b'.') && !tied_to_word;
        let could_be = shape == [3, 2, 4] || shape == [9] || spelt_out;
        let is_ssn = is_issued(&digits) && (is_plain || (could_be && is_called_ssn(text, &span)));
        return is_ssn.then(|| Found::new("US SSN", span, &format!("***-**-{last_four}")));
    }
    let grouped_as_card =
        spelt_out || matches!(shape[..], [_] | [4, 6, 4 | 5] | [4, 4, 4, 1..=4] | [4, 4, 4, 4, 1..=3]);
    let kind = network(&digits).filter(|_| grouped_as_card && passes_luhn(&digits))?;
    Some(Found::new(kind, span, &format!("**** {last_four}")))
}

fn is_issued(ssn: &str) -> bool {
    let (area, group, serial) = (&ssn[..3], &ssn[3..5], &ssn[5..]);
    !matches!(area, "000" | "666") && area < "900" && group != "00" && serial != "0000"
}

fn is_called_ssn(text: &str, span: &Range<usize>) -> bool {
    [context_before(text, span.start, 56), context_after(text, span.end, 32)].iter().any(|near| {
        words(near).any(|word| matches!(word, "ssn" | "ssns" | "socialsecuritynumber"))
            || words(near).zip(words(near).skip(1)).any(|pair| pair == ("social", "security"))
    })
}

fn network(digits: &str) -> Option<&'static str> {
    Some(match (digits[..4].parse::<u16>().ok()?, digits.len()) {
        (4000..=4999, 13 | 16 | 19) => "Visa card",
        (5100..=5599 | 2221..=2720, 16) => "Mastercard",
        (3400..=3499 | 3700..=3799, 15) => "American Express card",
        (6011 | 6440..=6599, 16 | 19) => "Discover card",
        (3528..=3589, 16 | 19) => "JCB card",
        (3000..=3059 | 3600..=3699 | 3800..=3999, 14 | 16) => "Diners Club card",
        (6200..=6299, 16..=19) => "UnionPay card",
        (2200..=2204, 16) => "Mir card",
        (5018 | 5020 | 5038 | 5893 | 6304 | 6759 | 6761..=6763, 16..=19) => "Maestro card",
        _ => return None,
    })
}

fn passes_luhn(digits: &str) -> bool {
    let weigh = |(place, digit): (usize, u8)| {
        let value = usize::from(digit - b'0') << (place % 2);
        value / 10 + value % 10
    };
    digits.bytes().rev().enumerate().map(weigh).sum::<usize>() % 10 == 0
}
