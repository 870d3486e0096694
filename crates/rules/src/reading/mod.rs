//! What a sentence is about and what it asks for, in a form that can be compared with another.

mod claims;
mod phrasing;
mod role;
mod stance;

pub(crate) use claims::{Claim, Matter};
pub(crate) use role::Role;
pub(crate) use stance::Stance;

use throughline_language::lexicon::SUBJECT_GROUPS;
use throughline_language::list::grammar;
use throughline_language::{Cue, Cues, Pause, Set, Shape, Word, key, words};

use crate::Rule;

/// The weight from which a word is more than an everyday one.
const TELLING: f32 = 0.5;

#[derive(Clone, Debug, Default)]
pub(crate) struct Reading {
    /// The words that carry meaning, in order, each once.
    pub terms: Vec<Term>,
    pub claims: Vec<Claim>,
    pub cues: Cues,
    pub topics: Set,
    pub subjects: Set,
    /// The terms of the sentences around it.
    pub around: Vec<Term>,
    pub cues_around: Cues,
    pub values_around: Vec<u64>,
    /// It is worded as a request for one piece of work.
    pub is_request: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub id: u64,
    pub weight: f32,
    pub stance: Stance,
    pub role: Role,
    /// The telling word straight after it, which it only qualifies: "*Stripe* webhook".
    pub head: Option<u64>,
    pub topics: Set,
    pub is_name: bool,
    /// It is only a piece of a longer name or phrase.
    pub is_part: bool,
    /// It says where or for what the sentence holds: "for *tests*".
    pub is_purpose: bool,
    /// It follows "because", "as long as" or the like.
    pub is_premise: bool,
    /// The cues of its clause.
    pub clause: Cues,
    /// The number of its clause.
    pub position: usize,
}

impl Term {
    /// Whether its clause may withdraw something.
    pub(crate) fn is_released(&self) -> bool {
        self.clause.release()
    }

    /// Whether it comes up only in a complaint: "Sidekiq is too slow, so…".
    pub(crate) fn is_faulted(&self) -> bool {
        is_complaint(self.clause)
    }

    /// Whether it is all that something is done with: "schedule jobs with *cron*".
    pub(crate) fn is_a_tool(&self) -> bool {
        self.role == Role::Means && self.is_telling() && !self.is_part && self.head.is_none()
    }

    pub(crate) fn is_telling(&self) -> bool {
        self.weight >= TELLING
    }
}

impl Reading {
    pub(crate) fn of_rule(rule: &Rule) -> Self {
        match &rule.topics[..] {
            [] => Self::of(&rule.text, &rule.context),
            topics => Self::of(&rule.text, &format!("{}\n{}", rule.context, topics.join("\n"))),
        }
    }

    pub(crate) fn of(text: &str, context: &str) -> Self {
        let words = words_of(text);
        let stances = stance::stances(text, &words);
        let terms = terms(text, &words, &stances);
        let mut reading = Self {
            claims: claims::claims(text, &words, &stances),
            cues: cues(&words),
            topics: terms.iter().fold(Set::default(), |topics, term| topics | term.topics),
            subjects: claims::subjects_of(&words),
            terms,
            is_request: is_request(text, &words),
            ..Self::default()
        };
        if !context.is_empty() {
            reading.surround(context);
        }
        reading
    }

    fn surround(&mut self, context: &str) {
        let words = words_of(context);
        let stances = stance::stances(context, &words);
        self.around = terms(context, &words, &stances);
        self.values_around = claims::values(context, &words).map(|(_, _, value)| value).collect();
        self.cues_around = cues(&words);
        // A claim about a name that has no subject takes the first one in its context.
        let mut sentences =
            words.chunk_by(|_, next| next.pause != Pause::Stop).map(claims::subjects_of);
        let referred = sentences.find(|subjects| !subjects.is_empty()).unwrap_or_default();
        for claim in self.claims.iter_mut().filter(|claim| claim.subjects.is_empty()) {
            if claim.matter.is_in_a_name() {
                claim.subjects = referred;
            }
        }
    }

    pub(crate) fn has(&self, cue: Cue) -> bool {
        self.cues.has(cue)
    }

    /// Whether it or a sentence next to it has the cue.
    pub(crate) fn has_near(&self, cue: Cue) -> bool {
        (self.cues | self.cues_around).has(cue)
    }

    pub(crate) fn term(&self, id: u64) -> Option<&Term> {
        self.terms.iter().find(|term| term.id == id)
    }

    /// Its telling words, without their parts.
    pub(crate) fn main_terms(&self) -> impl Iterator<Item = &Term> {
        self.terms.iter().filter(|term| term.is_telling() && !term.is_part)
    }

    pub(crate) fn weight(&self) -> f32 {
        self.terms.iter().map(|term| term.weight).sum()
    }

    /// The values that it asks for.
    pub(crate) fn wanted(&self) -> impl DoubleEndedIterator<Item = &Claim> {
        self.claims.iter().filter(|claim| claim.stance == Stance::Wanted)
    }

    pub(crate) fn sets(&self, value: u64) -> bool {
        self.wanted().any(|claim| claim.value == value)
    }

    /// Whether it asks for this number of some unit.
    pub(crate) fn measures(&self, number: u64) -> bool {
        self.wanted().any(|claim| matches!(claim.matter, Matter::Measure(_, unit) if claim.value == key::chain(number, unit)))
    }

    pub(crate) fn drops_any(&self) -> bool {
        self.terms.iter().any(|term| term.stance == Stance::Dropped)
    }

