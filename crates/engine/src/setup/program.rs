//! The path by which hosts start throughline.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use throughline_hosts::find_program;
use throughline_hosts::install::NAME;

/// Where the shell installer puts it too, under the user's home.
const LASTING_FOLDER: &str = ".local/bin";

/// Package managers keep a link on `PATH` and move its target with each release, so the link is
/// preferred.
pub fn own_program() -> Result<String> {
    let running = std::env::current_exe().context("cannot tell where throughline is installed")?;
    let is_this = |path: &PathBuf| path.canonicalize().ok() == running.canonicalize().ok();
    text_of(find_program(NAME).filter(is_this).unwrap_or(running))
}

/// The program is run from a place that its package manager may clear, so hooks need a copy.
pub struct Installation {
    from: PathBuf,
    pub to: PathBuf,
}

impl Installation {
    /// The path for hooks, and the copy that has to be made for it.
    pub(super) fn plan(program: &str, home: &Path) -> Result<(String, Option<Self>)> {
        if !is_passing(program) {
            return Ok((program.to_owned(), None));
        }
        let to = home.join(LASTING_FOLDER).join(NAME);
        // A link there belongs to another package manager, which keeps it up to date.
        let is_managed = to.is_symlink() && to.exists();
        Ok((text_of(to.clone())?, (!is_managed).then(|| Self { from: program.into(), to })))
    }

    /// A hook that starts meanwhile finds one whole binary or the other.
    pub(super) fn apply(&self) -> Result<()> {
        let unfinished = self.to.with_file_name(format!(".{NAME}.{}", std::process::id()));
        self.to.parent().map_or(Ok(()), fs_err::create_dir_all)?;
        let copied = fs_err::copy(&self.from, &unfinished);
        Ok(copied.and_then(|_| fs_err::rename(&unfinished, &self.to)).inspect_err(|_| {
            // The first failure is the one to report.
            let _ = std::fs::remove_file(&unfinished);
        })?)
    }
}

/// In the cache of npx, uvx or the like, or among a project's packages. A global package of npm's stays.
fn is_passing(program: &str) -> bool {
    let is_package = program.contains("/node_modules/") && !program.contains("/lib/node_modules/");
    let caches = ["/uv/archive-v", "/.cache/pipx/", "/Caches/pipx/", "/pipx/.cache/"];
    is_package || caches.iter().any(|cache| program.contains(cache))
}

fn text_of(path: PathBuf) -> Result<String> {
    path.into_os_string().into_string().map_err(|path| anyhow!("{} is not UTF-8", path.display()))
}
