//! Judgements that make a rule, or say more about one.

use throughline_language::Cue;

use super::{Citation, Details, Reader, Refusal};
use crate::reading::Reading;
use crate::verify::{Heard, says_as_much};
use crate::{ChangeKind, Firmness, Link, Registry, Relation, Rule, RuleId, Scope, Status, capture};

/// A rule keeps its first source and its latest, up to this many.
const MOST_SOURCES: usize = 64;

impl Registry {
    pub(super) fn state(
        &mut self,
        cited: &Citation,
        details: &Details,
        links: &[Link],
    ) -> Result<usize, Refusal> {
        if self.keeps_no_guess && cited.rule.firm.is_none() {
            return Err(Refusal::Unsure);
        }
        let known = if cited.reader.is_model() { self.captured(cited, links)? } else { None };
        let mut rule = match known {
            Some(slot) => confirmed(&self.rules[slot], &cited.rule),
            None => cited.rule.clone(),
        };
        let suggested = match cited.reader {
            // An agent is shown few of the rules, so the grammar looks for what it did not name.
            Reader::Agent if links.is_empty() => {
                self.suggested_links(&Heard::new(cited.rule.clone(), cited.turn, false, cited.zone))
            }
            _ => Vec::new(),
        };
        let mut targets = Vec::new();
        for link in links.iter().chain(&suggested) {
            let target = self.named(&link.rule)?;
            if link.relation == Relation::Replaces && !rule.links.contains(link) {
                cited.must_follow(&self.rules[target])?;
                if known.is_none() && cited.reader.is_model() && rule.scope == Scope::default() {
                    rule.scope = Scope { session: None, ..self.rules[target].scope.clone() };
                }
            }
            if known.is_some_and(|slot| self.would_circle(slot, link.relation, target)) {
                return Err(Refusal::Cycle(link.rule.clone()));
            }
            targets.push((link.relation, target));
        }
        let rule = cited.detailed(rule, details)?;

        let slot = match known {
            Some(slot) => {
                self.update(slot, ChangeKind::Confirmed, |known| *known = rule);
                self.respect_new_bounds(slot);
                slot
            }
            None => self.insert(rule),
        };
        if cited.reader.is_model() {
            self.absorb_guesses(cited, slot);
            self.keep_other_sentences(cited, slot);
        }
        for (relation, target) in targets {
            self.relate_as(cited.reader, slot, relation, target);
        }
        Ok(slot)
    }

    pub(super) fn restate(&mut self, cited: &Citation, slot: usize) -> Result<usize, Refusal> {
        let known = &self.rules[slot];
        // A script, or a paste of an instruction file, has no say in the rule that it repeats.
        if known.file().is_some() || cited.rule.is_unattended() {
            return Ok(slot);
        }
        if known.ended.as_ref().is_some_and(|ending| cited.is_after(ending.at)) {
            return Err(Refusal::Ended(known.id.clone()));
        }
        let is_latest = cited.is_after(known.said_at()) && !cited.reader.must_spare(known);
        self.merge(slot, &cited.rule, is_latest);
        if cited.reader.is_model() {
            self.absorb_guesses(cited, slot);
            self.absorb_twins(cited, slot);
        }
        Ok(slot)
    }

    pub(super) fn amend(
        &mut self,
        cited: &Citation,
        slot: usize,
        details: &Details,
    ) -> Result<usize, Refusal> {
        let known = &self.rules[slot];
        let sets_bounds = details.scope.is_some()
            || details.starts.or(details.expires).is_some()
            || details.for_this_task;
        if known.file().is_some() || (sets_bounds && cited.reader.must_spare(known)) {
            return Err(Refusal::Protected(known.id.clone()));
        }
        if known.status != Status::Active {
            return Err(Refusal::Ended(known.id.clone()));
        }
        if sets_bounds && !known.is_stated_in(cited.turn) {
            cited.must_follow(known)?;
        }
        let rule = cited.detailed(known.clone(), details)?;
        self.update(slot, ChangeKind::Edited, |known| *known = rule);
        self.respect_new_bounds(slot);
        Ok(slot)
    }

    /// Records that a rule was said `again`. It keeps the words that were meant more firmly.
    fn merge(&mut self, slot: usize, again: &Rule, is_latest: bool) {
        self.update(slot, ChangeKind::Restated, |rule| {
            if is_latest && again.priority != 0 {
                rule.priority = again.priority;
            }
            rule.doubted.take_if(|doubt| doubt.at <= again.said_at());
            let is_by_hand = again.firm == Some(Firmness::User);
            if is_latest && rule.expires.is_some() && (again.expires.is_some() || is_by_hand) {
                rule.expires = again.expires;
            }
            for source in &again.sources {
                if !rule.sources.contains(source) {
                    let place = rule.sources.partition_point(|said| said.at <= source.at);
                    rule.sources.insert(place, source.clone());
                }
            }
            if rule.sources.len() > MOST_SOURCES {
                rule.sources.remove(1);
            }
            let mut other_words = again.text.clone();
            if weight_of_words(again) > weight_of_words(rule)
                && (rule.firm.is_none() || says_as_much(&again.text, &rule.text))
            {
                std::mem::swap(&mut rule.text, &mut other_words);
            }
            rule.add_context(&other_words);
            rule.firm = if is_by_hand { again.firm } else { rule.firm.or(again.firm) };
            rule.likelihood = rule.likelihood.max(again.likelihood);
            rule.scope.user |= again.scope.user;
        });
    }

