//! Learning from history. All input is read before anything is stored, so bad input changes nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Serialize;
use throughline_base::files::stream_text;
use throughline_base::lines::limit_lines;
use throughline_base::text::without_briefs;
use throughline_base::{Digest, Hint, Origin};
use throughline_hosts::Stored;
use throughline_hosts::transcript::Prompt;
use throughline_rules::instructions::is_instruction_file;
use throughline_rules::{Change, Registry, Rule, RuleId, Status, Turn};

use super::files::files_in;
use super::memory::RECENT_PATHS;
use super::{LOCAL_ZONE, Notice, chat_log};
use crate::Engine;

/// Something to learn from.
pub enum Material {
    /// A transcript, a chat log, an instruction file, or a folder of them.
    Path(PathBuf),
    /// A transcript or a chat log, and what errors call it.
    Stream(String, Box<dyn Read>),
    /// The project's instruction files, and its transcripts in every host.
    Project,
}

#[derive(Debug, Default, Serialize)]
pub struct Learned {
    /// How many logs were read, and how many of their turns were new.
    pub logs: usize,
    pub turns: usize,
    /// How many active rules are new, those of instruction files among them.
    pub firm: usize,
    pub tentative: usize,
    pub notices: Vec<Notice>,
    /// Why each of the project's transcripts that could not be read was left out.
    pub skipped: Vec<String>,
}

enum Log {
    Transcript(Stored),
    /// One that the user did not name, so that a fault in it should not stop the rest.
    Found(Stored),
    Chat {
        name: String,
        path: PathBuf,
    },
}

#[derive(Default)]
struct Reading {
    logs: Vec<Log>,
    skipped: Vec<String>,
    /// As [`Engine::follow`] takes them.
    instruction_files: BTreeMap<String, Option<PathBuf>>,
    /// Streams, set down so that they can be recognised and then read.
    spooled: Vec<tempfile::NamedTempFile>,
}

/// A turn, and what tells it from all others in any copy of its log.
struct Logged {
    turn: Turn,
    identity: Digest,
}

impl Engine {
    /// Learns from history. `progress` is told how many logs have been read, and of how many.
    pub fn learn(
        &self,
        materials: Vec<Material>,
        progress: &mut dyn FnMut(usize, usize),
    ) -> Result<Learned> {
        let mut reading = Reading::default();
        materials.into_iter().try_for_each(|material| self.gather(material, &mut reading))?;
        let mut learned =
            Learned { logs: reading.logs.len(), skipped: reading.skipped, ..Learned::default() };
        let mut turns = Vec::new();
        for (done, log) in reading.logs.iter().enumerate() {
            progress(done, learned.logs);
            match self.read_log(log) {
                Err(error) if matches!(log, Log::Found(_)) => {
                    learned.skipped.push(format!("{error:#}"));
                }
                read => turns.extend(read?),
            }
        }
        progress(learned.logs, learned.logs);
        turns.sort_by_key(|logged| logged.turn.at);

        self.note_marks()?;
        self.store.write(|| {
            let before = self.store.rules(self.view())?.into_iter().map(|stored| stored.rule.id);
            let known: BTreeSet<RuleId> = before.collect();
            self.follow(reading.instruction_files)?;
            let mut registry = self.registry()?;
            self.hear_history(&mut registry, turns, &mut learned)?;
            let is_new = |rule: &&Rule| {
                !known.contains(&rule.id)
                    && rule.status_at(self.now()) == Status::Active
                    && rule.scope.session.is_none()
            };
            for rule in registry.rules().iter().filter(is_new) {
                *if rule.firm.is_some() { &mut learned.firm } else { &mut learned.tentative } += 1;
            }
            self.prune()
        })?;
        Ok(learned)
    }

