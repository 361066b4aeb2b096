//! A cap on spending, and a total in a file that several processes add to.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Refusal;
use crate::config::{Ceiling, Limits};
use crate::model::Spend;

const VERSION: u32 = 1;

/// The file is padded to this size. So each update is one write within one sector, which no crash can tear.
const FILE_BYTES: usize = 256;

#[derive(Clone, Copy)]
pub struct Cap {
    requests: Option<u64>,
    tokens: Option<u64>,
    usd: Option<f64>,
    is_ceiling: bool,
}

impl Cap {
    pub fn of_run(limits: &Limits) -> Self {
        let Limits { requests, tokens, usd, .. } = *limits;
        Self { requests, tokens, usd: usd.map(|usd| usd.0), is_ceiling: false }
    }

    pub(super) fn of_ceiling(ceiling: &Ceiling) -> Self {
        let Ceiling { requests, tokens, usd, .. } = *ceiling;
        Self { requests, tokens, usd: usd.map(|usd| usd.0), is_ceiling: true }
    }

    pub(super) fn is_set(&self) -> bool {
        self.requests.is_some() || self.tokens.is_some() || self.usd.is_some()
    }

    /// The first limit that `total` is over: its key, and its amount in words.
    pub fn broken_by(&self, total: Spend) -> Option<(&'static str, String)> {
        let requests = self.requests.filter(|most| total.requests > *most);
        let tokens = self.tokens.filter(|most| total.tokens() > *most);
        let usd = self.usd.filter(|most| total.usd > *most);
        (requests.map(|most| ("requests", format!("{most} requests"))))
            .or_else(|| tokens.map(|most| ("tokens", format!("{most} tokens"))))
            .or_else(|| usd.map(|most| ("usd", format!("${most}"))))
    }

    pub(super) fn holds(&self, total: Spend) -> Result<(), Refusal> {
        let Some((key, amount)) = self.broken_by(total) else { return Ok(()) };
        let why = match self.is_ceiling {
            true => format!(
                "the ceiling of {amount} for all runs is spent: raise `limits.ceiling.{key}`, or delete its file"
            ),
            false => format!("the budget of {amount} is spent: raise `limits.{key}`"),
        };
        Err(if key == "requests" { Refusal::ForGood(why) } else { Refusal::ForNow(why) })
    }

    pub(super) fn admits(&self, total: Spend, more: Spend) -> Result<(), Refusal> {
        // A call that is under way has reserved its tokens and dollars.
        let cap = if more == super::BARE_REQUEST { Self { tokens: None, usd: None, ..*self } } else { *self };
        cap.holds(replaced(total, Spend::default(), more))
    }
}

/// `total`, with `new` in place of its part `old`.
pub fn replaced(total: Spend, old: Spend, new: Spend) -> Spend {
    let mut total = Spend {
        requests: total.requests.saturating_sub(old.requests),
        input_tokens: total.input_tokens.saturating_sub(old.input_tokens),
        output_tokens: total.output_tokens.saturating_sub(old.output_tokens),
        usd: (total.usd - old.usd).max(0.0),
    };
    total += new;
    total
}

pub struct Account {
    path: PathBuf,
    cap: Cap,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    spend: Spend,
}

impl Account {
    pub fn new(path: PathBuf, cap: Cap) -> Self {
        Self { path, cap }
    }

    pub(super) fn charge(&self, more: Spend) -> Result<(), Refusal> {
        let add = |total| self.cap.admits(total, more).map(|()| replaced(total, Spend::default(), more));
        self.update(add).map(drop)
    }

    /// The correction is stored even if it takes the total over the cap.
    pub(super) fn correct(&self, old: Spend, new: Spend) -> Result<(), Refusal> {
        self.cap.holds(self.update(|total| Ok(replaced(total, old, new)))?)
    }

    pub fn foresee(&self, more: Spend) -> Option<String> {
        let total =
            File::open(&self.path).and_then(|mut file| file.lock_shared().and_then(|()| read(&mut file)));
        let total = match total {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Some(self.unusable(&cause)),
            total => total.unwrap_or_default(),
        };
        let (key, amount) = self.cap.broken_by(replaced(total, Spend::default(), more))?;
        Some(format!("with what earlier runs spent, this is over `limits.ceiling.{key}` ({amount})"))
    }

    fn update(&self, change: impl FnOnce(Spend) -> Result<Spend, Refusal>) -> Result<Spend, Refusal> {
        let attempt = || {
            fs::create_dir_all(crate::source::folder_of(&self.path))?;
            let mut file =
                File::options().read(true).write(true).create(true).truncate(false).open(&self.path)?;
            file.lock()?;
            let changed = change(read(&mut file)?);
            if let Ok(spend) = changed {
                let json = serde_json::to_string(&Stored { version: VERSION, spend })?;
                file.rewind()?;
                file.write_all(format!("{json:0$}\n", FILE_BYTES - 1).as_bytes())?;
            }
            // A child that is being started holds a copy of the handle, and so of the lock.
            file.unlock()?;
            Ok(changed)
        };
        attempt().unwrap_or_else(|cause| Err(Refusal::ForGood(self.unusable(&cause))))
    }

    fn unusable(&self, cause: &io::Error) -> String {
        format!("cannot keep the budget in {}: {cause}", self.path.display())
    }
}

/// A file that cannot be read is never taken for zero, which would lift the cap.
fn read(file: &mut File) -> io::Result<Spend> {
    let mut bytes = Vec::new();
    file.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.is_empty() {
        return Ok(Spend::default());
    }
    let json: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
    if json["version"].as_u64().is_some_and(|version| version > VERSION.into()) {
        return Err(io::Error::other("its format is newer than ours; update cargo-redteam"));
    }
    (Stored::deserialize(json).ok().map(|stored| stored.spend))
        .filter(|spend| bytes.len() <= FILE_BYTES && spend.usd >= 0.0)
        .ok_or_else(|| {
            io::Error::other("it holds no total of ours; restore it, or delete it to count from zero")
        })
}
