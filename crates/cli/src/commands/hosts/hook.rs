//! The process that a host starts for each event. It exits 0 whatever happens, because hosts read
//! other codes as "block".

use std::io::{self, BufRead, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::value::RawValue;
use throughline_base::files;
use throughline_base::limits::HOOK_INPUT_BYTES;
use throughline_engine::Environment;
use throughline_engine::hook::Hook;
use throughline_engine::hosts::HOOKS_VARIABLE;
use throughline_engine::hosts::log_fault;
use throughline_hosts::Host;
use throughline_hosts::install::Route;

use super::deadline::Deadline;
use crate::terminal::{note, warn_of};

/// An unoptimised build is several times slower.
const PATIENCE: Duration = Duration::from_millis(if cfg!(debug_assertions) { 5_000 } else { 900 });
/// For work that is rare, and better late than undone, such as a handoff.
const LONG_PATIENCE: Duration = Duration::from_secs(12);

/// Answer one event of a host, given as JSON on standard input. `init` sets this up
#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(value_parser = super::host_parser())]
    pub(crate) host: Host,
}

/// Answers the hook if that is what the arguments ask for.
pub(crate) fn run_if_hook() -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next()? != "hook" {
        return None;
    }
    let rest: Vec<_> = arguments.collect();
    if rest.iter().any(|argument| argument == "--help" || argument == "-h") {
        return None;
    }
    // Further arguments may come from the settings of a later release.
    let route = rest.iter().find_map(|argument| Route::of_flag(argument.to_str()?));
    let host = rest.first().cloned().unwrap_or_default();
    Some(run(&host.to_string_lossy(), route.unwrap_or_default()))
}

pub(crate) fn run(host: &str, route: Route) -> ExitCode {
    if std::env::var_os(HOOKS_VARIABLE).is_some_and(|value| value == "off") {
        return ExitCode::SUCCESS;
    }
    match Environment::from_process() {
        Ok(environment) => guarded(&environment, host, || answer(&environment, host, route)),
        // With no state folder there is no log.
        Err(error) => warn_of(error),
    }
    ExitCode::SUCCESS
}

/// Turns an error or a panic into a line of the log.
fn guarded(environment: &Environment, host: &str, work: impl FnOnce() -> Result<()>) {
    let on_panic = (environment.clone(), host.to_owned());
    std::panic::set_hook(Box::new(move |panic| {
        log_fault(&on_panic.0, &on_panic.1, &anyhow!("{panic}"));
        std::process::exit(0)
    }));
    work().unwrap_or_else(|error| log_fault(environment, host, &error));
}

fn answer(environment: &Environment, host: &str, route: Route) -> Result<()> {
    if io::stdin().is_terminal() {
        note("`throughline hook` is for hosts to call; `throughline init` sets that up");
        return Ok(());
    }
    let host: Host = host.parse()?;
    let logged_in = environment.clone();
    let give_up = move || log_fault(&logged_in, host.name(), &anyhow!("gave up at its time limit"));
    let deadline = Deadline::start(PATIENCE, give_up)?;
    let before_long_work = Arc::new(move || deadline.reset(LONG_PATIENCE));
    let payload = read_payload()?;
    let event = host.event(&environment.user_home, payload.get());
    let Some(event) = event.context("cannot read the event")? else { return Ok(()) };
    let mut written = Ok(());
    Hook { environment, host, route, event: &event, before_long_work }.answer(|reply| {
        written = io::stdout().write_all(host.answer(&event, reply).as_bytes());
    });
    written.context("cannot answer")
}

/// One JSON value. Nothing after it is waited for, since a host may keep the pipe open.
fn read_payload() -> Result<Box<RawValue>> {
    let (mut input, mut payload) = (files::stream_text(io::stdin().lock()), Vec::new());
    loop {
        let chunk = input.fill_buf().context("cannot read the input")?;
        let (length, may_be_last) = (chunk.len(), chunk.trim_ascii_end().ends_with(b"}"));
        payload.extend_from_slice(chunk);
        input.consume(length);
        let limit = HOOK_INPUT_BYTES >> 20;
        ensure!(payload.len() <= HOOK_INPUT_BYTES, "the input is over the limit of {limit} MiB");
        if length == 0 || may_be_last {
            match Box::deserialize(&mut serde_json::Deserializer::from_slice(&payload)) {
                Err(error) if error.is_eof() && length > 0 => {}
                payload => return payload.context("the input is not JSON"),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    /// The handler ends its process, so the test runs itself again as a child.
    #[test]
    fn a_panic_is_logged_and_exits_zero() {
        const IS_CHILD: &str = "PANICKING_HOOK";
        if std::env::var_os(IS_CHILD).is_some() {
            return guarded(&Environment::from_process().unwrap(), "codex", || panic!("a bug"));
        }
        let home = tempfile::tempdir().unwrap();
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.arg("a_panic_is_logged").env_clear().env(IS_CHILD, "1").current_dir(&home);
        child.env("HOME", home.path()).env("THROUGHLINE_HOME", home.path());
        assert!(child.output().unwrap().status.success());
        let log = fs_err::read_to_string(home.path().join("hooks.log")).unwrap();
        assert!(log.contains("a bug"), "{log}");
    }
}
