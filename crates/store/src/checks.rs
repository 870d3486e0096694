//! The checks of rules.

use anyhow::Result;
use rusqlite::{OptionalExtension, Row, params};
use serde::{Deserialize, Serialize};
use throughline_checks::{Check, Keys};
use throughline_rules::RuleId;

use crate::Store;
use crate::columns::{from_name, name_of};
use crate::rules::View;

/// The checks that a worktree sees. A join in this order starts from the few checks, not the many rules.
const IN_VIEW: &str = "SELECT id, source, checks.body FROM checks CROSS JOIN rules ON number = rule
    WHERE project IN (?1, '') AND worktree IN (?2, '')";
const HAS_PREFIX: &str = "key BETWEEN ?3 AND ?3 || char(0x10FFFF)";

/// Where a rule's checks came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CheckSource {
    Wording,
    /// The user set them with flags.
    Hand,
    /// The rule's line in an instruction file pins them.
    Pin,
    /// The judge proposed them, and they passed its examples.
    Judge,
}

#[derive(Clone, Debug)]
pub struct StoredCheck {
    pub rule: RuleId,
    pub source: CheckSource,
    pub check: Check,
}

impl StoredCheck {
    /// There is none for a rule set to have no check, or for a check that a later release wrote.
    fn from_row(row: &Row) -> Result<Option<Self>> {
        let (rule, source) = (row.get::<_, String>(0)?.into(), from_name(row.get(1)?)?);
        let check = serde_json::from_str(row.get_ref(2)?.as_str()?).ok();
        Ok(check.map(|check| Self { rule, source, check }))
    }
}

impl Store {
    pub fn set_checks(&self, rule: i64, source: CheckSource, checks: &[Check]) -> Result<()> {
        self.database.prepare_cached("DELETE FROM checks WHERE rule = ?1")?.execute([rule])?;
        let mut rows: Vec<Option<&Check>> = checks.iter().map(Some).collect();
        if rows.is_empty() && source == CheckSource::Hand {
            rows.push(None);
        }
        for (position, check) in (0_i64..).zip(rows) {
            let (key, body) =
                (check.map(Check::key).unwrap_or_default(), serde_json::to_string(&check)?);
            let sql = "INSERT INTO checks VALUES (?1, ?2, ?3, ?4, ?5)";
            self.database.prepare_cached(sql)?.execute(params![
                rule,
                position,
                key,
                name_of(source)?,
                body
            ])?;
        }
        Ok(())
    }

    pub fn check_source(&self, rule: i64) -> Result<Option<CheckSource>> {
        let mut select =
            self.database.prepare_cached("SELECT source FROM checks WHERE rule = ?1")?;
        select.query_row([rule], |row| row.get(0)).optional()?.map(from_name).transpose()
    }

    pub fn checks_of(&self, rule: i64) -> Result<Vec<Check>> {
        let mut select =
            self.database.prepare_cached("SELECT '', source, body FROM checks WHERE rule = ?1")?;
        let rows = select.query_and_then([rule], StoredCheck::from_row)?;
        rows.filter_map(Result::transpose).map(|stored| Ok(stored?.check)).collect()
    }

    pub fn checks(&self, view: View) -> Result<Vec<StoredCheck>> {
        self.checks_where(view, "?3 = ''", "")
    }

    /// The checks that have one of these keys.
    pub fn checks_for(&self, view: View, keys: &Keys) -> Result<Vec<StoredCheck>> {
        let is_apart = |key: &&String| keys.prefix.is_none_or(|prefix| !key.starts_with(prefix));
        let listed = serde_json::to_string(&Vec::from_iter(keys.exact.iter().filter(is_apart)))?;
        let mut checks =
            self.checks_where(view, "key IN (SELECT value FROM json_each(?3))", &listed)?;
        if let Some(prefix) = keys.prefix {
            checks.extend(self.checks_where(view, HAS_PREFIX, prefix)?);
        }
        Ok(checks)
    }

    /// Whether a check whose key has this beginning `is_wanted`. It reads no further.
    pub fn has_check(
        &self,
        view: View,
        prefix: &str,
        is_wanted: impl Fn(&Check) -> bool,
    ) -> Result<bool> {
        let mut select = self.database.prepare_cached(&format!("{IN_VIEW} AND {HAS_PREFIX}"))?;
        let values = [view.project.as_str(), &view.worktree.to_string_lossy(), prefix];
        for stored in select.query_and_then(values, StoredCheck::from_row)? {
            if stored?.is_some_and(|stored| is_wanted(&stored.check)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn checks_where(&self, view: View, condition: &str, value: &str) -> Result<Vec<StoredCheck>> {
        let mut select = self.database.prepare_cached(&format!("{IN_VIEW} AND {condition}"))?;
        let values = [view.project.as_str(), &view.worktree.to_string_lossy(), value];
        select
            .query_and_then(values, StoredCheck::from_row)?
            .filter_map(Result::transpose)
            .collect()
    }
}
