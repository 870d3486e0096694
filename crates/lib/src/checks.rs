use std::path::{Path, PathBuf};

use throughline_checks::Action as Inner;

use crate::error::attempt;
use crate::{Result, Throughline};

/// Something that an agent is about to do. Relative paths, and commands, start from the folder
/// that was opened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Action(Inner);

impl Action {
    /// Runs a command line.
    pub fn shell(command: impl Into<String>) -> Self {
        Self(Inner::Shell { command: command.into(), folder: PathBuf::new() })
    }

    /// Creates a file, or replaces all of it, with `text`.
    pub fn write(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self(Inner::Write { path: path.into(), text: text.into() })
    }

    /// Replaces the part `old` of a file with `new`.
    pub fn edit(path: impl Into<PathBuf>, old: impl Into<String>, new: impl Into<String>) -> Self {
        Self(Inner::Edit { path: path.into(), old: old.into(), new: new.into() })
    }

    /// Deletes a file.
    pub fn delete(path: impl Into<PathBuf>) -> Self {
        Self(Inner::Delete { path: path.into() })
    }

    /// Reads or searches a file.
    pub fn read(path: impl Into<PathBuf>) -> Self {
        Self(Inner::Read { path: path.into() })
    }

    fn starting_from(&self, start: &Path) -> [Inner; 1] {
        let mut action = self.0.clone();
        match &mut action {
            Inner::Shell { folder, .. } => start.clone_into(folder),
            Inner::Write { path, .. }
            | Inner::Edit { path, .. }
            | Inner::Delete { path }
            | Inner::Read { path } => {
                *path = start.join(&path);
            }
            Inner::Output { .. } => {}
        }
        [action]
    }
}

/// Why an action must not be taken.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Denial {
    /// The text to give the model as the tool's result. It quotes the rule.
    pub text: String,
}

impl Throughline {
    /// The denial, if an action would break a firm rule. No denial is not a sign that the action
    /// is safe: checks catch a model that forgot a rule, not one that works around it.
    ///
    /// ```
    /// use throughline_lib::Action;
    ///
    /// # let project = tempfile::tempdir()?;
    /// # let throughline = throughline_lib::Throughline::in_memory(&project)?;
    /// throughline.add_rule("Never edit files under vendor/.")?;
    /// let denial = throughline.check(&Action::write("vendor/zlib.c", ""))?.unwrap();
    /// assert!(denial.text.contains("Never edit files under vendor/."));
    /// assert_eq!(throughline.check(&Action::read("vendor/zlib.c"))?, None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn check(&self, action: &Action) -> Result<Option<Denial>> {
        let denial = attempt(|| self.guard().check(&action.starting_from(&self.folder)))?;
        Ok(denial.map(|text| Denial { text }))
    }

    /// Notes an action that was taken, for the rules that ask for one thing before another.
    ///
    /// ```
    /// use throughline_lib::Action;
    ///
    /// # let project = tempfile::tempdir()?;
    /// # let throughline = throughline_lib::Throughline::in_memory(&project)?;
    /// throughline.add_rule("Always run `cargo test` before committing.")?;
    /// let commit = Action::shell("git commit -m 'Fix the parser'");
    /// assert!(throughline.check(&commit)?.is_some());
    /// throughline.record(&Action::shell("cargo test"), true)?;
    /// assert!(throughline.check(&commit)?.is_none());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn record(&self, action: &Action, succeeded: bool) -> Result<()> {
        let actions = action.starting_from(&self.folder);
        attempt(|| self.guard().note_tool_result(&actions, Some(succeeded)))
    }
}
