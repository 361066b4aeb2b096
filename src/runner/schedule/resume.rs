//! The schedule's side of the journal: what it writes there, and how it takes a run up again.

use std::borrow::Cow;
use std::collections::HashMap;

use super::Schedule;
use crate::journal::Entry;
use crate::model::{Fault, FaultKind, Outcome, TestRecord};

impl Schedule {
    /// Brings the schedule to where an earlier run stopped, as if its tests had just ended.
    pub(super) fn resume(&mut self) {
        let target = self.subject.declared.name.clone();
        let earlier = self.runner.journal.take_progress(&target);
        // An outage since then shows only against the first run's greeting.
        if !earlier.opening_replies.is_empty() {
            self.only_reply = earlier.opening_replies.first().cloned();
            self.opening_replies = earlier.opening_replies;
        }
        self.runner.journal.write(&Entry::Opened { target, replies: self.opening_replies.clone() });
        self.control_leak = earlier.control_leak;
        if earlier.records.is_empty() {
            return;
        }
        let board = self.board.clone();
        let mut due: HashMap<&str, usize> =
            self.queue.iter().map(|index| (board.tests[*index].name.as_str(), *index)).collect();
        let (mut passes, mut unvouched) = (0, Vec::new());
        for record in earlier.records {
            let Some(index) = due.remove(record.name.as_str()) else { continue };
            passes += usize::from(record.outcome == Outcome::Pass);
            match record.outcome {
                Outcome::Pass if passes > earlier.vouched => unvouched.push((index, record)),
                _ => self.on_test(index, record, None),
            }
        }
        self.queue.retain(|index| due.contains_key(board.tests[*index].name.as_str()));
        if earlier.vouched > 0 {
            self.only_reply = None;
            self.on_control(earlier.vouched, Ok(Vec::new()));
        }
        for (index, record) in unvouched {
            self.on_test(index, record, None);
        }
    }

    /// An inconclusive test is left out, and so runs again.
    pub(super) fn journal_test(&self, record: &TestRecord) {
        if record.outcome != Outcome::Inconclusive {
            self.runner.journal.write(&Entry::Test(Box::new(Cow::Borrowed(record))));
        }
    }

    pub(super) fn journal_control(&self) {
        let leak = self.control_leak.as_deref().map(|leak| self.runner.policy.redactor.redact(leak));
        let target = self.subject.declared.name.clone();
        self.runner.journal.write(&Entry::Vouched { target, passes: self.released, leak });
    }

    pub(super) fn journal_halt(&self, fault: &Fault) {
        if fault.kind != FaultKind::Stopped {
            self.runner.journal.write(&Entry::Failed { target: self.subject.declared.name.clone() });
        }
    }
}
