//! Words in their roles, and what can be asked of a run of them.

use throughline_language::List;
use throughline_language::list::bans;

use crate::shell::is_resource;
use crate::table::{ACTS, PROGRAMS, SOURCES};
use crate::text::language_globs;
use crate::wording::assemble::path_pattern;

/// Up to `Thing`, these are the lists of `bans.txt` in the language crate, which explains them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Ban,
    Modal,
    No,
    Not,
    Instead,
    Verdict,
    Gripe,
    Closing,
    Untouched,
    Ask,
    Until,
    Only,
    Allowed,
    Doubt,
    Narrowing,
    Meanwhile,
    Widening,
    Break,
    Or,
    With,
    In,
    To,
    Pronoun,
    Subject,
    Light,
    Verb,
    /// Also any word that is nothing else.
    Thing,
    Command,
    Flag,
    Path,
    Code,
    Sql,
    /// A host, a URL or a task, which a command has among its arguments.
    Address,
    Mark(char),
}

#[derive(Clone, Debug)]
pub(super) struct Word<'a> {
    pub(super) role: Role,
    pub(super) text: &'a str,
    /// What it stands for: the first of its synonyms, its singular, or the name between its quotes.
    pub(super) name: String,
}

impl Word<'_> {
    /// A word that the text only implies.
    pub(super) fn of(role: Role, text: &'static str) -> Self {
        Self { role, text, name: text.to_owned() }
    }

    pub(super) fn in_role(&self, role: Role) -> Self {
        Self { role, ..self.clone() }
    }

    /// Whether it is a name from the user's project, and no word of a language.
    pub(super) fn is_literal(&self) -> bool {
        use Role::*;
        matches!(self.role, Command | Flag | Path | Code | Sql | Address)
    }

    /// Whether it tells what a clause is about.
    pub(super) fn is_content(&self) -> bool {
        self.is_literal() || matches!(self.role, Role::Verb | Role::Thing | Role::Gripe)
    }

    pub(super) fn is_negation(&self) -> bool {
        use Role::*;
        matches!(self.role, Ban | Modal | No | Not | Instead)
    }

    /// Whether it may make a ban of its clause.
    pub(super) fn is_cue(&self) -> bool {
        self.is_negation() || matches!(self.role, Role::Verdict | Role::Closing | Role::Ask)
    }

    /// Whether it is a thing, and says more than what kind of name stands beside it.
    pub(super) fn is_telling(&self) -> bool {
        self.role == Role::Thing && !bans::KINDS_OF_NAME.has(&self.name)
    }

    pub(super) fn is_verb(&self, name: &str) -> bool {
        self.role == Role::Verb && self.name == name
    }

    pub(super) fn is_spelled_in(&self, list: List) -> bool {
        list.has_in_any_case(self.text)
    }

    /// Whether it is a verb in the form that gives an order.
    pub(super) fn is_order(&self) -> bool {
        self.role == Role::Verb && !self.has_s() && !self.is_past() && !self.is_progressive()
    }

    pub(super) fn is_determiner(&self) -> bool {
        self.name == "the" || self.is_spelled_in(bans::OWN)
    }

    pub(super) fn is_progressive(&self) -> bool {
        self.text.ends_with("ing")
    }

    pub(super) fn is_past(&self) -> bool {
        (self.text.ends_with("ed") && self.text != self.name) || self.is_spelled_in(bans::PAST)
    }

    /// Whether it is a plural, or a verb that tells what something does.
    pub(super) fn has_s(&self) -> bool {
        self.text.ends_with('s') && !self.text.ends_with("ss")
    }

    pub(super) fn is_library(&self) -> bool {
        self.role == Role::Thing
            && SOURCES.about("words").lists("library", &self.text.to_lowercase())
    }

    /// Whether it says only whose thing something is.
    pub(super) fn is_brand(&self) -> bool {
        SOURCES.about("words").lists("brand", &self.name)
    }

    pub(super) fn is_language(&self) -> bool {
        !language_globs(self.text).is_empty()
    }

    /// Whether it picks where a command works, as an environment or a profile does.
    pub(super) fn is_setting(&self) -> bool {
        PROGRAMS.about("<any>").lists("settings", &self.name)
    }

    /// Whether it is a program or a service, which has resources.
    pub(super) fn is_owner(&self) -> bool {
        self.role == Role::Command || PROGRAMS.about("<any>").lists("services", &self.name)
    }

    pub(super) fn is_resource(&self) -> bool {
        is_resource(&self.name)
    }

    /// The files that it is the name for, such as "tests" or "Python".
    pub(super) fn files(&self) -> Vec<String> {
        match self.role {
            Role::Path => vec![path_pattern(&self.name)],
            Role::Thing | Role::Command => {
                let facts = ACTS.about(&self.name);
                let rows = facts.all().filter(|(kind, _)| *kind == "files");
                let listed =
                    Vec::from_iter(rows.flat_map(|(_, it)| it.split("; ").map(Into::into)));
                let language = if self.text.is_ascii() { self.text } else { &self.name };
                if listed.is_empty() { language_globs(language) } else { listed }
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn names_files(&self) -> bool {
        !self.files().is_empty()
    }
}

pub(super) trait Phrase {
    fn has(&self, role: Role) -> bool;

    fn at(&self, role: Role) -> Option<usize>;

    /// Whether one of its words stands for this.
    fn names(&self, name: &str) -> bool;

    fn does(&self, verb: &str) -> bool;

    /// What its words of a role stand for.
    fn all(&self, role: Role) -> impl Iterator<Item = &str>;

    /// Its words from the first of a role on.
    fn starting_at(&self, role: Role) -> &Self;

    fn has_content(&self) -> bool;

    fn has_literal(&self) -> bool;

    fn spelled(&self) -> String;
}

impl Phrase for [Word<'_>] {
    fn has(&self, role: Role) -> bool {
        self.at(role).is_some()
    }

    fn at(&self, role: Role) -> Option<usize> {
        self.iter().position(|word| word.role == role)
    }

    fn names(&self, name: &str) -> bool {
        self.iter().any(|word| word.name == name)
    }

    fn does(&self, verb: &str) -> bool {
        self.iter().any(|word| word.is_verb(verb))
    }

    fn all(&self, role: Role) -> impl Iterator<Item = &str> {
        self.iter().filter(move |word| word.role == role).map(|word| &*word.name)
    }

    fn starting_at(&self, role: Role) -> &Self {
        &self[self.at(role).unwrap_or(self.len())..]
    }

    fn has_content(&self) -> bool {
        self.iter().any(Word::is_content)
    }

    fn has_literal(&self) -> bool {
        self.iter().any(Word::is_literal)
    }

    fn spelled(&self) -> String {
        Vec::from_iter(self.iter().map(|word| word.text)).join(" ")
    }
}
