use std::path::PathBuf;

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
