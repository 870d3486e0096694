//! Applying checks outside a host: to a command, files, the staged change or a range of commits.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;
use throughline_base::files::read_text;
use throughline_base::text::clip;
use throughline_checks::{Action, Check, Deny, Plan, World};
use throughline_rules::instructions::is_instruction_file;
use throughline_rules::{Registry, RuleId, Status};
use throughline_store::checks::StoredCheck;

use super::disk::Disk;
use super::git::{self, ChangedFile, Git, Version, text_of};
use super::violation::{Referee, Violation};
use super::waivers::Waivers;
use crate::Project;
use crate::rulebook::{InstructionFiles, Rulebook, checks_from, original_of};

const EXCERPT_BYTES: usize = 200;
/// Begins a line of a commit message that excuses its range from one rule: the id, then a reason.
pub const EXCEPTION_TRAILER: &str = "Rule-Exception:";

/// What to check. Paths are absolute.
#[derive(Clone, Debug)]
pub enum AuditSubject {
    Command {
        line: String,
        folder: PathBuf,
    },
    /// All of their text.
    Files(Vec<PathBuf>),
    /// A file that holds a commit message.
    Message(PathBuf),
    Staged,
    /// Judged by the instruction files of its base commit alone.
    Range(String),
}

impl AuditSubject {
    /// Whether a check can tell anything of it. A finished change does not show how it was made,
    /// or whether the user agreed to it.
    fn is_open_to(&self, &Check { deny, asks, .. }: &Check) -> bool {
        let judges_content = deny.reads_edits() || deny == Deny::Stage;
        let judges_change = judges_content
            || matches!(deny, Deny::Write | Deny::Change | Deny::Create | Deny::Delete);
        match self {
            Self::Command { .. } => deny != Deny::Output,
            _ if asks => false,
            Self::Files(_) => judges_content,
            Self::Message(_) => deny == Deny::Message,
            Self::Staged => judges_change || deny == Deny::Commit,
            Self::Range(_) => judges_change || deny == Deny::Message,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Audit {
    /// How many checks could tell anything of the subject.
    pub checks: usize,
    pub breaches: Vec<AuditFinding>,
    /// The rules with a check that could not.
    pub unjudged: Vec<Unjudged>,
    pub exceptions: Vec<Exception>,
}

/// What a commit of the range excuses in its message, where a reviewer sees it.
#[derive(Clone, Debug, Serialize)]
pub struct Exception {
    pub commit: String,
    pub reason: String,
    /// They are all of one rule, and there is at least one.
    pub breaches: Vec<AuditFinding>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Unjudged {
    pub rule: RuleId,
    pub text: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct AuditFinding {
    pub rule: RuleId,
    pub text: String,
    pub check: Check,
    pub path: Option<String>,
    pub line: Option<usize>,
    /// The commit whose message breaks the rule.
    pub commit: Option<String>,
    pub excerpt: Option<String>,
}

struct Auditor<'a> {
    project: &'a Project,
    referee: Referee,
    checks: Vec<StoredCheck>,
    disk: Disk<'a>,
    /// Whether it is a call that is yet to be made, and so has no leave.
    judges_asks: bool,
    findings: Vec<AuditFinding>,
    exceptions: Vec<Exception>,
}

pub fn audit(project: &Project, subject: &AuditSubject) -> Result<Audit> {
    let needs_git = matches!(subject, AuditSubject::Staged | AuditSubject::Range(_));
    ensure!(
        !needs_git || project.checkout.git_folder.is_some(),
        "this folder is not in a git repository"
    );
    let mut git = Git::at(&project.checkout.worktree);
    let range = if let AuditSubject::Range(text) = subject { Some(git.range(text)?) } else { None };
    let (registry, mut checks) = match &range {
        Some(range) => rules_at(project, &range.base, &mut git)?,
        None => rules_here(project)?,
    };
    let rule_of = |stored: &StoredCheck| {
        let rule = registry.get(&stored.rule).filter(|rule| original_of(rule, &registry).is_none());
        rule.filter(|rule| rule.firm.is_some() && rule.status_at(project.now()) == Status::Active)
    };
    checks.retain(|stored| rule_of(stored).is_some());
    let (open, closed): (Vec<_>, Vec<_>) =
        checks.iter().cloned().partition(|it| subject.is_open_to(&it.check));
    let closed = closed.iter().filter_map(rule_of);
    let mut unjudged =
        Vec::from_iter(closed.map(|it| Unjudged { rule: it.id.clone(), text: it.text.clone() }));
    unjudged.dedup();
    let referee = Referee::new(registry, checks, project.place());
    let mut auditor = Auditor {
        project,
        referee,
        checks: open,
        disk: Disk::new(project),
        judges_asks: matches!(subject, AuditSubject::Command { .. }),
        findings: Vec::new(),
        exceptions: Vec::new(),
    };
    match subject {
        AuditSubject::Command { line, folder } => {
            let call = Action::Shell { command: line.clone(), folder: folder.clone() };
            auditor.judge(&Plan::of(&[call], &auditor.disk)?, None);
        }
        AuditSubject::Files(files) => files.iter().try_for_each(|file| auditor.file(file))?,
        AuditSubject::Message(file) => {
            auditor.judge(&Plan::of_commit_message(&without_comments(&read_text(file)?)), None);
        }
        AuditSubject::Staged => {
            project
                .checkout
                .branch
                .iter()
                .for_each(|branch| auditor.judge(&Plan::of_commit_on(branch), None));
            git.changes(&["--cached"])?
                .iter()
                .try_for_each(|file| auditor.change(file, &mut git))?;
        }
        AuditSubject::Range(_) => {
            range.iter().try_for_each(|range| auditor.range(range, &mut git))?;
        }
    }
    let Auditor { checks, findings, exceptions, .. } = auditor;
    Ok(Audit { checks: checks.len(), breaches: findings, unjudged, exceptions })
}

fn rules_here(project: &Project) -> Result<(Registry, Vec<StoredCheck>)> {
    InstructionFiles::new(project).search()?;
    let (mut checks, waived) =
        (project.store.checks(project.view())?, Waivers::new(project).waived()?);
    checks.retain(|stored| !waived.contains(&stored.rule));
    Ok((Rulebook::new(project).registry()?, checks))
}

fn rules_at(
    project: &Project,
    commit: &str,
    git: &mut Git,
) -> Result<(Registry, Vec<StoredCheck>)> {
    let mut names = git.files(commit)?;
    names.retain(|name| is_instruction_file(name));
    let (mut rules, mut all) = (Vec::new(), Vec::new());
    for found in InstructionFiles::new(project)
        .rules_from(names, |name| git.text(&format!("{commit}:{name}")))?
    {
        let (source, checks) = checks_from(&found.rule, Some(&found.line));
        all.extend(checks.into_iter().map(|check| StoredCheck {
            rule: found.rule.id.clone(),
            source,
            check,
        }));
        rules.push(found.rule);
    }
    Ok((Registry::new(rules), all))
}

impl Auditor<'_> {
    fn range(&mut self, range: &git::Range, git: &mut Git) -> Result<()> {
        git.changes(&[&range.fork, &range.tip])?
            .iter()
            .try_for_each(|file| self.change(file, git))?;
        let commits = git.commits(range)?;
        for (commit, message) in &commits {
            self.judge(&Plan::of_commit_message(message), Some(commit));
        }
        for (commit, message) in &commits {
            let trailers = message.lines().filter_map(|line| line.strip_prefix(EXCEPTION_TRAILER));
            trailers.for_each(|trailer| self.excuse(commit, trailer.trim()));
        }
        Ok(())
    }

    /// An exception with no reason is none.
    fn excuse(&mut self, commit: &str, trailer: &str) {
        let Some((rule, reason)) = trailer.split_once(char::is_whitespace) else { return };
        let breaches = Vec::from_iter(self.findings.extract_if(.., |it| it.rule.as_str() == rule));
        if !breaches.is_empty() {
            let reason = clip(&self.project.clean(reason.trim()), EXCERPT_BYTES).into_owned();
            self.exceptions.push(Exception { commit: commit.to_owned(), reason, breaches });
        }
    }

    fn file(&mut self, path: &Path) -> Result<()> {
        if fs_err::metadata(path)?.is_dir() {
            let mut walk = ignore::WalkBuilder::new(path);
            walk.hidden(false).filter_entry(|entry| entry.file_name() != ".git");
            let entries =
                walk.sort_by_file_name(Ord::cmp).build().collect::<Result<Vec<_>, _>>()?;
            let mut files =
                entries.iter().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
            return files.try_for_each(|entry| self.file(entry.path()));
        }
        self.judge(&Plan::of_staging(path), None);
        ensure!(path.is_file(), "{} is not a regular file", path.display());
        let new = text_of(&fs_err::read(path)?).unwrap_or_default();
        self.act(Action::Edit { path: path.to_owned(), old: String::new(), new })
    }

    fn change(&mut self, ChangedFile { old, new }: &ChangedFile, git: &mut Git) -> Result<()> {
        let absolute = |version: &Version| self.disk.root().join(&version.path);
        let (old_path, new_path) = (old.as_ref().map(absolute), new.as_ref().map(absolute));
        if let Some(path) = old_path.clone().filter(|path| Some(path) != new_path.as_ref()) {
            self.act(Action::Delete { path })?;
        }
        let Some(path) = new_path else { return Ok(()) };
        self.judge(&Plan::of_staging(&path), None);
        let reads_text = self.checks.iter().any(|stored| stored.check.deny.reads_edits());
        let mut text = |version: &Option<Version>| -> Result<String> {
            match version {
                Some(version) if reads_text => Ok(git.text(&version.blob)?.unwrap_or_default()),
                _ => Ok(String::new()),
            }
        };
        let (old, new) = (text(old)?, text(new)?);
        self.disk.new_file = old_path.is_none().then(|| path.clone());
        self.act(if old_path.is_none() {
            Action::Write { path, text: new }
        } else {
            Action::Edit { path, old, new }
        })
    }

    fn act(&mut self, action: Action) -> Result<()> {
        self.judge(&Plan::of_change(&action, &self.disk)?, None);
        Ok(())
    }

    fn judge(&mut self, plan: &Plan, commit: Option<&str>) {
        let mut violations = self.referee.violations(&self.checks, plan, &self.disk);
        violations.retain(|violation| self.judges_asks || !violation.check.asks);
        self.findings.extend(violations.into_iter().map(|Violation { rule, check, breach }| {
            AuditFinding {
                rule: rule.id,
                text: rule.text,
                path: if check.deny.is_about_files() { breach.path } else { None },
                line: breach.line,
                commit: commit.map(str::to_owned),
                excerpt: breach
                    .excerpt
                    .map(|text| clip(&self.project.clean(&text), EXCERPT_BYTES).into_owned()),
                check,
            }
        }));
    }
}

/// A commit message as git will keep it. Lines keep their numbers.
fn without_comments(message: &str) -> String {
    let lines = message.lines().take_while(|line| !line.contains("------------------------ >8"));
    lines.flat_map(|line| [if line.starts_with('#') { "" } else { line }, "\n"]).collect()
}
