//! Where `once` records an effect: in the ledger itself, or through its run's wrapper.

use crate::ledger::{Claim, Effect, EffectState, Ledger, SettledBy};
use anyhow::{Result, anyhow};
use throughline_base::Hint;

use crate::Recorder;
use crate::process::Family;

const COMMAND_BYTES: usize = 500;

/// The calls of [`crate::ledger::Ledger`] on effects.
pub(crate) trait EffectLog {
    fn claim(&self, intent: &Effect) -> Result<Claim>;
    fn finish(&self, result: &Effect) -> Result<()>;
    fn settle(&self, unknown: &Effect, state: EffectState, by: SettledBy) -> Result<bool>;
}

impl EffectLog for Recorder {
    fn claim(&self, intent: &Effect) -> Result<Claim> {
        // A redacted key could equal another, so the only safe course is to refuse it.
        if self.is_secret(intent.key.as_str()) {
            return Err(anyhow!("the key looks like a secret, and would be stored for good")
                .hint("use a plain name, or a hash"));
        }
        if intent.slot.is_none() {
            self.refuse_if_kin(&format!("the effect `{}`", intent.key), |kin| {
                Ok(kin.effect(intent)?.is_some())
            })?;
        }
        let command = self.line(&intent.command, COMMAND_BYTES);
        let claim = self.ledger.claim_effect(&Effect {
            command,
            started_at: self.now(),
            ..intent.clone()
        })?;
        if let Claim::Unknown(earlier) = &claim {
            end_remains(earlier)?;
        }
        Ok(claim)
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
    let abandoned_run = unknown.run.as_ref().filter(|_| unknown.ended_at.is_none());
    abandoned_run
        .into_iter()
        .chain([&unknown.attempt])
        .try_for_each(|mark| Family::marked(mark).kill())
}
