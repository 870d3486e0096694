//! Learning from history. All input is read before anything is stored, so bad input changes nothing.

mod chat_log;
mod material;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use throughline_base::files::stream_text;
use throughline_base::text::without_briefs;
use throughline_base::{Digest, Hint, Origin};
use throughline_hosts::Host;
use throughline_hosts::transcript::PastPrompt;
use throughline_rules::{Change, Registry, Rule, RuleId, Status, Turn};

use crate::project::Projects;
use crate::rulebook::rivalry::vet_replacement;
use crate::rulebook::{InstructionFiles, LOCAL_ZONE, Notice, Rulebook};
use crate::session::RECENT_PATHS;
use crate::{Project, judge, state};
pub use material::Material;
use material::{Gathered, Log, gather};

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

/// A turn, and what tells it from all others in any copy of its log.
struct LoggedTurn {
    turn: Turn,
    identity: Digest,
    host: Option<Host>,
    /// The end of what the agent said before it.
    preceding: String,
}

/// Learns from history. `progress` is told how many logs have been read, and of how many.
pub fn learn(
    project: &Project,
    materials: Vec<Material>,
    progress: &mut dyn FnMut(usize, usize),
) -> Result<Learned> {
    let mut gathered = Gathered::default();
    materials.into_iter().try_for_each(|material| gather(project, material, &mut gathered))?;
    let mut learned =
        Learned { logs: gathered.logs.len(), skipped: gathered.skipped, ..Learned::default() };
    let mut turns = Vec::new();
    for (done, log) in gathered.logs.iter().enumerate() {
        progress(done, learned.logs);
        match read_log(project, log) {
            Err(error) if matches!(log, Log::Found(_)) => {
                learned.skipped.push(format!("{error:#}"));
            }
            read => turns.extend(read?),
        }
    }
    progress(learned.logs, learned.logs);
    turns.sort_by_key(|logged| logged.turn.at);

    Projects::new(project).note_traits()?;
    project.store.write(|| {
        let before = project.store.rules(project.view())?.into_iter().map(|stored| stored.rule.id);
        let known: BTreeSet<RuleId> = before.collect();
        InstructionFiles::new(project).follow_also(gathered.instruction_files)?;
        let mut registry = Rulebook::new(project).registry()?;
        registry.set_guessing(project.settings.rules.guess);
        registry.vet_with(vet_replacement);
        hear_history(project, &mut registry, turns, &mut learned)?;
        let is_new = |rule: &&Rule| {
            !known.contains(&rule.id)
                && rule.status_at(project.now()) == Status::Active
                && rule.scope.session.is_none()
        };
        for rule in registry.rules().iter().filter(is_new) {
            *if rule.firm.is_some() { &mut learned.firm } else { &mut learned.tentative } += 1;
        }
        state::prune(project)
    })?;
    Ok(learned)
}

