//! The hooks that meter a conversation and hand it off. On any doubt the host's summary runs.

use anyhow::{Context, Result};
use throughline_context::handoff::Tail;
use throughline_context::{Conversation, Fill, Message, Policy, Usage, Verdict};
use throughline_hosts::{Decision, Reply};
use throughline_runs::CurrentRun;
use throughline_store::sessions::PendingHandoff;

use super::{Flow, joined};
use crate::context::{HandoffOptions, Handoffs, Meter, Reading, Subject};
use crate::settings::HandoffMode;

/// More than in English or code, so that a budget in tokens stays within one in bytes.
const BYTES_PER_TOKEN: usize = 5;

impl Flow<'_> {
    pub(super) fn hands_off(&self) -> bool {
        self.project.settings.context.handoff != HandoffMode::Host
    }

    /// The tokens in context, if the transcript tells.
    pub(super) fn tokens(&self) -> Option<u64> {
        self.fill().map(|fill| fill.tokens())
    }

    /// Records the reading, if the transcript gives one.
    pub(super) fn meter(&self) {
        if let Some(fill) = self.fill() {
            self.record_fill(&fill);
        }
    }

    /// Gives the tokens in context.
    pub(super) fn record_fill(&self, fill: &Fill) -> u64 {
        self.hook.tolerate(Meter::new(self.project).record(&self.subject(), fill));
        fill.tokens()
    }

    /// For a host that offers its compaction to us.
    pub(super) fn instead_of_summary(
        &self,
        held: &[Message],
        reported: Option<u64>,
        requested: bool,
        reply: &mut Reply,
    ) -> Result<()> {
        if !self.hands_off() {
            return Ok(());
        }
        let fill = self.fill().unwrap_or_default();
        Meter::new(self.project).record(&self.subject(), &fill)?;
        // The host's own count is of the same step, so it decides but is not recorded as another.
        let fill = Fill { reported: reported.or(fill.reported), ..fill };
        let Reading { tokens, gate, verdict, .. } =
            Meter::new(self.project).reading(&self.subject(), &fill)?;
        if !requested && verdict == Verdict::Hold {
            reply.decision = Some(Decision::Postpone);
            return Ok(());
        }
        let mut subject = self.subject();
        // A host compacts well before the gate only when the API has found the prompt too long.
        if !requested && reported.is_some() && tokens < gate.trigger / 10 * 9 {
            subject.host_limit = Some((tokens as f64 * Policy::TRIGGER) as u64);
        }
        let (text, keep) = self.hand_off(&subject, held, reply)?;
        self.update(|it| it.handed_off = true)?;
        reply.decision = Some(Decision::HandOff { text, keep });
        Ok(())
    }

    /// For a host that asks before each request and leaves the gate to us.
    pub(super) fn before_step(
        &self,
        fill: Option<&Fill>,
        latest_reply: Option<&str>,
        summary: &Option<String>,
        reply: &mut Reply,
    ) -> Result<()> {
        if summary.is_some() && self.compaction()?.summary != *summary {
            self.update(|it| (it.summary, it.owes_brief) = (summary.clone(), true))?;
        }
        if let Some(PendingHandoff { text, through: Some(through) }) = self.pending_handoff()? {
            // No reply has come since, so the usage is still that of the full history.
            let is_fresh = latest_reply == Some(&through);
            reply.decision = Some(Decision::Cut { text, through });
            if is_fresh {
                return Ok(());
            }
        }
        let fill = fill.cloned().or_else(|| self.fill()).filter(|fill| fill.reported.is_some());
        let Some(fill) = fill else { return Ok(()) };
        if Meter::new(self.project).record(&self.subject(), &fill)?.verdict != Verdict::HandOff
            || !self.hands_off()
        {
            return Ok(());
        }
        let text = joined(Some(self.hand_off(&self.subject(), &[], reply)?.0), self.run_brief()?)
            .unwrap_or_default();
        let text = self.project.redactor.redact(&text).into_owned();
        let handoff = PendingHandoff { text, through: latest_reply.map(str::to_owned) };
        let (project, store) = (self.project, &self.project.store);
        store.set_pending_handoff(&project.id, &self.conversation, &handoff, project.now())?;
        reply.decision = Some(match handoff.through {
            Some(through) => Decision::Cut { text: handoff.text, through },
            None => Decision::Pause,
        });
        Ok(())
    }

    /// Starts the next turn from the handoff.
    pub(super) fn resume_after_pause(&self, reply: &mut Reply) -> Result<()> {
        let handoff = self.pending_handoff()?.context("the handoff is no longer stored")?;
        reply.decision = Some(Decision::HandOff { text: handoff.text, keep: 0 });
        self.project.store.remove_pending_handoff(&self.project.id, &self.conversation)
    }

    /// What follows a compaction. Our own handoff has the rules already.
    pub(super) fn after_compaction(&self, room: Option<usize>) -> Result<Option<String>> {
        let was_ours = self.compaction()?.handed_off;
        self.update(|it| (it.handed_off, it.owes_brief) = (false, false))?;
        let run_brief = self.run_brief()?;
        if was_ours {
            return Ok(run_brief);
        }
        // The transcript may not show the compaction yet.
        Meter::new(self.project).record(&self.subject(), &Fill::default())?;
        let room = if self.hands_off() && self.event.transcript.is_some() { room } else { None };
        let room =
            room.map(|bytes| bytes.saturating_sub(run_brief.as_ref().map_or(0, |it| it.len() + 1)));
        let handoff = room.and_then(|room| self.hook.tolerate(self.short_handoff(room))).flatten();
        let rules = if handoff.is_some() { handoff } else { self.standing_rules()? };
        Ok(joined(rules, run_brief))
    }

    /// A run's brief goes with the history, but its commands for checkpoints and effects are still needed.
    fn run_brief(&self) -> Result<Option<String>> {
        match self.run {
            Some(run) if self.event.subagent.is_none() => run.brief(),
            _ => Ok(None),
        }
    }

    /// A handoff of at most `bytes`, to follow the host's summary.
    fn short_handoff(&self, bytes: usize) -> Result<Option<String>> {
        let conversation = self.record()?;
        let last_usage = conversation.messages.iter().rev().find_map(|message| message.usage);
        let options = HandoffOptions {
            tail: Tail::Host(&[]),
            tokens: last_usage.map(Usage::total),
            most_tokens: Some((bytes / BYTES_PER_TOKEN) as u64),
            ..HandoffOptions::default()
        };
        let handoff = Handoffs::new(self.project).plan(&self.subject(), &conversation, &options)?;
        if handoff.cut.text.len() > bytes {
            return Ok(None);
        }
        Handoffs::new(self.project).record(&self.subject(), &handoff)?;
        Ok(Some(handoff.cut.text))
    }

    fn hand_off(
        &self,
        subject: &Subject,
        held: &[Message],
        reply: &mut Reply,
    ) -> Result<(String, usize)> {
        let handed_off = Handoffs::new(self.project).hand_off(subject, self.record()?, held);
        let handed_off =
            handed_off.context("cannot hand off, so the host's own summary will run")?;
        reply.notice = handed_off.warning.map(|warning| format!("throughline: {warning}"));
        Ok((handed_off.text, handed_off.keep))
    }

    fn record(&self) -> Result<Conversation> {
        (self.hook.before_long_work)();
        let stored = self.event.transcript.as_ref().context("the host keeps no transcript")?;
        Handoffs::new(self.project).read(&*stored.transcript)
    }

    fn pending_handoff(&self) -> Result<Option<PendingHandoff>> {
        self.project.store.pending_handoff(&self.project.id, &self.conversation)
    }

    pub(super) fn fill(&self) -> Option<Fill> {
        self.hook.tolerate(self.event.transcript.as_ref()?.transcript.fill())
    }

    fn subject(&self) -> Subject<'_> {
        Subject {
            id: &self.conversation,
            host: self.hook.host.name(),
            session: Some(&self.event.session),
            job: self.run.map(CurrentRun::job),
            transcript: self.event.transcript.as_ref().map(|stored| &*stored.path),
            model: self.event.model.as_deref(),
            window: self.event.window,
            host_limit: self.event.host_limit,
            ..Subject::default()
        }
    }
}
