//! The files that the agent and its subagents changed, and those that it read.

use foldhash::HashMap;

use super::{list, quote};
use crate::files::Touch;
use crate::handoff::root::Root;

const PATH_BYTES: usize = 300;
/// Changed files matter most, so their list may be this many times longer than others.
const CHANGED_FACTOR: usize = 40;

#[derive(Default)]
pub(super) struct Files {
    known: HashMap<String, File>,
    touches: usize,
}

struct File {
    state: Touch,
    /// The number of its latest touch.
    order: usize,
    by_subagent: bool,
}

impl Files {
    pub(super) fn touch(&mut self, path: &str, touch: Touch, by_subagent: bool) {
        self.touches += 1;
        let was = self.known.get(path).map(|file| file.state);
        let is_news = match touch {
            Touch::Read => was.is_none_or(|was| was == Touch::Read),
            // `git checkout` also takes the name of a branch.
            Touch::Restored => was.is_some_and(|was| was != Touch::Read),
            Touch::Changed | Touch::Removed => true,
        };
        if is_news {
            let file = File { state: touch, order: self.touches, by_subagent };
            self.known.insert(path.to_owned(), file);
        }
    }

    pub(super) fn changed_count(&self) -> usize {
        self.known.values().filter(|file| file.state != Touch::Read).count()
    }

    pub(super) fn write(&self, root: &Root, most: usize) -> String {
        let mut files: Vec<_> = self.known.iter().collect();
        files.sort_by_key(|(_, file)| file.order);
        let (mut changed, mut removed, mut read) = (Vec::new(), Vec::new(), Vec::new());
        for (path, file) in files {
            let path = quote::line(&root.strip(path), PATH_BYTES);
            match file.state {
                Touch::Read => read.push(path),
                _ if file.by_subagent => changed.push(path + " (by a subagent)"),
                Touch::Changed => changed.push(path),
                Touch::Removed => removed.push(path),
                Touch::Restored => changed.push(path + " (restored with git)"),
            }
        }
        list("Files changed", changed, most * CHANGED_FACTOR)
            + &list("Files removed", removed, most)
            + &list("Files read", read, most / 4)
    }
}
