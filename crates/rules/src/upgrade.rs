//! Reading again what the wide grammar of format 1 took for a rule.

use throughline_base::text::squeeze;

use crate::reading::Reading;
use crate::verify::sets_a_standard;
use crate::{Firmness, Relation, Rule, capture};

impl Rule {
    /// The rule as this release reads it, given the turn that first stated it if that is still
    /// known. What no longer qualifies as firm is tentative, and what is no statement at all has no
    /// likelihood.
    #[must_use]
    pub fn reread(&self, turn: Option<&str>) -> Self {
        let (message, words) = (turn.unwrap_or(&self.text), squeeze(&self.text));
        let was_reworded = !squeeze(message).contains(&words);
        if was_reworded || self.is_protected() || self.is_firm_by_model() {
            return self.as_reread();
        }
        let statements = capture::statements(message);
        let statement = statements.iter().find(|statement| {
            let text = squeeze(statement.text);
            text.contains(&words) || words.contains(&text)
        });
        let Some(statement) = statement else {
            return Self { firm: None, likelihood: 0.0, ..self.as_reread() };
        };
        let reading = Reading::of_rule(self);
        let qualifies = |firmness: &Firmness| match firmness {
            _ if capture::is_still_firm(message, &self.text) => true,
            Firmness::Repeated => sets_a_standard(&reading),
            _ => reading.announces_change() && self.linked(Relation::Replaces).next().is_some(),
        };
        let firm = self.firm.filter(qualifies);
        Self { firm, likelihood: statement.likelihood, ..self.as_reread() }
    }

    /// The rule as it is, and no longer due to be read again.
    #[must_use]
    pub fn as_reread(&self) -> Self {
        Self { is_current: true, ..self.clone() }
    }
}
