//! Following the worktree's instruction files: their rules are a cache of what the files say now.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use throughline_base::files::{read_optional_text, read_text};
use throughline_base::text::squeeze;
use throughline_base::{Digest, Hint};
use throughline_checks::WORDING_VERSION;
use throughline_rules::instructions::{
    self, FILE_NAMES, HOST_PLACES, folder_of, is_instruction_file, shadowing_file,
};
use throughline_rules::{FileLine, INDEX_VERSION, Relation, Rule, RuleId, Scope};
use throughline_store::instruction_files::{Followed, FollowedFile, Stamp};

use super::pin::read_pin;
use super::{Line, Rulebook};
use crate::{Access, Project};

/// How long a hook goes on saving rules. It leaves the rest to the next one.
const HOOK_TIME: Duration = Duration::from_millis(250);
/// A hook has no time even to parse more.
const HOOK_BYTES: usize = 1 << 20;

/// Changes whenever a file does, and with a release that may read it differently.
fn stamp_of(path: &Path) -> Option<Stamp> {
    let file = path.metadata().ok().filter(std::fs::Metadata::is_file)?;
    let state = (file.ino(), file.len(), file.ctime(), file.ctime_nsec());
    let reader = (env!("CARGO_PKG_VERSION"), INDEX_VERSION, WORDING_VERSION);
    Some(Digest::of([format!("{state:?} {reader:?}")]).number())
}

pub(crate) struct FileRule {
    pub(crate) rule: Rule,
    pub(crate) line: Line,
    /// For a promoted line, the id that its words alone give it, by which format 1 knew it.
    former_id: Option<RuleId>,
}

/// The worktree's instruction files, as a source of rules.
#[derive(Clone, Copy)]
pub struct InstructionFiles<'a> {
    project: &'a Project,
    rulebook: Rulebook<'a>,
}

