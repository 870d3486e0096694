//! Turns text into words that can be compared: stemmed, with identifiers split, Korean particles
//! stripped, and synonyms and phrases looked up.

mod korean;
mod split;

use std::ops::Range;

use crate::lexicon::{self, Class, Entry, Found};
use crate::{Cue, Cues, key};

pub const CURRENCY_SIGNS: [char; 5] = ['$', '€', '£', '¥', '₩'];

#[derive(Clone, Debug)]
pub struct Word {
    pub span: Range<usize>,
    pub entry: Entry,
    pub shape: Shape,
    /// The punctuation before it.
    pub pause: Pause,
    /// What its Korean particle says.
    pub particle: Cues,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Plain,
    /// Spelled as only a tool, a product or an identifier is.
    Name,
    /// Starts with a digit.
    Number,
    /// One of the words that make up the name or phrase before it.
    Part,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pause {
    None,
    Comma,
    Stop,
}

impl Word {
    pub fn has(&self, cue: Cue) -> bool {
        self.entry.cues.has(cue)
    }

    /// Whether it is one particular thing that a user might choose or give up.
    pub fn is_name(&self) -> bool {
        self.shape == Shape::Name || self.entry.families[0].is_some()
    }

    /// How much it says that two sentences both have this word.
    pub fn weight(&self) -> f32 {
        match (self.entry.class, self.shape) {
            (Class::Stop, _) | (_, Shape::Number) => 0.0,
            (Class::Common, Shape::Part) => 0.15,
            (Class::Common, _) => 0.3,
            (Class::Telling, Shape::Part) => 0.6,
            (Class::Telling, _) => 1.0,
        }
    }

    fn into_part(self) -> Self {
        let Entry { stem, term, class, topics, .. } = self.entry;
        let entry = Entry { term, topics, ..Entry::unlisted(stem, class) };
        Self { entry, shape: Shape::Part, pause: Pause::None, ..self }
    }
}

pub fn words(text: &str) -> Vec<Word> {
    let mut words = join_phrases(&split::split(text));
    // "stop adding" forbids, where "stop the server" does not.
    for index in 1..words.len() {
        let verb = text[words[index].span.clone()].split(' ').next().unwrap_or_default();
        if words[index - 1].has(Cue::Stops) && verb.ends_with("ing") {
            let ban = Cues::NONE.with(Cue::Negation);
            let neglects = words[index].has(Cue::Neglects);
            words[index - 1].entry.cues =
                if neglects { ban } else { ban.with(Cue::Revokes).with(Cue::Habit) };
            if neglects {
                words[index].entry.cues = Cues::NONE;
            }
        }
        if words[index].has(Cue::Final)
            && words.get(index + 1).is_some_and(|next| opens_an_object(text, next))
        {
            words[index].entry.cues = Cues::NONE;
        }
        // "The freeze is over" retracts a rule, where "the job is over" does not.
        if words[index - 1].has(Cue::Norms)
            && words[index].has(Cue::Lapses)
            && words[index].pause == Pause::None
        {
            words[index].entry.cues = words[index].entry.cues.with(Cue::Retracts);
        }
    }
    words
}

fn opens_an_object(text: &str, word: &Word) -> bool {
    const OPENERS: [&str; 8] = ["of", "by", "the", "a", "an", "its", "our", "their"];
    word.pause == Pause::None
        && (word.shape == Shape::Number || OPENERS.contains(&&text[word.span.clone()]))
}

/// The programming language that a word in lower case may name.
pub fn language_named(word: &str) -> Option<&'static str> {
    let listed = if word == "go" { "golang" } else { word };
    Some(lexicon::LANGUAGES[usize::from(lexicon::entry(key::hash(listed))?.language?)])
}

fn join_phrases(words: &[Word]) -> Vec<Word> {
    let mut joined = Vec::with_capacity(words.len() + 2);
    let mut rest = words;
    while let [first, ..] = rest {
        let (entry, length) = longest_phrase(rest).unwrap_or((first.entry, 1));
        let (phrase, last) = (&rest[..length], &rest[length - 1]);
        let span = first.span.start..last.span.end;
        joined.push(Word { span, entry, particle: last.particle, ..first.clone() });
        if length > 1 && entry.class != Class::Stop {
            // The words of a phrase keep their terms, but only the phrase tells its topics.
            joined.extend(phrase.iter().cloned().map(Word::into_part).map(|mut part| {
                part.entry.topics = part.entry.topics & entry.topics;
                part
            }));
        }
        rest = &rest[length..];
    }
    joined
}

fn longest_phrase(words: &[Word]) -> Option<(Entry, usize)> {
    let (mut key, mut longest) = (words.first()?.entry.stem, None);
    for (index, word) in words.iter().enumerate().skip(1) {
        if word.pause != Pause::None || word.shape == Shape::Part {
            break;
        }
        key = key::chain(key, word.entry.stem);
        match lexicon::find(key) {
            Some(Found::Entry(entry)) => longest = Some((*entry, index + 1)),
            Some(Found::PhraseStart) => {}
            None => break,
        }
    }
    longest
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(text: &str) -> Vec<u64> {
        let telling = words(text).into_iter().filter(|word| word.weight() > 0.0);
        telling.map(|word| word.entry.term).collect()
    }

    #[test]
    fn spellings_of_one_word_share_a_term() {
        for (one, other) in [
            ("migrations", "Migration"),
            ("frobnicating", "frobnicates"),
            ("Postgres", "PostgreSQL"),
            ("pull request", "PRs"),
            ("styled-components", "styled components"),
            ("테스트는", "tests"),
            ("pnpm으로", "pnpm"),
            ("나침반을", "나침반에서는"),
            ("user’s", "user"),
        ] {
            assert_eq!(terms(one)[0], terms(other)[0], "{one} and {other}");
        }
    }

    #[test]
    fn identifiers_paths_and_compounds_are_split() {
        for text in ["refundAmount", "refund_amount", "billing/refund.py", "환불금액을"] {
            assert!(terms(text).contains(&terms("refund")[0]), "{text}");
        }
    }

    #[test]
    fn words_that_only_share_a_stem_keep_their_own_topics() {
        assert!(!words("containers")[0].entry.topics.is_empty());
        assert!(words("containing")[0].entry.topics.is_empty());
    }
}
