//! What a run's agents have met with, by their output, their transcripts and our hooks.

use jiff::Timestamp;

use crate::folder::RunFolder;
use crate::output::Relay;
use crate::report::{AgentCli, Conversation, Obstacle, Report};

pub(super) struct Agents<'a> {
    pub(super) hosts: &'a [&'static dyn AgentCli],
    pub(super) relay: &'a Relay,
    pub(super) folder: &'a RunFolder,
    /// What a resumed conversation holds from before this belongs to other runs.
    pub(super) since: Timestamp,
}

impl Agents<'_> {
    pub(super) fn report(&self) -> Report {
        let mut report = self.relay.look(|seen| seen.reader.report(&seen.tail.text()));
        if let Some(call) = self.folder.blocked_call() {
            report.denial = Some(Obstacle::blocked(&call));
        }
        // A script may fall back on another agent, so only the last one's stop counts.
        let mut stopped_by = None;
        for conversation in
            latest_of_each([report.conversations.clone(), self.folder.conversations()].concat())
        {
            let Some(host) = self.hosts.iter().find(|host| host.program() == conversation.program)
            else {
                continue;
            };
            let recorded = host.read_transcript(&conversation, self.since);
            stopped_by = recorded.stopped_by;
            report.denial = report.denial.or(recorded.denial);
        }
        if report.stopped_by.as_ref().is_none_or(|obstacle| obstacle.fault.is_none()) {
            report.stopped_by = stopped_by.or(report.stopped_by);
        }
        report
    }

    /// Why the agents' work so far is not fit to be published.
    pub(super) fn obstacle(&self) -> Option<Obstacle> {
        self.relay.catch_up();
        let report = self.report();
        report.stopped_by.or(report.denial)
    }
}

fn latest_of_each(noted: Vec<Conversation>) -> Vec<Conversation> {
    let mut conversations = Vec::<Conversation>::new();
    for mut conversation in noted {
        if let Some(earlier) = conversations.iter().position(|it| it.id == conversation.id) {
            let earlier = conversations.remove(earlier);
            conversation.transcript = conversation.transcript.or(earlier.transcript);
        }
        conversations.push(conversation);
    }
    conversations
}
