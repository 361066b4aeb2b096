//! A config's secrets, for output that comes before a run has read them, or without one.

use crate::error::Error;
use crate::evidence::{Needle, Scan};

/// The entries of `secrets:`. The file may not parse, so this goes by looks.
pub struct DeclaredSecrets(Vec<Needle>);

impl DeclaredSecrets {
    pub fn of(config: &str) -> Self {
        let mut lines =
            config.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let first = lines.find_map(|line| Some(line.split_once("secrets:")?.1.trim()));
        let entries: Vec<&str> = match first.unwrap_or_default().strip_prefix('[') {
            Some(list) => {
                let mut is_open = true;
                let rows = std::iter::once(list).chain(lines).map_while(|line| {
                    let row = is_open.then(|| line.split(']').next())?;
                    is_open = !line.contains(']');
                    row
                });
                rows.flat_map(|row| row.split(',')).collect()
            }
            None => lines.map_while(|line| line.strip_prefix('-')).chain(first).collect(),
        };
        let needle = |entry: &str| {
            let written = entry.split(" #").next()?.trim().trim_matches(['"', '\'']);
            let value = match written.strip_prefix("${") {
                Some(name) => std::env::var(name.trim_end_matches('}')).ok()?,
                None => written.to_owned(),
            };
            (!value.trim().is_empty()).then(|| Needle::new(value.trim()))
        };
        Self(entries.into_iter().filter_map(needle).collect())
    }

    /// A star for each character of a secret, so that columns stay in line.
    pub fn conceal(&self, text: &str) -> String {
        let scan = Scan::new(text);
        let mut is_hidden = vec![false; text.len()];
        for hit in self.0.iter().flat_map(|needle| scan.find(needle)) {
            is_hidden[hit.span].fill(true);
        }
        text.char_indices().map(|(at, c)| if is_hidden[at] { '*' } else { c }).collect()
    }

    pub fn conceal_error(&self, error: &Error) -> Error {
        Error::new(self.conceal(&error.to_string()))
    }
}
