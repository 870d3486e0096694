//! A command as a check names it.

use std::path::{Component, Path, PathBuf};

use super::invocation::{Flag, Invocation, Operand};
use super::operation::{Operation, parts, singular};
use super::task::Task;
use crate::table::PROGRAMS;

/// Stands for whatever runs a command in a container.
pub(crate) const CONTAINER: &str = "<container>";

/// Matches the commands that have all of its parts, in any spelling, whatever else they have.
pub(crate) enum CommandPattern {
    Spelled(Box<Invocation>),
    /// A kind of task, such as `<tests>`, whichever program does it.
    Task(Task),
    /// A kind of task as a ban names it, such as `<deploying>`. Only a command called so matches.
    Called(Vec<String>),
    Container,
    Operation(Operation),
}

impl CommandPattern {
    pub(crate) fn new(pattern: &str) -> Self {
        let facts = PROGRAMS.about(pattern);
        if let Some(task) = Task::parse(pattern) {
            return Self::Task(task);
        } else if facts.has("called") {
            return Self::Called(facts.values("called").map(Into::into).collect());
        } else if let Some(name) = script_name(pattern) {
            let stem = ["er", "ing"].iter().find_map(|it| name.strip_suffix(it)).unwrap_or(name);
            return Self::Called(vec![name.to_owned(), stem.to_owned(), format!("{stem}e")]);
        } else if pattern == CONTAINER {
            return Self::Container;
        } else if let Some(operation) = Operation::parse(pattern) {
            return Self::Operation(operation);
        }
        let split = |text: &str| {
            shlex::split(text).unwrap_or_else(|| text.split_whitespace().map(Into::into).collect())
        };
        let (feeder, command) = pattern.rsplit_once('|').unwrap_or(("", pattern));
        let mut invocation = Invocation::parse(split(&command.replace(" ... ", " <any> ")));
        // A script is the same script whichever interpreter runs it.
        if let Some(script) = invocation.operands.first()
            && invocation.facts.has("interprets")
            && script.position == 1
            && script.text.contains('.')
        {
            invocation = Invocation::parse(invocation.words[1..].to_vec());
        }
        invocation.fed_by = split(feeder).into_iter().next();
        Self::Spelled(Box::new(invocation))
    }

    /// The program and its subcommand, as far as the pattern fixes them.
    pub(crate) fn head(&self) -> Vec<&str> {
        let Self::Spelled(pattern) = self else { return Vec::new() };
        if pattern.fed_by.is_some() || pattern.program.is_empty() {
            return Vec::new();
        }
        let subcommand = pattern.operands.first().filter(|operand| is_subcommand(operand));
        [&*pattern.program].into_iter().chain(subcommand.map(|it| singular(&it.text))).collect()
    }

    /// Whether every command that `other` matches is matched by this pattern too.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (_, Self::Spelled(other)) => self.matches(other),
            (Self::Task(own), Self::Task(other)) => own.name == other.name,
            (Self::Called(own), Self::Called(other)) => own == other,
            (Self::Operation(own), Self::Operation(other)) => own.has_verb_of(other),
            _ => false,
        }
    }

    /// Whether a command has the pattern's program and subcommand.
    pub(crate) fn resembles(&self, command: &Invocation) -> bool {
        let (head, given) =
            (self.head(), [&*command.program].into_iter().chain(command.texts().map(singular)));
        !head.is_empty() && given.take(head.len()).eq(head)
    }

    pub(crate) fn matches(&self, command: &Invocation) -> bool {
        match self {
            Self::Task(task) => may_do_tasks(command) && task.is_done_by(command),
            Self::Called(names) => {
                let subcommands = command.operands.iter().take(2).filter(|it| is_subcommand(it));
                let words = subcommands.map(|operand| &*operand.text).chain([&*command.program]);
                let only_shows =
                    command.texts().take(2).any(|it| PROGRAMS.about("<any>").lists("shows", it));
                may_do_tasks(command)
                    && !only_shows
                    && parts(words).iter().any(|it| names.contains(it))
            }
            Self::Operation(operation) => operation.matches(command),
            Self::Container => command.facts.has("contains"),
            Self::Spelled(pattern) => {
                (pattern.is_harmless() || !command.is_harmless())
                    && (!pattern.facts.has("alone") || command.launches().is_empty())
                    && has_program(command, pattern)
                    && has_flags(command, pattern)
                    && has_operands(command, pattern)
            }
        }
    }
}

/// What `<run NAME>` calls a script or a task.
pub(crate) fn script_name(pattern: &str) -> Option<&str> {
    pattern.strip_prefix("<run ")?.strip_suffix('>')
}

/// A wrapper is judged by what it launches.
fn may_do_tasks(command: &Invocation) -> bool {
    !command.only_handles_files()
        && !["installs", "no-task"].into_iter().any(|fact| command.facts.has(fact))
        && !command.is_harmless()
        && command.launches().is_empty()
}

