//! The grammars of rules that can be checked, one from each language's `checks.grammar`. The
//! `checks` crate matches them against a text. `VERSION` changes whenever they do.

use std::ops::RangeInclusive;

include!(concat!(env!("OUT_DIR"), "/grammars.rs"));

/// Patterns refer to each other and to their words by position, so the loader has nothing to relocate.
pub struct Grammar {
    letters: RangeInclusive<char>,
    /// The rules come first.
    patterns: &'static [Pattern],
    words: &'static str,
}

/// Where a text or a row of patterns starts and ends in its grammar.
#[derive(Clone, Copy)]
pub struct Stretch(u32, u32);

impl Grammar {
    pub fn pattern(&self, index: u32) -> Pattern {
        self.patterns[index as usize]
    }

    pub fn patterns(&self, Stretch(start, end): Stretch) -> &'static [Pattern] {
        &self.patterns[start as usize..end as usize]
    }

    pub fn text(&self, Stretch(start, end): Stretch) -> &'static str {
        &self.words[start as usize..end as usize]
    }

    /// Whether a text has letters of this language, and none of a third, outside its quotations.
    pub fn may_read(&self, text: &str) -> bool {
        let prose = || text.split(['`', '"']).step_by(2).flat_map(str::chars);
        let is_own = |c: char| self.letters.contains(&c.to_ascii_lowercase());
        prose().any(is_own) && prose().all(|c| c.is_ascii() || !c.is_alphabetic() || is_own(c))
    }
}

/// What a whole text can be read as. These are the first of each grammar's rules.
#[derive(Clone, Copy)]
pub enum Start {
    Rule,
    ByHand,
    Order,
    Exemption,
    Afterthought,
    Question,
    Intention,
    Mentions,
    Permit,
    Holds,
    Moves,
    Approval,
    AskingFirst,
}

#[derive(Clone, Copy)]
pub enum Pattern {
    Word(Stretch),
    /// A word with any short ending.
    Stem(Stretch),
    Rule(u32),
    Sequence(Stretch),
    Choice(Stretch),
    Optional(u32),
    Repeated(u32),
    Not(u32),
    /// Puts a fixed value in a slot.
    Set(Slot, Stretch),
    /// Puts a name from the text in a slot.
    Name(Option<Slot>, Term),
    /// Puts the text that a rule matches in a slot.
    Span(Slot, u32),
}

/// What a part of a sentence is to the check that it becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Clause,
    Deed,
    Deny,
    Command,
    Argument,
    Flag,
    /// A row of the table of what tools do.
    Act,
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
    /// What an agent asks leave for, or says that it will do.
    Request,
    /// The place or environment for which an order is given.
    Target,
    /// What a prompt does besides naming deeds, such as saying yes.
    Signal,
    Aside,
    /// Marks a name that is taken for something only because of where it stands.
    Guess,
}

/// A kind of name that a rule mentions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    /// What looks like a command after "use".
    Command,
    /// What looks like a command with no verb before it, which "make" and "find" do not.
    SureCommand,
    Subcommand,
    /// A name in lower case whose parts are joined by underscores.
    Compound,
    /// A file that an interpreter runs.
    Script,
    /// A program, a service or a kind of thing that commands work on.
    Resource,
    Flag,
    Path,
    Branch,
    Code,
    Library,
    Language,
    /// Anything between quotes or backticks.
    Quoted,
    /// A quoted text or one plain word.
    Name,
    /// A plain name in lower case, which could be a program.
    Unknown,
    /// What marks a message without quotes, like `[skip ci]` or `Reviewed-by`.
    Tag,
    /// A name with a capital letter.
    Proper,
    /// A name that a text begins with.
    Opening,
    /// A verb that gives no order, such as "pushed" or "pushes".
    Inflected,
    /// The smallest step through any text.
    Piece,
}
