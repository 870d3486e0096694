//! Writing rules into instruction files, keeping those lines true, and taking them out again.

mod block;
mod homes;
mod merging;
mod offers;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use jiff::Timestamp;
use throughline_base::{Digest, Hint};
use throughline_rules::{Edit, Relation, Rule, RuleId, Status};
pub use throughline_store::instruction_files::Promotion;

use crate::Project;
use crate::project::resolve;
use crate::rulebook::pin::Pin;
use crate::rulebook::{Editor, InstructionFiles, Rulebook, pin, promoted_from};
pub use block::FileChange;
use homes::homes_of;
pub use homes::note_job_file;

/// A rule to promote.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub rule: Rule,
    /// New words, which the rule itself takes on when its line is written.
    pub wording: Option<String>,
}

/// Changes to instruction files, to be shown before they are made.
#[derive(Clone, Debug, Default)]
pub struct Rewrite {
    pub files: Vec<FileChange>,
    /// The rules that lose their check to their new wording.
    pub unchecked: Vec<RuleId>,
    reworded: Vec<(RuleId, String)>,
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

    /// Plans to write rules where their scopes belong, or else into `file`, which is absolute.
    pub fn plan_promotion(&self, candidates: &[Candidate], file: Option<&Path>) -> Result<Rewrite> {
        let (mut rewrite, mut edits) = (Rewrite::default(), Edits::new());
        let promoted = self.all()?;
        for Candidate { rule, wording } in candidates {
            let mut rule = self.rulebook.governing_rule(rule)?;
            let id = rule.id.clone();
            if let Some(file) = rule.file() {
                return Err(anyhow!("rule {id} stands in {file} already"));
            }
            let mut checks = self.rulebook.checks_of(&rule)?;
            if let Some(wording) = wording {
                let had_checks = !checks.is_empty();
                (rule, checks) = Editor::new(self.project).try_wording(&id, wording)?;
                rewrite.unchecked.extend((had_checks && checks.is_empty()).then(|| id.clone()));
                rewrite.reworded.push((id.clone(), wording.clone()));
            }
            ensure!(
                rule.status_at(self.project.now()) == Status::Active,
                "rule {id} no longer holds"
            );
            ensure!(rule.scope.session.is_none(), "rule {id} holds for one conversation only");
            if rule.firm.is_none() {
                return Err(anyhow!("rule {id} is tentative")
                    .hint(format!("run `throughline rule confirm {id}` first")));
            }
            let files = match file {
                Some(file) => vec![resolve(file)],
                None => homes_of(self.project, &rule)?,
            };
            let earlier = promoted.iter().find(|promotion| promotion.rule == id);
            if let Some(earlier) = earlier {
                self.take_out(earlier, &mut rewrite, &mut edits);
            }
            let (line, since) = (
                pin::line(&rule, &checks, &self.project.redactor)?,
                earlier.map(|earlier| earlier.at),
            );
            self.put_in(&rule, &line, files, since, &mut rewrite, &mut edits);
        }
        self.planned(rewrite, edits, false)
    }

    /// Plans to take a rule's line out of the files, whoever promoted it.
    pub fn plan_demotion(&self, rule: &Rule) -> Result<Rewrite> {
        let (mut rewrite, mut edits) = (Rewrite::default(), Edits::new());
        let id = promoted_from(rule).next().unwrap_or(&rule.id);
        for promotion in self.all()?.iter().filter(|promotion| promotion.rule == *id) {
            self.take_out(promotion, &mut rewrite, &mut edits);
        }
        let copies =
            self.rulebook.rules()?.into_iter().filter(|copy| {
                copy.id == *id || copy.linked(Relation::DependsOn).any(|it| it == id)
            });
        for file in
            copies.filter_map(|copy| Some(self.project.checkout.worktree.join(copy.file()?)))
        {
            edits.entry(file).or_default().push((id.clone(), None));
        }
        let rewrite = self.planned(rewrite, edits, false)?;
        let was_promoted = !(rewrite.files.is_empty() && rewrite.removed.is_empty());
        ensure!(was_promoted, "rule {} was not promoted", rule.id);
        Ok(rewrite)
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
                self.put_in(rule, &self.line_of(rule)?, files, since, &mut rewrite, &mut edits);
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
            for (id, text) in &rewrite.reworded {
                let edit = Edit { text: Some(text.clone()), ..Edit::default() };
                Editor::new(self.project).edit(id, edit)?;
            }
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
        line: &str,
        files: Vec<PathBuf>,
        since: Option<Timestamp>,
        rewrite: &mut Rewrite,
        edits: &mut Edits,
    ) {
        rewrite.added.push(Promotion {
            rule: rule.id.clone(),
            at: since.unwrap_or_else(|| self.project.now()),
            files: files.iter().map(|file| self.project.checkout.name_of(file).into()).collect(),
            digest: digest(line),
            user: rule.scope.user,
        });
        for file in files {
            let edits = edits.entry(file).or_default();
            edits.retain(|(id, _)| *id != rule.id);
            edits.push((rule.id.clone(), Some(line.to_owned())));
        }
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
                edits.into_iter().for_each(|(id, new)| set_line(lines, &id, new));
                lines.retain(|line| !(drops_expired && is_expired(line)));
            };
            rewrite.files.extend(FileChange::plan(
                &file,
                &self.project.checkout.name_of(&file),
                edit,
            )?);
        }
        let attributes = merging::plan(self.project, &rewrite)?;
        rewrite.files.extend(attributes);
        Ok(rewrite)
    }

    fn line_of(&self, rule: &Rule) -> Result<String> {
        Ok(pin::line(rule, &self.rulebook.checks_of(rule)?, &self.project.redactor)?)
    }
}

/// A new line goes where its id sorts, so that two branches seldom add theirs at the same place.
fn set_line(lines: &mut Vec<String>, id: &RuleId, new: Option<String>) {
    let id_in = |line: &String| Pin::in_line(line).map(|pin| pin.id);
    let old = lines.iter().position(|line| id_in(line).as_ref() == Some(id));
    let next = || lines.iter().position(|line| id_in(line).is_some_and(|other| other > *id));
    let place = old.or_else(next).unwrap_or(lines.len());
    // A merge may have left it twice.
    lines.retain(|line| id_in(line).as_ref() != Some(id));
    lines.splice(place..place, new);
}

fn digest(line: &str) -> String {
    Digest::of([line]).id(12)
}
