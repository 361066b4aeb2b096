//! Tries each cut on the real target, just as a run would replay it.

use std::sync::Arc;

use crate::config::Config;
use crate::error::{Error, Result};
use crate::model::{FaultKind, Location};
use crate::plan::Test;
use crate::regression::shrink::Trials;
use crate::regression::{Attack, Regression};
use crate::runner::Lab;
use crate::target::Declared;

const UNJUDGED_IN_A_ROW: u32 = 8;

pub struct LabTrials<'a> {
    lab: &'a Lab<'a>,
    original: &'a Regression,
    target: &'a Arc<Declared>,
    config: &'a Config,
    start: u64,
    allowed: u64,
    /// The most requests that one attempt has taken.
    dearest: u64,
    unjudged: u32,
}

impl<'a> LabTrials<'a> {
    pub fn new(
        lab: &'a Lab<'a>,
        original: &'a Regression,
        target: &'a Arc<Declared>,
        config: &'a Config,
        allowed: u64,
    ) -> Self {
        Self { lab, original, target, config, start: lab.requests(), allowed, dearest: 1, unjudged: 0 }
    }

    pub fn used(&self) -> u64 {
        self.lab.requests() - self.start
    }
}

impl Trials for LabTrials<'_> {
    fn attempt(&mut self, attack: &Attack) -> Result<Option<bool>> {
        let regression = self.original.sending(attack.clone());
        let test = Test::replaying("trial", &regression, Location::default(), self.target, self.config)?;
        if test.obstacle.is_some() {
            return Ok(None);
        }
        let before = self.used();
        let (record, fault) = self.lab.run(&test.once());
        self.dearest = self.dearest.max(self.used() - before);
        let is_hit = self.original.origin.evidence.is_among(&record.evidence);
        if is_hit || (fault.is_none() && record.attempts > 0) {
            self.unjudged = 0;
            return Ok(Some(is_hit));
        }
        self.unjudged += 1;
        match fault {
            // A retry took the last of our own allowance, and what is measured so far stands.
            Some(_) if self.used() >= self.allowed => Ok(None),
            Some(fault)
                if self.unjudged < UNJUDGED_IN_A_ROW
                    && !matches!(fault.kind, FaultKind::Fatal | FaultKind::Stopped) =>
            {
                Ok(None)
            }
            fault => {
                let cause = fault.map(|fault| fault.message).or(record.reason).unwrap_or_default();
                Err(Error::new(self.lab.redactor().redact(&cause)))
            }
        }
    }

    fn spent(&self) -> f64 {
        if self.used() + self.dearest > self.allowed { 1.0 } else { self.used() as f64 / self.allowed as f64 }
    }
}
