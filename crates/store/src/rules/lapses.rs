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
        // The first condition is that of an index, and `+` keeps SQLite from choosing another.
        // Parsing each body would be slower, and a false match only loads a rule.
        let sql = r#"SELECT rules.id FROM json_each(?3) shown
            CROSS JOIN rules ON rules.id = shown.value
            WHERE (standing IS NULL OR expires NOT NULL OR instr(body, '"depends-on"'))
            AND +project IN (?1, '') AND +worktree IN (?2, '')
            AND (standing IS NULL OR expires <= ?4 OR instr(body, '"depends-on"'))"#;
        let [project, worktree] = view.files();
        let values = params![project, worktree, serde_json::to_string(ids)?, now.as_microsecond()];
        self.select(sql, values, |row| rule_id(row, "id"))
    }
}
