//! The judge at the terminal: switching it on, offering it old history, and running it now.

use std::io::IsTerminal;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use throughline_base::text::{clip, counted, grouped, squeeze};
use throughline_engine::judge::{Estimate, Judge, Judged, Model};
use throughline_engine::rulebook::Rulebook;
use throughline_engine::{Project, hosts};
use throughline_hosts::Host;

use crate::terminal::{confirm_by_default, hint, note, warn, warn_of};

/// A million tokens of the judge's calls, at the list price of Claude's small model.
const DOLLARS_A_MILLION: f64 = 0.14;
const RULES_SHOWN: usize = 12;

/// Records the answer that a flag gave, or else asks for one unless the user has answered before.
pub(crate) fn ask_to_switch_on(
    project: &mut Project,
    flag: Option<bool>,
    may_ask: bool,
) -> Result<()> {
    let models = Judge::new(project).models(hosts::connected_hosts(project)?);
    let answer = match flag {
        Some(answer) => answer,
        None if project.settings.judge.enabled.is_some() || models.is_empty() => return Ok(()),
        None if may_ask && std::io::stdin().is_terminal() => {
            explain(project, &models);
            confirm_by_default("switch the judge on?")?
        }
        None => {
            hint("`throughline init --judge` lets your own model settle what is a rule");
            return Ok(());
        }
    };
    if flag == Some(true) {
        explain(project, &models);
    }
    project.settings.judge.switch(&project.environment, answer)?;
    note(if answer {
        "the judge is on; `throughline init --no-judge` switches it off"
    } else {
        "the judge is off"
    });
    Ok(())
}

/// What [`ask_to_switch_on`] would do, with these hosts connected.
pub(crate) fn preview(project: &Project, flag: Option<bool>, hosts: Vec<Host>) {
    match (flag, project.settings.judge.enabled) {
        (Some(true), _) => {
            explain(project, &Judge::new(project).models(hosts));
            note("the judge would be switched on, for all of your projects");
        }
        (Some(false), _) => note("the judge would be switched off, for all of your projects"),
        (None, Some(true)) => note("the judge would stay on"),
        (None, Some(false)) => note("the judge would stay off"),
        (None, None) => {
            note("the judge would stay off, unless you say yes when asked or pass --judge");
        }
    }
}

fn explain(project: &Project, models: &[Model]) {
    let cap = project.settings.judge.daily_tokens;
    note(
        "\nThe judge is your own model. In the background, it settles which of your words are rules.",
    );
    note(
        "  sends  what you type (redacted, without pasted text), the end of the agent's reply, and your rules",
    );
    match models {
        [Model::Command(_)] => note("  to     the command in your settings (`judge.command`)"),
        [] => note("  to     the small model of the agent that you typed it in, on your own login"),
        _ => note(format_args!(
            "  to     {}, on your own login; a prompt goes only where you typed it",
            named(models)
        )),
    }
    note(format_args!(
        "  costs  your quota: at most {} tokens a day in all projects, {}",
        grouped(cap),
        price(cap)
    ));
}

/// Offers to have waiting turns read now, if the judge is on. Nothing is spent without a yes, which
/// `is_agreed` gives in advance.
pub(crate) fn offer_history(project: &Project, is_agreed: bool) -> Result<()> {
    let judge = Judge::new(project);
    if !project.settings.judge.is_on() {
        return Ok(());
    }
    let estimate = judge.estimate()?;
    if estimate.turns == 0 {
        return Ok(());
    }
    let offer = describe(&estimate);
    let is_wanted = if is_agreed {
        note(format_args!("the judge will read {offer}"));
        true
    } else {
        std::io::stdin().is_terminal()
            && confirm_by_default(&format!("have the judge read {offer}?"))?
    };
    if !is_wanted {
        hint(format_args!("`throughline review --judge` has the judge read {offer}"));
        return Ok(());
    }
    judge.queue_history()?;
    if let Err(error) = read_now(project, None) {
        warn_of(error);
        hint(
            "it goes on by itself after a later conversation, or with `throughline review --judge`",
        );
    }
    show_most_repeated(project)
}

/// Reads all waiting turns behind a progress bar, and shows each change as it is made.
pub(super) fn read_now(project: &Project, model: Option<&Model>) -> Result<Judged> {
    let judge = Judge::new(project);
    let style = ProgressStyle::with_template("judging {bar:30} {pos}/{len} prompts")?;
    let bar = ProgressBar::new(judge.waiting_count()? as u64).with_style(style);
    let bar = bar.with_finish(ProgressFinish::AndClear);
    bar.tick();
    let judged = judge.read_all(model, &mut |batch| {
        bar.inc(batch.turns as u64);
        bar.suspend(|| {
            batch.notices.iter().for_each(note);
            batch.refused.iter().for_each(|cause| warn(format_args!("refused {cause}")));
        });
    })?;
    drop(bar);
    let (turns, changes) =
        (counted(judged.turns, "prompt"), counted(judged.notices.len(), "change"));
    note(format_args!("the judge read {turns} and made {changes}"));
    if judged.queued > 0 {
        hint(format_args!(
            "`throughline review` has {} for you to settle",
            counted(judged.queued, "conflict")
        ));
    }
    Ok(judged)
}

fn show_most_repeated(project: &Project) -> Result<()> {
    let mut rules = Rulebook::new(project).in_force()?;
    rules.retain(|rule| rule.file().is_none());
    rules.sort_by_key(|rule| std::cmp::Reverse((rule.sources.len(), rule.said_at())));
    rules.truncate(RULES_SHOWN);
    match rules.last().map(|least| least.sources.len()) {
        None => return Ok(()),
        Some(1) => note("\nhere are your rules, those that you keep repeating first:"),
        Some(_) => note(format_args!(
            "\nhere is what you keep repeating, in {}:",
            counted(rules.len(), "rule")
        )),
    }
    for rule in &rules {
        note(format_args!(
            "  {:>2}× {}  {}",
            rule.sources.len(),
            rule.id,
            clip(&squeeze(&rule.text), 100)
        ));
    }
    Ok(())
}

fn describe(Estimate { turns, tokens, models }: &Estimate) -> String {
    let (turns, rounded) =
        (counted(*turns, "earlier prompt"), grouped(tokens.next_multiple_of(1_000)));
    format!("{turns} through {} (about {rounded} tokens, {})", named(models), price(*tokens))
}

fn named(models: &[Model]) -> String {
    models.iter().map(Model::to_string).collect::<Vec<_>>().join(" and ")
}

fn price(tokens: u64) -> String {
    let dollars = (tokens as f64 / 1e6 * DOLLARS_A_MILLION).max(0.01);
    format!("some ${dollars:.2} at a small model's list price")
}
