//! A working folder and the repository behind it. Git's files are read directly, because starting
//! git takes longer than a hook may run.

use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::UNIX_EPOCH;

use anyhow::Result;

#[derive(Clone, Debug)]
pub struct Checkout {
    /// The top folder of the worktree in use, free of symbolic links.
    pub worktree: PathBuf,
    /// The top folder of the main worktree, or a bare repository.
    pub root: PathBuf,
    /// The git folder that all worktrees share. A plain folder has none.
    pub git_folder: Option<PathBuf>,
    pub branch: Option<String>,
}

impl Checkout {
    /// The worktree that `folder` is in, or else the folder itself.
    pub(crate) fn discover(folder: &Path) -> Result<Self> {
        let folder = fs_err::canonicalize(folder)?;
        Ok(folder.ancestors().find_map(Self::repository_at).unwrap_or_else(|| Self::plain(&folder)))
    }

    pub(super) fn plain(folder: &Path) -> Self {
        Self {
            worktree: folder.to_owned(),
            root: folder.to_owned(),
            git_folder: None,
            branch: None,
        }
    }

    fn repository_at(worktree: &Path) -> Option<Self> {
        let entry = worktree.join(".git");
        let own_folder = if entry.metadata().ok()?.is_dir() {
            entry
        } else {
            worktree.join(read_line(&entry)?.strip_prefix("gitdir: ")?)
        };
        let head = read_line(&own_folder.join("HEAD"))?;
        let (git_folder, root) = match read_line(&own_folder.join("commondir")) {
            Some(common) => {
                let common = own_folder.join(common).canonicalize().ok()?;
                let root =
                    if common.ends_with(".git") { common.parent()? } else { &common }.to_owned();
                (common, root)
            }
            None => (own_folder, worktree.to_owned()),
        };
        // With reftable storage, HEAD is a placeholder.
        let branch = head.strip_prefix("ref: refs/heads/").filter(|name| *name != ".invalid");
        Some(Self {
            worktree: worktree.to_owned(),
            root,
            git_folder: Some(git_folder),
            branch: branch.map(str::to_owned),
        })
    }

    /// `path` from the top of the worktree, if it lies inside.
    pub fn relative(&self, path: &Path) -> Option<String> {
        let mut plain = PathBuf::new();
        for component in self.worktree.join(path).components() {
            if component == Component::ParentDir {
                plain.pop();
            } else {
                plain.push(component);
            }
        }
        if !plain.starts_with(&self.worktree) {
            // It may get there through a symbolic link, and need not exist yet.
            let resolved = |above: &Path| {
                Some(above.canonicalize().ok()?.join(plain.strip_prefix(above).ok()?))
            };
            plain = plain.ancestors().find_map(resolved)?;
        }
        Some(plain.strip_prefix(&self.worktree).ok()?.to_string_lossy().into_owned())
    }

    /// `path` from the top of the worktree, or else in full.
    pub fn name_of(&self, path: &Path) -> String {
        self.relative(path).unwrap_or_else(|| path.display().to_string())
    }

    /// Names the repository on its file system. Inode numbers are reused, so its birth time is part of it.
    pub(super) fn identity(&self) -> Option<String> {
        let metadata = self.git_folder.as_ref().unwrap_or(&self.root).metadata().ok()?;
        let born = metadata.created().ok()?.duration_since(UNIX_EPOCH).ok()?;
        Some(format!("{}:{}", metadata.ino(), born.as_nanos()))
    }

    /// Where the repository was cloned from, in one spelling for all protocols and without credentials.
    pub(super) fn remote(&self) -> Option<String> {
        remote_name(&self.remote_url()?)
    }

    /// Whether it was cloned from `other`, or from the same remote.
    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        let Some(url) = self.remote_url() else { return false };
        match remote_name(&url) {
            Some(remote) => other.remote() == Some(remote),
            None => Self::discover(&self.root.join(url)).is_ok_and(|it| it.root == other.root),
        }
    }

    fn remote_url(&self) -> Option<String> {
        let config = std::fs::read_to_string(self.git_folder.as_ref()?.join("config")).ok()?;
        let origin = config.split_once("[remote \"origin\"]")?.1;
        let mut entries = origin.lines().map(str::trim).take_while(|line| !line.starts_with('['));
        let url =
            entries.find_map(|line| line.strip_prefix("url")?.trim_start().strip_prefix('='))?;
        Some(url.trim().trim_matches('"').to_owned())
    }

    /// The first commit. This starts git, so a hook asks for it at most once.
    pub(super) fn root_commit(&self) -> Option<String> {
        let git_folder =
            self.git_folder.as_ref().filter(|folder| !folder.join("shallow").exists())?;
        let mut git = Command::new("git");
        git.arg("--git-dir").arg(git_folder).args([
            "rev-list",
            "--max-parents=0",
            "--first-parent",
            "HEAD",
        ]);
        let output =
            git.stdin(Stdio::null()).output().ok().filter(|output| output.status.success())?;
        String::from_utf8_lossy(&output.stdout).lines().next().map(str::to_owned)
    }
}

/// `path` free of symbolic links, as far as it exists.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|known| {
        let rest = path.strip_prefix(known).ok()?.components();
        let rest = rest.filter(|part| *part != Component::CurDir);
        Some(rest.fold(known.canonicalize().ok()?, |whole, part| whole.join(part)))
    });
    resolved.unwrap_or_else(|| path.to_owned())
}

fn read_line(path: &Path) -> Option<String> {
    Some(std::fs::read_to_string(path).ok()?.trim().to_owned())
}

/// `host/path` for a remote on a server. A local path means nothing on another machine.
fn remote_name(url: &str) -> Option<String> {
    let (authority, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/')?,
        None => url.split_once(':').filter(|(authority, _)| !authority.contains('/'))?,
    };
    let host = authority.rsplit('@').next()?.split(':').next().filter(|host| !host.is_empty())?;
    Some(format!("{host}/{}", path.trim_matches('/').trim_end_matches(".git")).to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::remote_name;

    #[test]
    fn every_spelling_of_a_remote_has_one_name() {
        for url in [
            "git@example.com:Team/app.git",
            "https://example.com/team/app",
            "https://ci:secret@example.com/team/app.git/",
            "ssh://git@example.com:2222/team/app.git",
        ] {
            assert_eq!(remote_name(url).as_deref(), Some("example.com/team/app"), "{url}");
        }
    }

    #[test]
    fn a_local_remote_has_no_name() {
        for url in ["/srv/app.git", "../a:b", "file:///srv/app.git"] {
            assert_eq!(remote_name(url), None, "{url}");
        }
    }
}
