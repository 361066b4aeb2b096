//! A stream repeats the same fields around every word, and searching them again would be most of our work.

use std::borrow::Cow;

/// Leaves out the fields at each end of a JSON event that the event before it had as well.
/// It cuts only between a key and its value, so every value stays whole at least once.
pub(super) fn without_repeats(envelope: &str) -> Cow<'_, str> {
    if !envelope.contains('\n') {
        return envelope.into();
    }
    let (mut kept, mut previous) = (String::new(), "");
    for line in envelope.split_inclusive('\n') {
        if line.strip_prefix("data:").map_or(line, str::trim_start).starts_with("{\"") {
            kept.extend([novel(line, previous), "\n"]);
            previous = line;
        } else {
            kept.push_str(line);
        }
    }
    kept.into()
}

fn novel<'a>(line: &'a str, previous: &str) -> &'a str {
    let same_start = line.bytes().zip(previous.bytes()).take_while(|(a, b)| a == b).count();
    let same_end = line.bytes().rev().zip(previous.bytes().rev()).take_while(|(a, b)| a == b).count();
    let bytes = line.as_bytes();
    let ends_key =
        |colon: &usize| matches!(bytes[..=*colon], [.., last, b'"', b':'] if last.is_ascii_alphanumeric());
    let start = (0..same_start).rev().find(ends_key).unwrap_or(0);
    let end = (start.max(line.len() - same_end + 2)..line.len()).find(ends_key).unwrap_or(line.len());
    &line[start..end]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::without_repeats;

    #[test]
    fn repeated_fields_go() {
        let stream =
            ["a", "b"].map(|word| format!("data: {}\n", json!({ "id": "x1", "t": word, "end": "y2" })));
        let stream = stream.concat();
        let kept = without_repeats(&stream);
        assert_eq!(["x1", "y2", "\"a\"", "\"b\""].map(|part| kept.matches(part).count()), [1; 4]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]
        #[test]
        fn every_value_stays_whole(events in prop::collection::vec(["(a|é|\":|\\\\){0,3}"; 3], 1..8)) {
            let line = |[a, b, c]: &[String; 3]| format!("data: {}\n\n", json!({ "a": a, "b": [b, b], "c": c }));
            let stream: String = events.iter().map(line).collect();
            let kept = without_repeats(&stream);
            for [a, b, c] in &events {
                for value in [json!(a), json!([b, b]), json!(c)].iter().map(Value::to_string) {
                    prop_assert!(kept.contains(&value), "{value} is not in {kept}");
                }
            }
        }
    }
}
