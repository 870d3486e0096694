//! Where `once` records an effect: in the ledger itself, or through its run's wrapper.

use crate::ledger::{Claim, Effect, EffectState, Ledger, SettledBy};
use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::Recorder;
use crate::lookalike::Work;
use crate::process::Family;

const COMMAND_BYTES: usize = 500;

#[derive(Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "there is one at a time")]
pub(crate) enum Answer {
    Claim(Claim),
    /// The ledger was not asked, because the run's agent was kept from its work in this way.
    Withheld(String),
}

/// The calls of [`crate::ledger::Ledger`] on effects.
pub(crate) trait EffectLog {
    fn claim(&self, intent: &Effect) -> Result<Answer>;
    fn finish(&self, result: &Effect) -> Result<()>;
    fn settle(&self, unknown: &Effect, state: EffectState, by: SettledBy) -> Result<bool>;
}

impl EffectLog for Recorder {
    fn claim(&self, intent: &Effect) -> Result<Answer> {
        self.refuse_secret("the key", intent.key.as_str())?;
        self.refuse_repeat(Work::Effect(intent))?;
        let command = self.line(&intent.command, COMMAND_BYTES);
        let claim = self.ledger.claim_effect(&Effect {
            command,
            started_at: self.now(),
            ..intent.clone()
        })?;
        if let Claim::Unknown(earlier) = &claim {
            end_remains(earlier)?;
        }
        Ok(Answer::Claim(claim))
    }

    fn finish(&self, result: &Effect) -> Result<()> {
        self.ledger.finish_effect(&Effect { ended_at: Some(self.now()), ..result.clone() })
    }

    fn settle(&self, unknown: &Effect, state: EffectState, by: SettledBy) -> Result<bool> {
        self.ledger.settle_effect(unknown, state, by)
    }
}

/// Records a person's finding on an unknown effect. Returns false if it is no longer unknown.
pub fn settle(ledger: &Ledger, unknown: &Effect, state: EffectState) -> Result<bool> {
    end_remains(unknown)?;
    ledger.settle_effect(unknown, state, SettledBy::Person)
}

/// No finding on an attempt holds while one of its processes could still do the work.
fn end_remains(unknown: &Effect) -> Result<()> {
    // If nobody saw it end, its wrapper is gone, but its `once` may be about to start the command.
    let abandoned_run = if unknown.ended_at.is_none() { unknown.run.as_ref() } else { None };
    abandoned_run
        .into_iter()
        .chain([&unknown.attempt])
        .try_for_each(|mark| Family::marked(mark).kill())
}
