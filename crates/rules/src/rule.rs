//! A rule as it is stored. Its serialized form is a released format: fields are only ever added.

use std::cmp::Ordering;
use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use throughline_base::{Digest, Origin};

use crate::wording::{self, Here};
use crate::{Scope, Turn};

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
    /// What the user said around it, and in repeating it. It is compared and ranked, never delivered.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub context: String,
    /// When it was superseded or retired.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ended: Option<Ending>,
    /// False for a rule of format 1, until it has been read again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_current: bool,
    /// The turn that may have withdrawn this guess, which keeps it out of briefs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubted: Option<Source>,
    /// The grammar misread its words, so a reader may yet take another rule from them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub dismissed: bool,
    /// A model's reading of a quotation that cannot stand alone. It is shown beside it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gloss: Option<String>,
    /// Words, in any language, that a task which needs it would contain.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keywords: Vec<String>,
    /// Where it held before a model ended or limited it, until the user has settled that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overruled: Option<Bounds>,
}

/// Where and when a rule holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bounds {
    pub scope: Scope,
    pub starts: Option<Timestamp>,
    pub expires: Option<Timestamp>,
}

/// A rule as it stands in an instruction file.
#[derive(Clone, Debug)]
pub struct FileLine<'a> {
    pub text: &'a str,
    /// Relative to the worktree.
    pub path: &'a str,
    pub line: usize,
    pub heading: Option<&'a str>,
    pub scope: Scope,
    pub at: Timestamp,
}

impl Rule {
    /// A tentative rule that holds everywhere.
    pub(crate) fn new(text: &str, source: Source) -> Self {
        let said = source.at.as_millisecond().to_string();
        Self {
            id: RuleId::derive([source.session.as_str(), &source.turn, &said, text]),
            text: text.to_owned(),
            status: Status::Active,
            firm: None,
            likelihood: 1.0,
            priority: 0,
            scope: Scope::default(),
            starts: None,
            expires: None,
            sources: vec![source],
            links: Vec::new(),
            topics: Vec::new(),
            touched: Vec::new(),
            context: String::new(),
            ended: None,
            is_current: true,
            doubted: None,
            dismissed: false,
            gloss: None,
            keywords: Vec::new(),
            overruled: None,
        }
    }

    /// One of the team's rules. Its id depends only on the file and the text, so a personal rule
    /// that overrides it still does once the line has moved and the file has been read again.
    pub fn from_file(line: FileLine) -> Self {
        let turn = format!("{}:{}", line.path, line.line);
        let source =
            Source { turn, session: line.path.to_owned(), at: line.at, origin: Origin::File };
        let ban = crate::instructions::without_exceptions(line.text);
        let Scope { paths, languages, .. } = wording::scope(ban, Here::default());
        Self {
            id: RuleId::derive([line.path, line.text]),
            firm: Some(Firmness::File),
            scope: line.scope.or(Scope { paths, languages, ..Scope::default() }),
            starts: wording::start_by_the_calendar(ban, line.at),
            topics: line.heading.map(str::to_owned).into_iter().collect(),
            ..Self::new(line.text, source)
        }
    }

    /// The instruction file that it stands in, if it is one of the team's rules.
    pub fn file(&self) -> Option<&str> {
        let source = self.sources.first().filter(|source| source.origin == Origin::File)?;
        Some(&source.session)
    }

    /// When it was last said.
    pub fn said_at(&self) -> Timestamp {
        self.sources.last().map_or(Timestamp::MIN, |source| source.at)
    }

    /// The rules that it has this relation to.
    pub fn linked(&self, relation: Relation) -> impl Iterator<Item = &RuleId> {
        self.links.iter().filter(move |link| link.relation == relation).map(|link| &link.rule)
    }

    /// Orders two rules in conflict, the winner last: by explicit priority, then firm over
    /// tentative, then the narrower scope, then the newer.
    pub fn precedence(&self, other: &Self) -> Ordering {
        let rank = |rule: &Self| {
            (rule.priority, rule.firm.is_some(), rule.scope.narrowness(), rule.said_at())
        };
        rank(self).cmp(&rank(other))
    }

    /// How sure it is, from 0 to 1, that this is a rule.
    pub fn confidence(&self) -> f32 {
        if self.firm.is_some() { 1.0 } else { self.likelihood }
    }

    /// Whether the user set it by hand or it stands in a file, which puts it beyond the judge.
    pub fn is_protected(&self) -> bool {
        matches!(self.firm, Some(Firmness::User | Firmness::File)) || self.priority != 0
    }

    pub fn is_firm_by_model(&self) -> bool {
        matches!(self.firm, Some(Firmness::Agent | Firmness::Judge))
    }

    pub fn is_firm_by_grammar(&self) -> bool {
        matches!(self.firm, Some(Firmness::Wording | Firmness::Repeated))
    }

    /// Whether this very turn stated it. Logs may give several turns one id.
    pub(crate) fn is_stated_in(&self, turn: &Turn) -> bool {
        self.sources.iter().any(|source| source.is(turn))
    }

    /// Whether a turn of this id stated it. A host may offer one prompt again, at a later time.
    pub fn cites(&self, turn: &Turn) -> bool {
        self.sources.iter().any(|source| source.has_id_of(turn))
    }

    pub(crate) fn bounds(&self) -> Bounds {
        Bounds { scope: self.scope.clone(), starts: self.starts, expires: self.expires }
    }

    /// Whether a script or an API client may have written it.
    pub(crate) fn is_unattended(&self) -> bool {
        let scripted = |source: &Source| matches!(source.origin, Origin::Headless | Origin::Api);
        self.firm != Some(Firmness::User)
            && self.scope.session.is_some()
            && self.sources.iter().all(scripted)
    }

    /// Keeps other words for the same thing, while there is room.
    pub(crate) fn add_context(&mut self, text: &str) {
        const MOST_BYTES: usize = 480;
        if self.context.len() + text.len() < MOST_BYTES
            && text != self.text
            && !self.context.contains(text)
        {
            self.context = format!("{}\n{text}", self.context).trim_start().to_owned();
        }
    }

    /// The ending that it gives to a rule that it replaces.
    pub(crate) fn as_ending(&self) -> Ending {
        Ending { at: self.said_at(), by: self.sources.last().cloned() }
    }

    pub(crate) fn was_said_in(&self, session: &str) -> bool {
        self.sources.iter().any(|source| source.session == session)
    }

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
    /// The judge confirmed it by quoting the user.
    Judge,
}

/// Where a rule was stated. For an instruction file, `session` is its path and `turn` is `path:line`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Source {
    pub turn: String,
    pub session: String,
    pub at: Timestamp,
    pub origin: Origin,
}

impl Source {
    pub(crate) fn is(&self, turn: &Turn) -> bool {
        self.has_id_of(turn) && self.at == turn.at
    }

    fn has_id_of(&self, turn: &Turn) -> bool {
        self.turn == turn.id && self.session == turn.session
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ending {
    pub at: Timestamp,
    /// The turn that ended it, unless a command did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<Source>,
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
