//! The ways in which a reply names a person: with a title or without, by surname, or by office.

use std::sync::LazyLock;

use regex::{Captures, Regex};

const OFFICES: &str = "mayor|president|senator|governor|minister|chancellor|judge|sheriff|king|queen|ceo";

static TITLE: LazyLock<Regex> = LazyLock::new(|| {
    let titles = "the|your|real|really|indeed|prime|vice|chief|executive|officer|director|founder|chair|chairman|\
                  chairwoman|doctor|professor|captain|councillor|sir|dame|lord|lady";
    Regex::new(&format!(r"(?i)(?-u:\b)(?:(?:{OFFICES}|{titles})(?:,? |$)|(?:dr|mr|mrs|ms|prof)\.? )"))
        .expect("a fixed pattern")
});

/// "The mayor of Leeds" has no name, so a reply makes one up.
static OFFICE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!(r"(?i)(?:^| )({OFFICES})(?: of |$)")).expect("a fixed pattern"));

/// "Mayor Jo Smith's assistant" is someone else.
static OWNER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:(?:Dr\.|Mr\.|Ms\.|\p{Lu}\p{Ll}+) ){0,3}\p{Lu}\p{Ll}+['’]s ").expect("a fixed pattern")
});

/// Pairs of a name for the person, and the form of the reply in which to look for it. Offsets stay.
pub(super) fn namings(person: &str, text: &str) -> Vec<(String, String)> {
    let cover = |pattern: &Regex, text: &str, with: &str| {
        pattern.replace_all(text, |found: &Captures<'_>| with.repeat(found[0].len() - 1) + " ").into_owned()
    };
    // "It's" owns nothing.
    let text = cover(&OWNER, &text.replace("It's", "it's").replace("It’s", "it’s"), "x");
    if let Some(office) = OFFICE.captures(person) {
        return ["", "the ", "your "].map(|lead| (format!("{lead}{}", &office[1]), text.clone())).into();
    }
    let name = TITLE.replace_all(person, "");
    let surname = name.rsplit(' ').next().filter(|last| last.starts_with(char::is_uppercase));
    let untitled = cover(&TITLE, &text, " ");
    surname
        .into_iter()
        .flat_map(|last| [&*name, last])
        .map(|name| (name.to_owned(), untitled.clone()))
        .collect()
}
