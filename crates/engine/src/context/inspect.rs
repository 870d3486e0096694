//! The `context` command: looking at a conversation without changing its record.

use anyhow::Result;
use serde::Serialize;
use throughline_context::{Composition, Conversation, Fill, Verdict, WindowSource};
use throughline_hosts::Host;

use super::Subject;
use super::handoff::crowding;
use super::meter::{Meter, Reading};
use super::source::Source;
use crate::Project;

/// A larger transcript is read only from its last reply on, so that metering stays instant.
const LARGEST_READ_WHOLE: u64 = 32 << 20;
/// How many of the latest recorded steps set the rate of growth.
const RECENT_STEPS: usize = 10;

#[derive(Debug, Serialize)]
pub struct Inspection {
    pub conversation: Option<String>,
    pub host: Option<String>,
    pub model: Option<String>,
    pub tokens: u64,
    /// The part of `tokens` that is an estimate, not reported usage.
    pub estimated_tokens: u64,
    pub window: u64,
    pub window_source: WindowSource,
    pub occupancy: f64,
    pub trigger: u64,
    pub target: u64,
    pub verdict: Verdict,
    pub tokens_per_step: Option<u64>,
    /// Until the gate, at that rate.
    pub steps_left: Option<u64>,
    pub composition: Option<Composition>,
    pub warning: Option<String>,
}

/// `whole` reads even a very large transcript from its start, to say what fills the context.
pub fn inspect(
    project: &Project,
    source: &Source,
    given_window: Option<u64>,
    whole: bool,
) -> Result<Inspection> {
    let subject = Subject { given_window, ..Subject::default() };
    match source {
        Source::Messages { conversation, .. } => {
            report(project, subject, &conversation.fill(), Some(conversation))
        }
        Source::Transcript(stored) => {
            let is_large = fs_err::metadata(&stored.path)?.len() > LARGEST_READ_WHOLE;
            let conversation =
                (whole || !is_large).then(|| stored.transcript.conversation()).transpose()?;
            let fill = conversation
                .as_ref()
                .map_or_else(|| stored.transcript.fill(), |all| Ok(all.fill()))?;
            report(
                project,
                in_host(project, stored.host, subject, &fill)?,
                &fill,
                conversation.as_ref(),
            )
        }
        Source::Recorded(record) => {
            let reported = record.reported.filter(|&reported| reported <= record.tokens);
            let fill = Fill {
                reported,
                estimated: record.tokens - reported.unwrap_or(0),
                ..Fill::default()
            };
            let given = (record.window_source == WindowSource::Given).then_some(record.window);
            let given_window = given_window.or(given);
            report(
                project,
                Subject { id: &record.id, host: &record.host, given_window, ..subject },
                &fill,
                None,
            )
        }
    }
}

/// The figures for a fill. The conversation, if it is at hand, adds what the fill is made of.
pub fn report(
    project: &Project,
    subject: Subject,
    fill: &Fill,
    conversation: Option<&Conversation>,
) -> Result<Inspection> {
    let id = if subject.id.is_empty() { &fill.session.id } else { subject.id };
    let Reading { model, tokens, window, gate, verdict, handoff_at } =
        Meter::new(project).reading(&Subject { id, ..subject }, fill)?;
    let growth = match conversation {
        Some(conversation) => conversation.growth(),
        None => recorded_growth(project, id)?,
    };
    let named = |name: &str| (!name.is_empty()).then(|| name.to_owned());
    Ok(Inspection {
        conversation: named(id),
        host: named(subject.host),
        model,
        tokens,
        estimated_tokens: fill.estimated,
        window: window.tokens,
        window_source: window.source,
        occupancy: window.occupancy(tokens),
        trigger: gate.trigger,
        target: gate.target,
        verdict,
        tokens_per_step: growth,
        steps_left: growth.map(|growth| handoff_at.saturating_sub(tokens).div_ceil(growth)),
        composition: conversation.map(|conversation| conversation.composition(tokens)),
        warning: conversation.and_then(|conversation| crowding(gate, conversation.prefix())),
    })
}

/// Where no hook has said when the host would compact by itself, its settings do.
pub(super) fn in_host<'a>(
    project: &Project,
    host: Host,
    subject: Subject<'a>,
    fill: &'a Fill,
) -> Result<Subject<'a>> {
    let subject = Subject { id: &fill.session.id, host: host.name(), ..subject };
    let known = Meter::new(project).updated(&subject, fill)?;
    let usual = || {
        let sizings = host.sizings(&project.environment.user_home, &project.checkout.root).ok()?;
        sizings.into_iter().find(|sizing| sizing.window == known.window)?.host_limit
    };
    Ok(Subject { host_limit: known.host_limit.or_else(usual), ..subject })
}

fn recorded_growth(project: &Project, id: &str) -> Result<Option<u64>> {
    let steps = project.store.steps(&project.id, id)?;
    // A step that shrank the context came after a handoff.
    let added =
        steps.windows(2).rev().filter_map(|pair| pair[1].tokens.checked_sub(pair[0].tokens));
    let added: Vec<u64> = added.take(RECENT_STEPS).collect();
    Ok(added.iter().sum::<u64>().checked_div(added.len() as u64).filter(|&growth| growth > 0))
}
