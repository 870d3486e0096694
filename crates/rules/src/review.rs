//! Views of the registry for a person: what awaits a decision, and where a rule came from.

use jiff::Timestamp;

use crate::{Registry, Relation, Rule, RuleId, Status};

/// Something that only the user can decide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Review<'a> {
    /// Was this meant as a rule?
    Tentative(&'a Rule),
    /// Did the newer replace the older?
    Conflict { newer: &'a Rule, older: &'a Rule },
}

impl Review<'_> {
    /// A conflict matters if both of its sides are rules, and then more than either alone.
    fn likelihood(&self) -> f32 {
        match self {
            Self::Tentative(rule) => rule.likelihood,
            Self::Conflict { newer, older } => newer.confidence().min(older.confidence()) + 0.25,
        }
    }
}

/// A rule's place in the graph.
#[derive(Clone, Debug, PartialEq)]
pub struct Lineage<'a> {
    pub rule: &'a Rule,
    /// The versions that it replaced, the latest first.
    pub earlier: Vec<&'a Rule>,
    /// The versions that replaced it, the first first.
    pub later: Vec<&'a Rule>,
    /// The rules to which it is an exception.
    pub excepts: Vec<&'a Rule>,
    pub exceptions: Vec<&'a Rule>,
    pub depends_on: Vec<&'a Rule>,
    pub dependants: Vec<&'a Rule>,
    pub conflicts: Vec<&'a Rule>,
}

impl Registry {
    /// The tentative rules and open conflicts, likeliest first.
    pub fn review_queue(&self, now: Timestamp) -> Vec<Review<'_>> {
        let is_active = |rule: &&Rule| rule.status_at(now) == Status::Active;
        let mut queue = Vec::new();
        for rule in self.rules.iter().rev().filter(is_active) {
            let rivals = self.targets(rule, Relation::ConflictsWith).map(|slot| &self.rules[slot]);
            // A team's line holds no link, even if it came later.
            queue.extend(rivals.filter(is_active).map(|rival| {
                if rival.file().is_some() && rival.said_at() > rule.said_at() {
                    Review::Conflict { newer: rival, older: rule }
                } else {
                    Review::Conflict { newer: rule, older: rival }
                }
            }));
            queue.extend(rule.firm.is_none().then_some(Review::Tentative(rule)));
        }
        queue.sort_by(|one, other| other.likelihood().total_cmp(&one.likelihood()));
        queue
    }

    pub fn lineage(&self, id: &RuleId) -> Option<Lineage<'_>> {
        let slot = self.slot(id)?;
        let rule = &self.rules[slot];
        let rules = |slots: Vec<usize>| slots.into_iter().map(|slot| &self.rules[slot]).collect();
        Some(Lineage {
            rule,
            earlier: rules(
                self.reach(slot, |slot| self.targets(&self.rules[slot], Relation::Replaces)),
            ),
            later: rules(self.successors(slot)),
            excepts: rules(self.targets(rule, Relation::Excepts).collect()),
            exceptions: rules(self.linkers(rule, Relation::Excepts).collect()),
            depends_on: rules(self.targets(rule, Relation::DependsOn).collect()),
            dependants: rules(self.linkers(rule, Relation::DependsOn).collect()),
            conflicts: rules(self.rivals(rule).collect()),
        })
    }
}
