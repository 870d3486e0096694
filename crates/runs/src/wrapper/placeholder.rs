//! Keeping `{brief}` text. A brief quotes the agent, so it must never be read as code.
//!
//! In an ordinary argument it is the text itself, and in the script of one shell it is a variable.
//! Wherever something would read it a second time, the command is refused.

use std::ffi::OsString;

use anyhow::{Result, anyhow};
use throughline_base::Hint;

use crate::report::AgentCli;

pub(super) const PLACEHOLDER: &str = "{brief}";
pub(super) const VARIABLE: &str = "THROUGHLINE_BRIEF";

const PROGRAMS: &str = include_str!("../../data/evaluators.tsv");
const CODE_OPTIONS: [&str; 7] =
    ["--command", "--eval", "--exec", "--execute", "--run", "--split-string", "-Command"];

/// How a program treats its arguments. `data/evaluators.tsv` explains the names.
fn is_kind(word: &str, kind: &str) -> bool {
    let name = base_name(word).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let row = PROGRAMS.lines().find_map(|line| line.strip_prefix(kind)?.strip_prefix('\t'));
    row.is_some_and(|names| names.split(' ').any(|known| known == name))
}

fn base_name(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}

fn is_name(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn is_option(word: &str) -> bool {
    word.starts_with(['-', '+'])
}

pub(super) fn lossy(words: &[OsString]) -> Vec<String> {
    words.iter().map(|word| word.to_string_lossy().into_owned()).collect()
}

pub(super) fn refuse_as_code(command: &[OsString], hosts: &[&dyn AgentCli]) -> Result<()> {
    let words = lossy(command);
    if !words.iter().any(|word| word.contains(PLACEHOLDER)) {
        return Ok(());
    }
    let check = Check { hosts, is_in_variables: false };
    let is_code = match shell_script(&words) {
        Some(script) => {
            let mut outer = words.clone();
            outer[script].clear();
            let is_passed_in = outer.iter().any(|word| word.contains(PLACEHOLDER));
            words[..script].iter().any(|word| is_kind(word, "any"))
                || check.command(&outer)
                || Check { is_in_variables: is_passed_in, ..check }.script(&words[script])
        }
        None => check.command(&words),
    };
    if is_code {
        return Err(anyhow!("{PLACEHOLDER} stands where it could be run as code")
            .hint("use --prompt-file, or have the innermost command read the file $THROUGHLINE_BRIEF_FILE"));
    }
    Ok(())
}

/// Its methods return whether the brief could become code.
#[derive(Clone, Copy)]
struct Check<'a> {
    hosts: &'a [&'a dyn AgentCli],
    /// Whether any of the shell's variables may hold the brief.
    is_in_variables: bool,
}

impl Check<'_> {
    fn holds_brief(self, word: &str) -> bool {
        word.contains(PLACEHOLDER) || (self.is_in_variables && word.contains(['$', '`']))
    }

    fn script(self, script: &str) -> bool {
        let commands = simple_commands(script);
        let has_placeholder = |word: &String| word.contains(PLACEHOLDER);
        let given_it = || commands.iter().filter(|words| words.iter().any(has_placeholder));
        let is_stored = given_it().any(|words| {
            let is_assignment =
                |word: &String| word.split_once('=').is_some_and(|(name, _)| is_name(name));
            words.iter().any(|word| {
                is_kind(word, "text")
                    || is_kind(word, "storing")
                    || (is_assignment(word) && has_placeholder(word))
            })
        });
        let check = Self { is_in_variables: self.is_in_variables || is_stored, ..self };
        let may_be_input =
            check.is_in_variables || given_it().any(|words| !self.starts_host(words));
        commands.iter().any(|words| {
            check.command(words)
                || (may_be_input && runs_its_input(words))
                || words
                    .iter()
                    .filter_map(|word| substitution(word))
                    .any(|inner| check.script(inner))
        })
    }

    fn command(self, words: &[String]) -> bool {
        let script = shell_script(words);
        (0..words.len()).filter(|at| self.holds_brief(&words[*at])).any(|at| {
            let (before, word) = (&words[..at], words[at].as_str());
            let follows_code_option = before.last().is_some_and(|word| is_code_option(word));
            let takes_code = |start: usize| {
                let program = &before[start];
                is_kind(program, "any")
                    || (follows_code_option && is_kind(program, "option"))
                    || (follows_code_option
                        && is_kind(program, "script")
                        && own_options(words, start).any(|own| own == at))
            };
            if script == Some(at) || (0..at).any(takes_code) {
                return true;
            }
            if self.starts_host(before) || before.first().is_some_and(|word| is_kind(word, "text"))
            {
                return false;
            }
            // A program that is not known is judged by how its argument looks.
            let opening = word.split_once(PLACEHOLDER).map_or("", |(opening, _)| opening);
            (follows_code_option && !opening.is_empty()) || self.is_command_line(opening)
        })
    }

    /// Whether the start of an argument reads as a command that some program will give to a shell.
    fn is_command_line(self, opening: &str) -> bool {
        let mut words = opening.split([' ', '=']);
        let first = words.next().unwrap_or_default();
        let is_attached = first.starts_with('-') && first.get(..2).is_some_and(is_code_option);
        is_attached
            || is_code_option(first)
            || self.starts_host(&[first.to_owned()])
            || (!first.contains('\n') && words.any(|word| word.len() > 1 && word.starts_with('-')))
    }

    fn starts_host(self, words: &[String]) -> bool {
        let is_host =
            |word: &String| self.hosts.iter().any(|host| host.program() == base_name(word));
        words.iter().any(is_host)
    }
}

