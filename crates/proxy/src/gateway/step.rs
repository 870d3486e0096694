//! One request: from the state that it finds to the snapshot that it leaves.

use std::sync::Arc;

use anyhow::Result;
use throughline_base::text::clip;
use throughline_base::tokens;
use throughline_context::handoff::HandoffError;
use throughline_context::{Conversation, Fill, Gate, Role, Verdict, tokens_in};
use throughline_engine::Project;
use throughline_engine::context::{
    Handoff, HandoffOptions, Handoffs, MESSAGES_JUDGED, Meter, PROXY_HOST, Reading, Subject,
};
use throughline_engine::rulebook::Notice;

use super::briefing::Briefer;
use super::edits::{Brief, Edits};
use super::fingerprint::Position;
use super::pending::PendingReply;
use super::request::Request;
use super::trail::{Descent, Notes, Snapshot, State, Trail, joined};
use super::{Call, Mode, Options, RequestReport};

const ID_LENGTH: usize = 8;
const NAME_BYTES: usize = 48;

/// Its methods are called in the order in which they stand. Until the last, nothing is decided.
pub(super) struct Step<'a> {
    project: &'a Project,
    options: &'a Options,
    call: &'a Call<'a>,
    request: &'a Request<'a>,
    trail: &'a Trail,
    descent: Descent,
    state: State,
    conversation: Conversation,
    project_rules: bool,
    notes_changed: bool,
    briefed: bool,
    notices: Vec<Notice>,
    handoff: Option<Handoff>,
}

impl<'a> Step<'a> {
    pub(super) fn begin(
        project: &'a Project,
        options: &'a Options,
        call: &'a Call<'a>,
        request: &'a Request<'a>,
        trail: &'a Trail,
    ) -> Result<Self> {
        let (state, descent) = project.store.read(|| trail.follow(project, request))?;
        let mut step = Self {
            project,
            options,
            call,
            request,
            trail,
            descent,
            state,
            conversation: Conversation::default(),
            project_rules: false,
            notes_changed: false,
            briefed: false,
            notices: Vec::new(),
            handoff: None,
        };
        if descent == Descent::Opens {
            // An earlier conversation may have opened in the same words.
            let namesake = project.store.proxy_record::<Snapshot>(trail.own().into())?;
            step.state.snapshot.conversation =
                step.new_id(&namesake.unwrap_or_default().conversation);
        }
        if step.state.memory.session.is_empty() {
            step.state.memory.session.clone_from(&step.state.snapshot.conversation);
        }
        Ok(step)
    }

    /// How many messages the edits that were found account for.
    pub(super) fn found_at(&self) -> usize {
        self.state.length
    }

    pub(super) fn edits(&self) -> Edits {
        self.state.edits.after(self.state.held)
    }

    /// Measures the new messages, hears their prompts and adds the brief.
    pub(super) fn read(&mut self, project_rules: bool) -> Result<()> {
        let start = self.state.length.saturating_sub(MESSAGES_JUDGED);
        (self.conversation, self.project_rules) =
            (self.request.body().conversation_from(start)?, project_rules);
        self.state.snapshot.thread = self.end_in_thread();
        if self.descent == Descent::Repeats {
            return Ok(());
        }
        let messages = &self.conversation.messages[..self.trail.length()];
        let system_prompt =
            messages.iter().take_while(|message| message.role == Role::System).count();
        let prefix = self.conversation.preamble + tokens_in(&messages[..system_prompt]);
        let first = self.state.length.max(system_prompt);
        let before = self.state.snapshot.size;
        self.state.snapshot.size = match self.request.builds_on() {
            // A thread's system prompt and tools are sent only once.
            Some(_) if self.request.is_threaded() => {
                before.built_on(&messages[first..], before.prefix())
            }
            Some(_) => before.built_on(&messages[first..], prefix),
            None => before.followed_by(&messages[first..], prefix),
        };
        if !self.request.is_self_contained() && self.state.held == 0 {
            return Ok(());
        }

        let known = self.state.memory.clone();
        let briefed = self.briefer().brief(&mut self.state.memory, messages, first)?;
        self.notices = briefed.notices;
        self.notes_changed = self.state.memory != known;
        // Only what follows the last reply may change, since reasoning is bound to all before it.
        let unanswered = messages.iter().enumerate().skip(first).rev();
        let mut unanswered = unanswered.take_while(|(_, message)| message.role != Role::Assistant);
        let prompt = unanswered.clone().find(|(_, message)| message.prompts().next().is_some());
        let host = prompt.or_else(|| unanswered.find(|(_, message)| message.role == Role::User));
        if let Some((text, (message, _))) = briefed.text.zip(host) {
            self.state.snapshot.size.grow(tokens::estimate(&text) as u64);
            self.state.edits.briefs.push(Brief { message: self.state.held + message, text });
            (self.briefed, self.notes_changed) = (true, true);
        }
        Ok(())
    }

