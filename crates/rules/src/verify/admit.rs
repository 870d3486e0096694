//! Takes a newly heard rule into the registry.

use std::ops::Range;

use jiff::SignedDuration;

use super::Heard;
use super::compare::{Clarity, Clash, Verdict, compare};
use super::withdraw::revocation;
use crate::reading::{Claim, Reading, Stance};
use crate::standing::{are_side_by_side, may_displace};
use crate::words::Cue;
use crate::{ChangeKind, Ending, Firmness, LIKELY, Registry, Relation, Rule, Status};

/// The same words again within this time are a resend, and no second occasion.
const RESEND: SignedDuration = SignedDuration::from_secs(60);
const VERY_LIKELY: f32 = 0.85;
/// The likelihood of a sentence that visibly changes a rule.
const CHANGES_A_RULE: f32 = 0.7;
/// A rule keeps its first source and its latest, up to this many.
const MOST_SOURCES: usize = 64;
const MOST_CONFLICTS: usize = 2;

/// What a heard rule and one in the registry are to each other.
struct Finding {
    slot: usize,
    verdict: Verdict,
    /// Whether the one in the registry was said later, as when an old log is learned late.
    is_later: bool,
}

impl Finding {
    fn clash(&self) -> Option<&Clash> {
        match &self.verdict {
            Verdict::Contradicts(_, clash) => clash.as_ref(),
            _ => None,
        }
    }
}

impl Registry {
    /// Merges a rule into one that it restates or else adds it, and returns where it went.
    pub(crate) fn admit(&mut self, heard: Heard, replaces: Option<usize>) -> usize {
        let mut findings = self.findings(&heard);
        findings.retain(|finding| Some(finding.slot) != replaces);
        let ending = heard.rule.as_ending();
        let slot = self.apply(heard, findings);
        if let Some(replaced) = replaces {
            self.supersede(slot, replaced, ending);
        }
        slot
    }

    /// A sentence that is not shaped like a rule is one all the same if it plainly changes a rule.
    pub(super) fn admit_remark(&mut self, heard: Heard) {
        let mut findings = self.findings(&heard);
        findings.retain(|finding| {
            let counts = match finding.verdict {
                Verdict::Contradicts(Clarity::Stated, _) => {
                    heard.reading.has_near(Cue::Change) || !heard.reading.is_request
                }
                Verdict::Contradicts(Clarity::Implied, Some(_)) => !heard.reading.is_request,
                Verdict::Restates => heard.reading.has_near(Cue::Repeats),
                Verdict::Excepts => heard.reading.has(Cue::Permits),
                _ => false,
            };
            counts && !finding.is_later && self.rules[finding.slot].confidence() >= LIKELY
        });
        if !findings.is_empty() {
            self.apply(heard, findings);
        }
    }

    /// Records that one rule replaces another, unless that would close a cycle. One of the team's
    /// rules stays as it is, since its file may be read again: the link alone overrides it.
    pub(crate) fn supersede(&mut self, newer: usize, older: usize, ending: Ending) -> bool {
        let is_linked = self.link(newer, Relation::Replaces, older);
        if is_linked
            && self.rules[older].file().is_none()
            && self.rules[older].status == Status::Active
        {
            match self.rules[newer].starts.filter(|start| *start > ending.at) {
                Some(start) => self.update(older, ChangeKind::Edited, |rule| {
                    rule.expires = Some(rule.expires.map_or(start, |end| end.min(start)));
                }),
                None => self.end(older, Status::Superseded, ending),
            }
        }
        is_linked
    }

    fn findings(&mut self, heard: &Heard) -> Vec<Finding> {
        let nearest = self.nearest(&heard.reading, |rule| heard.meets(rule));
        let finding = |slot: usize| {
            let (known, reading) = (&self.rules[slot], self.reading(slot));
            let is_later = known.file().is_none() && known.said_at() > heard.rule.said_at();
            let verdict = match is_later {
                _ if known.text == heard.rule.text || heard.is_quoted_from(known) => {
                    Verdict::Restates
                }
                true if known.scope.contains(&heard.rule.scope)
                    && revocation(reading, &heard.reading, &heard.rule).is_some() =>
                {
                    Verdict::Revokes
                }
                true => compare(reading, &heard.reading)?,
                false => compare(&heard.reading, reading)?,
            };
            // "Drop the Tailwind class" is a piece of work, and changes no rule by itself.
            let verdict = match verdict {
                Verdict::Contradicts(_, clash)
                    if heard.is_mere_request(clash.is_some()) && !is_later =>
                {
                    Verdict::contradicts(Clarity::Unclear)
                }
                verdict => verdict,
            };
            // Within one turn, two values are a list and not a change of mind.
            let is_sibling = known.sources.last() == heard.rule.sources.last();
            (!is_sibling || !matches!(verdict, Verdict::Contradicts(..))).then_some(Finding {
                slot,
                verdict,
                is_later,
            })
        };
        let mut findings: Vec<_> = nearest.into_iter().filter_map(finding).collect();
        // A new value stands for one thing: the best match, and any others that had the same value.
        let clashes: Vec<_> = findings.iter().filter_map(Finding::clash).cloned().collect();
        let is_outdone = |own: &Clash| {
            let rivals = clashes.iter().filter(|other| other.matter.key() == own.matter.key());
            rivals
                .max_by(|one, other| one.evidence.total_cmp(&other.evidence))
                .is_some_and(|best| best.value != own.value && best.evidence > own.evidence + 0.2)
        };
        findings.retain(|finding| !finding.clash().is_some_and(is_outdone));
        // A word that many rules have is the project's own vocabulary, and no choice being given up.
        let is_by_words =
            |finding: &Finding| matches!(finding.verdict, Verdict::Contradicts(_, None));
        if heard.reading.claims.is_empty()
            && findings.iter().filter(|finding| is_by_words(finding)).count() > 3
        {
            findings.retain(|finding| !is_by_words(finding));
        }
        findings
    }

