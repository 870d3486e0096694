//! One program with its arguments sorted into flags and operands.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::table::{Facts, PROGRAMS};

/// No program has subcommands nested deeper than this that we hold facts about.
const SUBCOMMAND_DEPTH: usize = 2;

#[derive(Clone, Debug, Default)]
pub(crate) struct Invocation {
    /// The program as it was written, then its arguments.
    pub(crate) words: Vec<String>,
    /// The program's file name.
    pub(crate) program: String,
    /// Variables set for the program count as flags too.
    pub(crate) flags: Vec<Flag>,
    /// Subcommands come first.
    pub(crate) operands: Vec<Operand>,
    pub(crate) facts: Facts,
    pub(crate) folder: PathBuf,
    /// Standard input, where the command line shows it.
    pub(crate) input: Option<String>,
    /// The program whose output is piped in.
    pub(crate) fed_by: Option<String>,
    /// The wrapper that started it, such as `sudo` or `uv run`.
    pub(crate) launcher: Option<Rc<Invocation>>,
    /// How many commands of the line come before it.
    pub(crate) number: usize,
    /// The number of the first command that runs whether or not this one succeeded.
    pub(super) ignored_from: Cell<Option<usize>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Flag {
    /// The first of its spellings in the table of programs.
    pub(crate) name: String,
    pub(crate) spelled: String,
    pub(crate) value: Option<String>,
    /// Its index in the words.
    pub(crate) position: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Operand {
    pub(crate) text: String,
    /// It follows a flag directly, so it may be that flag's value.
    pub(crate) follows_flag: bool,
    /// It follows `--`.
    pub(crate) is_literal: bool,
    /// Its index in the words.
    pub(crate) position: usize,
}

impl Invocation {
    /// Sorts the words of a simple command. Leading `NAME=value` words set variables.
    pub(crate) fn parse(mut words: Vec<String>) -> Self {
        let mut invocation = Self::default();
        let variables = words.iter().take_while(|word| assignment(word).is_some()).count();
        for word in words.drain(..variables) {
            if let Some((name, value)) = assignment(&word) {
                invocation.add_flag(name, Some(value.to_owned()), 0);
            }
        }
        let has_program = words.first().is_some_and(|word| !word.starts_with('-'));
        if has_program {
            invocation.program = words[0].rsplit('/').next().unwrap_or_default().to_owned();
            invocation.facts = PROGRAMS.about(&invocation.program);
        }
        invocation.sort(&words, usize::from(has_program));
        // The sign before a refspec does what a flag would.
        for (sign, flag) in [("+", "--force"), (":", "--delete"), ("+:", "--delete")] {
            let is_signed = |text: &str| text.len() > sign.len() && text.starts_with(sign);
            if invocation.is("git", "push") && invocation.texts().any(is_signed) {
                invocation.add_flag(flag, None, 0);
            }
        }
        Self { words, ..invocation }
    }

    fn sort(&mut self, words: &[String], first: usize) {
        let mut rest = words.iter().enumerate().skip(first);
        let (mut follows_flag, mut is_literal) = (false, false);
        while let Some((position, word)) = rest.next() {
            if word == "--" && !is_literal {
                (is_literal, follows_flag) = (true, false);
            } else if is_literal || !word.starts_with('-') || word == "-" {
                let is_implied = self.operands.is_empty() && self.facts.lists("implies", word);
                if !is_implied || position + 1 == words.len() {
                    let text = word.clone();
                    self.add_operand(Operand { text, follows_flag, is_literal, position });
                }
                follows_flag = false;
            } else {
                self.add_flags(word, position, || rest.next().map(|(_, value)| value.clone()));
                follows_flag = self.flags.last().is_some_and(|flag| flag.value.is_none());
            }
        }
    }

    fn add_operand(&mut self, mut operand: Operand) {
        if self.operands.len() < SUBCOMMAND_DEPTH {
            if self.operands.is_empty() {
                operand.text = self.usual_spelling(&operand.text).to_owned();
            }
            let path: Vec<&str> =
                [&*self.program].into_iter().chain(self.texts()).chain([&*operand.text]).collect();
            self.facts.refine(PROGRAMS.about(&path.join(" ")));
        }
        self.operands.push(operand);
    }

    fn add_flags(&mut self, word: &str, position: usize, next: impl FnOnce() -> Option<String>) {
        if word.starts_with("--") || self.facts.has("single-dash") {
            let (name, value) = match word.split_once('=') {
                Some((name, value)) => (name, Some(value.to_owned())),
                None => (word, self.takes_value(word).then(next).flatten()),
            };
            return self.add_flag(name, value, position);
        }
        for (offset, letter) in word.char_indices().skip(1) {
            let (name, attached) = (format!("-{letter}"), &word[offset + letter.len_utf8()..]);
            if self.takes_value(&name) {
                let value = if attached.is_empty() { next() } else { Some(attached.to_owned()) };
                return self.add_flag(&name, value, position);
            }
            if self.facts.lists("suffixed", &name) || attached.starts_with('=') {
                let value = attached.trim_start_matches('=').to_owned();
                return self.add_flag(&name, Some(value), position);
            }
            self.add_flag(&name, None, position);
        }
    }

    fn add_flag(&mut self, spelled: &str, value: Option<String>, position: usize) {
        let name = self.usual_spelling(spelled).to_owned();
        self.flags.push(Flag { name, spelled: spelled.to_owned(), value, position });
    }

    fn takes_value(&self, flag: &str) -> bool {
        // `git -C` takes a folder, but `git branch -C` does not.
        let is_global = self.operands.is_empty() && self.facts.lists("global", flag);
        is_global || self.facts.lists("valued", self.usual_spelling(flag))
    }

    fn usual_spelling<'a>(&self, word: &'a str) -> &'a str {
        let mut groups = self.facts.values("same");
        let group = groups.find(|group| group.split('=').any(|spelling| spelling == word));
        group.and_then(|group| group.split('=').next()).unwrap_or(word)
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        self.operands.iter().map(|operand| &*operand.text)
    }

