//! Spaces requests evenly, for `limits.rate`.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

use crate::config::Rate;

pub struct Pace {
    /// New calls queue here. The further requests of a call do not, since its time-out is running.
    pub line: tokio::sync::Mutex<()>,
    gap: Option<Duration>,
    next: Mutex<Instant>,
}

impl Pace {
    pub fn new(rate: Option<Rate>) -> Self {
        Self { line: Default::default(), gap: rate.map(|rate| rate.0), next: Mutex::new(Instant::now()) }
    }

    pub async fn wait(&self) {
        if let Some(turn) = self.take_turn().filter(|turn| *turn > Instant::now()) {
            tokio::time::sleep_until(turn).await;
        }
    }

    /// The moment from which one more request may go.
    pub fn take_turn(&self) -> Option<Instant> {
        let gap = self.gap?;
        let mut next = self.next.lock().unwrap_or_else(PoisonError::into_inner);
        let turn = Instant::now().max(*next);
        *next = turn + gap;
        Some(turn)
    }
}