fn hear_history(
    project: &Project,
    registry: &mut Registry,
    turns: Vec<LoggedTurn>,
    learned: &mut Learned,
) -> Result<()> {
    let Some(first) = turns.first() else { return Ok(()) };
    let mut later = project.store.turns_since(&project.id, first.turn.at)?;
    let (mut batches, mut oldest_rule) = (Vec::new(), None);
    for LoggedTurn { turn, identity, host, preceding } in turns {
        if project.store.pause_at(&project.id, turn.at)?.is_some() {
            continue;
        }
        if let Some(host) = host {
            project.store.note_reply(
                &project.id,
                &turn.session,
                host.name(),
                None,
                project.now(),
            )?;
        }
        if !project.store.add_logged_turn(&project.id, &turn, identity)? {
            continue;
        }
        judge::describe_learned(project, &preceding)?;
        learned.turns += 1;
        let changes = registry.hear(&turn, LOCAL_ZONE);
        if !changes.is_empty() {
            oldest_rule.get_or_insert(turn.at);
            Rulebook::new(project).commit_turn(&changes, &turn)?;
            batches.push(changes);
        }
    }
    // A turn that withdraws a rule left no trace if it was heard before that rule.
    later.retain(|turn| turn.origin == Origin::Typed && oldest_rule.is_some_and(|at| at < turn.at));
    let added: BTreeSet<RuleId> = batches
        .iter()
        .flatten()
        .filter(|change| change.before.is_none())
        .map(|change| change.rule.id.clone())
        .collect();
    for turn in later {
        let mut changes = registry.hear(&turn, LOCAL_ZONE);
        changes.retain(|change| added.contains(&change.rule.id));
        Rulebook::new(project).commit_turn(&changes, &turn)?;
    }
    // Of a history, only what still holds is news.
    let is_news = |notice: &Notice| {
        !added.contains(&notice.rule)
            || registry
                .get(&notice.rule)
                .is_some_and(|rule| rule.status_at(project.now()) == Status::Active)
    };
    let mut told = BTreeSet::new();
    let notices = batches.iter().flat_map(|changes: &Vec<Change>| Notice::all_of(changes));
    learned.notices =
        notices.filter(|notice| is_news(notice) && told.insert(notice.rule.clone())).collect();
    Ok(())
}

fn read_log(project: &Project, log: &Log) -> Result<Vec<LoggedTurn>> {
    let (mut said, mut host) = (Vec::new(), None);
    match log {
        Log::Chat { name, path } => {
            let read = chat_log::read(name, stream_text(fs_err::File::open(path)?));
            said =
                read.hint("a chat log is JSON Lines or a JSON array of {\"role\", \"content\"}")?;
        }
        Log::Transcript(stored) | Log::Found(stored) => {
            host = Some(stored.host);
            stored.transcript.prompts(&mut |prompt| said.push(prompt))?;
        }
    }
    said.retain(|prompt| prompt.origin != Origin::Agent);
    // A turn with no time keeps its place among those that have one.
    let mut at = said.iter().find_map(|prompt| prompt.at).unwrap_or_else(|| project.now());
    let logged = said.into_iter().enumerate().map(|(index, prompt)| {
        at = prompt.at.unwrap_or(at);
        LoggedTurn { host, ..logged(project, prompt, index, at) }
    });
    Ok(logged.filter(|logged| !logged.turn.text.is_empty()).collect())
}

fn logged(project: &Project, prompt: PastPrompt, index: usize, at: Timestamp) -> LoggedTurn {
    let text = project.clean(&without_briefs(&prompt.text));
    let in_job = throughline_runs::holds_run_brief(&prompt.text);
    let session = prompt.session.id;
    let id = prompt.id.unwrap_or_else(|| (index + 1).to_string());
    // A fork of a conversation repeats its turns, with their ids and times, under a new session.
    let when = prompt.at.map_or_else(|| session.clone(), |at| at.to_string());
    let identity = Digest::of(["log", &id, &when, &text]);
    // The conversation may have run in another worktree, or before the project was moved.
    let cwd = if prompt.paths.is_empty() { None } else { prompt.session.cwd.as_deref() };
    let here = cwd.and_then(|cwd| project.checkout.relative(cwd)).unwrap_or_default();
    let within = |path: &PathBuf| match cwd.and_then(|cwd| path.strip_prefix(cwd).ok()) {
        Some(rest) => project.checkout.relative(&Path::new(&here).join(rest)),
        None => project.checkout.relative(path),
    };
    let touched = prompt.paths.iter().filter_map(within).take(RECENT_PATHS).collect();
    let (origin, branch) = (
        project.origin_of(prompt.origin, in_job),
        prompt.session.branch.or_else(|| project.checkout.branch.clone()),
    );
    let turn = Turn { id, session, at, origin, text, branch, job: None, touched };
    LoggedTurn {
        turn,
        identity,
        host: None,
        preceding: judge::reply_ending(project, &prompt.preceding),
    }
}
