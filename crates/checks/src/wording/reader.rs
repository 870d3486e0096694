//! Matches a grammar against a text, following all readings at once.

use std::rc::Rc;

use foldhash::HashMap;
use throughline_language::grammar::{Grammar, Pattern, Slot, Start};

use super::terms;
use crate::text::is_word_part;

/// The longest ending that a stem takes, as in "commit-ting".
const ENDING: usize = 4;

/// One way to read a stretch of the text.
#[derive(Clone, Debug)]
pub(super) struct Reading {
    pub(super) end: usize,
    pub(super) slots: Vec<(Slot, Rc<str>)>,
}

impl Reading {
    pub(super) fn signals(&self, signal: &str) -> bool {
        self.slots.iter().any(|(slot, value)| *slot == Slot::Signal && **value == *signal)
    }

    fn bare(end: usize) -> Self {
        Self { end, slots: Vec::new() }
    }

    fn of(end: usize, slot: Slot, value: &str) -> Self {
        Self { end, slots: vec![(slot, value.into())] }
    }

    fn then(&self, next: &Self) -> Self {
        Self { end: next.end, slots: [&self.slots[..], &next.slots[..]].concat() }
    }

    /// The better reading passes over less, guesses at fewer names, and forbids fewer things:
    /// in "never commit or push to main", both are done to main.
    fn cost(&self) -> [usize; 3] {
        let of = |wanted| self.slots.iter().filter(move |(slot, _)| *slot == wanted);
        [
            of(Slot::Aside).map(|(_, text)| text.len()).sum(),
            of(Slot::Argument).chain(of(Slot::Guess)).chain(of(Slot::Purpose)).count(),
            of(Slot::Deed).count(),
        ]
    }
}

/// Of the readings that end at one place, only the best is kept, or else the first.
fn keep(readings: &mut Vec<Reading>, new: Reading) {
    match readings.iter_mut().find(|reading| reading.end == new.end) {
        Some(rival) if new.cost() < rival.cost() => *rival = new,
        Some(_) => {}
        None => readings.push(new),
    }
}

fn may_open(grammar: &Grammar, pattern: Pattern, letter: u8) -> bool {
    match pattern {
        Pattern::Word(word) | Pattern::Stem(word) => grammar.text(word).as_bytes()[0] == letter,
        Pattern::Sequence(parts) => {
            grammar.patterns(parts).first().is_none_or(|first| may_open(grammar, *first, letter))
        }
        _ => true,
    }
}

