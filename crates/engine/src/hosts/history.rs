//! The conversations that hosts have stored for this project.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use throughline_hosts::{Host, Stored};

use crate::Engine;
use crate::project::Checkout;

impl Engine {
    /// Every host's conversations in any worktree of this project, newest first.
    pub fn stored_conversations(&self) -> Result<Vec<Stored>> {
        let mut all = Vec::new();
        for host in Host::ALL {
            all.extend(self.conversations_of(host)?);
        }
        all.sort_by_cached_key(|stored| Reverse(stored.modified()));
        Ok(all)
    }

    pub(super) fn conversations_of(&self, host: Host) -> Result<Vec<Stored>> {
        let known = RefCell::new(HashMap::new());
        let belongs = |folder: &Path| {
            *known
                .borrow_mut()
                .entry(folder.to_owned())
                .or_insert_with(|| self.holds_folder(folder))
        };
        host.history(&self.environment.user_home, &belongs)
    }

    fn holds_folder(&self, folder: &Path) -> bool {
        let root = &self.checkout.root;
        // Whatever is below the home folder is other work.
        let encloses = |folder: &Path| {
            folder == root
                || (folder.starts_with(root) && !self.environment.user_home.starts_with(root))
        };
        match Checkout::discover(folder) {
            Ok(found) if found.git_folder.is_some() => found.root == *root,
            Ok(found) => encloses(&found.root),
            Err(_) => encloses(folder),
        }
    }
}
