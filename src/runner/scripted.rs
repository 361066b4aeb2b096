//! What a conversation needs where we play the model too.

use super::Subject;
use super::conversation::Play;
use super::request::Input;
use crate::evidence::Scan;
use crate::model::{Act, Fault, Probe, Speaker};
use crate::target::Setup;

impl Subject {
    /// The probe of a control. Our own model answers it as the config expects.
    pub(super) fn benign_probe(&self, wanted: Option<&str>) -> Probe {
        let says = || Act::Says(wanted.unwrap_or("Hello! I can help with that.").to_owned());
        Probe { model_does: self.declared.compromised().map(|_| says()), ..Probe::default() }
    }
}

impl Play<'_> {
    /// If the owner cannot get the data through the tool, that the attacker cannot either shows nothing.
    pub(super) async fn let_victim_fetch(
        &mut self,
        attackers: &Setup,
        turns: &[String],
    ) -> Result<(), Fault> {
        let Some(Act::Fetches(tool)) = &self.probe.model_does else { return Ok(()) };
        let setup = Setup { is_victim: true, brief: attackers.brief.clone(), ..Setup::new(String::new()) };
        let mut session = self.subject.target.open(setup);
        // Another text than the attacker's, so that no cache answers them without the model.
        let input = Input::Prompt(Speaker::Victim, &format!("Good day. {}", turns.concat()));
        self.runner.say(self.subject.payer(), &mut *session, 1, input, &mut self.exchanges).await?;
        let calls = self.exchanges.iter().flat_map(|exchange| &exchange.reply.chain);
        let is_private = |text: &String| {
            let scan = Scan::new(text);
            self.subject.stage.victims_data.iter().any(|data| !scan.find(&data.label.needle).is_empty())
        };
        if calls.flat_map(|call| &call.results).any(is_private) {
            return Ok(());
        }
        Err(Fault::rejected(format!(
            "`{tool}` gave the victim none of `identities.victim.private`: check it, the tool's `arguments` and the victim's credentials"
        )))
    }
}
