//! The short order that a run gets first.

mod past;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::env;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::ledger::{EffectState, History, JobName, Slot};
use throughline_base::text::{clip, quotable};
use throughline_base::{BRIEF_END, BRIEF_MARK};

use crate::DeclaredEffect;
use crate::process::command_line;
use crate::report::OwnCalls;
use past::Past;

/// All before the job's rules stays under this.
const MAX_ORDER_BYTES: usize = 1_500;
const NAME_BYTES: usize = 60;
const COMMANDS_BYTES: usize = 420;

/// What goes into a brief besides the job's history.
#[derive(Clone, Debug)]
pub struct Briefing<'a> {
    pub job: &'a JobName,
    pub slot: Option<&'a Slot>,
    pub effects: &'a [DeclaredEffect],
    /// The job's rules, as a brief of their own.
    pub rules: &'a str,
    /// How the agent can call throughline.
    pub program: &'a str,
}

/// The order in which lines get room.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Vital,
    Useful,
    Extra,
}

impl Briefing<'_> {
    /// `throughline` if the `PATH` leads to this very program, which under cron it seldom does.
    pub fn own_program() -> String {
        let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
        let Ok(own) = env::current_exe() else { return "throughline".to_owned() };
        let found = env::split_paths(&env::var_os("PATH").unwrap_or_default())
            .find_map(|folder| identity(&folder.join("throughline")));
        if found == identity(&own) { "throughline".to_owned() } else { command_line(&[own]) }
    }

    pub fn write(&self, history: &History) -> String {
        let past = Past::new(history, self.slot);
        let slot = self
            .slot
            .map(|slot| format!(", slot {}", quote(slot.as_str(), NAME_BYTES)))
            .unwrap_or_default();
        let lines = [
            (Need::Vital, Some(format!("{}{slot}.", opening(self.job.as_str())))),
            (Need::Vital, Some(past.last_run())),
            (Need::Vital, past.resumption()),
            (Need::Useful, past.unknown_effects()),
            (Need::Useful, past.done_effects()),
            (Need::Useful, past.undone_effects()),
            (Need::Extra, past.checkpoints()),
            (Need::Extra, past.last_step()),
            (Need::Extra, past.recurrence()),
            (Need::Extra, past.broken_rules()),
            (Need::Vital, self.effect_commands(&past)),
            (
                Need::Vital,
                Some(format!(
                    "After each step that you finish, run: {} checkpoint 'what is now done'",
                    self.program
                )),
            ),
        ];
        let order = fit(lines.into_iter().filter_map(|(need, line)| Some((need, line?))).collect());
        let rules =
            self.rules.trim().trim_start_matches(BRIEF_MARK).trim_end_matches(BRIEF_END).trim();
        [&order, rules, BRIEF_END]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("\n")
    }

    fn effect_commands(&self, past: &Past) -> Option<String> {
        let is_done = |declared: &DeclaredEffect| {
            past.own_effects(EffectState::Done).any(|effect| effect.key == declared.key)
        };
        let open: Vec<_> = self.effects.iter().filter(|declared| !is_done(declared)).collect();
        open.first()?;
        let heading =
            "These must happen only once. Do each with exactly this command, and in no other way:";
        let list = |calls: Vec<String>| {
            Some(calls.join("\n")).filter(|calls| calls.len() <= COMMANDS_BYTES)
        };
        let calls = list(open.iter().map(|effect| full_call(self.program, effect)).collect())
            .or_else(|| list(open.iter().map(|effect| short_call(self.program, effect)).collect()));
        let calls = calls.unwrap_or_else(|| {
            let keys: Vec<_> = open.iter().map(|effect| effect.key.as_str()).collect();
            format!(
                "{} once KEY, for each KEY of: {}",
                self.program,
                quotable(&command_line(&keys))
            )
        });
        Some(format!("{heading}\n{calls}"))
    }
}

fn short_call(program: &str, effect: &DeclaredEffect) -> String {
    format!("{program} once {}", quotable(&command_line(&[effect.key.as_str()])))
}

fn full_call(program: &str, effect: &DeclaredEffect) -> String {
    let call = short_call(program, effect);
    if is_plain(&effect.command) { format!("{call} -- {}", effect.command) } else { call }
}

/// `once` with any other key takes any command, so to allow it would be to allow everything.
pub(crate) fn own_calls(effects: &[DeclaredEffect]) -> OwnCalls {
    let mut calls = OwnCalls::default();
    for program in BTreeSet::from(["throughline".to_owned(), Briefing::own_program()]) {
        calls.prefixes.push(format!("{program} checkpoint"));
        calls.exact.push(format!("{program} brief"));
        for effect in effects {
            calls.exact.extend([short_call(&program, effect), full_call(&program, effect)]);
        }
    }
    calls.exact.dedup();
    calls
}

fn opening(job: &str) -> String {
    format!("{BRIEF_MARK} Job {}", quote(job, NAME_BYTES))
}

/// Whether a prompt is a job's, which it shows by the brief that a wrapper put into it.
pub fn holds_run_brief(prompt: &str) -> bool {
    opening("").strip_suffix('"').is_some_and(|up_to_name| prompt.contains(up_to_name))
}

/// Whether the command means the same after `--` as it does to a shell. A redacted one does not.
fn is_plain(command: &str) -> bool {
    let is_ordinary = |c: char| c.is_alphanumeric() || " ./_-:@,+".contains(c);
    command.chars().all(is_ordinary)
}

/// Keeps the lines that fit, the most needed first, in their own order.
fn fit(lines: Vec<(Need, String)>) -> String {
    let mut by_need: Vec<_> = lines.iter().enumerate().collect();
    by_need.sort_by_key(|(_, (need, _))| *need);
    let mut room = MAX_ORDER_BYTES - BRIEF_END.len() - 2;
    by_need.retain(|(_, (_, line))| {
        room.checked_sub(line.len() + 1).map(|left| room = left).is_some()
    });
    by_need.sort_by_key(|(position, _)| *position);
    by_need.iter().map(|(_, (_, line))| line.as_str()).collect::<Vec<_>>().join("\n")
}

fn quote(text: &str, max_bytes: usize) -> String {
    format!("\"{}\"", clip(&quotable(text).replace('"', "'"), max_bytes))
}
