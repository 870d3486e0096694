//! The grammar as it applies to instruction files, where every directive is meant to last.

use std::ops::Range;

use super::clause::{Clause, Tagged};
use super::form::Form;
use super::grammar;
pub(crate) use super::message::fits_a_rule;
use throughline_language::Cue::*;
use throughline_language::Kind;

use super::model::log_odds;
use super::prose;

/// The log-odds at which the model alone makes a plain statement a rule: "Dates are stored in UTC".
const CONVINCING: f32 = 1.5;

/// The most words in a label such as "**Imports**:".
const LONGEST_LABEL: usize = 5;

/// What a heading, or a line that ends in a colon, says of the items under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lead {
    /// "Never", "Things to avoid".
    Forbids,
    /// "Instead:", "Good", which end a prohibition from further up.
    Redeems,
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
        read(text, |lead| {
            let cues = lead.cues();
            if cues.has(Remedy) {
                Self::Redeems
            } else if cues.has_any(&[Ban, Banned, Taboo]) {
                Self::Forbids
            } else if cues.has(Survey) && !cues.has_any(&[Convention, Norms]) {
                Self::Describes
            } else if grammar::is_condition(lead) || cues.has_any(&[Absolute, Duty, Permit]) {
                Self::Completes
            } else if cues.has_any(&[Convention, Norms, Stress]) {
                Self::Prescribes
            } else if lead.ends_with(':') && force(lead) >= Force::Order {
                Self::Completes
            } else {
                Self::Neutral
            }
        })
    }
}

/// How plainly a sentence tells its reader what to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Force {
    None,
    /// Only the model sees a rule in it: "Atomic commits".
    Implied,
    /// It says how things are done: "Tests live beside the code".
    Custom,
    /// "Run the linter."
    Order,
    /// "Never…", "…must…".
    Demand,
}

/// The stretches of a paragraph that have the `least` force, each with the sentences it needs.
pub(crate) fn directives(text: &str, least: Force) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut previous: Option<Range<usize>> = None;
    for span in prose::sentences(text).into_iter().filter(|span| fits_a_rule(&text[span.clone()])) {
        let (strength, leans_back) = read(&text[span.clone()], |sentence| {
            (
                force(sentence).max(after_label(sentence).map_or(Force::None, force)),
                grammar::leans_back(sentence),
            )
        });
        let before = previous.replace(span.clone());
        let needed = if leans_back { before } else { None };
        match (found.last_mut(), needed) {
            (Some(last), Some(needed)) if last.end == needed.end => last.end = span.end,
            (_, needed) if strength >= least => {
                found.push(needed.map_or(span.start, |before| before.start)..span.end);
            }
            _ => {}
        }
    }
    found
}

/// Whether `text` carries its own prohibition, and so needs none from its heading.
pub(crate) fn forbids(text: &str) -> bool {
    read(text, |clause| {
        grammar::head(clause).first_cues().has(Ban) || clause.last_cues().has(Banned)
    })
}

/// Whether `text` is nothing without the code or table after it: "Run the following:".
pub(crate) fn only_introduces(text: &str) -> bool {
    read(text, grammar::only_introduces)
}

/// Whether `text` is an entry of an inventory: "`src/api` - the HTTP handlers".
pub(crate) fn is_entry(text: &str) -> bool {
    read(text, |clause| match clause.after(&[]).words {
        [name, next, ..] => {
            name.kind == Kind::Code
                && (is_separator(next.kind) || matches!(next.kind, Kind::Mark('(' | ']')))
        }
        _ => true,
    })
}

/// The last sentence of `text`, up to its end.
pub(crate) fn last_sentence(text: &str) -> &str {
    prose::sentences(text).last().map_or(text, |span| &text[span.start..])
}

fn read<T>(text: &str, reader: impl FnOnce(Clause) -> T) -> T {
    reader(Tagged::new(text, 0..text.len()).clause())
}

fn force(clause: Clause) -> Force {
    let cues = clause.cues();
    let opening = grammar::head(clause);
    let is_label = opening.words.iter().skip(1).take(2).any(|word| is_separator(word.kind));
    let main = grammar::head(grammar::main_clause(clause));
    let points_elsewhere = (main.first_cues() | clause.last_cues()).has(Survey);
    let is_stressed = clause.after(&[]).first_cues().has(Stress);
    match Form::of(clause) {
        Form::Question => Force::None,
        Form::Ban | Form::Obligation => Force::Demand,
        _ if cues.has(Absolute) || is_stressed => Force::Demand,
        _ if is_label || points_elsewhere || clause.length() < 2 => Force::None,
        Form::Task | Form::Order | Form::Wish => Force::Order,
        _ if log_odds(clause) < CONVINCING => Force::None,
        _ if cues.has_any(&[Custom, Decision, Permit, Only, Convention]) => Force::Custom,
        _ => Force::Implied,
    }
}

fn after_label(clause: Clause) -> Option<Clause> {
    let separator =
        clause.words.iter().take(LONGEST_LABEL + 1).position(|word| is_separator(word.kind))?;
    Some(clause.split_at(separator + 1).1)
}

fn is_separator(kind: Kind) -> bool {
    matches!(kind, Kind::Mark(':' | '-' | '–' | '—' | '→'))
}
