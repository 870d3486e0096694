//! Weighs what a sentence's wording does to the nearest rules against their scopes, dates and
//! authority, and so comes to judgements.

use std::ops::Range;

use throughline_language::Cue;

use super::Heard;
use super::compare::{Bearing, Pair};
use super::weights::{CHANGES_A_RULE, LIKELY};
use super::withdrawal::mention;
use crate::reading::Reading;
use crate::standing::are_side_by_side;
use crate::{Act, Details, Firmness, Link, Refusal, Registry, Relation, Rule, RuleId, Status};

/// A sentence that seems to clash with more rules than this has only the project's vocabulary.
const MOST_CONFLICTS: usize = 2;

/// What a sentence and a rule in the registry are to each other.
pub(super) struct Finding {
    slot: usize,
    bearing: Bearing,
    /// Whether the rule was said later, as when an old log is learned late.
    is_later: bool,
}

impl Registry {
    /// The rules that a sentence bears on, those that it names best first.
    pub(super) fn findings(&mut self, heard: &Heard) -> Vec<Finding> {
        let nearest = self.nearest(&heard.reading, |rule| heard.meets(rule));
        let mut findings: Vec<_> =
            nearest.into_iter().filter_map(|slot| self.finding(heard, slot)).collect();
        let naming = |finding: &Finding| {
            (
                mention(&heard.reading, self.reading(finding.slot)),
                self.rules[finding.slot].confidence(),
            )
        };
        findings.sort_by(|one, other| {
            let (one, other) = (naming(one), naming(other));
            other.0.total_cmp(&one.0).then(other.1.total_cmp(&one.1))
        });
        findings
    }

    fn finding(&self, heard: &Heard, slot: usize) -> Option<Finding> {
        let (known, reading) = (&self.rules[slot], self.reading(slot));
        let is_later = known.file().is_none() && !heard.follows(known.said_at());
        let bearing = if heard.is_word_for_word(known, reading) {
            Bearing::Restates
        } else if is_later {
            Pair { new: reading, old: &heard.reading, said: known }.bearing()?
        } else {
            Pair { new: &heard.reading, old: reading, said: &heard.rule }.bearing()?
        };
        let scopes = (&heard.rule.scope, &known.scope);
        let applies = match bearing {
            Bearing::Restates => true,
            // Within one turn, two values are a list and not a change of mind.
            _ if known.is_stated_in(heard.turn) => false,
            _ => scopes.0.contains(scopes.1) || scopes.1.contains(scopes.0),
        };
        applies.then_some(Finding { slot, bearing, is_later })
    }

    /// Ends the rule that a sentence plainly withdraws, and says whether there was one.
    pub(super) fn withdraw(&mut self, heard: &Heard, findings: &[Finding]) -> bool {
        let is_ended = |finding: &&Finding| {
            finding.bearing == Bearing::Withdraws && heard.may_reach(&self.rules[finding.slot])
        };
        let Some(finding) = findings.iter().find(is_ended) else { return false };
        !heard.is_passing()
            && heard.rule.expires.is_none()
            && self.judge(heard, Act::End { rule: self.rules[finding.slot].id.clone() }).is_ok()
    }

    /// Keeps out of briefs the guesses that a sentence may have replaced or withdrawn.
    pub(super) fn cast_doubt(&mut self, heard: &Heard, findings: &[Finding]) {
        let is_doubted = |finding: &&Finding| {
            !matches!(finding.bearing, Bearing::Restates | Bearing::Excepts | Bearing::DependsOn)
                && self.rules[finding.slot].firm.is_none()
                && heard.may_reach(&self.rules[finding.slot])
        };
        if heard.is_passing() || heard.rule.expires.is_some() {
            return;
        }
        let doubted = findings.iter().filter(is_doubted).take(MOST_CONFLICTS);
        for rule in doubted.map(|finding| self.rules[finding.slot].id.clone()).collect::<Vec<_>>() {
            _ = self.judge(heard, Act::Doubt { rule });
        }
    }