pub(super) struct Reader<'a> {
    grammar: &'a Grammar,
    text: &'a str,
    known: HashMap<(u32, usize), Vec<Reading>>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(grammar: &'a Grammar, text: &'a str) -> Self {
        Self { grammar, text: text.trim_end(), known: HashMap::default() }
    }

    /// The reading of the whole text as a rule of the grammar.
    pub(super) fn whole(&mut self, start: Start) -> Option<Reading> {
        self.rule(start as u32, 0).into_iter().find(|reading| reading.end == self.text.len())
    }

    fn rule(&mut self, index: u32, at: usize) -> Vec<Reading> {
        if let Some(known) = self.known.get(&(index, at)) {
            return known.clone();
        }
        let readings = self.read(self.grammar.pattern(index), at);
        self.known.insert((index, at), readings.clone());
        readings
    }

    fn read(&mut self, pattern: Pattern, at: usize) -> Vec<Reading> {
        let grammar = self.grammar;
        match pattern {
            Pattern::Word(word) => {
                self.word(grammar.text(word), 0, at).map(Reading::bare).into_iter().collect()
            }
            Pattern::Stem(stem) => {
                self.word(grammar.text(stem), ENDING, at).map(Reading::bare).into_iter().collect()
            }
            Pattern::Rule(index) => self.rule(index, at),
            Pattern::Sequence(parts) => self.sequence(grammar.patterns(parts), at),
            Pattern::Choice(choices) => {
                let (mut readings, letter) = (Vec::new(), self.letter(at));
                for &choice in grammar.patterns(choices) {
                    if letter.is_none_or(|letter| may_open(grammar, choice, letter)) {
                        self.read(choice, at).into_iter().for_each(|new| keep(&mut readings, new));
                    }
                }
                readings
            }
            Pattern::Optional(inner) => {
                let mut readings = self.read(grammar.pattern(inner), at);
                keep(&mut readings, Reading::bare(at));
                readings
            }
            Pattern::Repeated(inner) => self.repeated(grammar.pattern(inner), at),
            Pattern::Not(inner) if self.read(grammar.pattern(inner), at).is_empty() => {
                vec![Reading::bare(at)]
            }
            Pattern::Not(_) => Vec::new(),
            Pattern::Set(slot, value) => vec![Reading::of(at, slot, grammar.text(value))],
            Pattern::Name(slot, term) => {
                let start = self.text.len() - self.text[at..].trim_start().len();
                let reading = |(length, value): (usize, String)| match slot {
                    Some(slot) => Reading::of(start + length, slot, &value),
                    None => Reading::bare(start + length),
                };
                terms::read(term, &self.text[..start], &self.text[start..])
                    .into_iter()
                    .map(reading)
                    .collect()
            }
            Pattern::Span(slot, index) => {
                let ends = self.rule(index, at).into_iter().map(|reading| reading.end);
                ends.map(|end| Reading::of(end, slot, self.text[at..end].trim())).collect()
            }
        }
    }

    fn sequence(&mut self, parts: &[Pattern], at: usize) -> Vec<Reading> {
        let Some((&first, rest)) = parts.split_first() else { return vec![Reading::bare(at)] };
        let mut readings = self.read(first, at);
        for &part in rest {
            if readings.is_empty() {
                break;
            }
            for so_far in std::mem::take(&mut readings) {
                for next in self.read(part, so_far.end) {
                    keep(&mut readings, so_far.then(&next));
                }
            }
        }
        readings
    }

    /// Readings are extended in the order of their ends, so each is final when its turn comes.
    fn repeated(&mut self, pattern: Pattern, at: usize) -> Vec<Reading> {
        let (mut done, mut open) = (Vec::new(), vec![Reading::bare(at)]);
        while let Some(nearest) = (0..open.len()).min_by_key(|index| open[*index].end) {
            let so_far = open.swap_remove(nearest);
            for next in self.read(pattern, so_far.end).iter().filter(|next| next.end > so_far.end) {
                keep(&mut open, so_far.then(next));
            }
            done.push(so_far);
        }
        done
    }

    /// The letter or digit that comes next, in lower case. It rules out most choices.
    fn letter(&self, at: usize) -> Option<u8> {
        let ([b' ', next, ..] | [next, ..]) = self.text.as_bytes()[at..] else { return None };
        next.is_ascii_alphanumeric().then(|| next.to_ascii_lowercase())
    }

    /// Where `word` ends, if it comes next. A hyphen between letters counts as a space.
    fn word(&self, word: &str, ending: usize, at: usize) -> Option<usize> {
        if self.letter(at).is_some_and(|letter| letter != word.as_bytes()[0]) {
            return None;
        }
        let mut rest = self.text[at..].trim_start();
        if self.text[..self.text.len() - rest.len()].ends_with(is_word_part) && word != "-" {
            rest = rest.strip_prefix('-').unwrap_or(rest);
        }
        let (head, tail) = rest.split_at_checked(word.len())?;
        if !head.eq_ignore_ascii_case(word) {
            return None;
        }
        let letters = tail.bytes().take(ending).take_while(u8::is_ascii_alphabetic).count();
        let tail = &tail[letters..];
        let runs_on = match word {
            "." | "-" | "--" => {
                tail.starts_with(|c: char| c.is_ascii_graphic() && !".\")".contains(c))
            }
            _ => word.ends_with(is_word_part) && tail.starts_with(is_word_part),
        };
        (!runs_on).then_some(self.text.len() - tail.len())
    }
}
