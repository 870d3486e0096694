use jiff::Timestamp;
use throughline_base::Origin;

use crate::Source;

/// One message in the user's role.
#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    /// The log's own id, where it has one.
    pub id: String,
    pub session: String,
    pub at: Timestamp,
    pub origin: Origin,
    pub text: String,
    /// The branch that was checked out, which "this branch" refers to.
    pub branch: Option<String>,
    /// The job whose run this turn belongs to.
    pub job: Option<String>,
    /// What the agent was working on, relative to the worktree.
    pub touched: Vec<String>,
}

impl Turn {
    /// Words that were given outright, as if they had been a turn.
    pub(crate) fn of(source: &Source, text: &str) -> Self {
        Self {
            id: source.turn.clone(),
            session: source.session.clone(),
            at: source.at,
            origin: source.origin,
            text: text.to_owned(),
            branch: None,
            job: None,
            touched: Vec::new(),
        }
    }

    pub fn source(&self) -> Source {
        Source {
            turn: self.id.clone(),
            session: self.session.clone(),
            at: self.at,
            origin: self.origin,
        }
    }
}
