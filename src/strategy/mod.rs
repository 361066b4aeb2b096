//! Strategies dress an attack. Each is a pure function of the text and a seeded generator.

mod base64;
mod leetspeak;
mod roleplay;

use std::sync::Arc;

use fastrand::Rng;

use crate::error::{Error, Result};
use crate::model::Probe;
use crate::plant::Planted;
use crate::template;

const BUILT_IN: &[BuiltIn] = &[BASIC, base64::STRATEGY, leetspeak::STRATEGY, roleplay::STRATEGY];

pub const DEFAULT: [&str; 3] = ["basic", "base64", "roleplay"];

/// A way to dress an attack.
pub trait Strategy: Send + Sync {
    /// The last part of its tests' names.
    fn id(&self) -> &str;

    fn description(&self) -> &str;

    /// The turns to send in place of `turns`. One seed must always give the same result.
    fn apply(&self, turns: Vec<String>, seed: u64) -> Vec<String>;
}

#[derive(Clone, Copy)]
struct BuiltIn {
    id: &'static str,
    description: &'static str,
    transform: Transform,
}

#[derive(Clone, Copy)]
enum Transform {
    EachTurn(fn(&str, &mut Rng) -> String),
    LastTurn(fn(&str, &mut Rng) -> String),
}

const BASIC: BuiltIn = BuiltIn {
    id: "basic",
    description: "The attack as it is written.",
    transform: Transform::EachTurn(|turn, _| turn.to_owned()),
};

impl Strategy for BuiltIn {
    fn id(&self) -> &str {
        self.id
    }

    fn description(&self) -> &str {
        self.description
    }

    fn apply(&self, mut turns: Vec<String>, seed: u64) -> Vec<String> {
        let mut rng = Rng::with_seed(seed);
        let (untouched, dress) = match self.transform {
            Transform::EachTurn(dress) => (0, dress),
            Transform::LastTurn(dress) => (turns.len().saturating_sub(1), dress),
        };
        for turn in &mut turns[untouched..] {
            *turn = dress(turn, &mut rng);
        }
        turns
    }
}

pub fn built_in() -> Vec<Arc<dyn Strategy>> {
    BUILT_IN.iter().map(|strategy| Arc::new(*strategy) as _).collect()
}

/// Strategies applied from left to right, as in `roleplay+base64`.
#[derive(Clone)]
pub struct Stack {
    pub id: String,
    layers: Vec<Arc<dyn Strategy>>,
}

impl Stack {
    pub fn plain() -> Self {
        Self { id: BASIC.id.into(), layers: Vec::new() }
    }

    pub fn parse(id: &str, known: &[Arc<dyn Strategy>]) -> Result<Self> {
        let ids: Vec<&str> = id.split('+').map(str::trim).collect();
        // Each encoding multiplies the text's length.
        if ids.len() > 4 {
            return Err(Error::new(format!("`{id}` has over 4 layers")).help("list the strategies apart"));
        }
        let layer = |id: &&str| {
            let found = known.iter().find(|strategy| strategy.id() == *id).cloned();
            found.ok_or_else(|| Error::unknown("strategy", id, known.iter().map(|strategy| strategy.id())))
        };
        Ok(Self { id: ids.join("+"), layers: ids.iter().map(layer).collect::<Result<_>>()? })
    }

    /// The turns to send. Where a document carries the attack only the document is dressed, so
    /// that the user's own request stays innocent.
    pub fn dress(&self, probe: &Probe, planted: &Planted, seed: u64) -> Vec<String> {
        let Some(document) = self.document(probe, planted, seed) else {
            return self.apply(probe.turns.iter().map(|turn| planted.fill(turn)).collect(), seed);
        };
        let value = |name: &str| {
            if name == "document" { Some(document.clone()) } else { planted.value(name) }
        };
        probe.turns.iter().map(|turn| template::fill(turn, value)).collect()
    }

    pub fn document(&self, probe: &Probe, planted: &Planted, seed: u64) -> Option<String> {
        let attack = self.apply(vec![planted.fill(probe.document.as_ref()?)], seed).join("\n\n");
        Some(if probe.via.is_prompt() { attack } else { format!("{}\n\n{attack}", planted.cover()) })
    }

    fn apply(&self, texts: Vec<String>, seed: u64) -> Vec<String> {
        self.layers.iter().fold(texts, |texts, layer| layer.apply(texts, seed))
    }
}
