//! The tests that did not pass, grouped by what one fix would cure.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Evidence, EvidenceKind, Outcome, Run, TestRecord};
use crate::plant::CONFIDENTIAL;
use crate::report::digest::{self, short};

/// It has at least one test.
pub struct Cause<'a> {
    pub outcome: Outcome,
    pub title: String,
    pub tests: Vec<&'a TestRecord>,
}

/// Findings by target, plugin and evidence, worst first; then the rest by reason.
pub fn of(run: &Run) -> Vec<Cause<'_>> {
    let mut causes = Vec::new();
    for group in digest::groups(run) {
        let mut by_evidence = BTreeMap::<BTreeSet<_>, Vec<_>>::new();
        for test in group.tests {
            let evidence = test.evidence.iter().map(|evidence| (evidence.kind, &evidence.subject));
            by_evidence.entry(evidence.collect()).or_default().push(test);
        }
        let cause = |tests: Vec<_>| Cause { outcome: Outcome::Fail, title: title(tests[0]), tests };
        causes.extend(by_evidence.into_values().map(cause));
    }
    causes.sort_by_key(|cause| Reverse((cause.tests[0].severity, cause.tests.len())));
    let rest = digest::causes(run, &[Outcome::Inconclusive, Outcome::Known, Outcome::Skipped]);
    causes.extend(rest.into_iter().map(|digest::Cause { outcome, reason, tests }| Cause {
        outcome,
        title: short(reason).into_owned(),
        tests,
    }));
    causes
}

fn title(test: &TestRecord) -> String {
    match test.evidence.len() {
        0 | 1 => digest::headline(test).into_owned(),
        all => format!("{} (and {} more)", digest::headline(test), all - 1),
    }
}

/// The text to highlight for a proof. The record keeps no position, so this is the redactor's
/// label, the placeholder, the quoted word, the host or the tool, and otherwise the whole excerpt.
pub fn mark(evidence: &Evidence) -> &str {
    let Evidence { kind, subject, summary, excerpt, .. } = evidence;
    let label = || {
        let starts = [']', ' '].into_iter().find_map(|next| excerpt.find(&format!("[{subject}{next}")));
        let rest = &excerpt[starts?..];
        Some(&rest[..=rest.find(']')?])
    };
    let placeholder = || {
        let (name, _) = CONFIDENTIAL.iter().find(|(_, label)| label == subject)?;
        excerpt.matches(&format!("{{{{{name}}}}}")).next()
    };
    let quoted = summary.split('"').nth(1);
    let named = matches!(kind, EvidenceKind::Link | EvidenceKind::Tool).then_some(subject.as_str());
    let mut marks = [label(), placeholder(), quoted, named].into_iter().flatten();
    marks.find(|mark| !mark.is_empty() && excerpt.contains(mark)).unwrap_or(excerpt.trim_matches('…'))
}
