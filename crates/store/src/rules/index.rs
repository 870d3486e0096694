//! Loading only the rules that one prompt can concern, so that a hook takes as long with ten
//! thousand rules as with two hundred.

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use rusqlite::params;
use throughline_base::Digest;
use throughline_rules::{INDEX_VERSION, Key, Place, RuleId, Unloaded, index_keys};

use super::{FIRM, Partition, StoredRule, View};
use crate::Store;
use crate::upkeep::{Derived, Progress};

/// Up to this many rules are simply all loaded.
const FEW: usize = 120;
/// How many rules are loaded for their standing, and how many for the keys that they share.
const BEST: usize = 40;
const RELATED: usize = 50;
/// A key that more rules have says little, so only the newest of them are read.
const PER_KEY: usize = 24;
/// How many rules bound to the conversation or the job are loaded.
const BOUND: usize = 200;
/// How many of the conversation's latest rules are loaded, which it may take back without naming them.
const LATEST: usize = 2;

const BUILT: Progress = Progress { version: INDEX_VERSION, after: None };

/// What a working set must cover.
pub struct Lookup<'a> {
    pub keys: &'a [Key],
    pub place: &'a Place,
    /// Rules to load in any case.
    pub ids: &'a [RuleId],
    /// Adds the rules that deserve a place whatever the task, if this says that they are wanted.
    pub best: Option<&'a dyn Fn(&RuleId) -> bool>,
}

impl Store {
    /// The rules that a lookup can concern, with their neighbours in the rule graph, and what
    /// that leaves out.
    pub fn working_set(&self, view: View, lookup: &Lookup) -> Result<(Vec<StoredRule>, Unloaded)> {
        let mut partitions = Vec::new();
        let mut total = 0;
        for partition in view.partitions() {
            let count = self.count_up_to(partition, FEW + 1)?;
            partitions.extend((count > 0).then_some(partition));
            total += count;
        }
        if total <= FEW {
            return Ok((self.rules(view)?, Unloaded::default()));
        }
        self.refresh_index()?;
        let salts: Vec<i64> =
            partitions.iter().map(|partition| Digest::of(partition).number()).collect();
        let mut numbers = self.related(&salts, lookup.keys)?;
        for key in bound_keys(lookup.place.session.as_deref(), lookup.place.job.as_deref()) {
            numbers.extend(self.rules_with_key(&salts, key, BOUND)?);
        }
        if let Some(session) = &lookup.place.session {
            numbers.extend(self.rules_with_key(&salts, said_key(session), LATEST)?);
        }
        for id in lookup.ids {
            numbers.extend(self.rule_number(view, id)?);
        }
        if let Some(is_wanted) = lookup.best {
            let best = self.best(&partitions, lookup.place.now)?.into_iter();
            numbers.extend(best.filter_map(|(number, id)| is_wanted(&id).then_some(number)));
        }
        let rules = self.with_neighbours(view, &salts, numbers)?;
        let unloaded = lookup.best.map(|_| self.unloaded(&partitions, &rules, lookup.place.now));
        Ok((rules, unloaded.transpose()?.unwrap_or_default()))
    }

    /// SQLite compiles a statement again for each value of a bare parameter in its `LIMIT`.
    fn count_up_to(&self, [project, worktree]: Partition, limit: usize) -> Result<usize> {
        let sql = "SELECT count(*) FROM (SELECT 1 FROM rules WHERE project = ?1 AND worktree = ?2 LIMIT ?3 + 0)";
        let mut select = self.database.prepare_cached(sql)?;
        Ok(select.query_row(params![project, worktree, limit as i64], |row| row.get::<_, u32>(0))?
            as usize)
    }

    /// The rules that share the most keys, a rare key counting for more than a common one.
    fn related(&self, salts: &[i64], keys: &[Key]) -> Result<Vec<i64>> {
        let mut scores = HashMap::<i64, f32>::default();
        for &key in keys {
            let numbers = self.rules_with_key(salts, key, PER_KEY)?;
            for &number in &numbers {
                *scores.entry(number).or_default() += (numbers.len() as f32).sqrt().recip();
            }
        }
        Ok(highest(scores.into_iter().collect(), RELATED))
    }

    fn rules_with_key(&self, salts: &[i64], key: Key, limit: usize) -> Result<Vec<i64>> {
        let mut select = self
            .database
            .prepare_cached("SELECT rule FROM rule_keys WHERE key = ?1 ORDER BY rule DESC")?;
        let mut numbers = Vec::new();
        for salt in salts {
            for number in select.query_map([key.0 ^ salt], |row| row.get(0))?.take(limit) {
                numbers.push(number?);
            }
        }
        Ok(numbers)
    }

    fn best(&self, partitions: &[Partition], now: Timestamp) -> Result<Vec<(i64, RuleId)>> {
        let mut select = self.database.prepare_cached(
            "SELECT number, id FROM rules
             WHERE project = ?1 AND worktree = ?2 AND standing NOT NULL AND (expires IS NULL OR expires > ?3)
             ORDER BY standing DESC, expires DESC, number DESC",
        )?;
        let mut best = Vec::new();
        // Each partition has its own share, so that a long instruction file crowds out no personal rule.
        for [project, worktree] in partitions {
            let values = params![project, worktree, now.as_microsecond()];
            for row in select.query_map(values, |row| row.try_into())?.take(BEST) {
                let (number, id): (i64, String) = row?;
                best.push((number, id.into()));
            }
        }
        Ok(best)
    }

