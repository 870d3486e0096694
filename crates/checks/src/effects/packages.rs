//! The libraries that a package manager would bring into the project.

use super::Effect;
use crate::World;
use crate::shell::Invocation;
use crate::table::SOURCES;

/// Only a well-known library counts, since a ban on importing any other may be a matter of style.
/// Nor does one that the project has already, which may be in use behind a wrapper.
pub(super) fn effects(command: &Invocation, world: &dyn World) -> Vec<Effect> {
    if !command.facts.has("installs") {
        return Vec::new();
    }
    let folders = [command.working_folder(), world.root().to_owned()];
    let is_listed = |name: &str| {
        let mut manifests = command.facts.values("installs").flat_map(|manifest| {
            folders.iter().filter_map(move |folder| world.contents(&folder.join(manifest)))
        });
        manifests.any(|manifest| manifest.contains(name))
    };
    let words = SOURCES.about("words");
    let names =
        command.texts().filter_map(|text| text.split(['@', '=', '<', '>', '~', '[']).next());
    let new = names.filter(|name| words.lists("library", name) && !is_listed(name));
    new.map(|name| Effect::Install(name.to_owned())).collect()
}
