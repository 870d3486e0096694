//! What a run's agents have met with, by their output, their transcripts and our hooks.

use jiff::Timestamp;

use crate::current::file;
use crate::folder::RunFolder;
use crate::output::Relay;
use crate::redirect::Redirects;
use crate::report::{AgentCli, ConversationId, Obstacle, Report};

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
        let in_files = self.read_redirected();
        let mut conversations = report.conversations.clone();
        for shown in &in_files {
            conversations.extend_from_slice(&shown.conversations);
            report.add_cost(shown.cost_usd);
        }
        conversations.extend(self.folder.notes(file::CONVERSATIONS));
        let in_transcripts = latest_of_each(conversations)
            .iter()
            .filter_map(|it| self.read_transcript(it))
            .collect();
        for mut reports in [in_files, in_transcripts] {
            report.denial =
                report.denial.or_else(|| reports.iter_mut().find_map(|it| it.denial.take()));
            // A script may fall back on another agent, so only the last one's stop counts.
            if report.stopped_by.as_ref().is_none_or(|obstacle| obstacle.fault.is_none()) {
                report.stopped_by =
                    reports.pop().and_then(|last| last.stopped_by).or(report.stopped_by);
            }
        }
        report
    }

    fn read_redirected(&self) -> Vec<Report> {
        let starts: Vec<Redirects> = self.folder.notes(file::REDIRECTS);
        let is_whole = |at: &usize| {
            !starts[at + 1..].iter().any(|later| starts[*at].shares_output_with(later))
        };
        (0..starts.len()).filter(is_whole).map(|at| starts[at].read(self.hosts)).collect()
    }

    fn read_transcript(&self, conversation: &ConversationId) -> Option<Report> {
        let host = self.hosts.iter().find(|host| host.program() == conversation.program)?;
        let mut report = host.read_transcript(conversation, self.since);
        report.read_signs_in_speech(*host);
        Some(report)
    }

    /// Why the agents' work so far is not fit to be published.
    pub(super) fn obstacle(&self) -> Option<Obstacle> {
        self.relay.catch_up();
        let report = self.report();
        report.stopped_by.or(report.denial)
    }
}

fn latest_of_each(noted: Vec<ConversationId>) -> Vec<ConversationId> {
    let mut conversations = Vec::<ConversationId>::new();
    for mut conversation in noted {
        if let Some(earlier) = conversations.iter().position(|it| it.id == conversation.id) {
            let earlier = conversations.remove(earlier);
            conversation.transcript = conversation.transcript.or(earlier.transcript);
        }
        conversations.push(conversation);
    }
    conversations
}
