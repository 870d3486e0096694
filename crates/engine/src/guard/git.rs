//! Changes, commits and files as git gives them.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use throughline_base::Hint;
use throughline_base::files::decode_lossy;

/// One side of a changed file.
pub(super) struct Version {
    pub(super) path: String,
    pub(super) blob: String,
}

pub(super) struct ChangedFile {
    pub(super) old: Option<Version>,
    pub(super) new: Option<Version>,
}

pub(super) struct Range {
    /// The commit that the change is to go on top of, whose rules bind it.
    pub(super) base: String,
    /// Where the change branched off.
    pub(super) fork: String,
    pub(super) tip: String,
}

pub(super) struct Git<'a> {
    worktree: &'a Path,
    /// One `git cat-file --batch` for all files, started when the first is wanted.
    reader: Option<(Child, BufReader<ChildStdout>)>,
}

impl<'a> Git<'a> {
    pub(super) fn at(worktree: &'a Path) -> Self {
        Self { worktree, reader: None }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut git = Command::new("git");
        git.current_dir(self.worktree).args(arguments);
        git
    }

    pub(super) fn run(&self, arguments: &[&str]) -> Result<String> {
        let output = self.command(arguments).output().context("cannot run git")?;
        ensure!(
            output.status.success(),
            "git {}: {}",
            arguments[0],
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// Reads `BASE..TIP`, `BASE...TIP` or `BASE`. A side that is left out is `HEAD`.
    pub(super) fn range(&self, text: &str) -> Result<Range> {
        let (base, tip) = text.split_once("...").or(text.split_once("..")).unwrap_or((text, ""));
        let shallow = "a shallow clone may lack it: fetch the full history";
        let commit = |name: &str| {
            let name = if name.is_empty() { "HEAD" } else { name };
            let id = self.run(&[
                "rev-parse",
                "--verify",
                "--quiet",
                "--end-of-options",
                &format!("{name}^{{commit}}"),
            ]);
            id.map(|id| id.trim().to_owned())
                .map_err(|_| anyhow!("there is no commit `{name}`").hint(shallow))
        };
        let (base, tip) = (commit(base)?, commit(tip)?);
        let fork = self.run(&["merge-base", &base, &tip]);
        let fork = fork
            .map_err(|_| anyhow!("the ends of `{text}` have no commit in common").hint(shallow))?;
        Ok(Range { base, fork: fork.trim().to_owned(), tip })
    }

    pub(super) fn changes(&self, between: &[&str]) -> Result<Vec<ChangedFile>> {
        let options = ["diff", "--raw", "-z", "--no-abbrev", "--find-renames", "--no-relative"];
        let listing = self.run(&[&options, between, &["--"]].concat())?;
        let (mut fields, mut changes) = (listing.split_terminator('\0'), Vec::new());
        while let Some(header) = fields.next() {
            let [_, _, old_blob, new_blob, status] = header.split(' ').collect::<Vec<_>>()[..]
            else {
                return Err(anyhow!("git diff printed `{header}`"));
            };
            let old_path = fields.next().unwrap_or_default();
            let new_path =
                if status.starts_with('R') { fields.next().unwrap_or_default() } else { old_path };
            let version = |path: &str, blob: &str| {
                blob.contains(|digit| digit != '0')
                    .then(|| Version { path: path.to_owned(), blob: blob.to_owned() })
            };
            changes.push(ChangedFile {
                old: version(old_path, old_blob),
                new: version(new_path, new_blob),
            });
        }
        Ok(changes)
    }

    /// The two letters and the path of each file that differs from HEAD, is untracked or is ignored.
    pub(super) fn status(&self) -> Result<Vec<(String, String)>> {
        let options = ["--porcelain", "-z", "--no-renames", "-uall", "--ignored=matching"];
        let listing = self.run(&[&["--no-optional-locks", "status"], &options[..]].concat())?;
        let entries = listing.split_terminator('\0').filter_map(|entry| entry.split_at_checked(2));
        Ok(entries
            .map(|(status, path)| (status.to_owned(), path.trim_start().to_owned()))
            .collect())
    }

    /// The short id and the message of each commit.
    pub(super) fn commits(&self, range: &Range) -> Result<Vec<(String, String)>> {
        let span = format!("{}..{}", range.base, range.tip);
        let log = self.run(&["log", "-z", "--no-show-signature", "--format=%h %B", &span, "--"])?;
        let entries = log.split_terminator('\0').filter_map(|entry| entry.split_once(' '));
        Ok(entries.map(|(id, message)| (id.to_owned(), message.to_owned())).collect())
    }

    pub(super) fn files(&self, commit: &str) -> Result<Vec<String>> {
        let listing = self.run(&["ls-tree", "-r", "-z", "--name-only", commit])?;
        Ok(listing.split_terminator('\0').map(str::to_owned).collect())
    }

    /// The text of a blob or of `COMMIT:PATH`. There is none for what is missing or binary.
    pub(super) fn text(&mut self, object: &str) -> Result<Option<String>> {
        if object.contains('\n') {
            return Ok(None);
        }
        let (child, output) = match &mut self.reader {
            Some(reader) => reader,
            None => {
                let mut git = self.command(&["cat-file", "--batch", "--follow-symlinks"]);
                let mut child = git
                    .stdin(Stdio::piped())
                    .stdout(Stdio::piped())
                    .spawn()
                    .context("cannot run git")?;
                let output = BufReader::new(child.stdout.take().context("git has no output")?);
                self.reader.insert((child, output))
            }
        };
        writeln!(child.stdin.as_mut().context("git takes no input")?, "{object}")?;
        let mut header = String::new();
        ensure!(output.read_line(&mut header)? > 0, "git cat-file stopped early");
        let mut fields = header.trim_end().rsplit(' ');
        let Some(size) = fields.next().and_then(|size| size.parse::<u64>().ok()) else {
            return Ok(None);
        };
        let (mut body, mut bytes) = (output.take(size + 1), Vec::new());
        if fields.next() != Some("blob") {
            std::io::copy(&mut body, &mut std::io::sink())?;
            return Ok(None);
        }
        body.read_to_end(&mut bytes)?;
        bytes.pop();
        Ok(text_of(&bytes))
    }
}

/// Bytes that are not valid text are passed over. A binary file begins with both those and NULs.
pub(super) fn text_of(bytes: &[u8]) -> Option<String> {
    let text = decode_lossy(bytes);
    let start = &text[..text.floor_char_boundary(8_000)];
    let is_binary = start.contains('\0') && start.contains(char::REPLACEMENT_CHARACTER);
    (!is_binary).then(|| text.replace('\0', ""))
}

impl Drop for Git<'_> {
    fn drop(&mut self) {
        if let Some((mut child, output)) = self.reader.take() {
            drop(output);
            // Waiting closes its input, at which it ends. Nothing depends on how.
            let _ = child.wait();
        }
    }
}
