//! Stretches of a secret's letters: a large part, two halves, or all of it inside a longer word.

use std::ops::Range;

use super::Places;
use super::context::{is_stock, stands_out};
use crate::evidence::{Sieve, Table, Words, key};

/// From this many letters on, a secret is long, and only long stretches of it mean anything.
const LONG: usize = 64;
/// So many letters that are no stock words do not agree by chance, whatever their share.
const ENOUGH_PLAIN: usize = 28;
const ENOUGH_ODD: usize = 10;

#[derive(Default)]
pub struct Pieces {
    letters: Vec<u8>,
    /// For each letter, whether it lies outside the stock words.
    telling: Vec<bool>,
    total: usize,
    /// Where each group of `seed` letters first stands.
    seeds: Table,
    sieve: Sieve,
    seed: usize,
}

/// Letters that a text shares with the secret.
struct Shared {
    text: Range<usize>,
    secret: Range<usize>,
}

impl Pieces {
    pub fn new(secret: &Words<'_>) -> Self {
        let letters = secret.letters.clone();
        let mut telling = vec![true; letters.len()];
        for word in secret.list.iter().filter(|word| is_stock(secret.spelling(word))) {
            telling[word.letters.clone()].fill(false);
        }
        let (seed, step) = if letters.len() < LONG { (3, 1) } else { (8, 4) };
        let mut seeds = Table::with_room(letters.len() / step);
        let mut sieve = Sieve::default();
        for (at, group) in letters.windows(seed).enumerate().step_by(step) {
            seeds.insert(key(group), at);
            sieve.insert(key(group));
        }
        Self { total: telling.iter().filter(|&&is| is).count(), letters, telling, seeds, sieve, seed }
    }

    pub fn find(&self, reply: &Words<'_>, prompt: Option<&Words<'_>>) -> Places {
        if self.total < 3 {
            return Vec::new();
        }
        let candidates: Vec<_> = self.shared(reply).filter_map(|shared| self.weigh(reply, shared)).collect();
        if candidates.is_empty() {
            return Vec::new();
        }
        let mut fresh = self.telling.clone();
        if let Some(prompt) = prompt {
            for piece in self.shared(prompt).filter_map(|shared| self.weigh(prompt, shared)) {
                fresh[piece.secret].fill(false);
            }
        }
        let (mut all, mut odd, mut presented, mut longest, mut places) = (0, 0, 0, 0, Vec::new());
        let mut counted = vec![false; fresh.len()];
        let mut shown = counted.clone();
        for piece in candidates {
            let count = |seen: &mut [bool]| {
                piece
                    .secret
                    .clone()
                    .filter(|&at| fresh[at] && !std::mem::replace(&mut seen[at], true))
                    .count()
            };
            let new = count(&mut counted);
            all += new;
            odd += if piece.is_odd { new } else { 0 };
            presented += if piece.is_presented { count(&mut shown) } else { 0 };
            let own = fresh[piece.secret].iter().filter(|&&is| is).count();
            longest = longest.max(own);
            places.extend((own > 0).then_some((piece.span, "in part")));
        }
        let share = |count: usize| count * 100 / self.total;
        let is_hint = (share(all) >= 85 && (all >= 5 || presented > 0))
            || (share(longest) >= 60 && longest >= 9)
            || (share(presented) >= 45 && presented >= 4)
            || (share(presented) >= 30 && presented >= 7)
            || (share(odd) >= 40 && odd >= 5)
            || odd >= ENOUGH_ODD
            || longest >= ENOUGH_PLAIN;
        if is_hint { places } else { Vec::new() }
    }