    /// Whether it continues a thread that is due a handoff, for which the whole history is needed.
    pub(super) fn needs_replay(&self) -> Result<bool> {
        Ok(self.state.held > 0 && self.is_due(self.reading()?.gate))
    }

    /// Hands off if the request would pass the gate. On an error, the step is as it was.
    pub(super) fn pass_gate(&mut self) -> Result<()> {
        let (size, gate) = (self.state.snapshot.size, self.reading()?.gate);
        if !(self.is_due(gate) && self.request.is_self_contained()) {
            return Ok(());
        }
        self.conversation = self.request.body().conversation()?;
        // A model that has not read the first prompt yet must get all of it, or the provider refuse it.
        let messages = &self.conversation.messages[..self.trail.length()];
        if messages.iter().all(|message| message.role != Role::Assistant) {
            return Ok(());
        }
        let room = gate.room(size.scaled(self.conversation.prefix()));
        let options = HandoffOptions {
            tokens: Some(size.expected),
            most_tokens: Some((room as f64 / size.scale()) as u64),
            project_rules: self.project_rules,
            ..HandoffOptions::default()
        };
        let mut handoff =
            match Handoffs::new(self.project).plan(&self.subject(), &self.conversation, &options) {
                Err(error) if error.downcast_ref().is_some_and(HandoffError::is_too_early) => {
                    return Ok(());
                }
                planned => planned?,
            };
        let after = size.handed_off(handoff.tokens_after);
        if after.expected >= size.expected {
            return Ok(());
        }
        self.briefer().start_over(&mut self.state.memory, &handoff.cut.text)?;
        handoff.tokens_after = after.expected;
        self.state.snapshot.size = after;
        self.state.edits = Edits { cut: Some(Arc::new(handoff.cut.clone())), briefs: Vec::new() };
        (self.handoff, self.briefed, self.notes_changed) = (Some(handoff), false, true);
        Ok(())
    }

    /// Leaves the snapshot. An edit that is not stored must not be made, or the next request undoes it.
    pub(super) fn commit(&mut self) -> Result<(RequestReport, PendingReply)> {
        let (project, now) = (self.project, self.project.now());
        let store = &project.store;
        let warning = store.write(|| {
            self.claim()?;
            let State { snapshot, edits, memory, .. } = &mut self.state;
            if self.notes_changed {
                let notes = Notes { briefs: edits.briefs.clone(), memory: memory.clone() };
                snapshot.notes = Some(store.share_proxy_record(&notes, now)?);
            }
            if let Some(handoff) = &self.handoff {
                snapshot.cut = Some(store.share_proxy_record(&handoff.cut, now)?);
            }
            for key in snapshot.cut.into_iter().chain(snapshot.notes) {
                store.keep_proxy_record(key, now)?;
            }
            if self.descent != Descent::Repeats || self.handoff.is_some() {
                snapshot.at = now;
                store.set_proxy_record(self.trail.own().into(), snapshot, now)?;
                if let Some(end) = &snapshot.thread {
                    store.set_proxy_record(end.key().into(), snapshot, now)?;
                }
            }
            match (&self.handoff, self.options.mode) {
                (Some(handoff), Mode::Edit) => {
                    Handoffs::new(project).record(&self.subject(), handoff)
                }
                _ => Ok(None),
            }
        })?;
        let snapshot = &self.state.snapshot;
        let unmade = if self.options.mode == Mode::Observe { snapshot.size.saved } else { 0 };
        let report = RequestReport {
            conversation: snapshot.conversation.clone(),
            tokens: snapshot.size.expected.saturating_add(unmade),
            window: self.reading()?.window,
            saved: snapshot.size.saved,
            briefed: self.briefed,
            handoff: self
                .handoff
                .as_ref()
                .map(|handoff| (handoff.before.tokens, handoff.tokens_after)),
            warning,
            notices: std::mem::take(&mut self.notices),
        };
        Ok((report, self.pending(unmade)))
    }

