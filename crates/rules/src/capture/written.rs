//! The grammar as it applies to instruction files, where every directive is meant to last.

use std::ops::Range;

use super::clause::{Clause, Tagged};
use super::cue::Cue::*;
use super::features::features;
use super::grammar::{self, Form};
use super::prose;
use super::token::Kind;

pub(crate) use super::message::fits_a_rule;

/// The log-odds at which the model alone makes a plain statement a rule: "Dates are stored in UTC".
const CONVINCING: f32 = 2.0;

/// The most words in a label such as "**Imports**:".
const LONGEST_LABEL: usize = 5;

/// What a heading, or a line that ends in a colon, says of the items under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lead {
    /// "Never", "Things to avoid".
    Forbids,
    /// "Before committing", "Always:", "Prefer these libraries:".
    Completes,
    /// "Code style".
    Prescribes,
    /// "Architecture".
    Describes,
    Neutral,
}

impl Lead {
    pub(crate) fn of(text: &str) -> Self {
        let tagged = Tagged::new(text, 0..text.len());
        let lead = tagged.clause();
        let cues = lead.cues();
        let is_sentence = lead.ends_with(':') && lead.length() > 1;
        let qualifies = grammar::head(lead).first_cues().has_any(&[Condition, Trigger])
            || lead.last_cues().has(Condition);
        if cues.has_any(&[Ban, Banned, Taboo]) && !cues.has(Contrast) {
            Self::Forbids
        } else if cues.has(Survey) && !cues.has_any(&[Convention, Norms]) {
            Self::Describes
        } else if qualifies || cues.has_any(&[Absolute, Duty, Permit]) {
            Self::Completes
        } else if cues.has_any(&[Convention, Norms, Stress]) {
            Self::Prescribes
        } else if is_sentence && directs(lead) {
            Self::Completes
        } else {
            Self::Neutral
        }
    }
}

/// The stretches of a paragraph that tell the reader what to do, each with the sentences it needs.
pub(crate) fn directives(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut previous: Option<Range<usize>> = None;
    for span in prose::sentences(text).into_iter().filter(|span| fits_a_rule(&text[span.clone()])) {
        let tagged = Tagged::new(text, span.clone());
        let sentence = tagged.clause();
        let is_directive = directs(sentence) || after_label(sentence).is_some_and(directs);
        let needed = previous.replace(span.clone()).filter(|_| grammar::leans_back(sentence));
        match (found.last_mut(), needed) {
            (Some(last), Some(needed)) if last.end == needed.end => last.end = span.end,
            (_, needed) if is_directive => {
                found.push(needed.map_or(span.start, |before| before.start)..span.end);
            }
            _ => {}
        }
    }
    found
}

/// Whether `text` carries its own prohibition, and so needs none from its heading.
pub(crate) fn forbids(text: &str) -> bool {
    let tagged = Tagged::new(text, 0..text.len());
    let clause = tagged.clause();
    grammar::head(clause).first_cues().has(Ban) || clause.last_cues().has(Banned)
}

/// Whether `text` is nothing without the code or table after it: "Run the following:".
pub(crate) fn only_introduces(text: &str) -> bool {
    let tagged = Tagged::new(text, 0..text.len());
    let clause = tagged.clause();
    clause.ends_with(':')
        && !clause.has(Kind::Code)
        && (clause.length() <= LONGEST_LABEL || clause.cues().has(Pointer))
}

/// Whether `text` is an entry of an inventory: "`src/api` - the HTTP handlers".
pub(crate) fn is_entry(text: &str) -> bool {
    let tagged = Tagged::new(text, 0..text.len());
    let clause = tagged.clause().after(&[]);
    let names_a_thing = matches!(clause.words, [first, second, ..] if first.kind == Kind::Code && is_separator(second.kind));
    names_a_thing || clause.length() < 2
}

fn directs(clause: Clause) -> bool {
    let cues = clause.cues();
    let opening = grammar::head(clause);
    let is_label = opening.words.iter().skip(1).take(2).any(|word| is_separator(word.kind));
    match Form::of(clause) {
        Form::Question => false,
        Form::Ban | Form::Obligation | Form::Wish => true,
        Form::Task | Form::Order if !is_label && clause.length() > 1 => true,
        _ if cues.has(Absolute) => true,
        _ => clause.language.model.log_odds(&features(clause)) >= CONVINCING && !is_label,
    }
}

fn after_label(clause: Clause) -> Option<Clause> {
    let separator =
        clause.words.iter().take(LONGEST_LABEL + 1).position(|word| is_separator(word.kind))?;
    let (label, rest) = clause.split_at(separator + 1);
    // After a file name comes what the file does, in words that read like an order.
    (!label.has(Kind::Code) || rest.cues().has_any(&[Absolute, Ban, Banned, Duty])).then_some(rest)
}

fn is_separator(kind: Kind) -> bool {
    matches!(kind, Kind::Mark(':' | '-' | '–' | '—' | '→'))
}

/// The last sentence of `text`, up to its end.
pub(crate) fn last_sentence(text: &str) -> &str {
    prose::sentences(text).last().map_or(text, |span| &text[span.start..])
}
