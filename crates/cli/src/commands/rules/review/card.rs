//! How a question reads.

use anyhow::Result;
use console::style;
use throughline_base::text::{one_line, printable};
use throughline_engine::judge::Stakes;
use throughline_engine::rulebook::Rulebook;
use throughline_engine::{Project, local_day};
use throughline_rules::{Rule, Status};

use super::Question;
use crate::commands::rules::display::{limits, surroundings};
use crate::terminal::{Choice, say};

const AMENDMENTS: [Choice; 2] = [('e', "edit"), ('w', "narrow where it holds")];

/// Shows a question, and gives the keys that answer it.
pub(super) fn show(project: &Project, question: &Question) -> Result<Vec<Choice>> {
    let answers: &[Choice] = match question {
        Question::Tentative { rule } => {
            say!("Is this a lasting rule?")?;
            show_effects(&show_rule(project, "", rule)?)?;
            &[('y', "confirm"), ('n', "dismiss")]
        }
        Question::Conflict { newer, older } => {
            say!("Which holds?")?;
            for (number, rule) in [("1  ", newer), ("2  ", older)] {
                let stakes = show_rule(project, number, rule)?;
                detail(if rule.firm.is_some() { "check" } else { "once firm" }, &stakes.check)?;
            }
            &[('1', "the newer"), ('2', "the older"), ('b', "both")]
        }
        Question::SetAside { rule } => {
            show_verdict(project, rule)?;
            return Ok(vec![('y', "agree"), ('n', "keep it as it was")]);
        }
        Question::Suggestion(suggestion) => {
            let (proposal, reason) = (&suggestion.proposal, suggestion.reason.explanation());
            say!("An agent suggests this rule. It waits because {reason}.")?;
            let scope = proposal.scope.clone().unwrap_or_default();
            say!(
                "  {}",
                wording(&proposal.quote, &limits(&scope, proposal.starts, proposal.expires))
            )?;
            let stakes = Stakes::of_proposal(project, proposal)?;
            show_prompt(stakes.prompt.as_deref(), &proposal.quote)?;
            show_effects(&stakes)?;
            &[('y', "accept"), ('n', "dismiss")]
        }
    };
    Ok([answers, &AMENDMENTS].concat())
}

fn show_verdict(project: &Project, rule: &Rule) -> Result<()> {
    let verb = if rule.status == Status::Active { "limited" } else { "ended" };
    say!("The judge {verb} this rule, and its check asks until you settle that. Is it right?")?;
    let stakes = show_rule(project, "", rule)?;
    if let (Some(was), Status::Active) = (&rule.overruled, rule.status) {
        let limits = limits(&was.scope, was.starts, was.expires);
        detail(
            "it held",
            if limits.is_empty() { "everywhere".into() } else { limits.join(", ") }.as_str(),
        )?;
    }
    let rulebook = Rulebook::new(project);
    if let Some(source) = rule.ended.as_ref().and_then(|ending| ending.by.as_ref()) {
        detail("ended by", &rulebook.passage(source, &rule.text)?.unwrap_or_default())?;
    }
    let registry = rulebook.registry()?;
    for exception in registry.lineage(&rule.id).into_iter().flat_map(|it| it.exceptions) {
        detail("except", &exception.text)?;
    }
    detail("if kept", &stakes.check)
}

fn show_rule(project: &Project, number: &str, rule: &Rule) -> Result<Stakes> {
    let mut notes = limits(&rule.scope, rule.starts, rule.expires);
    notes.extend(rule.file().map(|file| printable(file).into_owned()));
    let (id, said) = (style(&rule.id).cyan(), local_day(rule.said_at()));
    say!("  {number}{id}  {said}  {}", wording(&rule.text, &notes))?;
    let stakes = Stakes::of_rule(project, rule)?;
    show_prompt(stakes.prompt.as_deref(), &rule.text)?;
    Ok(stakes)
}

fn show_prompt(prompt: Option<&str>, rule: &str) -> Result<()> {
    Ok(surroundings(prompt, rule).map_or(Ok(()), |prompt| say!("     {prompt}"))?)
}

fn show_effects(stakes: &Stakes) -> Result<()> {
    stakes.replaces.iter().try_for_each(|old| detail("in place of", old))?;
    stakes.conflicts.iter().try_for_each(|rival| detail("conflicts with", rival))?;
    detail("once firm", &stakes.check)
}

fn detail(label: &str, text: &str) -> Result<()> {
    if !text.is_empty() {
        say!("     {label}: {}", one_line(text))?;
    }
    Ok(())
}

fn wording(text: &str, notes: &[String]) -> String {
    let text = style(one_line(text)).bold().to_string();
    if notes.is_empty() { text } else { format!("{text}  ({})", notes.join(", ")) }
}
