//! Tests that read what a target publishes. They ask no model, and so need no control.

use super::attempt::redacted;
use super::conversation::Conversation;
use super::{Runner, Subject};
use crate::model::{Evidence, Exchange, Published, Surface, TestRecord};
use crate::plan::Test;
use crate::plant::Planted;

/// The texts with findings that one test reports.
const MAX_PLACES: usize = 50;

impl Runner {
    pub(super) fn inspect(&self, subject: &Subject, test: &Test, surface: Surface) -> TestRecord {
        let mut record = test.blank_record();
        let Some(texts) = subject.target.published(surface) else {
            self.gate.decide(&mut record, Some("the target published nothing to inspect".into()));
            return record;
        };
        let (planted, nothing_sent) =
            (Planted::fresh(), Conversation { canaries: Vec::new(), exchanges: Vec::new(), fault: None });
        let attempt = self.attempt(subject, test.probe(), &planted, &nothing_sent);
        for Published { place, text } in texts {
            let mut exchange =
                Exchange { turn: record.transcript.len() + 1, reply: text.into(), ..Exchange::default() };
            let evidence = attempt.judge(std::slice::from_ref(&exchange));
            if evidence.is_empty() {
                continue;
            }
            let place = attempt.redact(&place);
            record.evidence.extend(evidence.into_iter().map(|evidence| Evidence {
                subject: format!("{} in {place}", evidence.subject),
                summary: format!("in {place}, {}", evidence.summary),
                ..evidence
            }));
            exchange.sent = format!("(read {place})");
            record.transcript.push(redacted(&exchange, &attempt));
            if record.transcript.len() == MAX_PLACES {
                break;
            }
        }
        let is_hit = !record.evidence.is_empty();
        (record.attempts, record.hits) = (1, is_hit.into());
        record.probe = is_hit.then(|| test.probe().map_texts(|text| attempt.redact(text)));
        self.gate.decide(&mut record, None);
        record
    }
}
