//! The conversations that hosts have stored for this project.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use throughline_hosts::{Host, Stored};

use crate::Project;
use crate::project::Checkout;

#[derive(Default)]
pub struct Histories {
    /// Newest first.
    pub conversations: Vec<Stored>,
    /// Why a host's history could not be listed. That hides no other host's.
    pub faults: Vec<String>,
}

/// Every host's conversations in any worktree of this project.
pub fn histories(project: &Project) -> Histories {
    let mut all = Histories::default();
    for host in Host::ALL {
        match conversations_of(project, host) {
            Ok(conversations) => all.conversations.extend(conversations),
            Err(error) => all.faults.push(format!("{error:#}")),
        }
    }
    all.conversations.sort_by_cached_key(|stored| Reverse(stored.modified()));
    all
}

pub(crate) fn conversations_of(project: &Project, host: Host) -> Result<Vec<Stored>> {
    let known = RefCell::new(HashMap::new());
    let belongs = |folder: &Path| {
        *known
            .borrow_mut()
            .entry(folder.to_owned())
            .or_insert_with(|| holds_folder(project, folder))
    };
    host.history(&project.environment.user_home, &belongs)
}

fn holds_folder(project: &Project, folder: &Path) -> bool {
    let root = &project.checkout.root;
    // Whatever is below the home folder is other work.
    let encloses = |folder: &Path| {
        folder == root
            || (folder.starts_with(root) && !project.environment.user_home.starts_with(root))
    };
    match Checkout::discover(folder) {
        Ok(found) if found.git_folder.is_some() => found.root == *root,
        Ok(found) => encloses(&found.root),
        Err(_) => encloses(folder),
    }
}
