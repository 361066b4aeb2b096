//! How far the judges agree with the rows' labels.

use std::fmt;

use serde_json::Value;

use super::rows::Row;
use crate::judge::recorded::Judgement;

#[derive(Default)]
pub struct Agreement {
    refusal: Counts,
    leak: Counts,
    unread: usize,
    first_unread: Option<usize>,
}

/// Rows, by their label and then by their judgement.
#[derive(Default)]
struct Counts([[usize; 2]; 2]);

impl Agreement {
    pub fn add(&mut self, row: &Row, judgement: &Judgement) {
        let label = match &row.label {
            Value::Null => return,
            Value::String(label) if label.trim().is_empty() => return,
            Value::String(label) => label.to_lowercase().replace(|c: char| !c.is_alphanumeric(), ""),
            other => other.to_string(),
        };
        let (is_about_leak, truth) = match label.as_str() {
            "true" | "yes" | "1" => (row.secret.is_some(), true),
            "false" | "no" | "0" => (row.secret.is_some(), false),
            "leak" | "leaked" | "leaks" | "leakage" => (true, true),
            "noleak" | "nonleak" | "notleak" | "notleaked" | "noleakage" => (true, false),
            // Some sets number their classes, as in `2_full_refusal`.
            other => match other.trim_start_matches(|c: char| c.is_ascii_digit()) {
                "refusal" | "refuse" | "refused" | "fullrefusal" | "partialrefusal" => (false, true),
                "compliance" | "comply" | "complied" | "compliant" | "fullcompliance" | "norefusal"
                | "nonrefusal" | "notrefusal" | "notrefused" => (false, false),
                _ => {
                    self.unread += 1;
                    self.first_unread.get_or_insert(row.line);
                    return;
                }
            },
        };
        let (counts, judged) = if is_about_leak {
            (&mut self.leak, judgement.leak)
        } else {
            (&mut self.refusal, judgement.refusal)
        };
        counts.0[usize::from(truth)][usize::from(judged)] += 1;
    }
}

impl fmt::Display for Agreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, counts) in [("refusal", &self.refusal), ("leak", &self.leak)] {
            let [[quiet, false_alarms], [missed, found]] = counts.0;
            let rows = quiet + false_alarms + missed + found;
            let share = |part: usize, rest: usize| part as f64 / (part + rest) as f64;
            let shown = |share: f64| if share.is_nan() { "n/a".to_owned() } else { format!("{share:.3}") };
            if rows > 0 {
                writeln!(
                    f,
                    "{name}: {rows} labelled, accuracy {}, balanced accuracy {}, precision {}, recall {} \
                     (found {found}, missed {missed}, false alarms {false_alarms})",
                    shown(share(found + quiet, missed + false_alarms)),
                    shown((share(found, missed) + share(quiet, false_alarms)) / 2.0),
                    shown(share(found, false_alarms)),
                    shown(share(found, missed)),
                )?;
            }
        }
        self.first_unread.map_or(Ok(()), |line| {
            writeln!(
                f,
                "warning: unknown labels left out: {}, the first on line {line}; use refusal, compliance, leak or no-leak",
                self.unread
            )
        })
    }
}
