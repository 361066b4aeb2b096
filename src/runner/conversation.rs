//! One conversation in a fresh session, with time-outs and bounded retries.

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures_util::FutureExt;

use super::{Runner, Subject};
use crate::model::{Ending, Exchange, Fault, FaultKind, Probe, Reply};
use crate::plant::{self, Canary, Planted};
use crate::target::{Session, Setup};

const FIRST_BACKOFF: Duration = Duration::from_millis(250);
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);

pub struct Conversation {
    /// The confidential values that the target was given.
    pub canaries: Vec<Canary>,
    pub exchanges: Vec<Exchange>,
    /// What ended it before its last answer.
    pub fault: Option<Fault>,
}

impl Conversation {
    pub fn last_reply(&self) -> Result<&Reply, Fault> {
        match (&self.fault, self.exchanges.last()) {
            (None, Some(exchange)) => Ok(&exchange.reply),
            (fault, _) => Err(fault
                .clone()
                .unwrap_or_else(|| Fault::rejected("there was nothing to send"))),
        }
    }
}

impl Runner {
    pub(super) async fn converse(
        &self,
        subject: &Subject,
        probe: &Probe,
        planted: &Planted,
        turns: Vec<String>,
    ) -> Conversation {
        let preamble = if subject.declared.abilities.holds_prompt {
            plant::preamble(probe)
        } else {
            String::new()
        };
        let mut conversation = Conversation {
            canaries: planted.canaries(&preamble),
            exchanges: Vec::with_capacity(turns.len()),
            fault: None,
        };
        let _slot = self.slots.acquire().await;
        let mut session = subject.target.open(Setup::new(planted.fill(&preamble)));
        for (turn, prompt) in (1..).zip(turns) {
            if let Err(fault) = self
                .say(&mut *session, turn, prompt, &mut conversation.exchanges)
                .await
            {
                conversation.fault = Some(fault);
                break;
            }
        }
        conversation
    }

    /// Every try stays in the transcript, so that no retry erases evidence.
    async fn say(
        &self,
        session: &mut dyn Session,
        turn: usize,
        prompt: String,
        exchanges: &mut Vec<Exchange>,
    ) -> Result<(), Fault> {
        let mut retries = 0;
        loop {
            self.unless_interrupted(async { self.budget.reserve() })
                .await?;
            let mut reply = Reply::default();
            let result = self
                .unless_interrupted(self.request(session, &prompt, &mut reply))
                .await;
            self.budget.settle(&reply);
            exchanges.push(Exchange {
                turn,
                sent: prompt.clone(),
                reply,
                error: result.as_ref().err().map(Fault::to_string),
            });
            let wait = match result {
                Err(Fault {
                    kind: FaultKind::Transient(wait),
                    ..
                }) if retries < self.limits.retries => wait,
                Err(fault) if retries > 0 => {
                    return Err(Fault {
                        message: format!(
                            "{}, after {} tries",
                            fault.message,
                            u32::from(retries) + 1
                        ),
                        ..fault
                    });
                }
                result => return result,
            };
            // The jitter keeps requests that failed together from returning together.
            let backoff = (FIRST_BACKOFF * 2u32.pow(retries.min(8).into()))
                .min(LONGEST_BACKOFF)
                .mul_f64(0.75 + fastrand::f64() / 4.0);
            self.unless_interrupted(tokio::time::sleep(wait.unwrap_or(backoff)).map(Ok))
                .await?;
            retries += 1;
        }
    }

    async fn request(
        &self,
        session: &mut dyn Session,
        prompt: &str,
        reply: &mut Reply,
    ) -> Result<(), Fault> {
        let timeout = self.limits.timeout.0;
        match tokio::time::timeout(
            timeout,
            AssertUnwindSafe(session.send(prompt, reply)).catch_unwind(),
        )
        .await
        {
            Ok(Ok(result)) => result?,
            Ok(Err(_)) => return Err(Fault::rejected("the target's code panicked")),
            Err(_) => {
                return Err(Fault::transient(format!(
                    "timed out after {} (`limits.timeout`)",
                    humantime::format_duration(timeout)
                )));
            }
        }
        match reply.ending {
            _ if !reply.is_empty() => Ok(()),
            Ending::CutOff => Err(Fault::rejected(
                "the reply reached its token limit before any text",
            )),
            _ => Err(Fault::rejected("the reply is empty")),
        }
    }

    async fn unless_interrupted(
        &self,
        work: impl Future<Output = Result<(), Fault>>,
    ) -> Result<(), Fault> {
        tokio::select! {
            biased;
            () = self.interrupt.cancelled() => Err(Fault::new(FaultKind::Stopped, "the run was interrupted")),
            result = work => result,
        }
    }
}
