//! A check as it is stored and pinned in instruction files. The serialized form is a released format.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::shell::Operation;
use crate::table::SOURCES;

/// The mechanical form of a rule, or of one part of it.
///
/// A field that this version does not know might narrow the check, so it makes the check unreadable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub deny: Deny,
    /// A command, a branch, a path or a text, as `deny` requires.
    #[serde(rename = "match")]
    pub pattern: String,
    /// The files, or for a command the folders, to which the check is limited.
    #[serde(default, rename = "in", skip_serializing_if = "Vec::is_empty")]
    pub within: Vec<String>,
    /// The commands, branches or files that are let through.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub except: Vec<String>,
    /// A command that lifts the check once it has passed, until the next edit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unless_passed: Option<String>,
    /// What to use in its place. A command named here is let through, with all that it launches.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instead: Option<String>,
    /// The user is asked, where another check would block.
    #[serde(default, rename = "ask", skip_serializing_if = "std::ops::Not::not")]
    pub asks: bool,
    /// Added text is stopped when it is committed, and not when it is written.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub at_commit: bool,
}

/// What a check stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Deny {
    Command,
    /// A statement given to a database client.
    Sql,
    Push,
    ForcePush,
    Commit,
    Merge,
    DeleteBranch,
    /// Creating, changing or deleting a path.
    Write,
    /// The same, but only by hand: a generator may, so a finished change is not judged.
    Edit,
    /// Changing or deleting a file that exists.
    Change,
    Create,
    Delete,
    Read,
    /// Putting a path under version control.
    Stage,
    /// Text added to a file.
    Text,
    /// Text added to a source file, outside its comments and strings.
    Code,
    Import,
    /// Text in a commit message.
    Message,
    /// Text in the title or description of a pull request.
    PullRequest,
    /// Text in what the agent says.
    Output,
}

/// What the pattern of a check names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    Command,
    Branch,
    Path,
    Text,
}

impl Deny {
    pub(crate) fn subject(self) -> Subject {
        use Deny::*;
        match self {
            Command => Subject::Command,
            Push | ForcePush | Commit | Merge | DeleteBranch => Subject::Branch,
            Write | Edit | Change | Create | Delete | Read | Stage => Subject::Path,
            Sql | Text | Code | Import | Message | PullRequest | Output => Subject::Text,
        }
    }

    pub fn is_about_files(self) -> bool {
        self.reads_edits() || self.subject() == Subject::Path
    }

    /// Whether the check keeps files from being made, changed or deleted.
    pub fn protects_files(self) -> bool {
        matches!(self, Self::Write | Self::Edit | Self::Change | Self::Create | Self::Delete)
    }

    /// Whether the check looks at what is added to files.
    pub fn reads_edits(self) -> bool {
        matches!(self, Self::Text | Self::Code | Self::Import)
    }
}

impl std::str::FromStr for Deny {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(serde::de::value::StrDeserializer::new(name))
    }
}

impl Check {
    /// The check with its paths taken from `folder`, for a rule that stands in that folder's file.
    #[must_use]
    pub fn under(mut self, folder: &str) -> Self {
        let subject = self.deny.subject();
        let pattern = Some(&mut self.pattern).filter(|_| subject == Subject::Path);
        let has_paths = self.deny.is_about_files();
        let except = self.except.iter_mut().filter(|_| has_paths);
        for path in pattern.into_iter().chain(&mut self.within).chain(except) {
            let is_anchored = path.starts_with(['/', '~']) || Path::new(path).starts_with(folder);
            if path.contains('/') && !is_anchored {
                *path = format!("{folder}/{}", path.trim_start_matches("./"));
            }
        }
        self
    }

    /// Whether it knows its command only by a verb and its object.
    pub(crate) fn is_operation(&self) -> bool {
        Operation::parse(&self.pattern).is_some()
    }

    /// Whether it bans a command that is only ever used for this language.
    pub fn is_about_tool_of(&self, language: &str) -> bool {
        let program = self.pattern.split(' ').next().unwrap_or_default();
        let program = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        self.deny == Deny::Command
            && SOURCES.about(&language.to_lowercase()).lists("tools", program)
    }

    /// Whether it forbids what another check says to use.
    pub fn forbids_offer_of(&self, other: &Self) -> bool {
        let Some(offer) = &other.instead else { return false };
        offer.split(' ').next() == self.pattern.split(' ').next()
            && crate::wording::overlaps(&Self::new(self.deny, offer), self)
    }

    pub fn new(deny: Deny, pattern: impl Into<String>) -> Self {
        Self {
            deny,
            pattern: pattern.into(),
            within: Vec::new(),
            except: Vec::new(),
            unless_passed: None,
            instead: None,
            asks: false,
            at_commit: false,
        }
    }
}

/// Reads `KIND:PATTERN`.
impl std::str::FromStr for Check {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text.split_once(':').filter(|(_, pattern)| !pattern.trim().is_empty());
        let (kind, pattern) =
            parts.ok_or("give a kind, a colon and a pattern, as in `command:npm`")?;
        let deny = kind.trim().to_lowercase().parse::<Deny>().map_err(|error| error.to_string())?;
        Ok(Self::new(deny, pattern.trim()))
    }
}
