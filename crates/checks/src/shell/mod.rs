//! What a command line would do, as far as its text shows.
//!
//! What cannot be known, such as the value of a variable from outside, matches no check.

mod expand;
mod invocation;
mod launch;
mod operation;
mod pattern;
mod redirect;
mod status;
mod task;
mod walk;
mod words;

use std::path::{Path, PathBuf};
use std::rc::Rc;

pub(crate) use invocation::{Invocation, assignment};
pub(crate) use operation::{Operation, is_resource, singular};
pub(crate) use pattern::{CONTAINER, CommandPattern, script_name};
use throughline_base::limits;
pub(crate) use words::{open_braces, unescape_c};

use crate::World;

/// Stands for a piece of a word whose value is not known.
pub const UNKNOWN: char = char::REPLACEMENT_CHARACTER;
/// Stands for what git answers when asked for the branch. To all but a push it is unknown.
pub(crate) const CURRENT_BRANCH: &str = "\u{fffd}HEAD";

#[derive(Debug)]
pub(crate) enum Step {
    Run(Rc<Invocation>),
    /// A redirection to a file, with as much of the text as is known.
    Write {
        path: PathBuf,
        text: String,
        appends: bool,
    },
    Read(PathBuf),
}

/// A command line past the limits of the analysis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TooComplex {
    #[error("the command is nested more than {} levels deep", limits::NESTING)]
    Nesting,
    #[error("the command comes to more than {0} words")]
    Length(usize),
}

pub(crate) fn steps(
    command: &str,
    folder: &Path,
    world: &dyn World,
) -> Result<Vec<Step>, TooComplex> {
    let mut state = walk::State {
        folder: folder.to_owned(),
        previous_folder: folder.to_owned(),
        variables: [("HOME".to_owned(), world.home().to_string_lossy().into())].into(),
        root: world.root().into(),
        options: status::Options::default(),
    };
    let mut record = walk::Record::default();
    walk::script(&throughline_base::text::normalize(command), &mut state, &mut record, None);
    record.refusal.map_or(Ok(record.steps), Err)
}
