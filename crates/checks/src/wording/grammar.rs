//! The grammars that `build/grammar.rs` compiles from `data/wording`, one for each language.

use std::ops::RangeInclusive;

use super::terms::Term;

pub(super) static GRAMMARS: &[Grammar] = {
    use Pattern::*;
    include!(concat!(env!("OUT_DIR"), "/grammars.rs"))
};

pub(super) struct Grammar {
    letters: RangeInclusive<char>,
    pub(super) rules: &'static [Pattern],
}

impl Grammar {
    /// Whether a text has letters of this language, and none of a third, outside its quotations.
    pub(super) fn may_read(&self, text: &str) -> bool {
        let prose = || text.split(['`', '"']).step_by(2).flat_map(str::chars);
        let is_own = |c: char| self.letters.contains(&c.to_ascii_lowercase());
        prose().any(is_own) && prose().all(|c| c.is_ascii() || !c.is_alphabetic() || is_own(c))
    }
}

/// What a whole text can be read as. These are the first of each grammar's rules.
#[derive(Clone, Copy)]
pub(super) enum Start {
    Rule,
    ByHand,
    Order,
    Exemption,
    Afterthought,
    Question,
    Mentions,
    Permit,
    Holds,
    Moves,
}

pub(super) enum Pattern {
    Word(&'static str),
    /// A word with any short ending.
    Stem(&'static str),
    Rule(usize),
    Sequence(&'static [Pattern]),
    Choice(&'static [Pattern]),
    Optional(&'static Pattern),
    Repeated(&'static Pattern),
    Not(&'static Pattern),
    /// Puts a fixed value in a slot.
    Set(Slot, &'static str),
    /// Puts a name from the text in a slot.
    Name(Option<Slot>, Term),
    /// Puts the text that a rule matches in a slot.
    Span(Slot, usize),
}

/// What a part of a sentence is to the check that it becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slot {
    Clause,
    Deed,
    Deny,
    Command,
    Argument,
    Flag,
    /// The verb of a command that is known by its verb and nouns, and those nouns.
    Verb,
    Noun,
    On,
    Branch,
    Path,
    Text,
    Code,
    Library,
    In,
    Language,
    Except,
    Instead,
    Passed,
    /// What the forbidden thing is not to be used for.
    Purpose,
    Needs,
    /// The user is to be asked.
    Ask,
    /// The ban is on text that is committed.
    Committed,
    /// A branch to which a permission does not reach.
    Withheld,
    /// Words that speak against what they name.
    Dismissed,
    /// What a prompt does besides naming deeds, such as saying yes.
    Signal,
    Aside,
    /// Marks a name that is taken for something only because of where it stands.
    Guess,
}
