//! What lets a call past a check: the user's latest words, and what they may be the answer to.

use anyhow::Result;
use throughline_base::Origin;
use throughline_checks::{Before, Leave, Offence, Permission, Plan, World, closing_question};
use throughline_rules::{RuleId, capture};
use throughline_store::guard::BlockedCall;
use throughline_store::turns::RecentTurn;

use super::objection::Objection;
use crate::Project;

/// Where a conversation stands, as far as getting past a check goes.
pub(super) struct Exchange {
    pub(super) turn: i64,
    previous_turn: i64,
    permission: Permission,
    question: Option<String>,
    blocks: Vec<BlockedCall>,
}

impl Exchange {
    pub(super) fn of(project: &Project, session: &str) -> Result<Self> {
        let turns = project.store.recent_turns(&project.id, session)?;
        let typed = turns.first().filter(|turn| turn.origin == Origin::Typed);
        let read = |turn: &RecentTurn| Permission::read(capture::sentences(&turn.text));
        let previous_turn = number(turns.get(1));
        Ok(Self {
            turn: number(turns.first()),
            previous_turn,
            permission: typed.map(read).unwrap_or_default(),
            question: project.store.question(&project.id, session, previous_turn)?,
            blocks: project.store.blocks(&project.id, session)?,
        })
    }

    pub(super) fn leave(&self, objection: &Objection, plan: &Plan, world: &dyn World) -> Leave {
        let (id, call) = (objection.id(), objection.call());
        let answered =
            self.blocks.iter().filter(|it| it.rule == id && it.turn == self.previous_turn);
        let before = Before {
            question: self.question.as_deref(),
            stopped_this_call: answered.clone().any(|block| block.call == call),
            stopped_a_call: answered.count() > 0,
        };
        // A prompt that asks for a held deed has ended the hold already, unless it is the one that set it.
        if objection.rule().is_none() && !before.stopped_this_call {
            return Leave::None;
        }
        let Objection { check, breach, .. } = objection;
        self.permission.leave(Offence { plan, world, check, breach }, before)
    }

    pub(super) fn blocked_in_this_turn(&self) -> impl Iterator<Item = &RuleId> {
        self.blocks.iter().filter(|block| block.turn == self.turn).map(|block| &block.rule)
    }
}

/// Before its first prompt a conversation is in turn 0.
fn number(turn: Option<&RecentTurn>) -> i64 {
    turn.map_or(0, |turn| turn.number)
}

/// Whether any rule has blocked a call in this conversation.
pub(super) fn has_blocked(project: &Project, session: &str) -> Result<bool> {
    Ok(!project.store.blocks(&project.id, session)?.is_empty())
}

/// Keeps the end of the agent's message, if a yes in the next prompt would answer it.
pub(super) fn note_question(project: &Project, session: &str, message: &str) -> Result<()> {
    let store = &project.store;
    let turn = number(store.recent_turns(&project.id, session)?.first());
    // A secret is recognised only while it is whole.
    let clean = closing_question(message).map(|_| project.clean(message));
    let question = clean.as_deref().and_then(closing_question);
    if question == store.question(&project.id, session, turn)?.as_deref() {
        return Ok(());
    }
    store.write(|| store.set_question(&project.id, session, turn, question, project.now()))
}

/// The agent's question to which the latest prompt is the reply.
pub(super) fn question_answered(project: &Project, session: &str) -> Result<Option<String>> {
    let turns = project.store.recent_turns(&project.id, session)?;
    project.store.question(&project.id, session, number(turns.get(1)))
}
