//! A permission that narrows a check, such as "force-with-lease is fine on my own branches".

use anyhow::Result;
use throughline_base::Origin;
use throughline_checks::Stance;
use throughline_rules::{Firmness, Rule, Turn};

use crate::Project;
use crate::rulebook::{Notice, Notices, Rulebook, short_quote};

/// Makes firm each guess of this turn that is such a permission from its first word to its last.
/// Beside the check that it narrows, its wording leaves no doubt.
pub(crate) fn confirm_narrowings(project: &Project, turn: &Turn, rules: &[Rule]) -> Result<()> {
    if turn.origin != Origin::Typed {
        return Ok(());
    }
    let rulebook = Rulebook::new(project);
    for guess in rules.iter().filter(|rule| rule.firm.is_none() && rule.cites(turn)) {
        let stance = Stance::of(&guess.text);
        if !stance.is_a_permission() {
            continue;
        }
        let checks = project.store.checks(project.view())?;
        let Some(narrowed) = checks.iter().find(|stored| stance.narrows(&stored.check)) else {
            continue;
        };
        let mut registry = rulebook.registry_around(&[guess.id.clone(), narrowed.rule.clone()])?;
        let Some(ban) = registry.get(&narrowed.rule).map(short_quote) else { continue };
        rulebook.commit_turn(&registry.confirm(&guess.id, Firmness::Wording)?, turn)?;
        Notices::new(project).post(&[Notice::new(&format!("narrowed {ban} by"), guess)])?;
    }
    Ok(())
}
