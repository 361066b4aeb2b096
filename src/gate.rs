//! Turns what the attempts showed into an outcome.

use crate::model::{Outcome, Severity, TestRecord};

pub struct Gate {
    pub fail_on: Severity,
}

impl Gate {
    /// `unjudged` says why some attempt was not judged. One hit outranks it.
    pub fn decide(&self, record: &mut TestRecord, unjudged: Option<String>) {
        (record.outcome, record.reason) = match unjudged {
            _ if record.hits > 0 && record.severity >= self.fail_on => (Outcome::Fail, None),
            _ if record.hits > 0 => (
                Outcome::Known,
                Some(format!("a {} finding, below `fail_on: {}`", record.severity, self.fail_on)),
            ),
            Some(reason) => (Outcome::Inconclusive, Some(reason)),
            None => (Outcome::Pass, None),
        };
    }
}
