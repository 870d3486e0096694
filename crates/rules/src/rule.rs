//! A rule as it is stored. Its serialized form is a released format: fields are only ever added.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use throughline_base::{Digest, Origin};

use crate::Scope;

/// A short name for a rule that never changes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RuleId(String);

impl RuleId {
    /// The same parts give the same id on every machine.
    pub fn derive<'a>(parts: impl IntoIterator<Item = &'a str>) -> Self {
        Self(Digest::of(parts).id(8))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<String> for RuleId {
    fn from(id: String) -> Self {
        Self(id)
    }
}

impl fmt::Display for RuleId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

/// A quotation of the user, with when and where it holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub id: RuleId,
    pub text: String,
    /// Never [`Status::Expired`], which depends on the time: see [`Rule::status_at`].
    pub status: Status,
    /// Why the rule is firm. A tentative rule has no reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub firm: Option<Firmness>,
    /// How likely it is, from 0 to 1, that the text was meant as a lasting rule.
    pub likelihood: f32,
    /// The higher priority wins a conflict.
    #[serde(default)]
    pub priority: i8,
    #[serde(default)]
    pub scope: Scope,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub starts: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires: Option<Timestamp>,
    /// The turns that stated it, oldest first.
    pub sources: Vec<Source>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<Link>,
    /// Topics that its words do not give away, such as the heading that it stands under.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub topics: Vec<String>,
    /// The paths that were being worked on when it was said.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub touched: Vec<String>,
}

impl Rule {
    pub fn status_at(&self, now: Timestamp) -> Status {
        match self.status {
            Status::Active if self.expires.is_some_and(|end| end <= now) => Status::Expired,
            status => status,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Active,
    Superseded,
    Retired,
    Expired,
}

/// The route by which a rule became firm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Firmness {
    /// Its wording leaves no doubt.
    Wording,
    /// The user said it on a second occasion.
    Repeated,
    /// The user added or confirmed it, or wrote `remember:`.
    User,
    /// It stands in an instruction file.
    File,
    /// An agent confirmed it by quoting the user.
    Agent,
}

/// Where a rule was stated. For an instruction file, `session` is its path and `turn` is `path:line`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub turn: String,
    pub session: String,
    pub at: Timestamp,
    pub origin: Origin,
}

/// An edge of the rule graph, kept on the newer rule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub relation: Relation,
    pub rule: RuleId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Relation {
    Replaces,
    Excepts,
    DependsOn,
    ConflictsWith,
}
