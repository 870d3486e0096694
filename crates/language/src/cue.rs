//! The classes of words and phrases. They are the contract between the code and each language's data.

use std::ops::{BitOr, BitOrAssign};

use crate::Set;

/// What a phrase signals. Where a phrase has several cues, the earliest here stands for it in the
/// capture model, so a change of order needs `cargo xtask train`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// Before a colon, marks a rule: "remember".
    Marker,
    /// Holds from here on: "from now on".
    Standing,
    /// Admits no exception: "always", "never".
    Absolute,
    /// Names a recurring occasion: "whenever".
    Trigger,
    /// Names an occasion in the agent's own work: "before committing".
    Workflow,
    /// Limits a request to one conversation: "this session".
    Session,
    /// Limits a request to the work in hand: "for now", "yet".
    OneTurn,
    /// Asks for a rule to be written down: "add a rule".
    Enshrine,
    /// Recalls an earlier instruction: "I told you".
    Rebuke,
    /// Withdraws a rule: "forget that".
    Retracts,
    /// Forbids, at the start of a clause: "don't".
    Ban,
    /// Forbids, wherever it stands: "is off limits", "-지 마".
    Banned,
    /// "must", "should".
    Duty,
    /// "is fine", "may".
    Permit,
    /// "we went with".
    Decision,
    /// "house style", "by default".
    Convention,
    /// "make sure".
    Ensure,
    /// "I want you to".
    Wish,
    /// "I prefer".
    Preference,
    /// A question that is really an order: "can you".
    Request,
    /// "let's".
    Proposal,
    /// "maybe", "what if".
    Hedge,
    /// Thanks, greetings and idioms: "no problem".
    Social,
    /// Reports a fault: "crashes".
    Trouble,
    /// Attributes words to someone else: "says".
    Speech,
    /// "important".
    Stress,
    /// "instead of".
    Contrast,
    /// Bounds a quantity or a period: "at most", "until".
    Bound,
    /// "only".
    Only,
    /// "every", "anything".
    Universal,
    /// Opens a clause that qualifies another: "if", "before".
    Condition,
    /// Opens a sentence that qualifies the one before: "except", "same goes for".
    Sequel,
    /// Points to the sentence before, from anywhere: "in its place".
    Echo,
    /// Opens a question: "why".
    Asking,
    /// Closes a question, for languages that mark it on the verb.
    AskingEnding,
    /// A verb of one-off work: "fix".
    TaskVerb,
    /// A verb of manner: "use", "keep".
    MannerVerb,
    /// Any verb that gives an order at the start of a clause.
    Verb,
    /// Closes an order, for languages that put the verb last.
    OrderEnding,
    /// Says how things are done: "lives in".
    Custom,
    /// Adds nothing at the start of a sentence and is left out: "also", "ok".
    Opener,
    /// Adds nothing to the form of a sentence but is kept: "please".
    Softener,
    /// Joins two clauses: "and".
    Joint,
    /// Ends a clause that another follows, for languages that put the verb last.
    JointEnding,
    /// A number in words.
    Numeral,
    /// "not".
    Negation,
    /// Opens what is to be written down: "that", "saying".
    Dictation,
    /// "we".
    We,
    /// "I".
    Speaker,
    /// "you", "the agent".
    Addressee,
    /// "it", "them".
    Pronoun,
    /// "this", "here".
    Pointer,
    /// "the".
    Definite,
    /// "a".
    Indefinite,
    /// "is".
    Copula,
    /// "was", "-ed".
    Past,
    /// "will", "has".
    Auxiliary,
    /// "in", "-에".
    Preposition,
    /// Marks what a sentence is about: "-은".
    Topic,
    /// A kind of thing that rules govern: "commits", "names".
    Practice,
    /// A thing that one piece of work concerns: "button", "option".
    Particular,
    /// "-ing".
    Ongoing,
    /// "-s".
    Plural,
    /// In a heading, names things not to do: "anti-patterns".
    Taboo,
    /// In a heading, names what to do in place of a fault: "instead".
    Remedy,
    /// Speaks of rules without stating one: "guidelines", "style".
    Norms,
    /// Opens or points to a description: "overview", "see".
    Survey,
    /// A pronoun that can only be a subject, and so opens a clause: "I", "they're".
    Subject,
    /// A duty that is no mere advice: "must".
    Must,
    /// A decision that can only be about how things are done: "migrating to".
    Adopts,
    /// "use".
    Uses,
    /// "prefer".
    Favours,
    /// A verb that opens a question when its subject follows: "shouldn't".
    Inverts,
    /// "yes".
    Assent,
    /// Calls something a fault: "bug".
    Fault,
    /// All but the work in hand: "anything else".
    Remainder,
    /// A day or an hour: "tomorrow".
    Time,
    /// What the product does, or who uses it: "display", "users".
    Product,
    /// A kind of text: "prompt", "email".
    Writing,
    /// Asks for an opinion or an edit: "proofread", "make sense".
    Judging,
    /// A step of everyday work, which is ordered again and again: "commit".
    Step,
    /// Makes a noun stand for all of its kind that the agent writes: "your".
    Yours,
    /// "of".
    Partitive,
    /// Makes a passive, and is no copula: "get".
    Passive,
    /// May point at the text that follows: "this", "below".
    Presents,
    /// Where a rule may hold: "branch".
    Area,
    /// Opens an addition to the message: "by the way".
    Afterthought,
    /// After a last comma, asks for agreement: "right".
    Tag,
    /// A part of life away from the project: "lunch".
    Personal,
    /// Works on something, in whatever way: "touch".
    Meddles,
    /// Any other word of grammar.
    Function,

    // These only compare a sentence with earlier rules. `data/en/cues.txt` explains each.
    Filler,
    DropsNext,
    DropsPrevious,
    Moves,
    From,
    Toward,
    Change,
    Revokes,
    Excepts,
    Returns,
    Repeats,
    Adds,
    Depends,
    Prefix,
    Suffix,
    Floor,
    Ceiling,
    Purpose,
    Joins,
    Instead,
    Obliges,
    Asks,
    Excuses,
    Lately,
    Fronted,
    Habit,
    Stops,
    Invites,
    Relents,
    Beats,
    Leaves,
    Lapses,
    Final,
    Neglects,
    Adverb,
    Denies,
    Means,
    Place,
    Occasion,
    Awaits,
    Concludes,
    Supposes,
    Routine,
    Narrows,
    Starts,
    Resumes,
    Regrets,
    Tenure,
    Hence,
    Clears,
}

/// A set of cues.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cues(pub(crate) Set);

impl Cues {
    pub const NONE: Self = Self(Set::of(&[]));

    pub fn with(self, cue: Cue) -> Self {
        Self(self.0 | Set::of(&[cue as u8]))
    }

    pub fn has(self, cue: Cue) -> bool {
        self.0.has(cue as u8)
    }

    pub fn has_any(self, cues: &[Cue]) -> bool {
        cues.iter().any(|cue| self.has(*cue))
    }

    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// Whether they may withdraw a rule.
    pub fn release(self) -> bool {
        self.has_any(&[Cue::Retracts, Cue::Excuses, Cue::Revokes])
    }

    /// The number of each cue in the set, in the order of [`Cue`].
    pub fn numbers(self) -> impl Iterator<Item = u32> {
        self.0.iter().map(|number| number as u32)
    }
}

impl BitOr for Cues {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Cues {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