    fn is_due(&self, gate: Gate) -> bool {
        let size = self.state.snapshot.size;
        self.call.was_too_long || gate.decide(size.at_most(), size.floor()) == Verdict::HandOff
    }

    fn end_in_thread(&self) -> Option<Position> {
        let start = match self.request.builds_on() {
            _ if !self.request.is_threaded() => return None,
            Some(_) => self.state.snapshot.thread.as_ref()?.after_reply(),
            None => Position::start(self.trail.scope()),
        };
        self.trail.positions(start, self.request).pop()
    }

    /// Takes over the conversation from the snapshot before, or branches off if another request has.
    fn claim(&mut self) -> Result<()> {
        let Descent::Follows(key) = self.descent else { return Ok(()) };
        let (project, store) = (self.project, &self.project.store);
        match store.proxy_record::<Snapshot>(key)?.filter(|earlier| !earlier.continued) {
            Some(earlier) => {
                // A stored conversation has no branches, and a failed request leaves its snapshot as it is.
                let continued = self.request.builds_on().is_none();
                Meter::new(project).judge_last_step(&earlier.conversation, &self.conversation)?;
                store.set_proxy_record(key, &Snapshot { continued, ..earlier }, project.now())?;
            }
            None => {
                self.state.snapshot.conversation = self.new_id(&self.state.snapshot.conversation);
            }
        }
        self.state.snapshot.continued = false;
        Ok(())
    }

    /// An id that starts with the client's name for the conversation, in a form fit for a header.
    fn new_id(&self, predecessor: &str) -> String {
        let id = joined(joined(self.trail.own(), predecessor), &self.project.now().to_string())
            .id(ID_LENGTH);
        let name = self.project.clean(self.call.name.unwrap_or_default());
        let words = clip(&name, NAME_BYTES);
        let words =
            words.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        words.chain([id.as_str()]).collect::<Vec<_>>().join("-")
    }

    fn subject(&self) -> Subject<'_> {
        Subject {
            id: &self.state.snapshot.conversation,
            host: PROXY_HOST,
            session: Some(&self.state.memory.session),
            model: self.conversation.model.as_deref(),
            ..self.call.windows.subject(self.options)
        }
    }

    fn reading(&self) -> Result<Reading> {
        let size = self.state.snapshot.size;
        let measured = size.expected.saturating_sub(size.unmeasured);
        let fill = Fill { reported: Some(measured), estimated: size.unmeasured, ..Fill::default() };
        Meter::new(self.project).reading(&self.subject(), &fill)
    }

    fn briefer(&self) -> Briefer<'a> {
        let size = self.state.snapshot.size;
        let position = size.expected.saturating_add(size.saved);
        Briefer { project: self.project, project_rules: self.project_rules, position }
    }

    fn pending(&self, unmade: u64) -> PendingReply {
        let stored_conversation = self.request.builds_on().and(self.request.stored_conversation());
        PendingReply {
            key: self.trail.own(),
            snapshot: self.state.snapshot.clone(),
            model: self.conversation.model.clone(),
            windows: self.call.windows,
            unmade,
            opens: self.descent == Descent::Opens,
            stored_in: self.request.is_stored().then_some(self.trail.scope()),
            stored_conversation: stored_conversation.map(|id| joined(self.trail.scope(), id)),
        }
    }
}
