//! The effects that decide whether a run can succeed.

use std::collections::BTreeMap;

use jiff::SignedDuration;

use super::RunPlan;
use crate::ledger::{Effect, EffectKey, EffectState, History, Ledger, NewRun};
use crate::mailbox::Terms;
use crate::once;

/// A start that follows an effect more closely than this is a duplicate, and rightly skips it.
const DUPLICATE_SPAN: SignedDuration = SignedDuration::from_mins(30);

/// An effect that the job declared or the run asked for.
pub(super) struct Expected {
    pub(super) effect: Effect,
    /// An earlier success did it, and no slot will ever make its key new again.
    pub(super) is_used_up: bool,
}

/// How each effect that this run was to have now stands. One that cannot be read is unknown.
pub(super) fn expected(
    plan: &RunPlan,
    run: &NewRun,
    history: &History,
    mut asked: BTreeMap<EffectKey, Terms>,
    ledger: &Ledger,
) -> Vec<Expected> {
    let inherited = history.effects.iter().filter(|effect| {
        effect.state != EffectState::Done && run.slot.is_some() && effect.slot == run.slot
    });
    for key in plan.effects.iter().map(|it| &it.key).chain(inherited.map(|it| &it.key)) {
        asked.insert(key.clone(), Terms::default());
    }
    let last_success = ledger.last_success(&run.job.name).ok().flatten().and_then(|it| it.ended_at);
    let look_up = |(key, terms): (EffectKey, Terms)| {
        let slot = if terms.for_good { None } else { run.slot.clone() };
        let like = Effect {
            job: Some(run.job.name.clone()),
            slot,
            ..once::intent(key, run.id.clone(), &[])
        };
        let effect = match ledger.effect(&like) {
            Ok(Some(effect)) => effect,
            Ok(None) => Effect { state: EffectState::NotDone, ..like },
            Err(_) => Effect { state: EffectState::Unknown, ..like },
        };
        let is_used_up = effect.state == EffectState::Done
            && effect.slot.is_none()
            && !terms.for_good
            && !names_one_thing(&effect.key)
            && last_success.is_some_and(|success| effect.started_at <= success)
            && run.at.duration_since(effect.started_at) > DUPLICATE_SPAN;
        Expected { effect, is_used_up }
    };
    asked.into_iter().map(look_up).collect()
}

/// An unknown effect that this run would meet and could not settle, so that it cannot succeed.
///
/// `has_answer` runs a declared effect's verification, and says whether it could tell.
pub(super) fn in_the_way<'a>(
    plan: &RunPlan,
    run: &NewRun,
    history: &'a History,
    has_answer: impl Fn(&str) -> bool,
) -> Option<&'a Effect> {
    if plan.force || plan.verify.is_some() {
        return None;
    }
    let is_unchanged = history.runs.first().is_some_and(|last| last.command == run.command);
    let mut unknown =
        history.effects.iter().filter(|it| it.state == EffectState::Unknown && it.slot == run.slot);
    unknown.find(|effect| match plan.effects.iter().find(|it| it.key == effect.key) {
        Some(declared) => !declared.verify.as_deref().is_some_and(&has_answer),
        // A command that has changed may bring a `--verify`.
        None => {
            is_unchanged
                && effect.has_verify == Some(false)
                && (run.slot.is_some() || !names_one_thing(&effect.key))
        }
    })
}

/// Whether a key holds a number, a date or a hash, so that a later run will ask for another.
fn names_one_thing(key: &EffectKey) -> bool {
    key.as_str().split(|c: char| !c.is_alphanumeric()).any(|word| {
        word.starts_with(char::is_numeric) || word.matches(char::is_numeric).count() > 2
    })
}