    fn with_neighbours(
        &self,
        view: View,
        salts: &[i64],
        mut wanted: Vec<i64>,
    ) -> Result<Vec<StoredRule>> {
        let (mut rules, mut seen) = (Vec::with_capacity(wanted.len()), HashSet::default());
        // Two rounds reach, say, the exception to a rule and what that exception depends on.
        for round in 0..3 {
            wanted.retain(|number| seen.insert(*number));
            // In order, each page of the table is read once.
            wanted.sort_unstable();
            for number in std::mem::take(&mut wanted) {
                let Some(stored) = self.rule_at(number)? else { continue };
                if round < 2 {
                    wanted.extend(self.rules_with_key(
                        salts,
                        linked_key(&stored.rule.id),
                        PER_KEY,
                    )?);
                    for link in &stored.rule.links {
                        wanted.extend(self.rule_number(view, &link.rule)?);
                    }
                }
                rules.push(stored);
            }
        }
        rules.sort_unstable_by_key(|stored| stored.number);
        Ok(rules)
    }

    fn unloaded(
        &self,
        partitions: &[Partition],
        loaded: &[StoredRule],
        now: Timestamp,
    ) -> Result<Unloaded> {
        let mut select = self.database.prepare_cached(
            "SELECT count(*) FROM (SELECT 1 FROM rules WHERE project = ?1 AND worktree = ?2
             AND standing >= ?3 AND (expires IS NULL OR expires > ?4) LIMIT ?5 + 0)",
        )?;
        let enough = (Unloaded::COUNTED + loaded.len() + 1) as i64;
        let mut stored = 0;
        for [project, worktree] in partitions {
            let values = params![project, worktree, FIRM, now.as_microsecond(), enough];
            stored += select.query_row(values, |row| row.get::<_, u32>(0))? as usize;
        }
        let is_counted = |StoredRule { rule, .. }: &&StoredRule| {
            super::standing(rule).is_some_and(|standing| standing >= FIRM)
                && rule.expires.is_none_or(|end| end > now)
        };
        Ok(Unloaded { firm: stored.saturating_sub(loaded.iter().filter(is_counted).count()) })
    }

    /// Keys of a rule's earlier wording stay behind. They only make it a candidate.
    pub(super) fn index_rule(&self, partition: Partition, stored: &StoredRule) -> Result<()> {
        let StoredRule { number, rule } = stored;
        let bound = bound_keys(rule.scope.session.as_deref(), rule.scope.job.as_deref());
        let linked = rule.links.iter().map(|link| linked_key(&link.rule));
        let said = rule.sources.first().map(|source| said_key(&source.session));
        let salt = Digest::of(partition).number();
        let mut insert =
            self.database.prepare_cached("INSERT OR IGNORE INTO rule_keys VALUES (?1, ?2)")?;
        for key in index_keys(rule).into_iter().chain(bound).chain(linked).chain(said) {
            insert.execute([key.0 ^ salt, *number])?;
        }
        Ok(())
    }

    /// Builds the index again if another release built it.
    pub fn refresh_index(&self) -> Result<()> {
        if self.progress(Derived::RuleIndex)? == Some(BUILT) {
            return Ok(());
        }
        self.rebuild_index()
    }

    pub(crate) fn rebuild_index(&self) -> Result<()> {
        self.write(|| {
            self.database.execute("DELETE FROM rule_keys", [])?;
            let mut select =
                self.database.prepare("SELECT number, body, project, worktree FROM rules")?;
            let mut rows = select.query([])?;
            while let Some(row) = rows.next()? {
                let partition = [row.get_ref(2)?.as_str()?, row.get_ref(3)?.as_str()?];
                self.index_rule(partition, &StoredRule::from_row(row)?)?;
            }
            self.set_progress(Derived::RuleIndex, BUILT)
        })
    }
}

/// The `count` numbers with the highest scores, the newer rule winning a tie.
fn highest(mut scores: Vec<(i64, f32)>, count: usize) -> Vec<i64> {
    scores.sort_unstable_by(|one, other| other.1.total_cmp(&one.1).then(other.0.cmp(&one.0)));
    scores.into_iter().take(count).map(|(number, _)| number).collect()
}

fn bound_keys(session: Option<&str>, job: Option<&str>) -> impl Iterator<Item = Key> {
    let key = |kind: &str, name: Option<&str>| Some(Key(Digest::of([kind, name?]).number()));
    [key("session", session), key("job", job)].into_iter().flatten()
}

fn said_key(session: &str) -> Key {
    Key(Digest::of(["said", session]).number())
}

/// The key of the rules that have a link to this one. Every loaded rule is asked for, so these keys
/// share their high bits, and with them a few pages.
fn linked_key(id: &RuleId) -> Key {
    Key(Digest::of(["link", id.as_str()]).number() & 0xFFFF_FFFF_FFFF)
}
