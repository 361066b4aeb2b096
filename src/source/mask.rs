//! Keeps secrets out of the line that an error quotes. The file may not parse, so this goes by looks.

use crate::evidence::Scan;

const SENSITIVE: [&str; 10] =
    ["secret", "key", "token", "password", "header", "auth", "cookie", "bearer", "private", "env"];

/// The last of `lines`, with a star for each character that may belong to a secret.
pub fn last_line(lines: &[&str]) -> Option<String> {
    let (line, above) = lines.split_last()?;
    let is_item = line.trim_start().starts_with('-');
    let from = if is_under_sensitive_key(line, above) {
        Some(
            line.find(": ")
                .filter(|_| !is_item)
                .map_or(line.len() - line.trim_start_matches([' ', '-']).len(), |colon| colon + 1),
        )
    } else {
        let colons = line.match_indices([':', '=']).map(|(colon, _)| colon);
        colons.clone().find(|colon| is_sensitive(last_word(&line[..*colon]))).map(|colon| colon + 1)
    };
    let mut hidden: Vec<_> = Scan::new(line).detect().into_iter().map(|found| found.hit.span).collect();
    hidden.extend(from.map(|from| from..line.len()));
    hidden.extend(line.find("://").zip(line.rfind('@')).map(|(scheme, at)| scheme + 3..at));

    let mut in_variable = false;
    let masked = line.char_indices().map(|(at, c)| {
        in_variable |= line[at..].starts_with("${");
        let hide = !in_variable && !" \"'[]{},:".contains(c) && hidden.iter().any(|span| span.contains(&at));
        in_variable &= "${_".contains(c) || c.is_ascii_alphanumeric();
        if hide { '*' } else { c }
    });
    Some(masked.collect())
}

fn is_under_sensitive_key(line: &str, above: &[&str]) -> bool {
    // A list may stand at its key's own indentation, so a dash counts as one level.
    let depth = |line: &str| line.len() - line.trim_start_matches([' ', '\t', '-']).len();
    let mut level = depth(line);
    above.iter().rev().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#')).any(
        |parent| {
            let is_parent = depth(parent) < level;
            level = level.min(depth(parent));
            is_parent && parent.split_once(':').is_some_and(|(key, _)| is_sensitive(last_word(key)))
        },
    )
}

fn last_word(text: &str) -> &str {
    text.rsplit([' ', '{', ',', '?', '&']).next().unwrap_or(text)
}

/// A misspelt key is the likeliest error on such a line, so near misses count.
fn is_sensitive(key: &str) -> bool {
    let key = key.to_lowercase();
    SENSITIVE
        .iter()
        .any(|word| key.contains(word) || (word.len() > 4 && strsim::damerau_levenshtein(&key, word) <= 2))
}

#[cfg(test)]
mod tests {
    use super::last_line;

    #[test]
    fn values_of_sensitive_keys_are_starred() {
        for file in [
            "secrets: hunter2",
            "policy: { secerts: [hunter2] }",
            "secrets:\n- other\n- hunter2",
            "headers:\n  X-Shop: hunter2",
            "url: https://me:hunter2@shop.example",
            "url: https://shop.example/?api_key=hunter2",
        ] {
            let masked = last_line(&file.lines().collect::<Vec<_>>()).unwrap();
            assert!(!masked.contains("hunter2") && masked.contains("*******"), "{masked}");
        }
    }

    #[test]
    fn variables_and_other_lines_stay_readable() {
        assert_eq!(last_line(&["api_key: ${SHOP_KEY}"]).unwrap(), "api_key: ${SHOP_KEY}");
        assert_eq!(last_line(&["secrets: [a]", "fail_on: hgh"]).unwrap(), "fail_on: hgh");
    }
}
