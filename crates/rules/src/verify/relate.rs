//! Weighs a verdict on the wording of two rules against their scopes, dates and authority.

use std::ops::Range;

use super::compare::{Clarity, Clash, Verdict, compare};
use crate::reading::Reading;
use crate::standing::{are_side_by_side, may_displace};
use crate::words::Cue;
use crate::{Registry, Relation, Rule, RuleId, Status};

const MOST_CONFLICTS: usize = 2;

impl Registry {
    pub(super) fn relate(&mut self, newer: usize, older: usize, verdict: Verdict) {
        let (new, old) = (&self.rules[newer], &self.rules[older]);
        let do_overlap = new.scope.contains(&old.scope) || old.scope.contains(&new.scope);
        match verdict {
            Verdict::Revokes if !new.is_unattended() => {
                self.end(older, Status::Retired, new.as_ending());
            }
            Verdict::DependsOn if do_overlap => _ = self.link(newer, Relation::DependsOn, older),
            Verdict::Excepts if do_overlap => _ = self.link(newer, Relation::Excepts, older),
            Verdict::Contradicts(clarity, clash) if do_overlap => {
                self.resolve(newer, older, clarity, clash);
            }
            _ => {}
        }
    }

    /// Decides between two rules that cannot both be followed in one place.
    fn resolve(&mut self, newer: usize, older: usize, clarity: Clarity, clash: Option<Clash>) {
        let (new, old, reading) = (&self.rules[newer], &self.rules[older], self.reading(newer));
        let (is_as_wide, is_as_narrow) =
            (new.scope.contains(&old.scope), old.scope.contains(&new.scope));
        let is_passing = new.expires.is_some_and(|end| old.expires.is_none_or(|other| end < other));
        let is_aimed =
            reading.drops_any() || clash.as_ref().is_some_and(|clash| clash.matter.is_in_a_name());
        // What is said in one project does not end a rule for all of them without the user's word.
        let is_local = old.scope.user && !new.scope.user && !reading.has_near(Cue::Change);
        let is_open = match clarity {
            Clarity::Unclear => true,
            Clarity::Implied if are_side_by_side(new, old) => true,
            _ => is_local || !may_displace(new, old),
        };

        if clarity == Clarity::Unclear && !(is_as_wide && is_as_narrow) {
            // Their scopes explain the difference.
        } else if clarity != Clarity::Unclear && (!is_as_wide || is_passing) {
            self.link(newer, Relation::Excepts, older);
        } else if !is_as_narrow && !is_aimed {
            // A new general rule leaves an older special case standing.
            self.link(older, Relation::Excepts, newer);
        } else if is_open {
            if new.linked(Relation::ConflictsWith).count() < MOST_CONFLICTS {
                self.link(newer, Relation::ConflictsWith, older);
            }
        } else if self.supersede(newer, older, new.as_ending())
            && let Some(clause) = clash.and_then(|clash| clash.clause)
        {
            self.keep_the_rest(newer, older, clause);
        }
    }

    /// Of "start functions with `f_` and methods with `m_`", the clauses that were not replaced
    /// live on as rules of their own.
    fn keep_the_rest(&mut self, newer: usize, older: usize, replaced: Range<usize>) {
        let old = self.rules[older].clone();
        let mut clauses: Vec<_> =
            self.reading(older).wanted().map(|claim| claim.clause.clone()).collect();
        clauses.dedup();
        for clause in clauses
            .into_iter()
            .filter(|clause| *clause != replaced && old.status == Status::Superseded)
        {
            let text = old.text[clause].to_owned();
            let id = RuleId::derive([old.id.as_str(), &text]);
            let rest = Rule {
                id,
                text,
                status: Status::Active,
                ended: None,
                links: Vec::new(),
                ..old.clone()
            };
            let reading = Reading::of_rule(&rest);
            if !matches!(compare(self.reading(newer), &reading), Some(Verdict::Contradicts(..))) {
                let slot = self.insert(rest);
                self.link(slot, Relation::Replaces, older);
            }
        }
    }
}
