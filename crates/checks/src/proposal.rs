//! A check that a model proposes, which has to pass its own examples.

use serde::{Deserialize, Serialize};

use crate::{Action, Check, Imagined, Plan, World, compile};

const MOST_CHECKS: usize = 24;
const MOST_EXAMPLES: usize = 16;
/// A check that stops any of these was drawn far too wide.
const EVERYDAY: [&str; 5] =
    ["ls", "git status", "git diff", "cat src/main.c", "echo 'int a;' >> src/main.c"];

/// The examples are shell lines. An edit is written as `echo 'text' >> path`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProposedCheck {
    /// The flags of `rule add`, such as `--deny command:kubectl --except "kubectl get"`, or a plain
    /// rewording of the rule.
    pub check: String,
    /// Calls that it must stop.
    pub stops: Vec<String>,
    /// Calls that it must let through.
    pub passes: Vec<String>,
}

/// Why a proposed check is not kept.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unfit {
    #[error("the check cannot be read: {0}")]
    Unreadable(String),
    #[error("it needs 1 to {MOST_EXAMPLES} calls to stop, and as many to let through")]
    Examples,
    #[error("it does not stop `{0}`")]
    Misses(String),
    #[error("it stops `{0}`")]
    Stops(String),
}

impl ProposedCheck {
    /// Its checks, which all ask, if they do what the examples say.
    pub fn verified(&self) -> Result<Vec<Check>, Unfit> {
        let mut checks = match self.check.trim() {
            flags if flags.starts_with("--deny") => from_flags(flags).map_err(Unfit::Unreadable)?,
            wording => compile(wording).checks,
        };
        if !(1..=MOST_CHECKS).contains(&checks.len()) {
            return Err(Unfit::Unreadable(format!("it gives {} checks", checks.len())));
        }
        if [&self.stops, &self.passes].iter().any(|it| !(1..=MOST_EXAMPLES).contains(&it.len())) {
            return Err(Unfit::Examples);
        }
        // An example does not say whether its files exist, so it may be meant either way.
        let can_give = |call: &str, verdict: bool| {
            [Imagined::FULL, Imagined::EMPTY]
                .iter()
                .any(|world| stops(&checks, call, world) == verdict)
        };
        if let Some(call) = self.stops.iter().find(|call| !can_give(call, true)) {
            return Err(Unfit::Misses(call.clone()));
        }
        let mut harmless = self.passes.iter().map(String::as_str).chain(EVERYDAY);
        if let Some(call) = harmless.find(|call| !can_give(call, false)) {
            return Err(Unfit::Stops(call.to_owned()));
        }
        checks.iter_mut().for_each(|check| check.asks = true);
        Ok(checks)
    }
}

fn from_flags(flags: &str) -> Result<Vec<Check>, String> {
    let words = shlex::split(flags).ok_or("a quote is not closed")?;
    let (mut checks, mut words) = (Vec::<Check>::new(), words.into_iter());
    let mut limits = Check::new(crate::Deny::Command, "");
    while let Some(word) = words.next() {
        let (flag, attached) =
            word.split_once('=').map_or((&*word, None), |(it, value)| (it, Some(value)));
        let mut value = || {
            attached.map(Into::into).or_else(|| words.next()).ok_or(format!("{flag} needs a value"))
        };
        match flag {
            "--deny" => checks.push(value()?.parse()?),
            "--in" => limits.within.push(value()?),
            "--except" => limits.except.push(value()?),
            "--unless-passed" => limits.unless_passed = Some(value()?),
            "--instead" => limits.instead = Some(value()?),
            "--at-commit" => limits.at_commit = true,
            "--ask" => {}
            _ => return Err(format!("`{word}` is not a flag; quote a value that has spaces")),
        }
    }
    let limited = |Check { deny, pattern, .. }| Check {
        deny,
        pattern,
        at_commit: limits.at_commit && deny.reads_edits(),
        ..limits.clone()
    };
    Ok(checks.into_iter().map(limited).collect())
}

fn stops(checks: &[Check], call: &str, world: &Imagined) -> bool {
    let call = Action::Shell { command: call.to_owned(), folder: world.root().to_owned() };
    let Ok(plan) = Plan::of(&[call], world) else { return false };
    checks.iter().any(|check| !plan.breaches(check, world).is_empty())
}