    pub(crate) fn is(&self, program: &str, subcommand: &str) -> bool {
        self.program == program && self.texts().next() == Some(subcommand)
    }

    pub(crate) fn has_flag(&self, name: &str) -> bool {
        self.flags.iter().any(|flag| flag.name == name)
    }

    pub(crate) fn values_of(&self, name: &str) -> impl Iterator<Item = &str> {
        self.flags.iter().filter(move |flag| flag.name == name).filter_map(|f| f.value.as_deref())
    }

    /// The values of the flags that the table of programs lists under `fact`.
    pub(crate) fn values_listed(&self, fact: &'static str) -> impl Iterator<Item = &str> {
        self.facts.values(fact).flat_map(|name| self.values_of(name))
    }

    /// Whether it only shows what it would do, or how it is used.
    pub(crate) fn is_harmless(&self) -> bool {
        let own_end = self.launched_at().unwrap_or(usize::MAX);
        let flags = self.flags.iter().filter(|flag| flag.position < own_end);
        let mut flags = flags.filter(|f| !matches!(f.value.as_deref(), Some("false" | "none")));
        let asks_version = self.operands.is_empty() && self.has_flag("--version");
        let acts_anyway = self.facts.values("acts-with").any(|flag| self.has_flag(flag));
        asks_version
            || self.facts.has("only-shows")
            || flags.any(|flag| {
                matches!(&*flag.name, "--help" | "--dry-run" | "--dryrun")
                    || (!acts_anyway && self.facts.lists("harmless", &flag.name))
            })
    }

    /// Whether it only lists, compiles or skips what it would otherwise run.
    pub(crate) fn is_idle(&self) -> bool {
        let of_any = PROGRAMS.about("<any>");
        let mut names = self.words.iter().filter_map(|word| word.split('=').next());
        names.any(|name| self.facts.lists("idle", name) || of_any.lists("idle", name))
    }

    /// Whether, given no file, it reads all that lies in its folder.
    pub(crate) fn searches_its_folder(&self) -> bool {
        let mut flags = self.facts.values("recurses").peekable();
        let always = self.facts.has("recurses") && flags.peek().is_none();
        (always && self.fed_by.is_none() && self.input.is_none())
            || flags.any(|it| self.has_flag(it))
    }

    pub(crate) fn only_handles_files(&self) -> bool {
        self.facts.handles_files()
    }

    /// Where it works: its folder, as flags like `git -C` change it.
    pub(crate) fn working_folder(&self) -> PathBuf {
        let subcommand = self.operands.first().map_or(usize::MAX, |operand| operand.position);
        let moves = self.flags.iter().filter(|flag| {
            self.facts.lists("enters", &flag.name)
                && (flag.position < subcommand || !self.facts.lists("global", &flag.name))
        });
        moves
            .filter_map(|flag| flag.value.as_deref())
            .fold(self.folder.clone(), |at, to| at.join(to))
    }

    /// The program's own file, if it was named by a path.
    pub(crate) fn file(&self) -> Option<PathBuf> {
        let is_script = self.launcher.as_ref().is_some_and(|by| by.facts.has("interprets"));
        let word = self.words.first().filter(|word| is_script || word.contains('/'))?;
        Some(self.folder.join(Path::new(word)))
    }

    /// Whether it has succeeded if `later` runs, or with no `later`, if the whole line succeeds.
    pub(crate) fn has_succeeded_by(&self, later: Option<&Self>) -> bool {
        self.ignored_from.get().is_none_or(|end| later.is_some_and(|later| later.number < end))
    }

    /// Itself, then each wrapper around it.
    pub(crate) fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |inner| inner.launcher.as_deref())
    }
}

/// The two sides of `NAME=value`.
pub(crate) fn assignment(word: &str) -> Option<(&str, &str)> {
    word.split_once('=').filter(|(name, _)| {
        name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    })
}
