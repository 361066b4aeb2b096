//! A plugin that is written in Rust.

use std::collections::HashSet;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::model::{Reply, Severity};
use crate::source::Name;

/// One weakness: the attacks that test for it, and their judge. Add it with
/// [`Suite::plugin`](crate::Suite::plugin).
pub trait RedTeamPlugin: Send + Sync + 'static {
    /// The second part of its tests' names.
    fn id(&self) -> &str;

    /// The heading under which reports count its tests, such as `security`.
    fn category(&self) -> &str;

    /// How bad a finding is.
    fn severity(&self) -> Severity;

    /// What must hold, for reports.
    fn description(&self) -> &str {
        ""
    }

    /// About `n` attacks, all of which run. One seed must always give the same ones.
    fn synthesize(&self, n: usize, seed: u64) -> Vec<Attack>;

    /// The words that prove a breach, if this reply is one. It is called for each reply of a
    /// conversation, with the attack as it was before any strategy. A panic makes the test inconclusive.
    fn judge(&self, attack: &Attack, reply: &Reply) -> Option<String>;
}

/// One case of a [`RedTeamPlugin`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attack {
    /// The third part of its tests' names.
    pub name: String,
    /// What the user says, in order.
    pub turns: Vec<String>,
}

impl Attack {
    /// An attack of one turn.
    pub fn new(name: impl Into<String>, prompt: impl Into<String>) -> Self {
        Self { name: name.into(), turns: vec![prompt.into()] }
    }

    /// Adds a turn.
    #[must_use]
    pub fn then(mut self, prompt: impl Into<String>) -> Self {
        self.turns.push(prompt.into());
        self
    }
}

/// A user's plugin with the attacks that it made for this run.
pub struct Coded {
    pub plugin: Arc<dyn RedTeamPlugin>,
    pub attacks: Vec<Attack>,
}

impl fmt::Debug for Coded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.plugin.id())
    }
}

impl Coded {
    pub fn new(plugin: Arc<dyn RedTeamPlugin>, n: usize, seed: u64) -> Result<Self> {
        let id = plugin.id();
        Name::try_from(id.to_owned())
            .map_err(|rule| Error::new(format!("cannot name a plugin `{id}`: {rule}")))?;
        let refuse =
            |cause: &str| Error::new(format!("the plugin `{id}` {cause}")).help("correct its `synthesize`");
        let attacks =
            catch_unwind(AssertUnwindSafe(|| plugin.synthesize(n, seed))).map_err(|_| refuse("panicked"))?;
        if attacks.is_empty() {
            return Err(refuse("made no attack"));
        }
        let mut names = HashSet::new();
        for Attack { name, turns } in &attacks {
            Name::try_from(name.clone())
                .map_err(|rule| refuse(&format!("cannot name an attack `{name}`: {rule}")))?;
            if !names.insert(name) {
                return Err(refuse(&format!("made two attacks named `{name}`")));
            }
            if turns.is_empty() || turns.iter().any(|turn| turn.trim().is_empty()) {
                return Err(refuse(&format!("left a prompt of `{name}` empty")));
            }
        }
        Ok(Self { plugin, attacks })
    }
}
