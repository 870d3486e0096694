//! Claiming an effect, recording its result, and settling one whose result is unknown.
//!
//! ```text
//! (none) or not-done ──claim──▶ running ──▶ done, not-done or unknown
//!                               unknown ──settle──▶ done or not-done
//! ```

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use crate::ledger::backend::{Access, Presence, Transaction};
use crate::ledger::sql::{bind, values};
use crate::ledger::{Effect, EffectKey, EffectState, Id, JobName, Lapsed, Ledger, SettledBy};

/// The answer to [`Ledger::claim_effect`].
#[derive(Debug, Serialize, Deserialize)]
pub enum Claim {
    /// The intent is durable, and the caller alone may now run the command.
    Granted,
    Done(Effect),
    UnderWay(Effect),
    Unknown(Effect),
    /// Unknown, and its runner may still be connected past its lease. It may wake up and finish the
    /// command, so finding that the effect has not happened yet proves nothing.
    Frozen(Effect),
}

/// Which effects to list.
#[derive(Clone, Debug, Default)]
pub struct EffectFilter {
    pub job: Option<JobName>,
    pub key: Option<EffectKey>,
    pub state: Option<EffectState>,
}

impl Ledger {
    /// Records `intent`, an effect in the state `Running`, unless it has or may have happened.
    pub fn claim_effect(&self, intent: &Effect) -> Result<Claim> {
        self.write_effect(intent, |transaction| {
            self.require_hold(transaction)?;
            let earlier = self.find_effect(transaction, intent)?;
            if let Some((effect, holder)) =
                earlier.filter(|(effect, _)| effect.state != EffectState::NotDone)
            {
                return self.claim_after(transaction, intent, effect, holder.as_ref());
            }
            let row = intent.to_values(&self.project, Some(&self.holder));
            transaction.insert(Effect::INSERT_INTO, &[row], Effect::REPLACE_ON_CONFLICT)?;
            Ok(Claim::Granted)
        })
    }

    fn claim_after(
        &self,
        transaction: &mut dyn Transaction,
        intent: &Effect,
        mut effect: Effect,
        holder: Option<&Id>,
    ) -> Result<Claim> {
        if effect.state == EffectState::Done {
            return Ok(Claim::Done(effect));
        }
        if effect.state == EffectState::Running && effect.attempt == intent.attempt {
            return Ok(Claim::Granted);
        }
        let presence = match holder {
            Some(holder) if effect.ended_at.is_none() => transaction.presence(holder)?,
            _ => Presence::Gone,
        };
        if effect.state == EffectState::Running {
            if presence == Presence::Present {
                return Ok(Claim::UnderWay(effect));
            }
            effect.state = EffectState::Unknown;
            self.update_effect(transaction, &effect, EffectState::Running)?;
        }
        Ok(if presence == Presence::Silent {
            Claim::Frozen(effect)
        } else {
            Claim::Unknown(effect)
        })
    }

    /// Records the `result` of a claim: the intent, with its state, exit code and end filled in.
    pub fn finish_effect(&self, result: &Effect) -> Result<()> {
        self.write_effect(result, |transaction| {
            let recorded = self.find_effect(transaction, result)?.is_some_and(|(effect, _)| {
                effect.attempt == result.attempt
                    && effect.state == result.state
                    && effect.ended_at.is_some()
            });
            if recorded {
                return Ok(());
            }
            self.require_hold(transaction)?;
            if !self.update_effect(transaction, result, EffectState::Running)? {
                bail!(Lapsed);
            }
            Ok(())
        })
    }

    /// Decides that an `unknown` effect is in the `state` done or not done.
    ///
    /// Returns false and changes nothing if it has been tried again or decided otherwise since it
    /// was read, because the finding is then out of date.
    pub fn settle_effect(
        &self,
        unknown: &Effect,
        state: EffectState,
        by: SettledBy,
    ) -> Result<bool> {
        let settled = Effect { state, settled_by: Some(by), ..unknown.clone() };
        self.write_effect(unknown, |transaction| {
            if by != SettledBy::Person {
                self.require_hold(transaction)?;
            }
            self.update_effect(transaction, &settled, EffectState::Unknown)?;
            let stored = self.find_effect(transaction, unknown)?;
            Ok(stored.is_some_and(|(effect, _)| {
                effect.attempt == settled.attempt && effect.state == state
            }))
        })
    }

    /// The recorded effect that has the same key and owner as `like`.
    pub(crate) fn effect(&self, like: &Effect) -> Result<Option<Effect>> {
        Ok(self.read(|transaction| self.find_effect(transaction, like))?.map(|(effect, _)| effect))
    }

    /// The latest effects, newest first.
    pub fn effects(&self, filter: &EffectFilter, limit: usize) -> Result<Vec<Effect>> {
        self.mark_abandoned()?;
        self.read(|transaction| self.select_effects(transaction, filter, limit))
    }

    pub(crate) fn select_effects(
        &self,
        transaction: &mut dyn Transaction,
        filter: &EffectFilter,
        limit: usize,
    ) -> Result<Vec<Effect>> {
        let sql = format!(
            "SELECT {} FROM effects WHERE project = $1 AND ($2 IS NULL OR job = $2) AND ($3 IS NULL OR key = $3) \
             AND ($4 IS NULL OR state = $4) ORDER BY started_at DESC, slot DESC, key LIMIT $5",
            Effect::COLUMNS
        );
        let limit = i64::try_from(limit).unwrap_or(i64::MAX);
        transaction.all(&sql, &values![self.project, filter.job, filter.key, filter.state, limit])
    }

    fn write_effect<T>(
        &self,
        effect: &Effect,
        work: impl FnMut(&mut dyn Transaction) -> Result<T>,
    ) -> Result<T> {
        self.transact(Access::WritePart { project: &self.project, part: &effect.lock_name() }, work)
    }

    fn find_effect(
        &self,
        transaction: &mut dyn Transaction,
        like: &Effect,
    ) -> Result<Option<(Effect, Option<Id>)>> {
        let sql =
            format!("SELECT {}, holder FROM effects WHERE {}", Effect::COLUMNS, Effect::IDENTITY);
        transaction.first(&sql, &like.identity(&self.project))
    }

    /// Stores `effect` if the ledger has the same attempt in the state `from`.
    fn update_effect(
        &self,
        transaction: &mut dyn Transaction,
        effect: &Effect,
        from: EffectState,
    ) -> Result<bool> {
        let mut parameters = effect.identity(&self.project).to_vec();
        let after = bind(
            &mut parameters,
            values![effect.state, effect.exit_code, effect.settled_by, effect.ended_at],
        );
        let before = bind(&mut parameters, values![effect.attempt, from]);
        let sql = format!(
            "UPDATE effects SET (state, exit_code, settled_by, ended_at) = {after} WHERE {} AND (attempt, state) = {before}",
            Effect::IDENTITY
        );
        Ok(transaction.execute(&sql, &parameters)? > 0)
    }
}