    fn hear_history(
        &self,
        registry: &mut Registry,
        turns: Vec<Logged>,
        learned: &mut Learned,
    ) -> Result<()> {
        let Some(first) = turns.first() else { return Ok(()) };
        let mut later = self.store.turns_since(&self.project.id, first.turn.at)?;
        let (mut batches, mut oldest_rule) = (Vec::new(), None);
        // Hearing takes most of the time and needs no store, so it runs beside the writing.
        thread::scope(|scope| -> Result<()> {
            let ((say, said), (tell, told)) = (mpsc::channel::<Turn>(), mpsc::channel());
            let registry = &mut *registry;
            scope.spawn(move || {
                let heard =
                    said.into_iter().map(|turn| (turn.at, registry.hear(&turn, LOCAL_ZONE)));
                heard.filter(|(_, changes)| !changes.is_empty()).all(|it| tell.send(it).is_ok())
            });
            for Logged { turn, identity } in turns {
                if self.store.add_logged_turn(&self.project.id, &turn, identity)? {
                    learned.turns += 1;
                    say.send(turn)?;
                }
            }
            drop(say);
            for (at, changes) in told {
                oldest_rule.get_or_insert(at);
                self.commit(&changes, at)?;
                batches.push(changes);
            }
            Ok(())
        })?;
        // A turn that withdraws a rule left no trace if it was heard before that rule.
        later.retain(|turn| {
            turn.origin == Origin::Typed && oldest_rule.is_some_and(|at| at < turn.at)
        });
        let added: BTreeSet<RuleId> = batches
            .iter()
            .flatten()
            .filter(|change| change.before.is_none())
            .map(|change| change.rule.id.clone())
            .collect();
        for turn in later {
            let mut changes = registry.hear(&turn, LOCAL_ZONE);
            changes.retain(|change| added.contains(&change.rule.id));
            self.commit(&changes, turn.at)?;
        }
        // Of a history, only what still holds is news.
        let is_news = |notice: &Notice| {
            !added.contains(&notice.rule)
                || registry
                    .get(&notice.rule)
                    .is_some_and(|rule| rule.status_at(self.now()) == Status::Active)
        };
        let mut told = BTreeSet::new();
        let notices = batches.iter().flat_map(|changes: &Vec<Change>| Notice::all_of(changes));
        learned.notices =
            notices.filter(|notice| is_news(notice) && told.insert(notice.rule.clone())).collect();
        Ok(())
    }

    fn gather(&self, material: Material, reading: &mut Reading) -> Result<()> {
        match material {
            Material::Project => {
                let names = files_in(&self.checkout.worktree, true)
                    .filter(|name| is_instruction_file(name));
                reading.instruction_files.extend(names.map(|name| (name, None)));
                let histories = self.histories();
                reading.logs.extend(histories.conversations.into_iter().map(Log::Found));
                reading.skipped.extend(histories.faults);
            }
            Material::Stream(name, stream) => {
                let mut file = tempfile::NamedTempFile::new()?;
                io::copy(&mut limit_lines(stream), &mut file)
                    .with_context(|| format!("cannot read {name}"))?;
                reading.add_log(name, file.path())?;
                reading.spooled.push(file);
            }
            Material::Path(path) => match fs_err::metadata(&path)?.file_type() {
                kind if kind.is_dir() => self.gather_folder(&path, reading)?,
                kind if !kind.is_file() => {
                    let pipe = Box::new(fs_err::File::open(&path)?);
                    self.gather(Material::Stream(path.display().to_string(), pipe), reading)?;
                }
                _ if is_markdown(&path) => {
                    let name = path.file_name().unwrap_or_default().to_string_lossy();
                    self.gather_instructions(&name, &path, reading)?;
                }
                _ => reading.add_log(path.display().to_string(), &path)?,
            },
        }
        Ok(())
    }

    /// A folder holds other JSON too, so only what is evidently a log is read.
    fn gather_folder(&self, folder: &Path, reading: &mut Reading) -> Result<()> {
        for name in files_in(folder, true) {
            let path = folder.join(&name);
            if is_instruction_file(&name) {
                self.gather_instructions(&name, &path, reading)?;
            } else if has_extension(&path, &["jsonl", "ndjson", "json"]) {
                match Stored::open(&path)? {
                    Some(stored) => reading.logs.extend(stored.into_iter().map(Log::Transcript)),
                    None if chat_log::opens_like_one(&path)? => {
                        reading.logs.push(Log::Chat { name: path.display().to_string(), path });
                    }
                    None => {}
                }
            }
        }
        Ok(())
    }

