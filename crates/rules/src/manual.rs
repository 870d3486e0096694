//! Changes that a person, or an agent on their behalf, asks for outright.

use jiff::Timestamp;
use throughline_base::limits::RULE_CHARS;

use crate::verify::Heard;
use crate::wording::{self, Here};
use crate::{
    Change, ChangeKind, Ending, Firmness, Link, Place, Refusal, Registry, Relation, Rule, RuleId,
    Scope, Source, Status, Turn, Zone,
};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RuleError {
    #[error("there is no rule {0}")]
    Unknown(RuleId),
    #[error("a rule needs some text")]
    Empty,
    #[error("a rule is limited to {RULE_CHARS} characters, and this has {0}")]
    TooLong(usize),
    #[error("rule {id} stands in {path}, so it is changed by editing that file")]
    InFile { id: RuleId, path: String },
    #[error("rule {0} is no longer active")]
    Ended(RuleId),
    #[error("the rule would expire before it starts to hold")]
    NeverHolds,
    #[error("rule {0} would come to replace or depend on itself")]
    Cycle(RuleId),
    #[error(transparent)]
    Refused(#[from] Refusal),
}

/// A rule to add. The scope and dates that are left open are read from its wording.
#[derive(Clone, Debug)]
pub struct NewRule {
    pub text: String,
    pub source: Source,
    pub scope: Scope,
    pub starts: Option<Timestamp>,
    pub expires: Option<Timestamp>,
    pub priority: i8,
    /// A rule that it supersedes, and whose scope it takes if it has none of its own.
    pub replaces: Option<RuleId>,
    /// The branch that is checked out, which "this branch" refers to.
    pub branch: Option<String>,
}

impl NewRule {
    pub fn new(text: impl Into<String>, source: Source) -> Self {
        Self {
            text: text.into(),
            source,
            scope: Scope::default(),
            starts: None,
            expires: None,
            priority: 0,
            replaces: None,
            branch: None,
        }
    }
}

/// The parts of a rule to change. `Some(None)` clears a date.
#[derive(Clone, Debug, Default)]
pub struct Edit {
    pub text: Option<String>,
    pub scope: Option<Scope>,
    pub starts: Option<Option<Timestamp>>,
    pub expires: Option<Option<Timestamp>>,
    pub priority: Option<i8>,
    pub topics: Option<Vec<String>>,
    pub depends_on: Option<RuleId>,
}

/// The user's answer to a conflict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Settlement {
    /// The first rule supersedes the second.
    Replace,
    KeepBoth,
}

/// Each of these returns the change to the rule that it names first.
impl Registry {
    /// Adds a firm rule and verifies it against the others. One that restates a rule merges with it.
    pub fn add(&mut self, new: NewRule, zone: Zone) -> Result<Vec<Change>, RuleError> {
        let text = checked(&new.text)?;
        let replaced = new.replaces.as_ref().map(|id| self.active(id)).transpose()?;
        let here =
            Here { branch: new.branch.as_deref(), job: None, session: Some(&new.source.session) };
        let mut scope = new.scope.or(wording::scope(text, here));
        if let Some(replaced) = replaced
            && scope == Scope::default()
        {
            scope = self.rules[replaced].scope.clone();
        }
        let (said, period) = (new.source.at, wording::period(text, "", new.source.at, zone));
        let (starts, expires) = (new.starts.or(period.starts), new.expires.or(period.expires));
        if expires.is_some_and(|end| end <= starts.unwrap_or(said)) {
            return Err(RuleError::NeverHolds);
        }

        let turn = Turn::of(&new.source, text);
        let rule = Rule {
            firm: Some(Firmness::User),
            priority: new.priority,
            scope,
            starts,
            expires,
            ..Rule::new(text, new.source)
        };
        let ending = rule.as_ending();
        let slot = self
            .take_in(Heard { apart_from: new.replaces, ..Heard::new(rule, &turn, true, zone) })?;
        if let Some(replaced) = replaced {
            self.unlink(slot, Relation::ConflictsWith, replaced);
            self.supersede(slot, replaced, ending);
        }
        Ok(self.changes_to(slot))
    }

    /// Makes a rule firm. An agent's word does not take the place of a better reason.
    pub fn confirm(&mut self, id: &RuleId, firmness: Firmness) -> Result<Vec<Change>, RuleError> {
        let slot = self.personal(self.active(id)?)?;
        if self.rules[slot].firm.is_none() || firmness == Firmness::User {
            self.update(slot, ChangeKind::Confirmed, |rule| rule.firm = Some(firmness));
        }
        if firmness == Firmness::User {
            self.accept_overruling(slot);
        }
        Ok(self.changes())
    }

