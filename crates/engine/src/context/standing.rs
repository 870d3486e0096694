//! What a handoff takes from outside the conversation's own steps: rules and checkpoints.

use std::collections::HashSet;

use anyhow::Result;
use jiff::SignedDuration;
use throughline_base::{BRIEF_END, BRIEF_MARK, Origin};
use throughline_context::Message;
use throughline_rules::{Occasion, Place, Rule, Status};

use super::Subject;
use super::checkpoints::Checkpoints;
use crate::rulebook::{InstructionFiles, Rulebook};
use crate::session::{Memory, Need, WorkingSet};
use crate::{Project, session};

/// The rules may take one part in this many of a handoff's room, or a small brief's worth.
const RULES_PART: u64 = 6;
const LEAST_BUDGET: u64 = 200;
/// How many of the files last worked on decide which rules bear on the task.
const RECENT_PATHS: usize = 16;

pub(super) struct Standing {
    pub rules: String,
    pub past_rules: Vec<String>,
    pub checkpoints: Vec<String>,
}

pub(super) fn standing(
    project: &Project,
    subject: &Subject,
    history: &[&Message],
    project_rules: bool,
    room: u64,
) -> Result<Standing> {
    let session = subject.session();
    let mut rules = Vec::new();
    if project_rules {
        // A file that cannot be read must not stop a handoff.
        let _ = InstructionFiles::new(project).follow(&[]);
        rules = Rulebook::new(project).rules()?;
    }
    // What the store knows of a rule, such as that the user retired it, outranks the record.
    let here =
        rules.iter().filter(|rule| rule.scope.session.as_deref().is_none_or(|own| own == session));
    let known: HashSet<String> = here.map(|rule| rule.text.clone()).collect();
    rules.extend(
        stated_in(project, history, session).into_iter().filter(|rule| !known.contains(&rule.text)),
    );

    let now = project.now();
    let (active, past): (Vec<_>, Vec<_>) =
        rules.iter().partition(|rule| rule.status_at(now) == Status::Active);
    // A guess that the user dismissed was no rule, but may well be part of the task.
    let was_dismissed = |rule: &Rule| {
        rule.firm.is_none() && rule.ended.as_ref().is_some_and(|end| end.by.is_none())
    };
    let past = past.into_iter().filter(|past| !was_dismissed(past));
    let past = past.filter(|past| active.iter().all(|rule| rule.text != past.text));
    let mut past_rules: Vec<String> = past.map(|rule| rule.text.clone()).collect();
    past_rules.sort();
    past_rules.dedup();

    // The handoff quotes this conversation in order. Out of order, a guess would read as current.
    rules.retain(|rule| {
        rule.firm.is_some() || rule.sources.iter().any(|source| source.session != session)
    });
    let need = need_at_hand(project, subject, history, room);
    let brief = WorkingSet::of(project, rules).brief(&need, &mut Memory::default())?.text;
    let began = history.iter().find_map(|message| message.at);
    Ok(Standing {
        rules: brief.replacen(BRIEF_MARK, "", 1).replace(BRIEF_END, "").trim().to_owned(),
        past_rules,
        checkpoints: if project_rules {
            Checkpoints::new(project).of(session, began)?
        } else {
            Vec::new()
        },
    })
}

/// The rules that a conversation's prompts make for itself, whether or not anything heard them.
fn stated_in(project: &Project, history: &[&Message], session: &str) -> Vec<Rule> {
    let mut rules = WorkingSet::of(project, Vec::new());
    let place = Place { session: Some(session.to_owned()), ..project.place() };
    for (index, message) in history.iter().enumerate() {
        // Undated turns still need an order.
        let undated = place.now - SignedDuration::from_millis((history.len() - index) as i64);
        for (text, _) in message.prompts().filter(|&(_, origin)| origin != Origin::Agent) {
            let place = Place { now: message.at.unwrap_or(undated), ..place.clone() };
            let turn = session::turn(index.to_string(), Origin::Api, project.clean(text), &place);
            rules.overhear(&turn);
        }
    }
    rules.rules().to_vec()
}

fn need_at_hand(
    project: &Project,
    subject: &Subject,
    history: &[&Message],
    room: u64,
) -> Need<'static> {
    let latest = || history.iter().rev();
    let prompt = latest().find_map(|message| message.prompts().last()).map_or("", |(text, _)| text);
    let paths = latest().flat_map(|message| message.calls()).flat_map(|call| call.paths());
    let place = Place {
        paths: paths
            .take(RECENT_PATHS)
            .filter_map(|path| project.checkout.relative(path.as_ref()))
            .collect(),
        job: subject.job.map(str::to_owned),
        session: Some(subject.session().to_owned()),
        ..project.place()
    };
    let budget = project.settings.rules.budget.min((room / RULES_PART).max(LEAST_BUDGET) as usize);
    Need { budget, ..Need::new(project, Occasion::Prompt, project.clean(prompt), place) }
}
