//! `forget`: erasing prompts and conversations from every file of the state folder.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use throughline_base::files;
use throughline_base::text::{normalize, squeeze};
use throughline_rules::{Rule, Turn};
use throughline_store::Erasure;

use super::{name_of, remove_backups, state_files};
use crate::Project;

/// How the user names a prompt.
#[derive(Clone, Copy, Debug)]
pub enum Sought<'a> {
    Latest,
    /// Some words of it, in any case. For a conversation, its id will do.
    Words(&'a str),
}

/// What would be erased.
#[derive(Debug)]
pub struct Forgetting {
    /// Empty if only the prompts go.
    pub conversations: Vec<String>,
    pub prompts: Vec<Turn>,
    /// A rule is a quotation, so it goes with the last prompt that states it.
    pub rules: Vec<Rule>,
}

impl Forgetting {
    pub fn of_prompts(project: &Project, sought: Sought) -> Result<Self> {
        let prompts = find(project, sought)?;
        ensure!(!prompts.is_empty(), "no such prompt is stored for this project");
        Self::new(project, Vec::new(), prompts)
    }

    pub fn of_conversations(project: &Project, sought: Sought) -> Result<Self> {
        let sessions: BTreeSet<String> = match sought {
            Sought::Words(id) if project.store.sessions(&project.id)?.contains(id) => {
                [id.to_owned()].into()
            }
            _ => find(project, sought)?.into_iter().map(|turn| turn.session).collect(),
        };
        ensure!(!sessions.is_empty(), "no such conversation is stored for this project");
        let mut prompts = Vec::new();
        for session in &sessions {
            prompts.extend(project.store.turns_of(&project.id, session)?);
        }
        Self::new(project, sessions.into_iter().collect(), prompts)
    }

    fn new(project: &Project, conversations: Vec<String>, prompts: Vec<Turn>) -> Result<Self> {
        let rules = project.store.rules_stated_only_in(&project.id, &prompts)?;
        Ok(Self { conversations, prompts, rules })
    }

    pub fn apply(&self, project: &Project) -> Result<()> {
        let store = &project.store;
        let erasure = store.write(|| {
            let erasure = store.forget_turns(&project.id, &self.prompts)?;
            for session in &self.conversations {
                store.forget_conversation(&project.id, session)?;
            }
            Ok(erasure)
        })?;
        // A backup is in an older format, in which only words can be found, and not their rows.
        remove_backups(&project.environment, |path| name_of(path).starts_with("store."))
            .and_then(|()| erase_traces(project, &erasure))
            .context("it is gone from the store, but its words may be left on disk")
    }
}

fn find(project: &Project, sought: Sought) -> Result<Vec<Turn>> {
    let mut turns = project.store.turns_since(&project.id, Timestamp::MIN)?;
    let Sought::Words(words) = sought else { return Ok(turns.pop().into_iter().collect()) };
    let plain = |text: &str| squeeze(&normalize(text)).to_lowercase();
    // A secret among the words is stored redacted, unless it was missed.
    let spellings = [plain(words), plain(&project.clean(words))];
    ensure!(!spellings[0].is_empty(), "name some words of the prompt");
    turns.retain(|turn| {
        let text = plain(&turn.text);
        text.contains(&spellings[0])
            || !spellings[1].starts_with('[') && text.contains(&spellings[1])
    });
    Ok(turns)
}

/// Rewrites the store without what was deleted from it, and blanks the words in the other files.
pub(crate) fn erase_traces(project: &Project, erasure: &Erasure) -> Result<()> {
    // A store in memory has nothing to do with the user's files.
    let Some(store) = project.store.path() else { return Ok(()) };
    project.store.scrub()?;
    let mut others = state_files(&project.environment).into_iter().filter(|path| path != store);
    others.try_for_each(|path| erase_from(&path, erasure))
}

fn erase_from(path: &Path, erasure: &Erasure) -> Result<()> {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("db" | "backup") => erasure.apply_to_database(path),
        Some("log" | "old") => {
            let log = String::from_utf8_lossy(&fs_err::read(path)?).into_owned();
            files::write_atomic(path, erasure.apply_to_text(&log)?)
        }
        _ => Ok(()),
    }
}
