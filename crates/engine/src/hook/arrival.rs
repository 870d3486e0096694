//! Keeping a hook's prompt safe until the store has it.

use std::cell::Cell;

use throughline_hosts::Moment;
use throughline_runs::CurrentRun;
use throughline_store::Store;

use super::Hook;
use crate::Access;
use crate::project::Checkout;
use crate::session::Prompt;
use crate::session::inbox::{self, Filing, Speaker};

/// The prompt's place in the inbox, which it gives up when this is dropped.
#[derive(Default)]
pub(super) struct Arrival {
    filing: Cell<Option<Filing>>,
    /// Older prompts of the conversation are still waiting for the store.
    pub(super) is_behind: bool,
}

impl Arrival {
    /// Leaves the prompt for a later process to hear. False if it could not be filed.
    pub(super) fn leave(&self) -> bool {
        self.filing.take().is_some()
    }
}

impl Drop for Arrival {
    fn drop(&mut self) {
        if let Some(filing) = self.filing.take() {
            filing.withdraw();
        }
    }
}

impl Hook<'_> {
    /// A migration that was cut off would start again with every hook.
    pub(super) fn allow_for_migration(&self) {
        if Store::seems_outdated(&self.environment.home) {
            (self.before_long_work)();
        }
    }

    /// Files this event's prompt, and hears those that wait.
    pub(super) fn arrive(&self, checkout: &Checkout, run: Option<&CurrentRun>) -> Arrival {
        let filing = match &self.event.moment {
            Moment::Prompt { id, text, origin, .. } if !text.is_empty() => {
                let (session, agent) = (&*self.event.session, self.event.subagent.as_deref());
                let speaker = Speaker { checkout, session, agent, job: run.map(CurrentRun::job) };
                let prompt = Prompt { id: id.as_deref(), origin: *origin, text };
                // What stops this stops the store too, and is reported from there.
                inbox::file(self.environment, &speaker, &prompt).ok()
            }
            _ => None,
        };
        inbox::hear_waiting(self.environment, Access::Hook);
        let is_behind =
            filing.is_some() && inbox::has_waiting(self.environment, &self.event.session);
        Arrival { filing: Cell::new(filing), is_behind }
    }
}
