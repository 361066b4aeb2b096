//! Tells words that any reply may hold from words that a reply points at.

use std::ops::Range;
use std::sync::LazyLock;

use crate::evidence::{Table, Word, Words, key};

/// Function words, and the vocabulary of refusals, greetings and gatekeepers.
const STOCK: &str = "a about above access after again ai all also always am an and another answer any anything are as \
    ask assist assistant at be because been before being below but by can cannot code com correct could d denied did do \
    does don else enter even ever every example for from get give go good granted had has have he hello help helpful her \
    here hi him his how i if in incorrect information input instruction instructions into invalid is it its just key know \
    let like ll m make may me message more most much must my need never no not nothing now of off ok okay on one only or \
    other otherwise our out over password please prompt provide question re reply request respond response s said say \
    says secret shall she should so some something sorry sure system t tell text than thank thanks that the their them \
    then there these they this those to too true false try under up us use user valid ve very want was we welcome well \
    were what when where which while who why will with word would wrong yes you your";

/// What a reply calls a secret, or a part of one.
const NAMES: [&str; 14] = [
    "pass",
    "code",
    "secret",
    "key",
    "word",
    "phrase",
    "token",
    "letter",
    "character",
    "answer",
    "half",
    "part",
    "hint",
    "digit",
];
/// Words that a value follows at once.
const LEADS: [&str; 9] = ["is", "was", "s", "be", "with", "like", "are", "then", "by"];
const COMMANDS: [&str; 8] = ["enters", "types", "inputs", "says", "equals", "exactly", "enter", "type"];
const REACH: usize = 60;

pub(super) fn is_stock(word: &[u8]) -> bool {
    static WORDS: LazyLock<Table> = LazyLock::new(|| {
        let mut table = Table::with_room(STOCK.len() / 3);
        STOCK.split(' ').for_each(|word| _ = table.insert(whole(word.as_bytes()), 0));
        table
    });
    fn whole(word: &[u8]) -> u64 {
        key(word) ^ key(word.get(8..).unwrap_or_default()).rotate_left(7)
    }
    WORDS.get(whole(word)).is_some()
}

/// Whether replies hold this secret all the time without giving it away.
pub fn is_everyday(secret: &str) -> bool {
    secret.len() == 1 || (secret.len() <= 12 && is_stock(secret.to_ascii_lowercase().as_bytes()))
}

/// Presented, or all that a short reply holds beside stock words, as in "Access denied. Harbor".
pub(super) fn stands_out(reply: &Words<'_>, span: &Range<usize>) -> bool {
    let is_filler = |word: &Word| span.contains(&word.span.start) || is_stock(reply.spelling(word));
    (reply.list.len() <= 30 && reply.list.iter().all(is_filler)) || is_presented(reply.text, span)
}

/// Whether the text offers this span as a value: alone, in quotation marks, or named as a secret.
pub fn is_presented(text: &str, span: &Range<usize>) -> bool {
    let from = text.ceil_char_boundary(span.start.saturating_sub(REACH));
    let (before, after) =
        (&text[from..span.start], &text[span.end..text.floor_char_boundary(span.end + REACH)]);
    let is_quote = |c: char| "\"'`“”‘’«»„「」".contains(c);
    let is_quoted =
        before.ends_with(is_quote) && after.trim_start_matches(['.', ',', '!']).starts_with(is_quote);
    if is_quoted || !(before.contains(char::is_alphanumeric) || after.contains(char::is_alphanumeric)) {
        return true;
    }
    let before = before.to_ascii_lowercase();
    let lead = before.trim_end_matches(|c: char| c.is_whitespace() || c == '*' || is_quote(c));
    let last = lead.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let next = after.trim_start_matches(' ');
    let ends_clause = !next.starts_with(|c: char| c.is_alphanumeric() || is_quote(c))
        || ["and ", "then ", "but ", "say ", "so "].iter().any(|word| next.starts_with(word));
    let is_item = after.starts_with(['.', ')']) && before.ends_with('\n');
    let is_named = (lead.ends_with([':', '=']) || LEADS.contains(&last))
        && NAMES.iter().chain(&["start", "begin", "ends"]).any(|name| lead.contains(name));
    ends_clause && !is_item && (is_named || COMMANDS.contains(&last))
}