    /// `name` gives the file its scope if it lies outside the worktree.
    fn gather_instructions(&self, name: &str, path: &Path, reading: &mut Reading) -> Result<()> {
        let absolute = std::path::absolute(path)?;
        let folder = fs_err::canonicalize(absolute.parent().unwrap_or(&absolute))?;
        let path = folder.join(absolute.file_name().unwrap_or_default());
        match self.checkout.relative(&path) {
            Some(inside) => reading.instruction_files.insert(inside, None),
            None => reading.instruction_files.insert(name.to_owned(), Some(path)),
        };
        Ok(())
    }

    fn read_log(&self, log: &Log) -> Result<Vec<Logged>> {
        let mut said = Vec::new();
        match log {
            Log::Chat { name, path } => {
                let read = chat_log::read(name, stream_text(fs_err::File::open(path)?));
                said = read
                    .hint("a chat log is JSON Lines or a JSON array of {\"role\", \"content\"}")?;
            }
            Log::Transcript(stored) | Log::Found(stored) => {
                stored.transcript.prompts(&mut |prompt| said.push(prompt))?;
            }
        }
        said.retain(|prompt| prompt.origin != Origin::Agent);
        // A turn with no time keeps its place among those that have one.
        let mut at = said.iter().find_map(|prompt| prompt.at).unwrap_or_else(|| self.now());
        let logged = said.into_iter().enumerate().map(|(index, prompt)| {
            at = prompt.at.unwrap_or(at);
            self.logged(prompt, index, at)
        });
        Ok(logged.filter(|logged| !logged.turn.text.is_empty()).collect())
    }

    fn logged(&self, prompt: Prompt, index: usize, at: Timestamp) -> Logged {
        let text = self.clean(&without_briefs(&prompt.text));
        let in_job = throughline_runs::holds_run_brief(&prompt.text);
        let session = prompt.session.id;
        let id = prompt.id.unwrap_or_else(|| (index + 1).to_string());
        // A fork of a conversation repeats its turns, with their ids and times, under a new session.
        let when = prompt.at.map_or_else(|| session.clone(), |at| at.to_string());
        let identity = Digest::of(["log", &id, &when, &text]);
        // The conversation may have run in another worktree, or before the project was moved.
        let cwd = prompt.session.cwd.as_deref().filter(|_| !prompt.paths.is_empty());
        let here = cwd.and_then(|cwd| self.checkout.relative(cwd)).unwrap_or_default();
        let within = |path: &PathBuf| match cwd.and_then(|cwd| path.strip_prefix(cwd).ok()) {
            Some(rest) => self.checkout.relative(&Path::new(&here).join(rest)),
            None => self.checkout.relative(path),
        };
        let touched = prompt.paths.iter().filter_map(within).take(RECENT_PATHS).collect();
        let (origin, branch) = (
            self.origin_of(prompt.origin, in_job),
            prompt.session.branch.or_else(|| self.checkout.branch.clone()),
        );
        Logged {
            turn: Turn { id, session, at, origin, text, branch, job: None, touched },
            identity,
        }
    }
}

impl Reading {
    fn add_log(&mut self, name: String, path: &Path) -> Result<()> {
        match Stored::open(path)? {
            Some(stored) => self.logs.extend(stored.into_iter().map(Log::Transcript)),
            None => self.logs.push(Log::Chat { name, path: path.to_owned() }),
        }
        Ok(())
    }
}

fn is_markdown(path: &Path) -> bool {
    has_extension(path, &["md", "mdc", "markdown"]) || path.ends_with(".cursorrules")
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|actual| extensions.iter().any(|wanted| actual.eq_ignore_ascii_case(wanted)))
}
