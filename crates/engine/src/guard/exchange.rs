//! What lets a call past a check: the user's latest words, and what was blocked before them.

use anyhow::Result;
use throughline_base::Origin;
use throughline_checks::Permission;
use throughline_rules::{RuleId, capture};
use throughline_store::guard::Blocks;
use throughline_store::turns::RecentTurn;

use super::violation::Violation;
use crate::Project;

/// Where a conversation stands, as far as getting past a check goes.
pub(super) struct Exchange {
    pub(super) turn: i64,
    previous_turn: Option<i64>,
    permission: Permission,
    pub(super) blocks: Blocks,
}

impl Exchange {
    pub(super) fn of(project: &Project, session: &str) -> Result<Self> {
        let turns = project.store.recent_turns(&project.id, session)?;
        let typed = turns.first().filter(|turn| turn.origin == Origin::Typed);
        let read = |turn: &RecentTurn| Permission::read(capture::sentences(&turn.text));
        Ok(Self {
            turn: turns.first().map_or(0, |turn| turn.number),
            previous_turn: turns.get(1).map(|turn| turn.number).or(typed.map(|_| 0)),
            permission: typed.map(read).unwrap_or_default(),
            blocks: project.store.blocks(&project.id, session)?,
        })
    }

    pub(super) fn save(&self, project: &Project, session: &str) -> Result<()> {
        project.store.add_blocks(&project.id, session, &self.blocks, project.now())
    }

    pub(super) fn allows(&self, violation: &Violation) -> bool {
        let was_just_blocked = self
            .blocks
            .get(&violation.rule.id)
            .is_some_and(|turn| Some(*turn) == self.previous_turn);
        self.permission.names(&violation.check) || (was_just_blocked && self.permission.assents())
    }

    pub(super) fn blocked_in_this_turn(&self) -> impl Iterator<Item = &RuleId> {
        self.blocks.iter().filter(|(_, turn)| **turn == self.turn).map(|(rule, _)| rule)
    }
}

/// Whether any rule has blocked a call in this conversation.
pub(super) fn has_blocked(project: &Project, session: &str) -> Result<bool> {
    Ok(!project.store.blocks(&project.id, session)?.is_empty())
}