    /// Changes a rule in place, keeping its id and sources. New words are the user's own, and are
    /// read as if said `here`: for their scope and dates, and against the other rules.
    pub fn edit(
        &mut self,
        id: &RuleId,
        edit: Edit,
        here: &Place,
        zone: Zone,
    ) -> Result<Vec<Change>, RuleError> {
        let slot = self.personal(self.known(id)?)?;
        let mut old = self.rules[slot].clone();
        let text = edit.text.as_deref().map(checked).transpose()?.filter(|text| *text != old.text);
        if let Some(text) = text {
            old = reworded(old, text, here, zone);
        }
        let rule = Rule {
            scope: edit.scope.unwrap_or(old.scope),
            starts: edit.starts.unwrap_or(old.starts),
            expires: edit.expires.unwrap_or(old.expires),
            priority: edit.priority.unwrap_or(old.priority),
            topics: edit.topics.unwrap_or(old.topics),
            overruled: None,
            ..old
        };
        if rule.starts.zip(rule.expires).is_some_and(|(start, end)| end <= start) {
            return Err(RuleError::NeverHolds);
        }
        if let Some(premise) = &edit.depends_on
            && !self.link(slot, Relation::DependsOn, self.active(premise)?)
        {
            return Err(RuleError::Cycle(id.clone()));
        }
        self.update(slot, ChangeKind::Edited, |old| {
            *old = Rule { links: old.links.clone(), ..rule };
        });
        if text.is_some() {
            self.compare_again(slot, here.now, zone);
        }
        Ok(self.changes_to(slot))
    }

    /// Retiring a guess says that it was no rule, so what it had replaced comes back.
    pub fn retire(&mut self, id: &RuleId, now: Timestamp) -> Result<Vec<Change>, RuleError> {
        let slot = self.personal(self.known(id)?)?;
        let (rule, ending) = (&self.rules[slot], Ending { at: now, by: None });
        if rule.firm.is_none() && rule.status == Status::Active {
            self.discard(slot, ending);
        } else if rule.status != Status::Retired || rule.overruled.is_some() {
            self.end(slot, Status::Retired, ending);
        }
        Ok(self.changes_to(slot))
    }

    /// Makes a rule hold again. It is then in conflict with whatever had replaced it.
    pub fn restore(&mut self, id: &RuleId, now: Timestamp) -> Result<Vec<Change>, RuleError> {
        let slot = self.known(id)?;
        if self.rules[slot].overruled.is_some() {
            let exceptions = self.linkers(&self.rules[slot], Relation::Excepts);
            let by_model = exceptions.filter(|&other| self.rules[other].is_firm_by_model());
            for exception in by_model.collect::<Vec<_>>() {
                self.unlink(exception, Relation::Excepts, slot);
                self.link(exception, Relation::ConflictsWith, slot);
            }
        }
        self.update(slot, ChangeKind::Restored, |rule| {
            rule.status = Status::Active;
            rule.ended = None;
            rule.dismissed = false;
            rule.doubted = None;
            rule.is_current = true;
            if let Some(bounds) = rule.overruled.take() {
                rule.scope = bounds.scope;
                rule.starts = bounds.starts;
                rule.expires = bounds.expires;
            }
            rule.expires.take_if(|end| *end <= now);
        });
        let has_ended = |slot: usize| self.rules[slot].status_at(now) != Status::Active;
        let ended_premises: Vec<_> = self
            .targets(&self.rules[slot], Relation::DependsOn)
            .filter(|&slot| has_ended(slot))
            .collect();
        let successors: Vec<_> =
            self.successors(slot).into_iter().map(|slot| (slot, has_ended(slot))).collect();
        for premise in ended_premises {
            self.unlink(slot, Relation::DependsOn, premise);
        }
        for (successor, has_ended) in successors {
            self.unlink(successor, Relation::Replaces, slot);
            if !has_ended {
                self.link(successor, Relation::ConflictsWith, slot);
            }
        }
        Ok(self.changes())
    }

    /// Takes a model's word that a rule has ended, or holds less widely than it did.
    pub fn accept_verdict(&mut self, id: &RuleId) -> Result<Vec<Change>, RuleError> {
        self.update(self.known(id)?, ChangeKind::Linked, |rule| rule.overruled = None);
        Ok(self.changes())
    }

    /// Closes the conflict between two rules. One that the user picks over another is confirmed.
    pub fn settle(
        &mut self,
        first: &RuleId,
        second: &RuleId,
        settlement: Settlement,
        now: Timestamp,
    ) -> Result<Vec<Change>, RuleError> {
        let (winner, loser) = (self.active(first)?, self.active(second)?);
        let ending = Ending { at: now, by: None };
        match settlement {
            Settlement::KeepBoth => {}
            Settlement::Replace if self.rules[winner].file().is_some() => {
                self.end(self.personal(loser)?, Status::Retired, ending);
            }
            Settlement::Replace if !self.supersede(winner, loser, ending) => {
                return Err(RuleError::Cycle(first.clone()));
            }
            Settlement::Replace => {
                self.update(winner, ChangeKind::Confirmed, |rule| rule.firm = Some(Firmness::User));
            }
        }
        self.unlink(winner, Relation::ConflictsWith, loser);
        Ok(self.changes())
    }