fn is_code_option(word: &str) -> bool {
    let is_short = word.strip_prefix('-').is_some_and(|letters| {
        letters.chars().all(|c| c.is_ascii_alphabetic()) && letters.ends_with(['c', 'e', 'E', 'S'])
    });
    is_short || CODE_OPTIONS.contains(&word)
}

/// Whether a command takes code from a pipe or a here-document.
fn runs_its_input(words: &[String]) -> bool {
    let reads_code = |at: usize| {
        let mut arguments = words[at + 1..].iter().take_while(|word| !word.contains(['<', '>']));
        let first = arguments.find(|word| !is_option(word) || ["-", "-s"].contains(&word.as_str()));
        first.is_none_or(|word| is_option(word) || word == "/dev/stdin")
    };
    words.iter().enumerate().any(|(at, word)| {
        let is_interpreter = is_kind(word, "shell")
            || is_kind(word, "script")
            || (at == 0 && ["source", "."].contains(&word.as_str()));
        (at == 0 && is_kind(word, "input")) || (is_interpreter && reads_code(at))
    })
}

/// From the first command substitution within a quoted word on.
fn substitution(word: &str) -> Option<&str> {
    word.split_once("$(").or_else(|| word.split_once('`')).map(|(_, inner)| inner)
}

/// A script's commands, each as its words without their quotes.
fn simple_commands(script: &str) -> Vec<Vec<String>> {
    let (mut commands, mut words, mut word) = (Vec::new(), Vec::new(), String::new());
    let (mut quote, mut is_escaped) = (None, false);
    for c in script.chars().chain(['\n']) {
        match (c, quote) {
            _ if is_escaped => {
                is_escaped = false;
                word.extend((c != '\n').then_some(c));
            }
            ('\\', None | Some('"')) => is_escaped = true,
            ('"' | '\'', None) => quote = Some(c),
            (_, Some(open)) if c == open => quote = None,
            (' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '`', None) => {
                if c == '`' {
                    words.push(c.to_string());
                }
                words.extend((!word.is_empty()).then(|| std::mem::take(&mut word)));
                if !matches!(c, ' ' | '\t') {
                    commands.push(std::mem::take(&mut words));
                }
            }
            _ => word.push(c),
        }
    }
    words.push(word);
    commands.push(words);
    commands
}

/// The positions of an interpreter's own options and their values. The first other word is a file,
/// and the options after it are the file's.
fn own_options(words: &[String], interpreter: usize) -> impl Iterator<Item = usize> {
    (interpreter + 1..words.len())
        .take_while(|at| is_option(&words[*at]) || is_option(&words[at - 1]))
}

/// The position of the word that a shell will run as code.
pub(super) fn shell_script(words: &[String]) -> Option<usize> {
    let asks_for_code =
        |word: &str| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
    let script_of = |shell: usize| {
        let flag = own_options(words, shell).find(|at| asks_for_code(&words[*at]))?;
        (flag..words.len()).find(|at| !is_option(&words[*at]))
    };
    (0..words.len()).filter(|at| is_kind(&words[*at], "shell")).find_map(script_of)
}

/// A variable stays text in any quoting.
pub(super) fn refer_to_variable(script: &str) -> String {
    let (mut result, mut quote, mut is_escaped) = (String::new(), None, false);
    for (number, part) in script.split(PLACEHOLDER).enumerate() {
        if number > 0 {
            result.push_str(match quote {
                Some('"') => "${THROUGHLINE_BRIEF}",
                Some(_) => "'\"$THROUGHLINE_BRIEF\"'",
                None => "\"$THROUGHLINE_BRIEF\"",
            });
        }
        for c in part.chars() {
            match (c, quote) {
                _ if is_escaped => is_escaped = false,
                ('\\', None | Some('"')) => is_escaped = true,
                ('"' | '\'', None) => quote = Some(c),
                (_, Some(open)) if c == open => quote = None,
                _ => {}
            }
        }
        result.push_str(part);
    }
    result
}
