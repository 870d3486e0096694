//! Handing a conversation off, and fetching back what was dropped.

use anyhow::{Context, Result, anyhow, ensure};
use throughline_base::Hint;
use throughline_base::text::grouped;
use throughline_context::handoff::{self, Archived, Cut, Dropped, Kept, Outliner, Request, Tail};
use throughline_context::{Conversation, Fill, Gate, Message};
use throughline_hosts::transcript::{Detail, Transcript};
use throughline_store::log::{LogEntry, LogKind};

use super::meter::{Meter, Reading};
use super::standing::standing;
use super::{HandoffRecord, Subject};
use crate::{Project, state};

#[derive(Clone, Copy, Debug)]
pub struct HandoffOptions<'a> {
    pub tail: Tail<'a>,
    /// The tokens now in context, if the conversation's own usage does not tell.
    pub tokens: Option<u64>,
    /// The most tokens that the handoff may take, if that is less than the gate's target allows.
    pub most_tokens: Option<u64>,
    /// Whether the project's rules apply beside those stated in the conversation.
    pub project_rules: bool,
    /// Whether it opens a fresh conversation.
    pub resumes: bool,
}

impl Default for HandoffOptions<'_> {
    fn default() -> Self {
        Self {
            tail: Tail::Messages,
            tokens: None,
            most_tokens: None,
            project_rules: true,
            resumes: false,
        }
    }
}

/// A handoff whose references already resolve, ready to apply.
#[derive(Clone, Debug)]
pub struct Handoff {
    pub cut: Cut,
    pub kept: Kept,
    pub before: Reading,
    /// An estimate, the fixed prefix included.
    pub tokens_after: u64,
    /// Set if the fixed prefix is too large for the target to be reached.
    pub warning: Option<String>,
}

/// What a host does: it replaces its history with `text` and its last `keep` messages.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HandedOff {
    pub text: String,
    pub keep: usize,
    /// For the user. It is given once in a conversation.
    pub warning: Option<String>,
}

/// Plans and records the handoffs of the project's conversations.
#[derive(Clone, Copy)]
pub struct Handoffs<'a> {
    project: &'a Project,
}

