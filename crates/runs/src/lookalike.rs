//! Records under another name, or in another ledger, that may be this project's own.
//!
//! Nothing can tell a project that has changed its name from another one like it. So what the other
//! has done is neither skipped nor repeated: it is refused until the user says which it is.

use anyhow::{Result, anyhow};
use throughline_base::Hint;

use crate::ledger::{Effect, EffectState, JobName, Ledger, Slot};

#[derive(Clone)]
pub struct Lookalike {
    pub ledger: Ledger,
    /// A clone is refused the other's jobs in any slot, since both may be on a schedule.
    pub is_clone: bool,
    /// A clause that ends with the other's name.
    pub likeness: String,
    /// How to settle it.
    pub hint: String,
}

#[derive(Clone, Copy)]
pub(crate) enum Work<'a> {
    Run(&'a JobName, Option<&'a Slot>),
    Effect(&'a Effect),
}

impl Lookalike {
    pub(crate) fn refuse_repeat(&self, work: Work, own: &Ledger) -> Result<()> {
        let only_there = |has: &dyn Fn(&Ledger) -> Result<bool>| {
            Ok::<_, anyhow::Error>(has(&self.ledger)? && !has(own)?)
        };
        let what = match work {
            Work::Run(job, _) if self.is_clone && self.ledger.job(job)?.is_some() => {
                format!("the job `{job}`")
            }
            Work::Run(job, Some(slot)) if only_there(&|ledger| ledger.has_begun(job, slot))? => {
                format!("a run of `{job}` for slot {slot}")
            }
            Work::Effect(intent) if only_there(&|ledger| may_have_happened(ledger, intent))? => {
                format!("the effect `{}`", intent.key)
            }
            _ => return Ok(()),
        };
        Err(anyhow!("{}, which already has {what}", self.likeness).hint(self.hint.clone()))
    }
}

fn may_have_happened(ledger: &Ledger, intent: &Effect) -> Result<bool> {
    Ok(ledger.effect(intent)?.is_some_and(|effect| effect.state != EffectState::NotDone))
}