    /// Whether it may withdraw a rule, or lift a ban.
    pub(crate) fn releases(&self) -> bool {
        self.cues.release()
            || self.has(Cue::Permit)
            || (self.has(Cue::Lately) && self.has(Cue::Banned))
    }

    /// Whether it says that things are different now.
    pub(crate) fn announces_change(&self) -> bool {
        self.has_near(Cue::Change) || self.has_near(Cue::Returns) || self.drops_any()
    }

    /// Whether it says that this was said before.
    pub(crate) fn complains(&self) -> bool {
        self.has_near(Cue::Rebuke) || (self.has_near(Cue::Repeats) && self.turns_down())
    }

    /// Whether it forbids or gives up anything.
    pub(crate) fn turns_down(&self) -> bool {
        self.terms.iter().any(|term| term.stance != Stance::Wanted)
    }

    /// Whether it is a ban, as opposed to an order that turns down an alternative.
    pub(crate) fn turns_down_first(&self) -> bool {
        self.main_terms().next().is_some_and(|term| term.stance != Stance::Wanted)
    }

    pub(crate) fn has_only_as_part(&self, id: u64) -> bool {
        self.term(id).is_some_and(|term| term.is_part)
    }

    /// Whether it forbids anything.
    pub(crate) fn forbids(&self) -> bool {
        self.terms.iter().any(|term| term.stance == Stance::Refused)
    }
}

/// Whether these name different members of one group: functions and classes, Go and Python.
pub(crate) fn are_apart(one: Set, other: Set) -> bool {
    SUBJECT_GROUPS
        .iter()
        .any(|&group| one.meets(group) && other.meets(group) && !(one & group).meets(other))
}

fn is_complaint(clause: Cues) -> bool {
    clause.has(Cue::Trouble) && !clause.has(Cue::Change)
}

fn words_of(text: &str) -> Vec<Word> {
    let mut words = words(text);
    phrasing::complete(text, &mut words);
    words
}

fn is_request(text: &str, words: &[Word]) -> bool {
    let spelled = |word: &Word| text[word.span.clone()].to_lowercase();
    let is_decision = |word: &Word| grammar::DECIDING.strip_prefix(&spelled(word)).is_some();
    let mut openings = words.iter().filter(|word| {
        word.has(Cue::Asks) || word.weight() > 0.0 || word.has(Cue::Obliges) || is_decision(word)
    });
    let is_order = |word: &Word| {
        word.has(Cue::Asks) && grammar::INFLECTIONS.strip_suffix(&spelled(word)).is_none()
    };
    let ending = text.trim_end_matches(|c: char| !c.is_alphanumeric());
    let is_verb_first = words.first_chunk().is_some_and(|[first, second]| {
        first.weight() > 0.0
            && second.pause == Pause::None
            && grammar::DETERMINERS.has(&spelled(second))
    });
    is_verb_first
        || openings.next().is_some_and(is_order)
        || grammar::REQUESTING.strip_suffix(ending).is_some()
}

fn cues(words: &[Word]) -> Cues {
    let is_idle = |word: &Word| {
        word.has(Cue::Filler) || (word.has(Cue::Fronted) && word.pause != Pause::None)
    };
    let meant = words.iter().filter(|word| !is_idle(word));
    meant.fold(Cues::NONE, |cues, word| cues | word.entry.cues | word.particle)
}

fn terms(text: &str, words: &[Word], stances: &[Stance]) -> Vec<Term> {
    let mut terms: Vec<Term> = Vec::with_capacity(words.len() / 2 + 1);
    let mut stances = stances.iter().copied().zip(role::roles(text, words));
    for (position, clause) in words.chunk_by(|_, next| next.pause == Pause::None).enumerate() {
        let cues = cues(clause);
        let (mut is_purpose, mut is_premise) = (false, false);
        for ((index, word), (stance, role)) in clause.iter().enumerate().zip(&mut stances) {
            is_purpose |= word.has(Cue::Purpose);
            is_premise |= word.has(Cue::Depends);
            let term = Term {
                id: word.entry.term,
                weight: word.weight(),
                stance,
                role,
                head: head(text, word, &clause[index + 1..]),
                position,
                topics: word.entry.topics,
                is_name: word.is_name(),
                is_part: word.shape == Shape::Part,
                is_purpose,
                is_premise,
                clause: cues,
            };
            // Of several mentions of a name, the one that drops it counts.
            let is_verdict = stance == Stance::Dropped && word.is_name();
            match terms.iter_mut().find(|known| known.id == term.id) {
                Some(known) if !term.is_part && (known.is_part || is_verdict) => *known = term,
                Some(known) => known.clause |= cues,
                None if term.weight > 0.0 => terms.push(term),
                None => {}
            }
        }
    }
    terms
}

fn head(text: &str, word: &Word, later: &[Word]) -> Option<u64> {
    let next = later.iter().find(|next| next.shape != Shape::Part)?;
    let is_adjacent = text.get(word.span.end..next.span.start) == Some(" ");
    let is_verb = || {
        let (own, other) = (&text[word.span.clone()], &text[next.span.clone()]);
        own.ends_with("ing")
            || other.ends_with("ed")
            || (!own.is_ascii() && grammar::CONNECTIVE.strip_suffix(own).is_some())
    };
    let is_noun = next.weight() >= TELLING && !next.has(Cue::Tenure);
    (is_adjacent && is_noun && !is_verb()).then_some(next.entry.term)
}
