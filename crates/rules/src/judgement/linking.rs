//! What a link between two rules may do, given who made it.

use super::Reader;
use crate::standing::may_displace;
use crate::{ChangeKind, Ending, Registry, Relation, Rule, Status};

impl Registry {
    /// Links a rule to an earlier one. Where it has no authority to set that aside, the two are in
    /// conflict, which the user settles.
    pub(crate) fn relate_as(
        &mut self,
        reader: &Reader,
        from: usize,
        relation: Relation,
        to: usize,
    ) {
        let (new, old) = (&self.rules[from], &self.rules[to]);
        let is_linked = self.targets(new, relation).any(|slot| slot == to);
        let relation = match relation {
            _ if is_linked || old.status != Status::Active => return,
            Relation::DependsOn if reader.must_spare(new) => return,
            Relation::Replaces | Relation::Excepts if reader.must_spare(old) => {
                Relation::ConflictsWith
            }
            Relation::Replaces if is_passing(new, old) => Relation::Excepts,
            Relation::Replaces if !may_displace(new, old) => Relation::ConflictsWith,
            Relation::Replaces if !reader.is_model() && !self.reading(from).releases() => {
                self.vetting.map_or(relation, |vet| vet(new, old))
            }
            relation => relation,
        };
        let ending = new.as_ending();
        if relation != Relation::ConflictsWith {
            self.unlink(from, Relation::ConflictsWith, to);
        }
        match relation {
            Relation::Replaces => _ = self.supersede(from, to, ending),
            _ => _ = self.link(from, relation, to),
        }
        // These links may lift a check, and leave the rule itself as it was.
        match relation {
            Relation::Excepts if reader.is_model() => self.overrule(to),
            Relation::DependsOn if reader.is_model() => self.overrule(from),
            _ => {}
        }
    }

    /// Records that one rule replaces another, unless that would close a cycle. One of the team's
    /// rules stays as it is, since its file may be read again: the link alone overrides it.
    pub(crate) fn supersede(&mut self, newer: usize, older: usize, ending: Ending) -> bool {
        let is_linked = self.link(newer, Relation::Replaces, older);
        let old = &self.rules[older];
        if is_linked && old.file().is_none() && old.status == Status::Active {
            match self.rules[newer].starts.filter(|start| *start > ending.at) {
                Some(start) => self.update(older, ChangeKind::Edited, |rule| {
                    rule.expires = Some(rule.expires.map_or(start, |end| end.min(start)));
                }),
                None => self.end(older, Status::Superseded, ending),
            }
        }
        is_linked
    }

    /// A rule that turns out to hold only for a while, or in one case, is an exception to what it
    /// had replaced.
    pub(crate) fn respect_new_bounds(&mut self, slot: usize) {
        for replaced in self.replaced_by(slot) {
            let (new, old) = (&self.rules[slot], &self.rules[replaced]);
            if old.status == Status::Superseded && is_passing(new, old) {
                self.reinstate(replaced);
                self.link(slot, Relation::Excepts, replaced);
            }
        }
    }

    /// Sees to it that what a model has just done lifts no check by itself, even through the links
    /// that the grammar had made.
    pub(super) fn safeguard_checks(&mut self, reader: &Reader) {
        for (slot, before) in self.touched() {
            let rule = self.rules[slot].clone();
            let is_changed = rule.status != before.status || rule.bounds() != before.bounds();
            if before.status == Status::Active && is_changed && has_a_persons_word(&before) {
                let bounds = before.overruled.clone().unwrap_or_else(|| before.bounds());
                self.update(slot, ChangeKind::Linked, |rule| rule.overruled = Some(bounds));
            }
            if is_changed && before.status == Status::Active {
                self.safeguard_dependants(reader, slot);
            }
            if rule.status == Status::Active && (is_changed || rule.firm != before.firm) {
                self.safeguard_excepted(reader, slot);
            }
        }
    }

    fn safeguard_dependants(&mut self, reader: &Reader, slot: usize) {
        for dependant in
            self.reach(slot, |slot| self.linkers(&self.rules[slot], Relation::DependsOn))
        {
            let rule = &self.rules[dependant];
            if !reader.must_spare(rule) {
                self.overrule(dependant);
                continue;
            }
            for premise in self.targets(rule, Relation::DependsOn).collect::<Vec<_>>() {
                self.unlink(dependant, Relation::DependsOn, premise);
            }
        }
    }

    fn safeguard_excepted(&mut self, reader: &Reader, slot: usize) {
        for relation in [Relation::Excepts, Relation::Replaces] {
            for other in self.targets(&self.rules[slot], relation).collect::<Vec<_>>() {
                let rule = &self.rules[other];
                if rule.status != Status::Active {
                    continue;
                }
                if reader.must_spare(rule) {
                    self.unlink(slot, relation, other);
                    self.link(slot, Relation::ConflictsWith, other);
                } else {
                    self.overrule(other);
                }
            }
        }
    }

    fn overrule(&mut self, slot: usize) {
        let rule = &self.rules[slot];
        if rule.status == Status::Active
            && has_a_persons_word(rule)
            && rule.file().is_none()
            && rule.overruled.is_none()
        {
            self.update(slot, ChangeKind::Linked, |rule| rule.overruled = Some(rule.bounds()));
        }
    }
}

fn has_a_persons_word(rule: &Rule) -> bool {
    rule.firm.is_some() && !rule.is_firm_by_model()
}

/// Whether `new` is for some conversation, branch, environment, job or period, and `old` is not.
fn is_passing(new: &Rule, old: &Rule) -> bool {
    let (own, theirs) = (&new.scope, &old.scope);
    let conditions = [
        (&own.session, &theirs.session),
        (&own.branch, &theirs.branch),
        (&own.environment, &theirs.environment),
        (&own.job, &theirs.job),
    ];
    conditions.into_iter().any(|(own, theirs)| own.is_some() && own != theirs)
        || new.expires.is_some() && old.expires.is_none()
}
