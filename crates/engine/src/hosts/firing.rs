//! Proof for `doctor` that a host really calls us.

use anyhow::Result;
use jiff::Timestamp;
use throughline_hosts::Host;

use crate::Project;

/// The events whose time is kept.
#[derive(Clone, Copy)]
pub(crate) enum Firing {
    Prompt,
    /// The part that supplies the handoff, in a host where that is not a hook.
    Handoff,
}

impl Firing {
    pub(crate) fn note(self, project: &Project, host: Host) -> Result<()> {
        let (store, now) = (&project.store, project.now());
        store.write(|| store.set_fact(&project.id, &self.fact(host), &now, now))
    }

    pub(crate) fn last(self, project: &Project, host: Host) -> Result<Option<Timestamp>> {
        project.store.fact(&project.id, &self.fact(host))
    }

    fn fact(self, host: Host) -> String {
        match self {
            Self::Prompt => format!("fired {host} prompt"),
            Self::Handoff => format!("fired {host} handoff"),
        }
    }
}
