//! What the rules that a prompt states do to checks.

use anyhow::Result;
use throughline_base::Origin;
use throughline_checks::{Stance, asks_first, compile};
use throughline_rules::{Firmness, Relation, Rule, Turn};

use crate::Project;
use crate::rulebook::rivalry::outlasts;
use crate::rulebook::{Notice, Notices, Rulebook, short_quote};

/// Gives the rules that a turn stated. A guess becomes firm if it is a rule to ask first, or a
/// permission that narrows a check, and the user is told of each team's check that goes off.
pub(crate) fn hear_remarks(project: &Project, turn: &Turn, rules: &[Rule]) -> Result<Vec<Rule>> {
    let mut stated = Vec::from_iter(rules.iter().filter(|rule| rule.cites(turn)).cloned());
    if turn.origin != Origin::Typed {
        return Ok(stated);
    }
    for rule in &mut stated {
        if rule.firm.is_some() {
            tell_of_lifts(project, rule, rules)?;
        } else if asks_first(&rule.text) && !compile(&rule.text).checks.is_empty() {
            Notices::new(project).post(&confirm(project, rule, turn)?)?;
        } else if let Some(ban) = narrowed_by(project, rule)? {
            confirm(project, rule, turn)?;
            let verb = format!("narrowed {} by", short_quote(&ban));
            Notices::new(project).post(&[Notice::new(&verb, rule)])?;
        }
    }
    Ok(stated)
}

fn confirm(project: &Project, guess: &mut Rule, turn: &Turn) -> Result<Vec<Notice>> {
    let rulebook = Rulebook::new(project);
    let mut registry = rulebook.registry_around(std::slice::from_ref(&guess.id))?;
    let changes = registry.confirm(&guess.id, Firmness::Wording)?;
    rulebook.commit_turn(&changes, turn)?;
    guess.firm = Some(Firmness::Wording);
    Ok(Notice::all_of(&changes))
}

/// The rule whose check a guess narrows, if that is a permission from its first word to its last.
fn narrowed_by(project: &Project, guess: &Rule) -> Result<Option<Rule>> {
    let stance = Stance::of_permission(&guess.text);
    if !stance.is_a_permission() {
        return Ok(None);
    }
    let checks = project.store.checks(project.view())?;
    let Some(narrowed) = checks.iter().find(|stored| stance.narrows(&stored.check)) else {
        return Ok(None);
    };
    Ok(project.store.rule(project.view(), &narrowed.rule)?.map(|stored| stored.rule))
}

/// A team's line stays in its file, so no other notice tells that it has stopped blocking.
fn tell_of_lifts(project: &Project, remark: &Rule, rules: &[Rule]) -> Result<()> {
    for link in &remark.links {
        let Some(line) = rules.iter().find(|rule| rule.id == link.rule) else { continue };
        let Some(file) = line.file() else { continue };
        let mut lifted = Rulebook::new(project).checks_of(line)?;
        let verb = match link.relation {
            Relation::Replaces => {
                lifted.retain(|check| !outlasts(check, remark));
                "overrode"
            }
            Relation::Excepts if Stance::of_permission(&remark.text).is_a_permission() => {
                "narrowed"
            }
            _ => continue,
        };
        if !lifted.is_empty() {
            let message = format!("{verb} the check of {} in {file}", short_quote(line));
            let undo = Notice::undo_of(&remark.id);
            Notices::new(project).post(&[Notice { rule: line.id.clone(), message, undo }])?;
        }
    }
    Ok(())
}
