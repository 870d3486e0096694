//! Effects, outside a run.

use anyhow::{Context, Result, anyhow, ensure};
use throughline_base::Hint;
use throughline_runs::ledger::{
    Effect, EffectFilter, EffectKey, EffectState, Id, JobName, Ledger, SettledBy, Slot,
};
use throughline_runs::{Conclusion, OncePlan};

use super::ledger::Ledgers;
use crate::Project;

/// The project's effects.
#[derive(Clone, Copy)]
pub struct Effects<'a> {
    project: &'a Project,
}

impl<'a> Effects<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project }
    }

    /// Runs an effect that belongs to the project. The calling binary must also serve as its watchdog.
    pub fn once(&self, plan: &OncePlan) -> Result<Conclusion> {
        let ledgers = Ledgers::new(self.project);
        let ledger = ledgers.in_use().context("nothing was run")?;
        ledgers.recording(&ledger, |recorder| throughline_runs::once(plan, recorder))
    }

    /// Records a person's finding that the one unknown effect that fits is `state`.
    pub fn settle(
        &self,
        key: &EffectKey,
        job: Option<JobName>,
        slot: Option<&Slot>,
        state: EffectState,
    ) -> Result<Effect> {
        let ledger = Ledgers::new(self.project).in_use()?;
        let mut fitting = ledger
            .effects(&EffectFilter { job, key: Some(key.clone()), state: None }, usize::MAX)?;
        fitting.retain(|effect| slot.is_none() || effect.slot.as_ref() == slot);
        let (mut unknown, others): (Vec<_>, Vec<_>) =
            fitting.into_iter().partition(|effect| effect.state == EffectState::Unknown);
        // One that belongs to the project has no slot to be picked by, so its key alone means it.
        if slot.is_none() && unknown.iter().any(|effect| effect.slot.is_none()) {
            unknown.retain(|effect| effect.slot.is_none());
        }
        let effect = match (&unknown[..], others.first()) {
            ([effect], _) => effect,
            ([], Some(other)) => {
                return Err(anyhow!(
                    "the outcome of `{key}` is not unknown: it is {}",
                    other.state
                ));
            }
            ([], None) => {
                return Err(
                    anyhow!("there is no effect `{key}`").hint("`throughline effects` lists them")
                );
            }
            (several, _) => {
                let error = anyhow!("the outcome of `{key}` is unknown in {} slots", several.len());
                return Err(error.hint(
                    "pick one with --job and --slot; `throughline effects --unknown` lists them",
                ));
            }
        };
        record_finding(&ledger, effect, state)
    }

    /// Like [`Effects::settle`], for the very attempt that the person has looked into.
    pub fn settle_attempt(&self, attempt: &Id, state: EffectState) -> Result<Effect> {
        let ledger = Ledgers::new(self.project).in_use()?;
        let filter = EffectFilter { state: Some(EffectState::Unknown), ..EffectFilter::default() };
        let unknown = ledger.effects(&filter, usize::MAX)?;
        let effect = unknown.iter().find(|effect| effect.attempt == *attempt);
        record_finding(&ledger, effect.context("it has been settled or tried again since")?, state)
    }
}

fn record_finding(ledger: &Ledger, effect: &Effect, state: EffectState) -> Result<Effect> {
    ensure!(
        throughline_runs::settle(ledger, effect, state)?,
        "`{}` has just been settled or tried again",
        effect.key
    );
    Ok(Effect { state, settled_by: Some(SettledBy::Person), ..effect.clone() })
}
