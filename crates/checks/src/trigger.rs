//! Keys under which checks are stored, so that a call loads only those that it could break.
//!
//! A check has one key. If a plan breaks the check, that key is among the plan's keys.

use std::collections::BTreeSet;
use std::path::Path;

use crate::check::Subject;
use crate::effects::Effect;
use crate::paths::{Place, TESTS, is_glob, tidy};
use crate::shell::{CommandPattern, singular};
use crate::text::{is_class, is_word_part};
use crate::{Check, Deny, Plan, World};

/// The key of every check that waits for another command to pass.
pub const WAITING_KEY: &str = "waits";

/// A long file has thousands of words but few beginnings of words.
const WORD_START: usize = 3;

impl Check {
    pub fn key(&self) -> String {
        if self.unless_passed.is_some() {
            return WAITING_KEY.to_owned();
        }
        match self.deny.subject() {
            _ if self.at_commit => "branch".to_owned(),
            Subject::Command => {
                format!("run {}", CommandPattern::new(&self.pattern).head().join(" "))
            }
            Subject::Branch => "branch".to_owned(),
            Subject::Path if self.deny == Deny::Stage => "stage".to_owned(),
            Subject::Path if self.pattern == TESTS => "path ".to_owned(),
            Subject::Path => {
                let mut parts =
                    self.pattern.split('/').filter(|part| !matches!(*part, "" | "." | "~"));
                format!("path {}", parts.find(|part| !is_glob(part)).unwrap_or_default())
            }
            Subject::Text if is_class(&self.pattern) => "text ".to_owned(),
            Subject::Text => {
                format!("text {}", word_starts(&self.pattern).next().unwrap_or_default())
            }
        }
    }
}

/// The keys of the checks that a plan could break.
#[derive(Debug, Default)]
pub struct Keys {
    pub exact: BTreeSet<String>,
    /// Every key with this beginning counts too. A glob, or deleting a folder, can reach any path.
    pub prefix: Option<&'static str>,
}

impl Keys {
    /// Begins the key of every check on a path.
    pub const PATHS: &str = "path ";

    pub fn of_all_paths() -> Self {
        Self { exact: BTreeSet::new(), prefix: Some(Self::PATHS) }
    }

    pub fn contains(&self, key: &str) -> bool {
        self.exact.contains(key) || self.prefix.is_some_and(|prefix| key.starts_with(prefix))
    }

    fn add_place(&mut self, place: &Place) {
        self.exact.insert("path ".to_owned());
        for part in place.names().iter().flat_map(|name| name.iter()) {
            let part = part.to_string_lossy();
            if part.contains('*') {
                self.prefix = Some(Self::PATHS);
            }
            self.exact.insert(format!("path {}", throughline_base::text::normalize(&part)));
        }
    }

    fn add_text(&mut self, text: &str) {
        let starts: BTreeSet<String> = word_starts(text).chain([String::new()]).collect();
        self.exact.extend(starts.into_iter().map(|start| format!("text {start}")));
    }
}

impl Plan {
    pub fn keys(&self, world: &dyn World) -> Keys {
        let mut keys = Keys::default();
        for command in self.commands() {
            let program = format!("run {}", command.program);
            keys.exact
                .extend(command.texts().map(|operand| format!("{program} {}", singular(operand))));
            keys.exact.extend([program, "run ".to_owned(), WAITING_KEY.to_owned()]);
        }
        let place = |path: &Path| Place::of(path, world);
        for event in &self.events {
            match &event.effect {
                Effect::Run => {}
                Effect::Branch(..) => drop(keys.exact.insert("branch".to_owned())),
                Effect::Stage { .. } => drop(keys.exact.insert("stage".to_owned())),
                Effect::Write { path, added, .. } => {
                    keys.add_place(&place(path));
                    keys.add_text(added);
                }
                Effect::Read(path) => keys.add_place(&place(path)),
                Effect::Delete(path) => {
                    keys.add_place(&Place::of_entry(path, world));
                    let mut tops = [world.root(), world.home()].into_iter();
                    if tops.any(|top| top.starts_with(tidy(path))) {
                        keys.prefix = Some(Keys::PATHS);
                    }
                }
                Effect::Say(_, text) | Effect::Install(text) => keys.add_text(text),
            }
        }
        keys
    }
}

fn word_starts(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c| !is_word_part(c)).filter(|word| !word.is_empty());
    words.map(|word| word[..word.len().min(WORD_START)].to_ascii_lowercase())
}
