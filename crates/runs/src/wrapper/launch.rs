//! The job's command, with the brief in its arguments or on its standard input.

use std::ffi::{OsStr, OsString};
use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::RunPlan;
use crate::current::file;
use crate::folder::RunFolder;

const PLACEHOLDER: &str = "{brief}";
const SHELLS: [&str; 6] = ["sh", "bash", "dash", "ash", "ksh", "zsh"];

pub(super) fn command(plan: &RunPlan, brief: &str, folder: &RunFolder) -> Result<Command> {
    let script = shell_script(&plan.command);
    let fill = |(position, word): (usize, &OsString)| match word
        .to_str()
        .filter(|text| text.contains(PLACEHOLDER))
    {
        Some(text) if script == Some(position) => refer_to_variable(text).into(),
        Some(text) => text.replace(PLACEHOLDER, brief).into(),
        None => word.clone(),
    };
    let words: Vec<OsString> = plan.command.iter().enumerate().map(fill).collect();
    let (program, arguments) = words.split_first().context("no command was given")?;
    let mut command = Command::new(program);
    command.args(arguments);
    if script.is_some_and(|position| words[position] != plan.command[position]) {
        command.env("THROUGHLINE_BRIEF", brief);
    }
    if let Some(prompt) = &plan.prompt {
        // A file, unlike a pipe, needs nobody to feed it.
        let mut input = tempfile::tempfile()?;
        write!(input, "{brief}\n\n{prompt}")?;
        input.rewind()?;
        command.stdin(input);
    }
    if plan.prompt.is_some() || words != plan.command {
        folder.write(file::BRIEF_IN_PROMPT, "")?;
    }
    Ok(command)
}

/// The position of the word that a shell will run as code.
fn shell_script(words: &[OsString]) -> Option<usize> {
    let is_shell = |word: &OsString| {
        Path::new(word)
            .file_name()
            .and_then(OsStr::to_str)
            .is_some_and(|name| SHELLS.contains(&name))
    };
    let is_option = |word: &OsString| matches!(word.as_encoded_bytes(), [b'-' | b'+', ..]);
    let asks_for_code = |word: &OsString| matches!(word.as_encoded_bytes(), [b'-', letters @ ..] if !letters.starts_with(b"-") && letters.contains(&b'c'));
    let script_of = |shell: usize| {
        // A word that is no option, nor the value of one, is a file, and the options after it are its own.
        let mut own = (shell + 1..words.len())
            .take_while(|at| is_option(&words[*at]) || is_option(&words[at - 1]));
        let flag = own.find(|at| asks_for_code(&words[*at]))?;
        (flag..words.len()).find(|at| !is_option(&words[*at]))
    };
    (0..words.len()).filter(|at| is_shell(&words[*at])).find_map(script_of)
}

/// A brief quotes the agent, so it must never become shell code. A variable stays text in any quoting.
fn refer_to_variable(script: &str) -> String {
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