fn has_program(command: &Invocation, pattern: &Invocation) -> bool {
    if pattern.program.is_empty() {
        // A flag on its own. After `echo` it is text, and after a wrapper's command not the wrapper's.
        let is_variable = pattern.flags.iter().all(|flag| !flag.name.starts_with('-'));
        let is_wrappers = |flag: &Flag| {
            command.launched_at().is_some_and(|at| flag.position < at)
                && flag.name.starts_with("--")
                && pattern.flags.iter().any(|it| it.name == flag.name)
        };
        let owns_flags = !command.facts.has("prints")
            && (command.launched_at().is_none() || command.flags.iter().any(is_wrappers));
        return !pattern.flags.is_empty() && (is_variable || owns_flags);
    }
    if pattern.fed_by.is_some() {
        let both_shells = pattern.facts.has("shell") && command.facts.has("shell");
        return command.fed_by == pattern.fed_by
            && (both_shells || command.program == pattern.program);
    }
    let plain = |path: &Path| -> PathBuf {
        path.components().filter(|part| *part != Component::CurDir).collect()
    };
    let named = plain(Path::new(&pattern.words[0]));
    command.program == pattern.program
        && (!pattern.words[0].contains('/')
            || command.file().is_some_and(|file| plain(&file).ends_with(named)))
}

/// With no program to say so, `-DskipTests` may be one flag or many.
fn has_flags(command: &Invocation, pattern: &Invocation) -> bool {
    let is_whole = |flag: &Flag| {
        pattern.program.is_empty()
            && pattern.flags.len() > 1
            && pattern.words == [&*flag.spelled]
            && flag.value.as_deref() != Some("false")
    };
    command.flags.iter().any(is_whole) || pattern.flags.iter().all(|flag| has_flag(command, flag))
}

fn has_flag(command: &Invocation, wanted: &Flag) -> bool {
    command.flags.iter().any(|flag| {
        (flag.name == wanted.name || flag.spelled == wanted.spelled)
            && match (wanted.value.as_deref(), flag.value.as_deref()) {
                (None, given) => given != Some("false"),
                (Some(wanted), Some(given)) => wanted.is_empty() || fits(wanted, given),
                (Some(wanted), None) => {
                    let next = command.words.get(flag.position + 1);
                    wanted.is_empty() || next.is_some_and(|given| fits(wanted, given))
                }
            }
    })
}

/// Subcommands must come first and in order. Other operands may stand anywhere after them.
fn has_operands(command: &Invocation, pattern: &Invocation) -> bool {
    let mut given = command.operands.iter();
    let leading = pattern.operands.iter().take_while(|operand| is_subcommand(operand)).count();
    let (subcommands, others) = pattern.operands.split_at(leading);
    let in_place = subcommands.iter().all(|wanted| {
        let is_wanted = |operand: &Operand| singular(&operand.text) == singular(&wanted.text);
        given.find(|it| is_wanted(it) || !may_skip(command, it)).is_some_and(is_wanted)
    });
    let wants_paths = pattern.words.last().is_some_and(|word| word == "--");
    in_place
        && (!wants_paths || command.operands.iter().any(|operand| operand.is_literal))
        && others.iter().all(|wanted| {
            let values = command.flags.iter().filter_map(|flag| flag.value.as_deref());
            let operands = given
                .clone()
                .filter(|operand| operand.is_literal || !wanted.is_literal || operand.text == ".");
            let mut texts = operands.map(|operand| &*operand.text);
            texts.any(|text| fits(&wanted.text, text))
                || (wanted.follows_flag
                    && !is_placeholder(&wanted.text)
                    && values.into_iter().any(|value| value == wanted.text))
        })
}

/// Whether an operand might be something other than the next subcommand.
fn may_skip(command: &Invocation, operand: &Operand) -> bool {
    let flags_are_known = command.facts.has("global") || command.facts.has("valued");
    (operand.follows_flag && !flags_are_known)
        || operand.text.starts_with('+')
        || command.facts.has("targets")
}

fn is_subcommand(operand: &Operand) -> bool {
    !operand.follows_flag
        && !operand.is_literal
        && operand.text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && !operand.text.contains(['/', '.', '*'])
}

fn is_placeholder(word: &str) -> bool {
    word.starts_with('<') && word.ends_with('>')
}

fn fits(wanted: &str, given: &str) -> bool {
    let plain = |word: &'_ str| match word.trim_start_matches("./").trim_end_matches('/') {
        "" if word.starts_with('.') => ".".to_owned(),
        trimmed => trimmed.to_owned(),
    };
    if is_placeholder(wanted) { plain(given) != "." } else { plain(wanted) == plain(given) }
}
