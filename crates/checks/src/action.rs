use std::path::{Path, PathBuf};

use crate::shell::open_braces;

/// Something that an agent is about to do. One tool call may be several actions.
///
/// Paths and folders are absolute. They may hold `..` and symbolic links.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Runs a command line in a folder.
    Shell {
        command: String,
        folder: PathBuf,
    },
    /// Creates a file or replaces all of it. What the file already holds does not count as added.
    Write {
        path: PathBuf,
        text: String,
    },
    /// Replaces part of a file. What `old` already holds does not count as added.
    Edit {
        path: PathBuf,
        old: String,
        new: String,
    },
    Delete {
        path: PathBuf,
    },
    /// Reads or searches a file.
    Read {
        path: PathBuf,
    },
    /// Says something to the user, or as the result of a job.
    Output {
        text: String,
    },
}

impl Action {
    /// A search of a file or folder, which a list of globs may narrow.
    pub fn search(place: &Path, filters: Option<&str>) -> Vec<Self> {
        let filters = filters.unwrap_or_default().split_whitespace();
        let filtered = filters.flat_map(|filter| searched(place, filter));
        std::iter::once(place.to_owned()).chain(filtered).map(|path| Self::Read { path }).collect()
    }
}

/// The globs of the files that a search's filter picks in a folder.
pub(crate) fn searched(folder: &Path, filter: &str) -> Vec<PathBuf> {
    let globs = open_braces(filter.to_owned());
    let picked = globs.iter().flat_map(|list| list.split(',')).filter(|it| !it.starts_with('!'));
    let within = |glob: &str| match glob.trim_start_matches("**/").trim_start_matches('/') {
        anchored if glob.contains('/') && !glob.starts_with("**/") => folder.join(anchored),
        anywhere => folder.join("**").join(anywhere),
    };
    picked.map(within).collect()
}