    /// Takes a model's word for the bounds of a rule, and for what that rule sets aside.
    fn accept_overruling(&mut self, slot: usize) {
        let rule = &self.rules[slot];
        let set_aside = [Relation::Replaces, Relation::Excepts].map(|how| self.targets(rule, how));
        for settled in set_aside.into_iter().flatten().chain([slot]).collect::<Vec<_>>() {
            self.update(settled, ChangeKind::Linked, |rule| rule.overruled = None);
        }
    }

    /// Finds anew what a reworded rule contradicts. That ends nothing: the user settles it.
    fn compare_again(&mut self, slot: usize, now: Timestamp, zone: Zone) {
        let rule = self.rules[slot].clone();
        let (Status::Active, Some(source)) = (rule.status, rule.sources.last()) else {
            return;
        };
        for rival in self.rivals(&rule).collect::<Vec<_>>() {
            self.unlink(slot, Relation::ConflictsWith, rival);
        }
        for general in self.targets(&rule, Relation::Excepts).collect::<Vec<_>>() {
            self.unlink(slot, Relation::Excepts, general);
        }
        let turn = Turn { at: now, ..Turn::of(source, &rule.text) };
        let words = Rule { links: Vec::new(), ..rule.clone() };
        let heard = Heard { apart_from: Some(rule.id), ..Heard::new(words, &turn, true, zone) };
        for Link { relation, rule } in self.suggested_links(&heard) {
            let relation =
                if relation == Relation::Replaces { Relation::ConflictsWith } else { relation };
            if let Some(other) = self.slot(&rule) {
                self.link(slot, relation, other);
            }
        }
    }

    fn changes_to(&mut self, slot: usize) -> Vec<Change> {
        let mut changes = self.changes();
        changes.sort_by_key(|change| change.rule.id != self.rules[slot].id);
        changes
    }

    fn known(&self, id: &RuleId) -> Result<usize, RuleError> {
        self.slot(id).ok_or_else(|| RuleError::Unknown(id.clone()))
    }

    fn active(&self, id: &RuleId) -> Result<usize, RuleError> {
        let slot = self.known(id)?;
        if self.rules[slot].status == Status::Active {
            Ok(slot)
        } else {
            Err(RuleError::Ended(id.clone()))
        }
    }

    fn personal(&self, slot: usize) -> Result<usize, RuleError> {
        let rule = &self.rules[slot];
        rule.file().map_or(Ok(slot), |path| {
            Err(RuleError::InFile { id: rule.id.clone(), path: path.to_owned() })
        })
    }
}

/// `rule` in other words. Each bound follows the wording if that has changed it, and otherwise stays,
/// since it may have come from a flag.
fn reworded(rule: Rule, text: &str, here: &Place, zone: Zone) -> Rule {
    fn follow<T: PartialEq>(bound: T, was: &T, is: T) -> T {
        if *was == is { bound } else { is }
    }
    let Scope { user, paths, languages, branch, environment, job, session } = rule.scope;
    let context = Here {
        branch: branch.as_deref().or(here.branch.as_deref()),
        job: job.as_deref(),
        session: session.as_deref(),
    };
    let [was, is] = [rule.text.as_str(), text].map(|text| wording::scope(text, context));
    let scope = Scope {
        user: follow(user, &was.user, is.user),
        paths: follow(paths, &was.paths, is.paths),
        languages: follow(languages, &was.languages, is.languages),
        branch: follow(branch, &was.branch, is.branch),
        environment: follow(environment, &was.environment, is.environment),
        job: follow(job, &was.job, is.job),
        session: follow(session, &was.session, is.session),
    };
    // Both are read as of now, so that a "Friday" which stays is not taken for a new date.
    let [was, is] =
        [rule.text.as_str(), text].map(|text| wording::period(text, "", here.now, zone));
    Rule {
        text: text.to_owned(),
        firm: Some(Firmness::User),
        scope,
        starts: follow(rule.starts, &was.starts, is.starts),
        expires: follow(rule.expires, &was.expires, is.expires),
        context: String::new(),
        gloss: None,
        doubted: None,
        ..rule
    }
}

fn checked(text: &str) -> Result<&str, RuleError> {
    let text = text.trim();
    match text.chars().count() {
        0 => Err(RuleError::Empty),
        length if length > RULE_CHARS => Err(RuleError::TooLong(length)),
        _ => Ok(text),
    }
}