impl<'a> Handoffs<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project }
    }

    /// Reads a host's record to hand it off. The early steps of a very long one are stored meanwhile.
    pub fn read(&self, transcript: &dyn Transcript) -> Result<Conversation> {
        let mut outliner = Outliner::new(&self.project.redactor);
        let mut saved = Ok(());
        transcript.read(Detail::Full, &mut |entry| {
            let dropped = outliner.record(entry);
            if saved.is_ok() && !dropped.is_empty() {
                saved = self.project.store.write(|| self.save(outliner.session(), &dropped));
            }
        })?;
        saved?;
        Ok(Conversation {
            changed_by_subagents: transcript.changed_by_subagents()?,
            ..outliner.finish()
        })
    }

    /// Hands off a host's conversation, and records that. On an error the host's summary should run.
    ///
    /// `held` are the messages that the host has now, which may be ahead of its transcript. With
    /// none, the latest steps are quoted in the text.
    pub fn hand_off(
        &self,
        subject: &Subject,
        mut conversation: Conversation,
        held: &[Message],
    ) -> Result<HandedOff> {
        ensure!(
            !conversation.messages.is_empty(),
            "the transcript holds no message that we recognise"
        );
        let overlap = conversation.catch_up(held)?;
        let options =
            HandoffOptions { tail: Tail::Host(&overlap.cuts()), ..HandoffOptions::default() };
        let handoff = self.plan(subject, &conversation, &options)?;
        let warning = self.record(subject, &handoff)?;
        Ok(HandedOff { keep: overlap.kept(handoff.cut.index), text: handoff.cut.text, warning })
    }

    /// Plans a handoff and stores what it drops, without counting it as having happened.
    pub fn plan(
        &self,
        subject: &Subject,
        conversation: &Conversation,
        options: &HandoffOptions,
    ) -> Result<Handoff> {
        let mut fill = conversation.fill();
        if let Some(tokens) = options.tokens {
            (fill.reported, fill.estimated) = (None, tokens);
        }
        let before = Meter::new(self.project).reading(subject, &fill)?;
        let (prefix, earlier) = (conversation.prefix(), self.original(conversation)?);
        let room = before.gate.room(prefix).min(options.most_tokens.unwrap_or(u64::MAX));
        let history: Vec<&Message> = earlier.iter().chain(&conversation.messages).collect();
        let standing = standing(self.project, subject, &history, options.project_rules, room)?;
        let (scale, redactor) = (conversation.scale(), &self.project.redactor);
        let request = Request {
            conversation,
            earlier: &earlier,
            room: (room as f64 / scale) as u64,
            tail: options.tail,
            rules: &standing.rules,
            past_rules: &standing.past_rules,
            checkpoints: &standing.checkpoints,
            redactor,
            resumes: options.resumes,
        };
        let plan = handoff::plan(&request)?;
        self.project.store.write(|| {
            // Saving renews the steps of a long conversation, so it comes before they could expire.
            self.save(subject.session(), &plan.dropped)?;
            state::prune(self.project)
        })?;
        let warning = crowding(before.gate, prefix);
        let tokens_after = prefix.saturating_add((plan.tokens as f64 * scale) as u64);
        Ok(Handoff { cut: plan.cut, kept: plan.kept, before, tokens_after, warning })
    }

    /// Records that a planned handoff was applied. Returns its warning unless that has been given.
    pub fn record(&self, subject: &Subject, handoff: &Handoff) -> Result<Option<String>> {
        let fill = Fill {
            model: handoff.before.model.clone(),
            estimated: handoff.tokens_after,
            ..Default::default()
        };
        let text = Archived::Text(handoff.cut.text.clone()).dropped();
        self.project.store.write(|| {
            let mut record = Meter::new(self.project).updated(subject, &fill)?;
            let warning = if record.warned { None } else { handoff.warning.clone() };
            (record.window, record.window_source) =
                (handoff.before.window.tokens, handoff.before.window.source);
            record.warned |= warning.is_some();
            record.floor = handoff.tokens_after;
            record.handoffs += 1;
            let entry = HandoffRecord {
                number: record.handoffs,
                at: record.updated_at,
                after_step: record.steps,
                tokens_before: handoff.before.tokens,
                tokens_after: handoff.tokens_after,
                kept: handoff.kept,
                reference: text.reference.clone(),
            };
            self.project.store.save_conversation(&self.project.id, &record)?;
            self.project.store.add_handoff(&self.project.id, subject.id, &entry)?;
            let (before, after) = (grouped(entry.tokens_before), grouped(entry.tokens_after));
            let summary = format!("{before} tokens became {after}");
            self.project.log(&LogEntry {
                session: Some(subject.session().to_owned()),
                ..LogEntry::new(self.project.now(), LogKind::HandedOff, summary)
            })?;
            self.save(subject.session(), std::slice::from_ref(&text))?;
            Ok(warning)
        })
    }

    /// The text that a reference in a handoff stands for.
    pub fn expand(&self, reference: &str) -> Result<String> {
        let reference =
            reference.trim_matches(|c: char| !c.is_ascii_alphanumeric()).to_ascii_lowercase();
        let days = self.project.settings.privacy.keep_output_days;
        self.archived(&reference)?.map(|archived| archived.to_string()).ok_or_else(|| {
            anyhow!("nothing is stored under `{reference}`").hint(format!(
                "copy the reference from the handoff; dropped text is kept for {days} days"
            ))
        })
    }

    fn save(&self, session: &str, dropped: &[Dropped]) -> Result<()> {
        self.project.store.save_dropped(&self.project.id, session, dropped, self.project.now())
    }

    fn archived(&self, reference: &str) -> Result<Option<Archived<'static>>> {
        let parsed = self.project.store.dropped(reference)?.map(|json| serde_json::from_str(&json));
        parsed.transpose().with_context(|| format!("the store's copy of `{reference}` is damaged"))
    }

    /// The messages that the handoff at the start of a conversation replaced, if all are stored.
    fn original(&self, conversation: &Conversation) -> Result<Vec<Message>> {
        let index = handoff::predecessor(conversation).map(|reference| self.archived(reference));
        let Some(Archived::Index(steps)) = index.transpose()?.flatten() else {
            return Ok(Vec::new());
        };
        let mut messages = Vec::new();
        for (reference, _) in steps {
            let Some(Archived::Step(step)) = self.archived(&reference)? else {
                return Ok(Vec::new());
            };
            messages.extend(step.into_owned());
        }
        Ok(messages)
    }
}

/// What to tell the user if the fixed prefix keeps a handoff from reaching its target.
pub(super) fn crowding(gate: Gate, prefix: u64) -> Option<String> {
    let percent = |tokens: u64| 100.0 * tokens as f64 / gate.window as f64;
    gate.is_crowded_by(prefix).then(|| {
        format!(
            "the system prompt and tools alone fill {:.0}% of the window, so a handoff cannot \
             reach its target of {:.0}%; remove tools or instructions that you do not need",
            percent(prefix),
            percent(gate.target)
        )
    })
}
