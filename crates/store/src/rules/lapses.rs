//! Telling which of the rules in a model's context are worth loading again.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;
use throughline_rules::RuleId;

use super::View;
use crate::Store;
use crate::columns::rule_id;

impl Store {
    /// Those of the rules that have ended or expired, or whose fate hangs on another's.
    pub fn rules_that_may_have_lapsed(
        &self,
        view: View,
        ids: &[RuleId],
        now: Timestamp,
    ) -> Result<Vec<RuleId>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        // Parsing each body would be slower, and a false match only loads a rule.
        let sql = "SELECT id FROM rules
            WHERE project IN (?1, '') AND worktree IN (?2, '') AND id IN (SELECT value FROM json_each(?3))
            AND (standing IS NULL OR expires <= ?4 OR instr(body, '\"links\":'))";
        let [project, worktree] = view.files();
        let values = params![project, worktree, serde_json::to_string(ids)?, now.as_microsecond()];
        self.select(sql, values, |row| rule_id(row, "id"))
    }
}