    fn apply(&mut self, mut heard: Heard, findings: Vec<Finding>) -> usize {
        for finding in findings.iter().filter(|finding| !finding.is_later) {
            heard.inherit(&self.rules[finding.slot], &finding.verdict);
        }
        let restates = |finding: &&Finding| {
            finding.verdict == Verdict::Restates && heard.merges_into(&self.rules[finding.slot])
        };
        let slot = match findings.iter().find(restates) {
            Some(finding) => self.merge(finding.slot, heard),
            None => self.insert(heard.rule, heard.reading),
        };
        for finding in findings.into_iter().filter(|finding| finding.slot != slot) {
            let (newer, older) =
                if finding.is_later { (finding.slot, slot) } else { (slot, finding.slot) };
            if self.rules[older].status == Status::Active && self.rules[newer].file().is_none() {
                self.relate(newer, older, finding.verdict);
            }
        }
        slot
    }

    fn merge(&mut self, slot: usize, Heard { rule: again, reading }: Heard) -> usize {
        let known = &self.rules[slot];
        let Some(source) = again.sources.last().filter(|source| !known.sources.contains(source))
        else {
            return slot;
        };
        if known.file().is_some() || again.is_unattended() {
            return slot;
        }
        let is_resend = again.text == known.text
            && known.sources.iter().all(|said| {
                said.session == source.session
                    && said.at != source.at
                    && said.at.duration_since(source.at).abs() < RESEND
            });
        let likelihood = known.likelihood.max(again.likelihood);
        // A request such as "commit and push" does not turn into a rule by being made often.
        let sets_a_standard = reading.forbids() || reading.wanted().any(Claim::is_a_standard);
        let is_rule = reading.has(Cue::Repeats)
            || (sets_a_standard && likelihood >= LIKELY)
            || (likelihood >= VERY_LIKELY && !(reading.is_request && reading.has(Cue::Steps)));
        let is_repeated = is_rule
            && !is_resend
            && !known
                .sources
                .iter()
                .any(|said| said.turn == source.turn && said.session == source.session);
        self.update(slot, ChangeKind::Restated, |rule| {
            let is_latest = rule.said_at() <= source.at;
            rule.sources
                .insert(rule.sources.partition_point(|said| said.at <= source.at), source.clone());
            if rule.sources.len() > MOST_SOURCES {
                rule.sources.remove(1);
            }
            let by_user = again.firm.filter(|firmness| *firmness == Firmness::User);
            rule.firm =
                by_user.or(rule.firm).or(again.firm).or(is_repeated.then_some(Firmness::Repeated));
            rule.likelihood = rule.likelihood.max(again.likelihood);
            rule.scope.user |= again.scope.user;
            if is_latest && again.priority != 0 {
                rule.priority = again.priority;
            }
            if is_latest && rule.expires.is_some() && (again.expires.is_some() || by_user.is_some())
            {
                rule.expires = again.expires;
            }
            rule.add_context(&again.text);
        });
        slot
    }

