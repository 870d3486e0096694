//! Judgements that end a rule, or take back an ending.

use super::{Citation, Details, Reader, Refusal};
use crate::{ChangeKind, Ending, Firmness, Link, Registry, Relation, Rule, Status, Turn};

impl Registry {
    pub(super) fn withdraw_rule(
        &mut self,
        cited: &Citation,
        slot: usize,
    ) -> Result<usize, Refusal> {
        let rule = &self.rules[slot];
        if rule.status != Status::Active {
            return Ok(slot);
        }
        cited.must_follow(rule)?;
        if rule.file().is_some() && !cited.reader.is_model() {
            // The file cannot be changed from here, so the words stay as the rule that overrides it.
            let words = Rule { firm: Some(Firmness::Wording), ..cited.rule.clone() };
            let personal = self.insert(words);
            self.relate_as(cited.reader, personal, Relation::Replaces, slot);
        } else if rule.file().is_some() || cited.reader.must_spare(rule) {
            let known =
                self.rules.iter().position(|known| known.id != rule.id && cited.gave(known));
            let objection =
                known.unwrap_or_else(|| self.insert(Rule { firm: None, ..cited.rule.clone() }));
            self.link(objection, Relation::ConflictsWith, slot);
        } else {
            self.end(slot, Status::Retired, cited.rule.as_ending());
        }
        Ok(slot)
    }

    pub(super) fn doubt(&mut self, cited: &Citation, slot: usize) -> Result<usize, Refusal> {
        let rule = &self.rules[slot];
        cited.must_follow(rule)?;
        if rule.status != Status::Active {
            return Err(Refusal::Ended(rule.id.clone()));
        }
        if rule.firm.is_some() {
            return Err(Refusal::Confirmed(rule.id.clone()));
        }
        self.update(slot, ChangeKind::Edited, |rule| {
            rule.doubted.get_or_insert_with(|| cited.turn.source());
        });
        Ok(slot)
    }

    /// Brings back an ended rule as a new version, so that the lineage stays a line.
    pub(super) fn revive(&mut self, cited: &Citation, slot: usize) -> Result<usize, Refusal> {
        let past = self.rules[slot].clone();
        if past.ended.as_ref().and_then(|ending| ending.by.as_ref()) == cited.rule.sources.first()
            && !past.dismissed
        {
            self.reinstate(slot);
            return Ok(slot);
        }
        let successors = self.successors(slot);
        let is_its_return = |rule: &Rule| rule.text == past.text && rule.is_stated_in(cited.turn);
        if let Some(&done) = successors.iter().find(|&&next| is_its_return(&self.rules[next])) {
            // The grammar brought back a guess, of which a model has since learned more.
            if cited.reader.is_model() && self.rules[done].firm.is_none() {
                self.update(done, ChangeKind::Confirmed, |rule| {
                    rule.firm = cited.rule.firm;
                    (rule.scope, rule.gloss, rule.keywords) =
                        (past.scope, past.gloss, past.keywords);
                });
            }
            return Ok(done);
        }
        if past.status_at(cited.turn.at) == Status::Active {
            return Ok(slot);
        }
        if past.ended.as_ref().is_some_and(|ending| !cited.is_after(ending.at)) {
            return Err(Refusal::NotLater(past.id));
        }
        let mut present = successors;
        present.retain(|&next| self.rules[next].status == Status::Active);
        present.retain(|&next| cited.must_follow(&self.rules[next]).is_ok());

        let firm_now = present.iter().find_map(|&next| self.rules[next].firm);
        let rule = Rule {
            id: cited.rule.id.clone(),
            status: Status::Active,
            firm: match cited.reader {
                Reader::Grammar(_) => past.firm.or(firm_now.and(Some(Firmness::Wording))),
                _ => cited.rule.firm,
            },
            expires: past.expires.filter(|end| *end > cited.turn.at),
            sources: [past.sources.as_slice(), &cited.rule.sources].concat(),
            links: vec![Link { relation: Relation::Replaces, rule: past.id.clone() }],
            ended: None,
            doubted: None,
            dismissed: false,
            overruled: None,
            ..past
        };
        let revived = self.insert(cited.detailed(rule, &Details::default())?);
        for next in present {
            self.relate_as(cited.reader, revived, Relation::Replaces, next);
        }
        if cited.reader.is_model() {
            self.absorb_guesses(cited, revived);
        }
        Ok(revived)
    }

    pub(super) fn dismiss(&mut self, turn: &Turn, slot: usize) -> Result<usize, Refusal> {
        let rule = &self.rules[slot];
        if rule.is_protected() {
            return Err(Refusal::Protected(rule.id.clone()));
        }
        if !rule.is_stated_in(turn) {
            return Err(Refusal::NotStatedThere(rule.id.clone()));
        }
        if rule.is_firm_by_model() {
            return Err(Refusal::Confirmed(rule.id.clone()));
        }
        if rule.status != Status::Retired {
            self.discard(slot, Ending { at: rule.said_at(), by: Some(turn.source()) });
        }
        Ok(slot)
    }

    /// Takes away what never was a rule, with all that it did to others.
    pub(crate) fn discard(&mut self, slot: usize, ending: Ending) {
        for replaced in self.replaced_by(slot) {
            self.reinstate(replaced);
        }
        let rule = &self.rules[slot];
        let dependants: Vec<_> = self.linkers(rule, Relation::DependsOn).collect();
        for dependant in dependants {
            self.unlink(dependant, Relation::DependsOn, slot);
        }
        let is_a_readers_word = ending.by.is_some();
        self.end(slot, Status::Retired, ending);
        self.update(slot, ChangeKind::Retired, |rule| {
            rule.dismissed = is_a_readers_word;
            rule.links.clear();
        });
    }

    /// The rules that `slot` itself ended, or is to end on the day that it starts.
    pub(super) fn replaced_by(&self, slot: usize) -> Vec<usize> {
        let rule = &self.rules[slot];
        let is_its_doing = |old: &Rule| match &old.ended {
            Some(ending) => ending.by.as_ref().is_some_and(|by| rule.sources.contains(by)),
            None => old.file().is_none(),
        };
        let replaced = self.targets(rule, Relation::Replaces);
        replaced.filter(|&old| is_its_doing(&self.rules[old])).collect()
    }

    /// Makes it as if a rule had never been ended or replaced.
    pub(super) fn reinstate(&mut self, slot: usize) {
        let old = self.rules[slot].clone();
        let successors: Vec<_> = self.linkers(&old, Relation::Replaces).collect();
        let gives_way = successors.iter().any(|&next| self.rules[next].starts == old.expires);
        for next in successors {
            self.unlink(next, Relation::Replaces, slot);
            let is_its_remainder = self.rules[next].sources == old.sources;
            if is_its_remainder && let Some(ending) = old.ended.clone() {
                self.discard(next, ending);
            }
        }
        self.update(slot, ChangeKind::Restored, |rule| {
            rule.status = Status::Active;
            rule.ended = None;
            if gives_way {
                rule.expires = None;
            }
        });
    }
}