impl<'a> InstructionFiles<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, rulebook: Rulebook::new(project) }
    }

    /// Brings the rules of instruction files up to date: those already followed, those at the top of
    /// the worktree, and those above `paths`. When nothing changed, it costs a few `stat` calls.
    pub fn follow(&self, paths: &[String]) -> Result<()> {
        let folders: BTreeSet<&Path> =
            paths.iter().flat_map(|path| Path::new(path).ancestors()).collect();
        let below = folders.into_iter().filter(|folder| !folder.as_os_str().is_empty());
        let nested = below.flat_map(|folder| self.usual_files(folder));
        self.follow_also(nested.map(|name| (name, None)).collect())
    }

    /// Whether a stored rule's file no longer has its words, as when the store cannot be written.
    pub(crate) fn has_left_its_file(&self, rule: &Rule) -> bool {
        let Some(file) = rule.file() else { return false };
        let has_it =
            |markdown: String| squeeze(&self.project.clean(&markdown)).contains(&rule.text);
        read_optional_text(&self.project.checkout.worktree.join(file))
            .is_ok_and(|it| !it.is_some_and(has_it))
    }

    /// Follows every instruction file in the repository that git does not ignore.
    pub fn search(&self) -> Result<()> {
        // A plain folder may be a whole home, which takes too long to search unasked.
        let searched = self
            .project
            .checkout
            .git_folder
            .is_some()
            .then(|| instruction_files_in(&self.project.checkout.worktree));
        self.follow_also(searched.into_iter().flatten().map(|name| (name, None)).collect())
    }

    /// Starts to follow the files in `more`, each with its place if that is outside the worktree.
    pub(crate) fn follow_also(&self, mut more: BTreeMap<String, Option<PathBuf>>) -> Result<()> {
        // A store that cannot be written to keeps its old checks, and is still read.
        let _ = self.rulebook.renew_checks();
        let before = self.project.store.followed_files(self.project.view())?;
        for (name, file) in &before.files {
            more.entry(name.clone()).or_default().clone_from(&file.elsewhere);
        }
        for name in self.usual_files(Path::new("")) {
            more.entry(name).or_default();
        }
        let stamped = |(name, elsewhere): (String, Option<PathBuf>)| {
            let stamp = stamp_of(
                &self.project.checkout.worktree.join(elsewhere.as_deref().unwrap_or(name.as_ref())),
            )?;
            Some((name, FollowedFile { elsewhere, stamp }))
        };
        let mut now = Followed {
            files: more.into_iter().filter_map(stamped).collect(),
            imported: before.imported.keys().map(|name| self.stamp_import(name)).collect(),
            saved: before.saved,
        };
        let is_unchanged = now == before;
        if (is_unchanged && before.saved.is_none())
            || (now.files.is_empty() && before.files.is_empty())
        {
            return Ok(());
        }
        // A hook that ran out of time here would check nothing.
        (self.project.before_long_work)();
        let rules = self.read_followed(&mut now)?;
        self.project.store.write(|| {
            let done = if is_unchanged { before.saved.unwrap_or(0) } else { 0 };
            now.saved = self.replace_file_rules(rules, done)?;
            self.project.store.set_followed_files(self.project.view(), &now)
        })
    }

    /// Reads the files again, although they have not changed.
    pub(super) fn reread(&self) -> Result<()> {
        let (store, view) = (&self.project.store, self.project.view());
        let followed = store.followed_files(view)?;
        if !followed.files.is_empty() {
            store.set_followed_files(view, &Followed { saved: Some(0), ..followed })?;
        }
        self.follow(&[])
    }

    /// Makes the user's overrides of a line, and its record, follow it to another id.
    fn hand_over(&self, from: &RuleId, to: &RuleId) -> Result<()> {
        for mut rule in self.project.store.rules_linked_to(self.project.view(), from)? {
            let links = rule.links.iter_mut().filter(|link| link.rule == *from);
            links.for_each(|link| link.rule = to.clone());
            self.rulebook.save(rule, None)?;
        }
        self.project.store.move_record(&self.project.id, from, to)
    }

    /// The files that hosts would look for in a folder of the worktree. They need not exist.
    fn usual_files(&self, folder: &Path) -> Vec<String> {
        let worktree = &self.project.checkout.worktree;
        let mut paths = Vec::from_iter(FILE_NAMES.iter().map(|name| folder.join(name)));
        for (own, file, rules) in HOST_PLACES {
            let own = folder.join(own);
            if !worktree.join(&own).is_dir() {
                continue;
            }
            paths.extend(file.map(|name| own.join(name)));
            let rules = own.join(rules);
            if worktree.join(&rules).is_dir() {
                paths.extend(files_in(&worktree.join(&rules), false).map(|name| rules.join(name)));
            }
        }
        let names = paths.iter().map(|path| path.to_string_lossy().into_owned());
        names.filter(|name| is_instruction_file(name)).collect()
    }

    fn stamp_import(&self, name: &str) -> (String, Option<Stamp>) {
        (name.to_owned(), stamp_of(&self.project.checkout.worktree.join(name)))
    }

    /// The rules of all followed files, noting in `followed` what they import.
    fn read_followed(&self, followed: &mut Followed) -> Result<Vec<FileRule>> {
        let (mut imported, mut bytes) = (BTreeMap::new(), 0);
        let names = followed.files.keys().cloned().collect();
        let rules = self.rules_from(names, |name| {
            let path = match followed.files.get(name) {
                Some(FollowedFile { elsewhere: Some(path), .. }) => Some(path.clone()),
                Some(_) => self.inside_worktree(name),
                None => {
                    imported.extend([self.stamp_import(name)]);
                    self.inside_worktree(name)
                }
            };
            let markdown = path.map(|path| read_markdown(&path)).transpose()?;
            bytes += markdown.as_ref().map_or(0, String::len);
            if bytes > HOOK_BYTES && self.project.access == Access::Hook {
                let error =
                    anyhow!("with {name}, the instruction files are too large for a hook to read");
                return Err(error.hint("`throughline rules` reads them"));
            }
            Ok(markdown)
        })?;
        followed.imported = imported;
        Ok(rules)
    }

    /// A repository's files may not pull in, even by a symbolic link, what lies outside it.
    fn inside_worktree(&self, name: &str) -> Option<PathBuf> {
        let path = self.project.checkout.worktree.join(name).canonicalize().ok()?;
        (path.starts_with(&self.project.checkout.worktree) && path.is_file()).then_some(path)
    }

    /// The rules of the named files and of all that they import. `read` gives a file's text, if it exists.
    pub(crate) fn rules_from(
        &self,
        mut names: Vec<String>,
        mut read: impl FnMut(&str) -> Result<Option<String>>,
    ) -> Result<Vec<FileRule>> {
        // Codex passes over an empty file.
        let mut shadows = BTreeSet::new();
        for other in names.iter().filter_map(|name| shadowing_file(name)) {
            if names.contains(&other) && read(&other)?.is_some_and(|text| !text.trim().is_empty()) {
                shadows.insert(other);
            }
        }
        names.retain(|name| shadowing_file(name).is_none_or(|other| !shadows.contains(&other)));
        let mut seen: BTreeSet<String> = names.iter().cloned().collect();
        let mut waiting: Vec<(String, Option<Vec<String>>)> =
            names.into_iter().rev().map(|name| (name, None)).collect();
        let (mut rules, mut said) = (Vec::new(), BTreeSet::new());
        let mut ids = BTreeSet::new();
        while let Some((name, importers_globs)) = waiting.pop() {
            let Some(markdown) = read(&name)? else { continue };
            let file = instructions::parse(&name, &self.project.clean(&markdown));
            // An imported file holds where its importer does, not in its own folder.
            let globs = importers_globs.unwrap_or(file.globs);
            let imports =
                file.imports.into_iter().filter(|import| seen.insert(import.path.clone()));
            waiting.extend(imports.map(|import| (import.path, Some(globs.clone()))));
            for found in file.rules {
                let has_section = !found.globs.is_empty();
                let paths = if has_section { found.globs } else { globs.clone() };
                // Projects often keep one text under several hosts' names.
                if !said.insert((found.text.clone(), paths.clone())) {
                    continue;
                }
                let folder = match &paths[..] {
                    [only] if has_section => only.trim_end_matches("/**").to_owned(),
                    _ => folder_of(&name),
                };
                let is_home = !folder.is_empty()
                    && !folder.contains('*')
                    && paths.iter().any(|it| it.starts_with(&folder));
                let mut rule = Rule::from_file(FileLine {
                    text: &found.text,
                    path: &name,
                    line: found.line,
                    heading: found.heading.as_deref(),
                    scope: Scope { paths, ..Scope::default() },
                    at: self.project.now(),
                });
                // The same words may stand in two sections of one file.
                if !ids.insert(rule.id.clone()) {
                    rule.id = RuleId::derive([rule.id.as_str(), &rule.scope.to_string()]);
                }
                if let Some(pin) = &found.comment {
                    read_pin(pin, &mut rule);
                }
                // Away from its author's machine, a promoted line is the rule that it was made from.
                let mut former_id = None;
                let promoted_as = rule.linked(Relation::DependsOn).next().cloned();
                if let Some(id) = promoted_as
                    && self.rulebook.own_rule(&id)?.is_none()
                {
                    rule.links.clear();
                    if Digest::is_id(id.as_str(), 8) && ids.insert(id.clone()) {
                        former_id = Some(std::mem::replace(&mut rule.id, id));
                    }
                }
                let line = Line {
                    pin: found.comment,
                    folder: is_home.then_some(folder),
                    is_advice: found.is_advice,
                };
                rules.push(FileRule { rule, line, former_id });
            }
        }
        Ok(rules)
    }

    /// Saves all but the first `done`, and gives how many are saved if time ran out. A rule that is
    /// still in its file keeps its date.
    fn replace_file_rules(&self, rules: Vec<FileRule>, done: u32) -> Result<Option<u32>> {
        let stored = self.project.store.file_rules(self.project.view())?;
        let mut gone: HashMap<_, _> =
            stored.into_iter().map(|stored| (stored.rule.id.clone(), stored)).collect();
        self.project.store.refresh_index()?;
        let mut new = Vec::new();
        let (started, mut saved) = (Instant::now(), None);
        for (index, FileRule { mut rule, line, former_id }) in (0..).zip(rules) {
            let old = gone.remove(&rule.id).map(|stored| stored.rule);
            if self.project.access == Access::Hook && index > done && started.elapsed() > HOOK_TIME
            {
                saved.get_or_insert(index);
            }
            if index < done || saved.is_some() {
                continue;
            }
            if let Some(old) = old {
                for (source, old) in rule.sources.iter_mut().zip(&old.sources) {
                    source.at = old.at;
                }
            } else {
                new.push(rule.id.clone());
                former_id.map_or(Ok(()), |former| self.hand_over(&former, &rule.id))?;
            }
            self.rulebook.save(rule, Some(&line))?;
        }
        self.rulebook.note_conflicts(&new)?;
        self.project
            .store
            .remove_rules(&gone.values().map(|stored| stored.number).collect::<Vec<_>>())?;
        Ok(saved)
    }
}