    /// Weighs a verdict on the wording against the scopes, dates and authority of the two rules.
    fn relate(&mut self, newer: usize, older: usize, verdict: Verdict) {
        let (new, old) = (&self.rules[newer], &self.rules[older]);
        let (is_wider, is_narrower) =
            (new.scope.contains(&old.scope), old.scope.contains(&new.scope));
        let is_passing = new.expires.is_some_and(|end| old.expires.is_none_or(|other| end < other));
        let is_local = old.scope.user
            && !new.scope.user
            && is_narrower
            && !self.reading(newer).has_near(Cue::Change);
        let relation = match verdict {
            Verdict::Restates => return,
            Verdict::Revokes if new.is_unattended() => return,
            Verdict::Revokes => return self.end(older, Status::Retired, new.as_ending()),
            _ if !is_wider && !is_narrower => return,
            Verdict::DependsOn => Relation::DependsOn,
            Verdict::Excepts => Relation::Excepts,
            Verdict::Contradicts(Clarity::Unclear, _) if !(is_wider && is_narrower) => return,
            Verdict::Contradicts(Clarity::Unclear, _) => Relation::ConflictsWith,
            Verdict::Contradicts(..) if !is_wider || is_passing => Relation::Excepts,
            // A new general rule leaves an older special case standing, unless it names it.
            Verdict::Contradicts(_, ref clash)
                if !is_narrower
                    && !self.reading(newer).drops_any()
                    && !clash.as_ref().is_some_and(|clash| clash.matter.is_in_a_name()) =>
            {
                self.link(older, Relation::Excepts, newer);
                return;
            }
            Verdict::Contradicts(Clarity::Implied, _) if are_side_by_side(new, old) => {
                Relation::ConflictsWith
            }
            Verdict::Contradicts(..) if !may_displace(new, old) || is_local => {
                Relation::ConflictsWith
            }
            Verdict::Contradicts(_, clash) => {
                if self.supersede(newer, older, new.as_ending())
                    && let Some(clause) = clash.and_then(|clash| clash.clause)
                {
                    self.keep_the_rest(newer, older, clause);
                }
                return;
            }
        };
        if relation != Relation::ConflictsWith || new.linked(relation).count() < MOST_CONFLICTS {
            self.link(newer, relation, older);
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
            let id = crate::RuleId::derive([old.id.as_str(), &text]);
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
                let slot = self.insert(rest, reading);
                self.link(slot, Relation::Replaces, older);
            }
        }
    }
}

impl Heard {
    /// Whether `rule` was in force at some time since this was said, and where this could reach it.
    pub(super) fn meets(&self, rule: &Rule) -> bool {
        let said = self.rule.said_at();
        let had_ended = rule.status != Status::Active
            && rule.ended.as_ref().is_none_or(|ending| ending.at <= said);
        let is_elsewhere = rule.scope.session.is_some()
            && !self.rule.was_said_in(rule.scope.session.as_deref().unwrap_or_default());
        !had_ended && !is_elsewhere && rule.expires.is_none_or(|end| said < end)
    }

    /// Whether a rule that this restates makes it needless as a rule of its own.
    fn merges_into(&self, known: &Rule) -> bool {
        let (new, scope) = (&self.rule, &self.rule.scope);
        if known.file().is_some() {
            return new.firm != Some(Firmness::User)
                && (self.is_quoted_from(known) || known.scope.contains(scope));
        }
        let is_covered =
            known.scope.contains(scope) && (scope.contains(&known.scope) || new.is_unattended());
        is_covered
            && known.starts == new.starts
            && (known.expires.is_some() || new.expires.is_none())
    }

    fn is_mere_request(&self, gives_a_value: bool) -> bool {
        let offers_nothing =
            !gives_a_value && !self.reading.has(Cue::Toward) && self.rule.firm.is_none();
        self.reading.is_request
            && !self.reading.has_near(Cue::Change)
            && (self.rule.confidence() < LIKELY || offers_nothing)
    }

    /// Whether this is a piece of an instruction file, pasted into a prompt.
    fn is_quoted_from(&self, known: &Rule) -> bool {
        known.file().is_some() && known.text.contains(self.rule.text.trim_end_matches('.'))
    }

    /// To change a rule in so many words is to state one, and as firmly as the first was meant.
    fn inherit(&mut self, old: &Rule, verdict: &Verdict) {
        let is_permitted = *verdict == Verdict::Excepts
            && self.reading.has(Cue::Permits)
            && !self.rule.scope.contains(&old.scope);
        let is_stated = is_permitted || matches!(verdict, Verdict::Contradicts(Clarity::Stated, _));
        let is_meant = self.rule.likelihood >= 0.75
            || matches!(verdict, Verdict::Contradicts(_, Some(clash)) if !clash.matter.is_a_number())
            || self
                .reading
                .claims
                .iter()
                .any(|claim| !claim.matter.is_a_number() && claim.stance == Stance::Dropped);
        if is_stated
            || matches!(verdict, Verdict::Contradicts(Clarity::Implied, _) | Verdict::Excepts)
        {
            self.rule.likelihood = self.rule.likelihood.max(old.confidence().min(CHANGES_A_RULE));
        }
        if is_stated
            && is_meant
            && old.firm.is_some()
            && !self.reading.has_near(Cue::Once)
            && !self.reading.has(Cue::Muses)
        {
            self.rule.firm.get_or_insert(Firmness::Wording);
        }
    }
}
