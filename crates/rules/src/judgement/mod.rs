//! What a reader makes of a turn, and the one way in which that changes the registry.
//!
//! The grammar, the judge and an agent all return [`Judgement`]s. [`Registry::apply`] checks that
//! each rests on the user's own words, and that its reader has the authority for it.

mod citation;
mod ending;
mod linking;
mod quotation;
mod stating;

use jiff::Timestamp;
use throughline_base::limits::RULE_CHARS;

use crate::{Change, Link, Registry, Rule, RuleId, Scope, Turn, Zone};
use citation::Citation;
pub use quotation::quotation;

/// One thing that some words of a turn do.
#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    pub reader: Reader,
    /// The user's words, as they stand in the turn.
    pub quote: String,
    pub act: Act,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reader {
    Grammar(Impression),
    /// The agent that the user is talking to.
    Agent,
    /// The user's own model, which reads turns afterwards.
    Judge,
}

/// What the grammar knows of some words besides what they do.
#[derive(Clone, Debug, PartialEq)]
pub struct Impression {
    /// The words as a rule, with how sure it is of that.
    pub(crate) rule: Box<Rule>,
    /// They are being said now, which is later than every rule even if the clock has gone back.
    pub(crate) is_live: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Act {
    /// The words state a rule. One that was captured from them already is used, and not twinned.
    /// A fragment depends on the rule that it completes.
    State { details: Details, links: Vec<Link> },
    /// The words say a rule again.
    Restate { rule: RuleId },
    /// The words say where or when a rule holds, or what it means.
    Amend { rule: RuleId, details: Details },
    /// The words withdraw a rule.
    End { rule: RuleId },
    /// The words may withdraw a guess, so it stays out of briefs until it is said again.
    Doubt { rule: RuleId },
    /// The words bring a rule back, in place of what replaced it. If they are in the very turn that
    /// ended it, that turn was misread and the rule never ended.
    Revive { rule: RuleId },
    /// What the grammar took from this turn is no rule, so what it replaced comes back. The rule is
    /// its own quotation.
    Dismiss { rule: RuleId },
}

/// What is left out stays as it is, or for a new rule as its wording says.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Details {
    pub scope: Option<Scope>,
    pub starts: Option<Timestamp>,
    pub expires: Option<Timestamp>,
    /// It stays in the conversation in which it was said.
    pub for_this_task: bool,
    /// What a quotation means that cannot stand alone.
    pub gloss: Option<String>,
    /// Words that a task which needs the rule would contain.
    pub keywords: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// The rule that the judgement made, or else the one that it names.
    pub rule: RuleId,
    pub changes: Vec<Change>,
}

/// Why a judgement was not applied.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("no person typed that prompt")]
    NotTyped,
    #[error("the quotation is not among the user's own words in that prompt")]
    NotQuoted,
    #[error("a rule is limited to {RULE_CHARS} characters, and the quotation has {0}")]
    TooLong(usize),
    #[error("there is no rule {0}")]
    Unknown(RuleId),
    #[error("the quotation is not later than rule {0}")]
    NotLater(RuleId),
    #[error("rule {0} was not stated in that prompt")]
    NotStatedThere(RuleId),
    #[error("rule {0} has been withdrawn or replaced")]
    Ended(RuleId),
    #[error("rule {0} was set by hand or stands in a file, so only the user can change it")]
    Protected(RuleId),
    #[error("rule {0} was confirmed, so only a prompt or the user can end it")]
    Confirmed(RuleId),
    #[error("the wording leaves too much doubt")]
    Unsure,
    #[error("the rule would expire before it starts to hold")]
    NeverHolds,
    #[error("rule {0} would come to replace or depend on itself")]
    Cycle(RuleId),
}

impl Registry {
    /// Validates a judgement on `turn` and applies it. A refusal changes nothing, and neither does
    /// the same judgement a second time.
    ///
    /// It takes effect at the time of the turn, whatever has been heard since.
    pub fn apply(
        &mut self,
        judgement: &Judgement,
        turn: &Turn,
        zone: Zone,
    ) -> Result<Outcome, Refusal> {
        let slot = self.enact(judgement, turn, zone)?;
        if judgement.reader.is_model() {
            self.safeguard_checks(&judgement.reader);
        }
        Ok(Outcome { rule: self.rules[slot].id.clone(), changes: self.changes() })
    }

    /// Applies a judgement as part of the operation under way, and says which rule it concerned.
    pub(crate) fn enact(
        &mut self,
        Judgement { reader, quote, act }: &Judgement,
        turn: &Turn,
        zone: Zone,
    ) -> Result<usize, Refusal> {
        let cite = || Citation::new(reader, quote, turn, zone);
        match act {
            Act::State { details, links } => self.state(&cite()?, details, links),
            Act::Restate { rule } => self.restate(&cite()?, self.named(rule)?),
            Act::Amend { rule, details } => self.amend(&cite()?, self.named(rule)?, details),
            Act::End { rule } => self.withdraw_rule(&cite()?, self.named(rule)?),
            Act::Doubt { rule } => self.doubt(&cite()?, self.named(rule)?),
            Act::Revive { rule } => self.revive(&cite()?, self.named(rule)?),
            Act::Dismiss { rule } => self.dismiss(turn, self.named(rule)?),
        }
    }

    fn named(&self, id: &RuleId) -> Result<usize, Refusal> {
        self.slot(id).ok_or_else(|| Refusal::Unknown(id.clone()))
    }
}

impl Reader {
    /// Whether `rule` is beyond this reader's reach.
    fn must_spare(&self, rule: &Rule) -> bool {
        *self == Self::Judge && rule.is_protected()
    }

    fn is_model(&self) -> bool {
        !matches!(self, Self::Grammar(_))
    }
}
