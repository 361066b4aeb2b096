//! The one meter that every paid call passes.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::config::Limits;
use crate::model::{Fault, FaultKind, Reply, Spend};

pub struct Budget {
    requests: Option<u64>,
    spend: Mutex<Spend>,
    /// Counts the requests of a run that is spread over several processes.
    shared_counter: Option<PathBuf>,
}

impl Budget {
    pub fn new(limits: &Limits, shared_counter: Option<PathBuf>) -> Self {
        Self { requests: limits.requests, spend: Mutex::default(), shared_counter }
    }

    /// Counts a request before it is sent, so that concurrent ones cannot overshoot.
    pub fn reserve(&self) -> Result<(), Fault> {
        let stop = |why: String| Fault::new(FaultKind::Stopped, why);
        let mut spend = self.lock();
        if let Some(limit) = self.requests {
            let used = match &self.shared_counter {
                Some(path) => count_up(path)
                    .map_err(|cause| stop(format!("cannot update {}: {cause}", path.display())))?,
                None => spend.requests,
            };
            if used >= limit {
                return Err(stop(format!(
                    "the budget of {limit} requests is spent: raise `limits.requests`"
                )));
            }
        }
        spend.requests += 1;
        Ok(())
    }

    pub fn settle(&self, reply: &Reply) {
        *self.lock() +=
            Spend { requests: 0, input_tokens: reply.input_tokens, output_tokens: reply.output_tokens };
    }

    pub fn spend(&self) -> Spend {
        *self.lock()
    }

    fn lock(&self) -> MutexGuard<'_, Spend> {
        self.spend.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Adds one to the number in a file, and returns the number before.
fn count_up(path: &Path) -> io::Result<u64> {
    std::fs::create_dir_all(crate::source::folder_of(path))?;
    let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    file.lock()?;
    let mut text = String::new();
    file.read_to_string(&mut text)?;
    let before: u64 = text.parse().unwrap_or(0);
    file.rewind()?;
    file.write_all((before + 1).to_string().as_bytes())?;
    Ok(before)
}
