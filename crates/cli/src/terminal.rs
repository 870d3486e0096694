//! All that the user sees: data on standard output, notes and errors on standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Read, Write};
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use console::{Key, Term, style};
use serde::Serialize;
use throughline_base::limits::name_limit;
use throughline_base::text::{printable, printable_json};
use throughline_base::{Hint, Redactor};

/// Prints a line of data. Unlike `println!`, it fails with an error when the pipe is closed.
macro_rules! say {
    ($($format:tt)*) => {
        $crate::terminal::write_line(format_args!($($format)*))
    };
}
pub(crate) use say;

pub(crate) fn write_line(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{line}")
}

pub(crate) fn print_json(value: &impl Serialize) -> Result<()> {
    Ok(write_line(printable_json(&serde_json::to_string_pretty(value)?))?)
}

/// Tells the user something that is not the command's data.
pub(crate) fn note(message: impl Display) {
    // With standard error gone there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{}", printable(&message.to_string()));
}

pub(crate) fn warn(message: impl Display) {
    labelled(style("warning:").yellow(), message);
}

/// Warns of an error, with its causes on the same line.
pub(crate) fn warn_of(error: anyhow::Error) {
    warn(format_args!("{error:#}"));
}

/// Says what to do next.
pub(crate) fn hint(advice: impl Display) {
    labelled(style("hint:").cyan(), advice);
}

fn labelled(label: console::StyledObject<&str>, message: impl Display) {
    let message = Redactor::default().redact(&name_limit(&message.to_string())).into_owned();
    let _ = writeln!(io::stderr(), "{} {}", label.bold().for_stderr(), printable(&message));
}

/// Asks a yes-or-no question, unless `--yes` has answered it.
pub(crate) fn confirm(question: &str, yes: bool) -> Result<bool> {
    if yes {
        return Ok(true);
    }
    if !io::stdin().is_terminal() {
        return Err(anyhow!("there is no terminal to ask: {question}").hint("pass --yes"));
    }
    Ok(matches!(ask(question, "y/N")?.trim(), "y" | "yes"))
}

/// Asks at a terminal, where Enter alone means yes. The end of input does not.
pub(crate) fn confirm_by_default(question: &str) -> Result<bool> {
    let answer = ask(question, "Y/n")?;
    Ok(!answer.is_empty() && matches!(answer.trim(), "" | "y" | "yes"))
}

fn ask(question: &str, choices: &str) -> Result<String> {
    write!(io::stderr(), "{} [{choices}] ", printable(question))?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(answer.to_lowercase())
}

/// A key, and what it does.
pub(crate) type Choice = (char, &'static str);

fn is_attended() -> bool {
    io::stdin().is_terminal() && Term::stdout().is_term()
}

/// Shows the choices and waits for one. Keys may also be piped in. Escape and their end give none.
pub(crate) fn read_key(choices: &[Choice]) -> Result<Option<char>> {
    let shown = choices.iter().map(|(key, what)| format!("[{key}] {what}"));
    say!("{}", shown.collect::<Vec<_>>().join("  "))?;
    loop {
        let mut byte = [0];
        let key = if is_attended() {
            match Term::stdout().read_key()? {
                Key::Char(key) => key.to_ascii_lowercase(),
                Key::Escape => return Ok(None),
                _ => continue,
            }
        } else if io::stdin().read(&mut byte)? == 0 {
            return Ok(None);
        } else {
            char::from(byte[0])
        };
        if choices.iter().any(|(choice, _)| *choice == key) {
            return Ok(Some(key));
        }
    }
}

/// The line that the user types, or the next piped one that is not blank.
pub(crate) fn read_line(question: &str) -> Result<Option<String>> {
    write!(io::stderr(), "{}: ", printable(question))?;
    for line in io::stdin().lines() {
        match line?.trim() {
            "" if io::stdin().is_terminal() => break,
            "" => {}
            line => return Ok(Some(line.to_owned())),
        }
    }
    Ok(None)
}

/// The one error printer: what failed, why, and what to do about it.
pub(crate) fn report(error: &anyhow::Error) -> ExitCode {
    let reader_left = |cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe;
    if error.chain().next().and_then(|top| top.downcast_ref()).is_some_and(reader_left) {
        return ExitCode::SUCCESS;
    }
    labelled(style("error:").red(), error);
    for (effect, cause) in error.chain().zip(error.chain().skip(1)) {
        // Some libraries give an error's own message again as its cause.
        let (effect, cause) = (effect.to_string(), cause.to_string());
        if !cause.ends_with(&effect) {
            labelled(style("  cause:").red(), without_position(&cause, &effect));
        }
    }
    if let Some(advice) = throughline_engine::advice(error) {
        hint(advice);
    }
    ExitCode::FAILURE
}

/// Below `file:line`, a JSON parser's own position misleads: it counts from what it was given.
fn without_position<'a>(cause: &'a str, effect: &str) -> &'a str {
    let names_a_line = effect.rsplit_once(':').is_some_and(|(_, line)| line.parse::<u64>().is_ok());
    match cause.rsplit_once(" at line ") {
        Some((fault, position)) if names_a_line && position.contains(" column ") => fault,
        _ => cause,
    }
}