    /// Takes a statement in, as a rule of its own or as a restatement, and says where it went. A
    /// remark is taken in only if it plainly changes a rule, or complains that one was broken.
    pub(super) fn admit(
        &mut self,
        heard: &mut Heard,
        findings: &[Finding],
    ) -> Result<usize, Refusal> {
        let restated = findings.iter().find(|finding| {
            finding.bearing == Bearing::Restates && heard.merges_into(&self.rules[finding.slot])
        });
        if let Some(Finding { slot, .. }) = restated {
            let known = &self.rules[*slot];
            let insists = heard.insists_on(known);
            let objects = insists && heard.reading.complains();
            if !heard.is_statement() && !objects {
                return Err(Refusal::Unsure);
            }
            if insists && known.firm.is_none() {
                heard.rule.firm.get_or_insert(Firmness::Repeated);
            }
            let is_own = known.file().is_none() && !heard.rule.is_unattended();
            let slot = self.judge(heard, Act::Restate { rule: known.id.clone() })?;
            // Said again, a rule may now have the weight to settle what it had only put in question.
            let is_outweighed = |finding: &&Finding| {
                is_own && !finding.is_later && matches!(finding.bearing, Bearing::Replaces(_))
            };
            for Finding { slot: old, bearing, .. } in findings.iter().filter(is_outweighed) {
                if let Some(how) = relation(&heard.rule, &heard.reading, &self.rules[*old], bearing)
                {
                    self.relate_as(&heard.reader(), slot, how, *old);
                }
            }
            return Ok(slot);
        }

        let is_statement = heard.is_statement();
        let changed = findings.iter().filter(|finding| self.is_changed(heard, finding));
        let changed: Vec<_> = changed.map(|finding| &self.rules[finding.slot]).collect();
        if !is_statement && changed.is_empty() {
            return Err(Refusal::Unsure);
        }
        // To change a rule in so many words is to state one, and as firmly as the first was meant.
        for old in changed {
            heard.rule.likelihood = heard.rule.likelihood.max(old.confidence().min(CHANGES_A_RULE));
            if old.firm.is_some() {
                heard.rule.firm.get_or_insert(Firmness::Wording);
            }
        }
        let links = self.links(heard, findings);
        let slot = self.judge(heard, Act::State { details: Details::default(), links })?;
        for finding in findings {
            self.follow_up(heard, slot, finding);
        }
        Ok(slot)
    }

    /// Whether the sentence says outright that it changes an earlier rule.
    fn is_changed(&self, heard: &Heard, finding: &Finding) -> bool {
        let (new, old) = (&heard.reading, &self.rules[finding.slot]);
        let is_outright = match finding.bearing {
            Bearing::Replaces(_) => {
                new.announces_change()
                    || new.has_near(Cue::Decision)
                    || new.has(Cue::Moves)
                    || new.wanted().any(|claim| claim.matter.is_in_a_name())
                    || !heard.rule.scope.contains(&old.scope)
            }
            Bearing::Excepts | Bearing::Withdraws | Bearing::MayWithdraw => {
                !heard.rule.scope.contains(&old.scope) && heard.rule.scope.session.is_none()
                    || (new.has(Cue::Permit) && new.forbids())
            }
            _ => false,
        };
        is_outright
            && !finding.is_later
            && !heard.is_passing()
            && (heard.is_statement() || old.confidence() >= LIKELY)
    }

    /// The links from a new rule to those before it.
    pub(super) fn links(&self, heard: &Heard, findings: &[Finding]) -> Vec<Link> {
        let (mut links, mut conflicts) = (heard.rule.links.clone(), 0);
        for Finding { slot, bearing, .. } in findings.iter().filter(|finding| !finding.is_later) {
            let old = &self.rules[*slot];
            let Some(relation) = relation(&heard.rule, &heard.reading, old, bearing) else {
                continue;
            };
            conflicts += usize::from(relation == Relation::ConflictsWith);
            if relation != Relation::ConflictsWith || conflicts <= MOST_CONFLICTS {
                links.push(Link { relation, rule: old.id.clone() });
            }
        }
        links
    }

