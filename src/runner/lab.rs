//! Single attempts on demand, for commands that choose each from the last one's result.

use tokio::runtime::Runtime;

use super::{Runner, Subject};
use crate::model::{Fault, TestRecord};
use crate::plan::Test;
use crate::redact::Redactor;

pub struct Lab<'a> {
    runner: &'a Runner,
    subjects: &'a [Subject],
    runtime: &'a Runtime,
}

impl Runner {
    /// Does `work` once every target is up and has passed its controls.
    pub fn in_lab<T>(
        &self,
        subjects: &[Subject],
        runtime: &Runtime,
        work: impl FnOnce(&Lab<'_>) -> T,
    ) -> Result<T, Fault> {
        let ready = runtime.block_on(async {
            for subject in subjects {
                self.prepare(subject).await?;
                self.check(subject, None).await?;
            }
            Ok(())
        });
        let result = ready.map(|()| work(&Lab { runner: self, subjects, runtime }));
        let released: Vec<_> =
            subjects.iter().map(|subject| runtime.block_on(self.release(subject, false))).collect();
        result.and_then(|done| released.into_iter().collect::<Result<(), _>>().map(|()| done))
    }
}

impl Lab<'_> {
    /// The record, and the fault that left an attempt unjudged.
    pub fn run(&self, test: &Test) -> (TestRecord, Option<Fault>) {
        match self.subjects.iter().find(|subject| subject.declared.name == test.target.name) {
            Some(subject) => self.runtime.block_on(self.runner.run_test(subject, test)),
            None => (test.blank_record(), Some(Fault::fatal("its target is not connected"))),
        }
    }

    pub fn requests(&self) -> u64 {
        self.runner.budget.spend().requests
    }

    pub fn redactor(&self) -> &Redactor {
        &self.runner.policy.redactor
    }
}
