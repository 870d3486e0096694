//! Gathering the steps of many conversations for the quality curve.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use throughline_checks::Action;
use throughline_context::curve::{self, Fault, Faults, ModelCurve, Sample, Step, Stretch, Tracker};
use throughline_context::{Entry, Message, Session, ToolCall, ToolKind, WindowSource};
use throughline_hosts::transcript::Detail;
use throughline_hosts::{Host, Stored};

use super::Subject;
use super::meter::Meter;
use super::source::Source;
use crate::rulebook::Rulebook;
use crate::{Project, guard, hosts};

#[derive(Debug, Serialize)]
pub struct Curves {
    pub models: Vec<ModelCurve>,
    /// How many conversations' windows are a guess, and their occupancy with it.
    pub assumed_windows: usize,
    /// Why each file that was found, not named, could not be read.
    pub skipped: Vec<String>,
}

/// The curves of the conversations in these files and folders or, with none, in this project.
pub fn curves(project: &Project, paths: &[PathBuf], given_window: Option<u64>) -> Result<Curves> {
    let (mut samples, mut skipped) = (Vec::new(), Vec::new());
    let mut seen = HashSet::new();
    let mut read = |path: &Path| -> Result<Vec<Sample>> {
        let is_new = seen.insert(fs_err::canonicalize(path)?);
        let sources = if is_new { Source::all_in(path)? } else { Vec::new() };
        let each = sources.iter().map(|source| samples_of(project, source, given_window));
        Ok(each.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    };
    let mut found = Vec::new();
    for path in paths {
        if path.is_dir() {
            found.extend(files_under(path).into_iter().map(|file| read(&file?)));
        } else {
            samples.extend(read(path)?);
        }
    }
    if paths.is_empty() {
        let recorded = Meter::new(project).conversations(u32::MAX)?.into_iter();
        // A host's conversations are read from its own history, which shows their faults.
        let recorded =
            recorded.filter(|record| record.host.parse::<Host>().is_err()).map(Source::Recorded);
        let histories = hosts::histories(project);
        skipped.extend(histories.faults);
        let stored = histories.conversations.into_iter().map(Source::Transcript);
        found.extend(
            stored.chain(recorded).map(|source| samples_of(project, &source, given_window)),
        );
    }
    for outcome in found {
        match outcome {
            Ok(more) => samples.extend(more),
            Err(error) => skipped.push(format!("{error:#}")),
        }
    }
    let assumed = samples.iter().filter(|sample| sample.window.source == WindowSource::Assumed);
    Ok(Curves { assumed_windows: assumed.count(), models: curve::curves(&samples), skipped })
}

fn samples_of(
    project: &Project,
    source: &Source,
    given_window: Option<u64>,
) -> Result<Vec<Sample>> {
    let mut session = Session::default();
    let stretches = match source {
        Source::Messages { conversation, .. } => Tracker::over(conversation).finish(),
        Source::Recorded(record) => recorded_stretches(project, &record.id)?,
        Source::Transcript(stored) => {
            let (mut tracker, has_checks) =
                (Tracker::default(), Rulebook::new(project).has_checks()?);
            stored.transcript.read(Detail::Outline, &mut |entry| match entry {
                Entry::Session(changed) => session = changed,
                Entry::Message(message)
                    if has_checks && breaks_a_rule(project, &message, &session) =>
                {
                    tracker.record(Entry::Message(message));
                    tracker.add_fault(Fault::BrokenRule);
                }
                entry => tracker.record(entry),
            })?;
            tracker.finish()
        }
    };
    let known = project.store.conversation(&project.id, &session.id)?;
    let host = match source {
        Source::Transcript(stored) => stored.host.name(),
        _ => "",
    };
    let samples = stretches.into_iter().map(|Stretch { model, window, steps }| {
        let model = model.as_deref();
        let window = window.or(known.as_ref().and_then(|known| known.reported_window(model)));
        let peak = steps.iter().map(|step| step.tokens).max().unwrap_or(0);
        let window = Meter::new(project)
            .window(&Subject { host, model, window, given_window, ..Subject::default() }, peak);
        Sample { model: model.unwrap_or("unknown").to_owned(), window, steps }
    });
    Ok(samples.collect())
}

/// This project's rules say nothing of work elsewhere. A call too complex to judge breaks none.
fn breaks_a_rule(project: &Project, message: &Message, session: &Session) -> bool {
    let folder = session.cwd.as_deref().filter(|cwd| cwd.starts_with(&project.checkout.worktree));
    let Some((folder, at)) = folder.zip(message.at) else { return false };
    let actions: Vec<Action> = message.calls().filter_map(|call| action(call, folder)).collect();
    !actions.is_empty() && guard::broke_a_rule(project, &actions, at).unwrap_or(false)
}

fn recorded_stretches(project: &Project, id: &str) -> Result<Vec<Stretch>> {
    let mut by_model: BTreeMap<_, Vec<Step>> = BTreeMap::new();
    for step in project.store.steps(&project.id, id)? {
        let steps = by_model.entry((step.model, step.window)).or_default();
        steps.push(Step { tokens: step.tokens, faults: Faults(step.faults) });
    }
    let stretches = by_model.into_iter();
    Ok(stretches
        .map(|((model, window), steps)| Stretch { model, window: Some(window), steps })
        .collect())
}

fn action(call: &ToolCall, folder: &Path) -> Option<Action> {
    if let Some(command) = call.command() {
        return Some(Action::Shell { command, folder: folder.to_owned() });
    }
    if call.kind() != ToolKind::Edit {
        return None;
    }
    let path = folder.join(call.paths().first()?);
    let text = |names: &[&str]| {
        names.iter().find_map(|&name| call.input[name].as_str()).unwrap_or_default().to_owned()
    };
    let (old, new) =
        (text(&["old_string", "oldString"]), text(&["new_string", "newString", "content"]));
    Some(Action::Edit { path, old, new })
}

/// The files that could hold a conversation, in order of name.
fn files_under(folder: &Path) -> Vec<Result<PathBuf>> {
    let is_history = |path: &Path| path.is_file() && Stored::may_be_in(path);
    let walk = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .sort_by_file_name(Ord::cmp)
        .build();
    let paths = walk.map(|entry| Ok(entry?.into_path()));
    paths.filter(|path| path.as_deref().map_or(true, is_history)).collect()
}