    /// What is left to do once a new rule is in `slot`.
    fn follow_up(&mut self, heard: &Heard, slot: usize, finding: &Finding) {
        let (other, bearing) = (finding.slot, &finding.bearing);
        let (new, known) = (&self.rules[slot], &self.rules[other]);
        if finding.is_later {
            let bearing =
                if *bearing == Bearing::Withdraws { &Bearing::Replaces(None) } else { bearing };
            if let Some(relation) = relation(known, self.reading(other), new, bearing) {
                self.relate_as(&heard.reader(), other, relation, slot);
            }
        } else if let Bearing::Replaces(clause) = bearing {
            if is_a_case_of(known, new, &heard.reading) {
                self.relate_as(&heard.reader(), other, Relation::Excepts, slot);
            } else if let Some(clause) = clause
                && known.status == Status::Superseded
            {
                self.keep_the_rest(heard, other, clause);
            }
        }
    }

    /// The clauses of a rule that were not replaced live on as rules of their own.
    fn keep_the_rest(&mut self, heard: &Heard, older: usize, replaced: &Range<usize>) {
        let old = self.rules[older].clone();
        let mut clauses: Vec<_> =
            self.reading(older).wanted().map(|claim| claim.clause.clone()).collect();
        clauses.dedup();
        for clause in clauses.into_iter().filter(|clause| clause != replaced) {
            let text = &old.text[clause];
            let rest = Rule {
                id: RuleId::derive([old.id.as_str(), text]),
                text: text.to_owned(),
                status: Status::Active,
                ended: None,
                links: vec![Link { relation: Relation::Replaces, rule: old.id.clone() }],
                ..old.clone()
            };
            let pair =
                Pair { new: &heard.reading, old: &Reading::of_rule(&rest), said: &heard.rule };
            if !matches!(pair.bearing(), Some(Bearing::Replaces(_))) {
                self.insert(rest);
            }
        }
    }

    pub(super) fn judge(&mut self, heard: &Heard, act: Act) -> Result<usize, Refusal> {
        self.enact(&heard.judgement(act), heard.turn, heard.zone)
    }
}

/// How `new` is linked to `old`, given the bearing of their wording.
fn relation(new: &Rule, reading: &Reading, old: &Rule, bearing: &Bearing) -> Option<Relation> {
    let is_as_wide = new.scope.contains(&old.scope);
    // What is said in one project does not end a rule for all of them without the user's word.
    let is_local = old.scope.user && !new.scope.user && !reading.has_near(Cue::Change);
    let is_rival = !reading.announces_change() && are_side_by_side(new, old);
    match bearing {
        Bearing::Restates => None,
        Bearing::DependsOn => Some(Relation::DependsOn),
        Bearing::Excepts => Some(Relation::Excepts),
        Bearing::Withdraws | Bearing::MayWithdraw => {
            (!is_as_wide || new.expires.is_some()).then_some(Relation::Excepts)
        }
        Bearing::Replaces(_) if !is_as_wide => Some(Relation::Excepts),
        Bearing::Replaces(_) if is_a_case_of(old, new, reading) => None,
        Bearing::Replaces(_)
            if is_local
                || is_rival
                || reading.has_near(Cue::OneTurn)
                || reading.has(Cue::Hedge) =>
        {
            Some(Relation::ConflictsWith)
        }
        Bearing::Replaces(_) => Some(Relation::Replaces),
        // Different scopes explain a difference.
        Bearing::MayReplace => {
            (is_as_wide && old.scope.contains(&new.scope)).then_some(Relation::ConflictsWith)
        }
    }
}

/// A new general rule leaves an older special case standing, unless it is aimed at it.
fn is_a_case_of(old: &Rule, new: &Rule, reading: &Reading) -> bool {
    let is_aimed = reading.drops_any() || reading.wanted().any(|claim| claim.matter.is_in_a_name());
    !old.scope.contains(&new.scope) && !is_aimed
}
