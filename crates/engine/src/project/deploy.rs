//! A deploy without git, in which a link leads to the latest of many releases.

use std::path::{Path, PathBuf};

use super::Checkout;

impl Checkout {
    /// Outside git, the `current` link of a deploy that leads to this folder or one above it, and
    /// the release that it leads to. The link stays the same from one release to the next.
    pub(crate) fn release(&self) -> Option<(PathBuf, &Path)> {
        if self.git_folder.is_some() {
            return None;
        }
        self.root.ancestors().find_map(|release| {
            let mut links = release.ancestors().skip(1).take(2).map(|above| above.join("current"));
            let link = links.find(|link| {
                link.is_symlink() && link.canonicalize().is_ok_and(|it| it == release)
            })?;
            Some((link, release))
        })
    }
}
