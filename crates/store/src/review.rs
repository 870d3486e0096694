//! What waits for the user: a model's suggestions, and notices of changes.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};
use throughline_rules::{RuleId, Scope};

use crate::columns::{from_name, json, name_of, optional_time, rule_id, time};
use crate::{ProjectId, Store};

/// An agent in a loop must not bury the review queue.
const MAX_SUGGESTIONS: u32 = 100;
/// Where no hook ever runs, nothing takes them.
const MAX_NOTICES: u32 = 100;

/// A rule that a model says the user stated.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Proposal {
    pub quote: String,
    pub replaces: Option<RuleId>,
    pub scope: Option<Scope>,
    pub starts: Option<Timestamp>,
    pub expires: Option<Timestamp>,
    pub topics: Vec<String>,
}

/// A proposal that waits for the user.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    #[serde(flatten)]
    pub proposal: Proposal,
    pub reason: Doubt,
    pub at: Timestamp,
}

/// Why a proposal needs the user. Stored by name, so a released variant keeps its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    NotTyped,
    NotLater,
    Ended,
    ChangesCheck,
}

impl Doubt {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::NotTyped => "the quotation is in no prompt that the user typed",
            Self::NotLater => "the quotation is not later than the rule that it would replace",
            Self::Ended => "the user has since withdrawn or replaced what it quotes",
            Self::ChangesCheck => "it would create, weaken or remove a check",
        }
    }
}

/// One line that tells the user of a change to a rule, with the command that undoes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnseenNotice {
    pub rule: RuleId,
    pub message: String,
    pub undo: String,
}

impl Store {
    /// The latest first.
    pub fn suggestions(&self, project: &ProjectId) -> Result<Vec<Suggestion>> {
        Ok(self.numbered_suggestions(project)?.into_iter().map(|(_, it)| it).collect())
    }

    /// Takes the place of an equal proposal, or of the oldest if too many wait.
    pub fn add_suggestion(&self, project: &ProjectId, suggestion: &Suggestion) -> Result<()> {
        let Suggestion { proposal, reason, at } = suggestion;
        self.remove_suggestion(project, proposal)?;
        self.execute(
            "INSERT INTO suggestions VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
            params![
                project.as_str(),
                at.as_microsecond(),
                name_of(reason)?,
                proposal.quote,
                proposal.replaces.as_ref().map(RuleId::as_str),
                serde_json::to_string(&proposal.scope)?,
                proposal.starts.map(Timestamp::as_microsecond),
                proposal.expires.map(Timestamp::as_microsecond),
                serde_json::to_string(&proposal.topics)?
            ],
        )?;
        let trim = "DELETE FROM suggestions WHERE number IN
            (SELECT number FROM suggestions WHERE project = ?1 ORDER BY number DESC LIMIT -1 OFFSET ?2)";
        self.execute(trim, params![project.as_str(), MAX_SUGGESTIONS]).map(drop)
    }

    pub fn remove_suggestion(&self, project: &ProjectId, proposal: &Proposal) -> Result<()> {
        // A proposal that was never stored may have finer times than a column holds.
        let as_stored = |it: &Proposal| {
            let times = [it.starts, it.expires].map(|time| time.map(Timestamp::as_microsecond));
            (Proposal { starts: None, expires: None, ..it.clone() }, times)
        };
        for (number, waiting) in self.numbered_suggestions(project)? {
            if as_stored(&waiting.proposal) == as_stored(proposal) {
                self.execute("DELETE FROM suggestions WHERE number = ?1", [number])?;
            }
        }
        Ok(())
    }

    fn numbered_suggestions(&self, project: &ProjectId) -> Result<Vec<(i64, Suggestion)>> {
        let suggestion = |row: &Row| {
            let proposal = Proposal {
                quote: row.get("quote")?,
                replaces: row.get::<_, Option<String>>("replaces")?.map(RuleId::from),
                scope: json(row, "scope")?,
                starts: optional_time(row, "starts")?,
                expires: optional_time(row, "expires")?,
                topics: json(row, "topics")?,
            };
            let (reason, at) = (from_name(row.get("reason")?)?, time(row, "at")?);
            Ok((row.get::<_, i64>("number")?, Suggestion { proposal, reason, at }))
        };
        let sql = "SELECT * FROM suggestions WHERE project = ?1 ORDER BY number DESC";
        self.select(sql, [project.as_str()], suggestion)
    }

    /// Keeps a notice until [`Store::take_notices`].
    pub fn post_notice(&self, project: &ProjectId, notice: &UnseenNotice) -> Result<()> {
        let UnseenNotice { rule, message, undo } = notice;
        let insert = "INSERT INTO notices VALUES (NULL, ?1, ?2, ?3, ?4)";
        self.execute(insert, [project.as_str(), rule.as_str(), message, undo])?;
        let trim = "DELETE FROM notices WHERE number IN
            (SELECT number FROM notices WHERE project = ?1 ORDER BY number DESC LIMIT -1 OFFSET ?2)";
        self.execute(trim, params![project.as_str(), MAX_NOTICES]).map(drop)
    }

    /// Oldest first. It takes the write lock only if there are any.
    pub fn take_notices(&self, project: &ProjectId) -> Result<Vec<UnseenNotice>> {
        let notice = |row: &Row| {
            let (message, undo) = (row.get("message")?, row.get("undo")?);
            Ok(UnseenNotice { rule: rule_id(row, "rule")?, message, undo })
        };
        let sql = "SELECT * FROM notices WHERE project = ?1 ORDER BY number";
        if self.select_one(sql, [project.as_str()], notice)?.is_none() {
            return Ok(Vec::new());
        }
        self.write(|| {
            let notices = self.select(sql, [project.as_str()], notice)?;
            self.execute("DELETE FROM notices WHERE project = ?1", [project.as_str()])?;
            Ok(notices)
        })
    }
}
