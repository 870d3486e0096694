//! Writing rules into instruction files, keeping those lines true, and taking them out again.

mod block;
mod homes;
mod offers;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use jiff::Timestamp;
use throughline_base::{Digest, Hint};
use throughline_rules::{Relation, Rule, RuleId, Status};
pub use throughline_store::instruction_files::Promotion;

use crate::Project;
use crate::project::resolve;
use crate::rulebook::pin::Pin;
use crate::rulebook::{InstructionFiles, Rulebook, pin};
pub use block::FileChange;
use homes::homes_of;
pub use homes::note_job_file;

/// Changes to instruction files, to be shown before they are made.
#[derive(Clone, Debug, Default)]
pub struct Rewrite {
    pub files: Vec<FileChange>,
    added: Vec<Promotion>,
    removed: Vec<RuleId>,
}

/// For each file, the rules whose lines to set, or to take out.
type Edits = BTreeMap<PathBuf, Vec<(RuleId, Option<String>)>>;

/// The user's rules that stand in instruction files.
#[derive(Clone, Copy)]
pub struct Promotions<'a> {
    project: &'a Project,
    rulebook: Rulebook<'a>,
}

impl<'a> Promotions<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, rulebook: Rulebook::new(project) }
    }

    /// Plans to write a rule where its scope belongs, or else into `file`, which is absolute.
    pub fn plan_promotion(&self, rule: &Rule, file: Option<&Path>) -> Result<Rewrite> {
        let (rule, id) = (self.rulebook.governing_rule(rule)?, &rule.id);
        if let Some(file) = rule.file() {
            return Err(anyhow!("rule {id} stands in {file} already"));
        }
        ensure!(rule.status_at(self.project.now()) == Status::Active, "rule {id} no longer holds");
        ensure!(rule.scope.session.is_none(), "rule {id} holds for one conversation only");
        if rule.firm.is_none() {
            return Err(anyhow!("rule {id} is tentative")
                .hint(format!("run `throughline rule confirm {id}` first")));
        }
        let files = match file {
            Some(file) => vec![resolve(file)],
            None => homes_of(self.project, &rule)?,
        };
        let (mut rewrite, mut edits) = (Rewrite::default(), Edits::new());
        let earlier = self.all()?.into_iter().find(|promotion| promotion.rule == rule.id);
        if let Some(earlier) = &earlier {
            self.take_out(earlier, &mut rewrite, &mut edits);
        }
        self.put_in(&rule, files, earlier.map(|earlier| earlier.at), &mut rewrite, &mut edits)?;
        self.planned(rewrite, edits, false)
    }

    /// Plans to take a rule's line out of the files, whoever promoted it.
    pub fn plan_demotion(&self, rule: &Rule) -> Result<Rewrite> {
        let (mut rewrite, mut edits) = (Rewrite::default(), Edits::new());
        let pinned = rule.file().and_then(|_| rule.linked(Relation::DependsOn).next());
        let id = pinned.unwrap_or(&rule.id);
        for promotion in self.all()?.iter().filter(|promotion| promotion.rule == *id) {
            self.take_out(promotion, &mut rewrite, &mut edits);
        }
        let copies = self
            .rulebook
            .rules()?
            .into_iter()
            .filter(|copy| copy.linked(Relation::DependsOn).any(|it| it == id));
        for file in
            copies.filter_map(|copy| Some(self.project.checkout.worktree.join(copy.file()?)))
        {
            edits.entry(file).or_default().push((id.clone(), None));
        }
        ensure!(!edits.is_empty(), "rule {} was not promoted", rule.id);
        self.planned(rewrite, edits, false)
    }

    /// Plans to rewrite the lines of rules that changed, and to take out those that ended. A rule that
    /// was replaced hands its place to the one that replaced it.
    pub fn plan_sync(&self) -> Result<Rewrite> {
        InstructionFiles::new(self.project).search()?;
        let (registry, now) = (self.rulebook.registry()?, self.project.now());
        let (mut rewrite, mut edits) = (Rewrite::default(), Edits::new());
        let is_current = |rule: &&Rule| {
            rule.status_at(now) == Status::Active
                && rule.firm.is_some()
                && rule.file().is_none()
                && rule.scope.session.is_none()
        };
        for promotion in self.all()? {
            let lineage = registry.lineage(&promotion.rule);
            if let Some(lineage) = &lineage
                && !self.is_outdated(&promotion, lineage.rule)?
            {
                continue;
            }
            self.take_out(&promotion, &mut rewrite, &mut edits);
            let mut versions =
                lineage.into_iter().flat_map(|it| [it.rule].into_iter().chain(it.later));
            if let Some(rule) = versions.find(is_current) {
                let files = match rule.scope.user == promotion.user {
                    true => promotion
                        .files
                        .iter()
                        .map(|file| self.project.checkout.worktree.join(file))
                        .collect(),
                    false => homes_of(self.project, rule)?,
                };
                let since = (rule.id == promotion.rule).then_some(promotion.at);
                self.put_in(rule, files, since, &mut rewrite, &mut edits)?;
            }
        }
        let expired = registry.rules().iter().filter(|rule| rule.status_at(now) == Status::Expired);
        for file in expired.filter_map(Rule::file) {
            edits.entry(self.project.checkout.worktree.join(file)).or_default();
        }
        self.planned(rewrite, edits, true)
    }

    /// Makes the changes, unless a file has changed since they were planned.
    pub fn apply(&self, rewrite: &Rewrite) -> Result<()> {
        self.project.store.write(|| {
            rewrite.files.iter().try_for_each(FileChange::verify)?;
            let (store, project) = (&self.project.store, &self.project.id);
            rewrite.removed.iter().try_for_each(|rule| store.remove_promotion(project, rule))?;
            rewrite.added.iter().try_for_each(|added| store.add_promotion(project, added))?;
            rewrite.files.iter().try_for_each(FileChange::apply)
        })?;
        let written =
            rewrite.files.iter().filter_map(|file| self.project.checkout.relative(&file.path));
        InstructionFiles::new(self.project).follow(&written.collect::<Vec<_>>())
    }

    pub(crate) fn all(&self) -> Result<Vec<Promotion>> {
        self.project.store.promotions(&self.project.id)
    }

    pub(crate) fn is_outdated(&self, promotion: &Promotion, rule: &Rule) -> Result<bool> {
        Ok(rule.status_at(self.project.now()) != Status::Active
            || digest(&self.line_of(rule)?) != promotion.digest)
    }

    fn put_in(
        &self,
        rule: &Rule,
        files: Vec<PathBuf>,
        since: Option<Timestamp>,
        rewrite: &mut Rewrite,
        edits: &mut Edits,
    ) -> Result<()> {
        let line = self.line_of(rule)?;
        rewrite.added.push(Promotion {
            rule: rule.id.clone(),
            at: since.unwrap_or_else(|| self.project.now()),
            files: files.iter().map(|file| self.project.checkout.name_of(file).into()).collect(),
            digest: digest(&line),
            user: rule.scope.user,
        });
        for file in files {
            let edits = edits.entry(file).or_default();
            edits.retain(|(id, _)| *id != rule.id);
            edits.push((rule.id.clone(), Some(line.clone())));
        }
        Ok(())
    }

    fn take_out(&self, promotion: &Promotion, rewrite: &mut Rewrite, edits: &mut Edits) {
        rewrite.removed.push(promotion.rule.clone());
        for file in &promotion.files {
            edits
                .entry(self.project.checkout.worktree.join(file))
                .or_default()
                .push((promotion.rule.clone(), None));
        }
    }

    fn planned(&self, mut rewrite: Rewrite, edits: Edits, drops_expired: bool) -> Result<Rewrite> {
        let is_expired = |line: &String| {
            Pin::in_line(line)
                .and_then(|pin| pin.expires)
                .is_some_and(|end| end <= self.project.now())
        };
        for (file, edits) in edits {
            let edit = |lines: &mut Vec<String>| {
                for (id, new) in edits {
                    let old = lines
                        .iter()
                        .position(|line| Pin::in_line(line).is_some_and(|pin| pin.id == id));
                    lines.splice(old.map_or(lines.len()..lines.len(), |at| at..at + 1), new);
                }
                lines.retain(|line| !(drops_expired && is_expired(line)));
            };
            rewrite.files.extend(FileChange::plan(
                &file,
                &self.project.checkout.name_of(&file),
                edit,
            )?);
        }
        Ok(rewrite)
    }

    fn line_of(&self, rule: &Rule) -> Result<String> {
        Ok(pin::line(rule, &self.rulebook.checks_of(rule)?)?)
    }
}

fn digest(line: &str) -> String {
    Digest::of([line]).id(12)
}