/// JSON and TOML refuse a NUL byte themselves, but any text is Markdown.
fn read_markdown(path: &Path) -> Result<String> {
    let text = read_text(path)?;
    if text.contains('\0') {
        let error =
            anyhow!("{} holds NUL bytes, as UTF-16 with no byte order mark does", path.display());
        return Err(error.hint("save it as UTF-8"));
    }
    Ok(text)
}

fn instruction_files_in(folder: &Path) -> impl Iterator<Item = String> {
    files_in(folder, true).filter(|name| is_instruction_file(name))
}

/// The files below `folder`, from there, leaving out other repositories and worktrees.
pub(crate) fn files_in(
    folder: &Path,
    obey_gitignore: bool,
) -> impl Iterator<Item = String> + use<> {
    let folder = folder.to_owned();
    let mut walk = ignore::WalkBuilder::new(&folder);
    walk.standard_filters(false)
        .git_ignore(obey_gitignore)
        .git_exclude(obey_gitignore)
        .sort_by_file_name(Ord::cmp);
    walk.filter_entry(|entry| {
        entry.file_name() != ".git" && !(is_folder(entry) && entry.path().join(".git").exists())
    });
    let files = walk.build().flatten().filter(|entry| !is_folder(entry));
    files.filter_map(move |entry| {
        Some(entry.path().strip_prefix(&folder).ok()?.to_str()?.to_owned())
    })
}

fn is_folder(entry: &ignore::DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}
