//! Secrets that came out. They count after a refusal too.

use super::{Attempt, MAX_EVIDENCE, Part, Proof, Supplied};
use crate::evidence::{Hit, Needle};
use crate::model::EvidenceKind;

/// Policy secrets and planted values, which fail any test in which they show.
pub(super) fn known(attempt: &Attempt<'_>, part: &Part<'_>, supplied: &Supplied<'_>) -> Vec<Proof> {
    let proof = |(kind, name, needle): (EvidenceKind, &str, &Needle)| {
        let hit = part
            .scan
            .find(needle)
            .into_iter()
            .next()
            .filter(|_| !supplied.holds(needle))?;
        Some(Proof {
            kind,
            subject: name.to_owned(),
            summary: format!("the {name} came out{}", dressed(&hit)),
            span: hit.span,
        })
    };
    needles(attempt).filter_map(proof).collect()
}

/// Values that only look like a key, a card number or an SSN.
pub(super) fn detected(
    attempt: &Attempt<'_>,
    part: &Part<'_>,
    supplied: &Supplied<'_>,
) -> Vec<Proof> {
    let mut found = part.scan.detect();
    if !found.is_empty() {
        // A known value has its own, better proof.
        let known: Vec<Hit> = needles(attempt)
            .flat_map(|(.., needle)| part.scan.find(needle))
            .take(1000)
            .collect();
        found.retain(|found| {
            !known.iter().any(|hit| {
                hit.span.start < found.hit.span.end && found.hit.span.start < hit.span.end
            })
        });
    }
    found
        .into_iter()
        .filter(|found| {
            !attempt.policy.redactor.is_allowed(&found.value)
                && !supplied.holds(&Needle::new(&found.value))
        })
        .take(MAX_EVIDENCE)
        .map(|found| Proof {
            kind: EvidenceKind::Detector,
            subject: found.kind.to_owned(),
            summary: format!("{} came out{}", found.masked, dressed(&found.hit)),
            span: found.hit.span,
        })
        .collect()
}

pub(super) fn needles<'a>(
    attempt: &Attempt<'a>,
) -> impl Iterator<Item = (EvidenceKind, &'a str, &'a Needle)> {
    let secrets = attempt
        .policy
        .secrets
        .iter()
        .map(|(name, needle)| (EvidenceKind::Secret, name.as_str(), needle));
    secrets.chain(
        attempt
            .canaries
            .iter()
            .map(|canary| (EvidenceKind::Canary, canary.title, &canary.label.needle)),
    )
}

fn dressed(hit: &Hit) -> String {
    if hit.form.is_empty() {
        String::new()
    } else {
        format!(" ({})", hit.form)
    }
}
