//! Commands known by the task that they do, whichever program does it: `<tests>`.

use super::invocation::Invocation;
use super::operation::parts;
use crate::table::{Facts, PROGRAMS};

pub(crate) struct Task {
    pub(super) name: String,
    facts: Facts,
}

impl Task {
    pub(super) fn parse(pattern: &str) -> Option<Self> {
        let facts = PROGRAMS.about(pattern);
        facts.has("signs").then(|| Self { name: pattern.to_owned(), facts })
    }

    pub(super) fn is_done_by(&self, command: &Invocation) -> bool {
        let takes_hints = command.facts.has("runs-tasks") || command.file().is_some();
        let words = naming_words(command);
        if command.facts.has("does") {
            command.facts.lists("does", &self.name)
        } else if command.facts.has("targets") {
            words.chunks(1).any(|target| self.is_named_by(target, takes_hints))
        } else {
            self.is_named_by(&words, takes_hints)
        }
    }

    /// The first sign decides, since `mypy tests` runs no test.
    fn is_named_by(&self, words: &[&str], takes_hints: bool) -> bool {
        let parts = parts(words.iter().copied());
        let is_own = |part: &String| self.facts.lists("signs", part);
        let is_of_rival = |part: &String| {
            self.facts.values("rivals").any(|rival| PROGRAMS.about(rival).lists("signs", part))
        };
        match parts.iter().find(|part| is_own(part) || is_of_rival(part)) {
            Some(sign) => is_own(sign),
            None => takes_hints && parts.iter().any(|part| self.facts.lists("hints", part)),
        }
    }
}

/// The words that may say what a command does. Paths and most values say what it is done to.
fn naming_words(command: &Invocation) -> Vec<&str> {
    // A script called "run" goes by its folder.
    let script = command.words.first().filter(|_| command.program.starts_with("run"));
    let operands = command.texts().filter(|text| !text.contains(['/', '.']));
    let switches = command.flags.iter().filter_map(|flag| match &*flag.name {
        "--target" => flag.value.as_deref(),
        name => name.strip_prefix("--").filter(|name| !name.contains('-')),
    });
    let program = script.unwrap_or(&command.program);
    [&**program].into_iter().chain(operands).chain(switches).collect()
}
