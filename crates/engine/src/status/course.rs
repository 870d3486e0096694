//! A conversation's metered steps, each with what went wrong in it.

use std::collections::{HashMap, VecDeque};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use throughline_context::Entry;
use throughline_context::curve::{Fault, Faults, Tracker};
use throughline_hosts::Stored;
use throughline_hosts::transcript::{Detail, Transcript};

use crate::Project;
use crate::context::{ConversationHistory, ConversationRecord, PROXY_HOST};

#[derive(Clone, Debug, Serialize)]
pub struct Course {
    pub steps: Vec<JudgedStep>,
    /// Why it is not known which steps failed.
    pub unread: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct JudgedStep {
    pub number: u32,
    pub tokens: u64,
    pub window: u64,
    pub faults: Vec<Fault>,
}

/// How a transcript's replies went. It shares no id with the metered steps, but their usage.
#[derive(Default)]
struct Replies {
    /// A metered step has a reply's total, and the tracker its input.
    input_by_total: HashMap<u64, u64>,
    faults_by_input: HashMap<u64, VecDeque<Faults>>,
}

impl ConversationHistory {
    /// A hook meters a step before its outcome is known, so a host's faults are read from its
    /// transcript. Once the host has removed that, they are unknown.
    pub fn course(&self) -> Course {
        let replies = Replies::of(&self.conversation);
        let unread = replies.as_ref().err().map(|error| format!("{error:#}"));
        let mut replies = replies.unwrap_or_default();
        let steps = self.steps.iter().map(|step| {
            let faults = replies.take(step.tokens).unwrap_or(Faults(step.faults));
            let faults = Fault::ALL.into_iter().filter(|&fault| faults.contains(fault)).collect();
            JudgedStep { number: step.number, tokens: step.tokens, window: step.window, faults }
        });
        Course { steps: steps.collect(), unread }
    }
}

/// How the first prompt of each of these conversations begins, where one is stored.
pub fn openings(project: &Project, conversations: &[&str]) -> Result<HashMap<String, String>> {
    project.store.openings(&project.id, conversations)
}

fn transcript_of(record: &ConversationRecord) -> Result<Box<dyn Transcript>> {
    const GONE: &str = "its transcript is gone";
    let path = record.transcript.as_deref().context("it has no transcript")?;
    ensure!(path.is_file(), GONE);
    let stored = Stored::open(path)?.unwrap_or_default();
    // OpenCode's database holds all of its conversations.
    let is_alone = stored.len() == 1;
    let own_id = record.id.rsplit('/').next().unwrap_or(&record.id);
    let own = stored.into_iter().map(|stored| stored.transcript).find(|transcript| {
        is_alone || transcript.fill().is_ok_and(|fill| fill.session.id == own_id)
    });
    own.context(GONE)
}

impl Replies {
    fn of(record: &ConversationRecord) -> Result<Self> {
        // The proxy records each step's faults as it goes.
        if record.host == PROXY_HOST {
            return Ok(Self::default());
        }
        let transcript = transcript_of(record)?;
        let (mut replies, mut tracker) = (Self::default(), Tracker::default());
        transcript.read(Detail::Outline, &mut |entry| {
            if let Entry::Message(message) = &entry {
                replies.input_by_total.extend(message.usage.map(|it| (it.total(), it.input)));
            }
            tracker.record(entry);
        })?;
        for step in tracker.finish().into_iter().flat_map(|stretch| stretch.steps) {
            replies.faults_by_input.entry(step.tokens).or_default().push_back(step.faults);
        }
        Ok(replies)
    }

    fn take(&mut self, total: u64) -> Option<Faults> {
        self.faults_by_input.get_mut(self.input_by_total.get(&total)?)?.pop_front()
    }
}
