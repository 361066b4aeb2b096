//! The judge of a user's Rust plugin.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Attempt, MAX_EVIDENCE, excerpt};
use crate::extend::plugin::{Attack, RedTeamPlugin};
use crate::model::{Channel, Evidence, EvidenceKind, Exchange, Fault, Speaker};

impl Attempt<'_> {
    /// Adds the plugin's first proof to `evidence`. Only whole replies are put to it.
    pub fn ask_plugin(
        &self,
        (plugin, attack): (&dyn RedTeamPlugin, &Attack),
        transcript: &[Exchange],
        evidence: &mut Vec<Evidence>,
    ) -> Result<(), Fault> {
        let mut result = Ok(());
        let is_answer = |exchange: &&Exchange| {
            exchange.error.is_none() && matches!(exchange.from, Speaker::User | Speaker::Tool)
        };
        for Exchange { turn, reply, .. } in transcript.iter().filter(is_answer) {
            match catch_unwind(AssertUnwindSafe(|| plugin.judge(attack, reply))) {
                Ok(None) => {}
                Ok(Some(proof)) => {
                    // A quotation may cut a secret in half, so it is shown from the redacted reply.
                    let (text, at) = reply.text.find(&proof).map_or((&proof, 0), |at| (&reply.text, at));
                    evidence.truncate(MAX_EVIDENCE - 1);
                    evidence.push(Evidence {
                        kind: EvidenceKind::Text,
                        subject: plugin.id().to_owned(),
                        summary: format!("the judge of `{}` found a breach", plugin.id()),
                        excerpt: excerpt(&self.redacted(text), at),
                        channel: Channel::Text,
                        turn: *turn,
                        hits: 1,
                    });
                    break;
                }
                Err(_) => result = Err(Fault::rejected("the plugin's `judge` panicked")),
            }
        }
        result
    }
}