    /// The rule that already stands for the cited words, if one does.
    fn captured(&self, cited: &Citation, links: &[Link]) -> Result<Option<usize>, Refusal> {
        let is_new_here = |rule: &Rule| rule.sources.first().is_some_and(|one| one.is(cited.turn));
        let is_the_same = |rule: &Rule| {
            let is_a_target = links.iter().any(|link| link.rule == rule.id);
            let held_then = rule.ended.as_ref().is_none_or(|ending| !cited.is_after(ending.at))
                && rule.expires.is_none_or(|end| cited.turn.at < end);
            let says_the_same = rule.text == cited.rule.text
                && rule.scope.session.is_none()
                && rule.file().is_none()
                && !rule.dismissed;
            (cited.gave(rule) || (says_the_same && held_then))
                && (is_new_here(rule) || !is_a_target)
        };
        let matches = self.rules.iter().enumerate().filter(|(_, rule)| is_the_same(rule));
        let best = matches
            .rev()
            .max_by_key(|(_, rule)| (rule.text == cited.rule.text, rule.firm.is_some()));
        let Some((slot, rule)) = best else { return Ok(None) };
        // The judge reads a turn as of its own time, and will come to the one that ended the rule.
        let ended_in_a_turn = rule.ended.as_ref().is_some_and(|ending| ending.by.is_some());
        if rule.status == Status::Active || (ended_in_a_turn && *cited.reader == Reader::Judge) {
            Ok(Some(slot))
        } else {
            Err(Refusal::Ended(rule.id.clone()))
        }
    }

    /// Dismisses the other guesses within the cited words, for which `slot` now stands.
    pub(super) fn absorb_guesses(&mut self, cited: &Citation, slot: usize) {
        for guess in self.within(cited, slot) {
            if self.rules[guess].firm.is_none() {
                self.discard(guess, cited.rule.as_ending());
            }
        }
    }

    /// Merges into `slot` what the grammar made firm of a restatement. Either may have the check, so
    /// the twin counts as replaced.
    fn absorb_twins(&mut self, cited: &Citation, slot: usize) {
        for twin in self.within(cited, slot) {
            if self.rules[twin].is_firm_by_grammar() {
                self.unlink(twin, Relation::ConflictsWith, slot);
                self.merge(slot, &self.rules[twin].clone(), false);
                self.supersede(slot, twin, cited.rule.as_ending());
            }
        }
    }

    /// The active rules but `slot` that were said only once, within the cited words.
    fn within(&self, cited: &Citation, slot: usize) -> Vec<usize> {
        let is_within = |rule: &Rule| {
            rule.status == Status::Active
                && rule.sources == cited.rule.sources
                && cited.rule.text.contains(rule.text.trim_end_matches(['.', '!']))
        };
        (0..self.rules.len()).filter(|&one| one != slot && is_within(&self.rules[one])).collect()
    }

    /// A firm rule keeps its words, so further sentences of the quotation become its fragments.
    fn keep_other_sentences(&mut self, cited: &Citation, slot: usize) {
        let rule = self.rules[slot].clone();
        if rule.text == cited.rule.text || !cited.rule.text.contains(&rule.text) {
            return;
        }
        for sentence in capture::sentences(&cited.rule.text) {
            let has_it = |known: &Rule| {
                known.is_stated_in(cited.turn)
                    && !known.dismissed
                    && (known.text.contains(sentence) || is_most_of(&known.text, sentence))
            };
            if !self.rules.iter().any(has_it) {
                self.insert(Rule {
                    id: RuleId::derive([rule.id.as_str(), sentence]),
                    text: sentence.to_owned(),
                    scope: rule.scope.clone(),
                    links: vec![Link { relation: Relation::DependsOn, rule: rule.id.clone() }],
                    ..cited.rule.clone()
                });
            }
        }
    }
}

/// A smaller part of a sentence may lack what the rest of it names.
fn is_most_of(part: &str, sentence: &str) -> bool {
    sentence.contains(part) && part.len() * 4 >= sentence.len() * 3
}

/// `known` once a model has quoted it. A guess takes the extent of the quotation.
fn confirmed(known: &Rule, quoted: &Rule) -> Rule {
    let mut rule = known.clone();
    if rule.firm.is_none() {
        rule.firm = quoted.firm;
        rule.text.clone_from(&quoted.text);
        rule.scope = rule.scope.or(quoted.scope.clone());
        rule.starts = rule.starts.or(quoted.starts);
        rule.expires = rule.expires.or(quoted.expires);
    }
    for source in quoted.sources.iter().filter(|source| !known.sources.contains(source)) {
        let place = rule.sources.partition_point(|said| said.at <= source.at);
        rule.sources.insert(place, source.clone());
    }
    rule
}

/// How firmly a rule's own words were meant. A model may point at a restatement that says less.
fn weight_of_words(rule: &Rule) -> u8 {
    match rule.firm {
        Some(Firmness::User) => 3,
        Some(Firmness::Wording) => 1 + u8::from(Reading::of(&rule.text, "").has(Cue::Obliges)),
        _ => 0,
    }
}