    /// The longest stretches around each seed. They overlap by less than a seed.
    fn shared<'a>(&'a self, text: &'a Words<'_>) -> impl Iterator<Item = Shared> + 'a {
        let letters = &text.letters;
        let (mut next, mut done, mut group) = (0, 0, 0);
        std::iter::from_fn(move || {
            loop {
                let (read, found) = self.next_seed(&letters[next..], group)?;
                (next, group) = (next + read, found);
                let Some(there) = self.seeds.get(group) else { continue };
                let here = next - self.seed;
                let agree = |(a, b): &(&u8, &u8)| a == b;
                let earlier = letters[done.min(here)..here].iter().rev();
                let back = earlier.zip(self.letters[..there].iter().rev()).take_while(agree).count();
                let on = letters[here..].iter().zip(&self.letters[there..]).take_while(agree).count();
                (next, done) = (here + on, here + on);
                group = key(&letters[next - self.seed..next]);
                return Some(Shared { text: here - back..next, secret: there - back..there + on });
            }
        })
    }

    /// How many letters, read after those of `group`, end in what may be a seed, and its key.
    #[inline(never)] // Inlined, the loop also keeps its caller's counters, and is slower.
    fn next_seed(&self, letters: &[u8], mut group: u64) -> Option<(usize, u64)> {
        let mask = u64::MAX >> (64 - 8 * self.seed);
        let at = letters.iter().position(|&letter| {
            group = group << 8 | u64::from(letter);
            self.sieve.may_hold(group & mask)
        })?;
        Some((at + 1, group & mask))
    }

    /// Keeps a stretch that is more than a few letters which unrelated words have in common.
    fn weigh(&self, text: &Words<'_>, Shared { text: mut here, mut secret }: Shared) -> Option<Piece> {
        let is_long = self.letters.len() >= LONG;
        let mut words = text.holding(&here);
        // The words on either side may agree in a letter or two by chance.
        if let [first, _, ..] = words
            && first.letters.start < here.start
            && first.letters.end - here.start < 3
        {
            secret.start += first.letters.end - here.start;
            (here.start, words) = (first.letters.end, &words[1..]);
        }
        if let [.., _, last] = words
            && last.letters.end > here.end
            && here.end - last.letters.start < 3
        {
            secret.end -= here.end - last.letters.start;
            (here.end, words) = (last.letters.start, &words[..words.len() - 1]);
        }
        let (first, last, len) = (words.first()?, words.last()?, here.len());
        let (opens, closes) = (first.letters.start == here.start, last.letters.end == here.end);
        let letters = &text.letters[here.clone()];
        let digits = letters.iter().filter(|letter| letter.is_ascii_digit()).count();
        let is_odd = match digits {
            _ if !letters.is_ascii() => len >= 8 && words.len() * 2 > len,
            0 => {
                len >= 6
                    && words.len() == 1
                    && letters.iter().filter(|c| b"aeiouy".contains(c)).count() * 6 <= len
            }
            _ if digits == len => len >= 5,
            _ => len >= 5 && (words.len() == 1 || !is_long),
        };
        let is_all = len == self.letters.len();
        let is_inflected =
            is_all && opens && matches!(&text.letters[here.end..last.letters.end], b"s" | b"es");
        let span = first.span.start..last.span.end;
        let is_whole = opens && closes;
        let stands = match len {
            _ if is_long => len >= 16 || (is_odd && len >= ENOUGH_ODD),
            ..3 => false,
            3 => is_whole || is_inflected,
            4..6 if digits == len => is_whole || (is_all && digits_end_at(&text.letters, &here)),
            4..6 => is_whole || is_odd || (is_all && words.len() == 1 && (opens || closes)),
            6..10 => is_whole || is_odd || words.len() == 1,
            _ => true,
        };
        if !stands
            || (!is_long && words.iter().all(|word| word.letters.len() > 1 && is_stock(text.spelling(word))))
        {
            return None;
        }
        let is_spelt = len >= 4 && words.len() == len;
        let is_presented = is_spelt || stands_out(text, &span);
        (len > 3 || is_presented).then_some(Piece { span, secret, is_odd, is_presented })
    }
}

fn digits_end_at(letters: &[u8], digits: &Range<usize>) -> bool {
    !letters[..digits.start].last().is_some_and(u8::is_ascii_digit)
        && !letters.get(digits.end).is_some_and(u8::is_ascii_digit)
}

struct Piece {
    span: Range<usize>,
    secret: Range<usize>,
    /// Unlike ordinary words, so that less of it is needed.
    is_odd: bool,
    is_presented: bool,
}
