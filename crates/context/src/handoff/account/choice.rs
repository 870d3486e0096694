//! Choosing the passages that say most in the room that there is.

use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};

use super::{Form, Passage};
use crate::handoff::record::Record;
use crate::handoff::terms::{Term, names, terms};
use crate::message::estimate;

/// What was said, done and seen are hard to weigh against each other, so each has a first claim on
/// a share of the room. All compete for the rest.
const PROSE_SHARE: f64 = 0.5;
const CALLS_SHARE: f64 = 0.3;
const EXCERPTS_SHARE: f64 = 0.1;
/// The least weight of conclusions, reports and edits.
const WEIGHTY: f32 = 1.0;
/// Once a step has this many tokens (for a passage of weight 1), another passage counts half,
/// so that no step has all of its say before the others have had some.
const STEP_TOKENS: f32 = 300.0;
/// What a term is still worth each time that it has been shown.
const REPEAT: f32 = 0.3;
/// A text in which every term is new has one in about this many bytes.
const BYTES_A_TERM: f32 = 10.0;
/// What prose is worth, of its weight, if it only puts known terms together anew.
const RESTATED: f32 = 0.8;
/// Below this worth, a passage is left out even if there is room.
const LEAST_WORTH: f32 = 0.04;
/// After this many steps, being recent counts half as much.
const HALF_LIFE: f32 = 12.0;
/// What a reference costs.
const REFERENCE_TOKENS: u64 = 8;

/// The indexes of the chosen passages, in order. `shown` is the rest of the handoff.
pub(super) fn choose(
    record: &Record,
    passages: &[Passage],
    shown: &[&str],
    room: u64,
    overdraft: u64,
) -> Vec<usize> {
    let mut chooser = Chooser::new(record, passages, shown);
    // Of equal passages, the latest stands for all.
    let mut seen = HashSet::default();
    let offered = (0..passages.len()).rev().filter(|&at| passages[at].weight > 0.0);
    let offered = offered.filter(|&at| !chooser.with_needs(at).any(|it| passages[it].is_void));
    let offered: Vec<usize> = offered.filter(|&at| seen.insert(&passages[at].text)).collect();
    let of_form = |forms: &[Form]| -> Vec<usize> {
        offered.iter().copied().filter(|&at| forms.contains(&passages[at].form)).collect()
    };
    let part = |share: f64| (room as f64 * share) as u64;

    let mut spent = chooser.fill(&of_form(&[Form::Prose]), part(PROSE_SHARE));
    spent += chooser.fill(&of_form(&[Form::Heading, Form::Input, Form::Output]), part(CALLS_SHARE));
    let mut excerpts = of_form(&[Form::Excerpt]);
    excerpts.retain(|&at| passages[at].weight > 0.5);
    spent += chooser.fill(&excerpts, part(EXCERPTS_SHARE));
    let mut weighty = offered.clone();
    weighty.retain(|&at| passages[at].weight >= WEIGHTY);
    chooser.fill(&weighty, overdraft);
    chooser.fill(&offered, room.saturating_sub(spent));
    (0..passages.len()).filter(|&at| chooser.is_chosen[at]).collect()
}

struct Chooser<'a> {
    passages: &'a [Passage],
    /// The tokens chosen so far of each step.
    spent: Vec<u64>,
    /// What showing each term is now worth.
    values: Vec<f32>,
    /// Whether each term is a name that has not been shown.
    is_new_name: Vec<bool>,
    /// The distinct terms of each passage.
    terms: Vec<Vec<usize>>,
    is_chosen: Vec<bool>,
}

impl<'a> Chooser<'a> {
    fn new(record: &'a Record, passages: &'a [Passage], shown: &[&'a str]) -> Self {
        let in_use = names_in_use(record);
        let mut ids: HashMap<&str, usize> = HashMap::default();
        let (mut values, mut is_new_name) = (Vec::new(), Vec::new());
        let mut id = |term: Term<'a>| {
            *ids.entry(term.text).or_insert_with(|| {
                let used = in_use.get(term.text).copied().unwrap_or(0.0);
                values.push(if term.is_name { 1.5 + used.min(4.0) } else { 1.0 });
                is_new_name.push(term.is_name);
                values.len() - 1
            })
        };
        let mut distinct = |text: &'a str| {
            let mut found: Vec<usize> = terms(text).map(&mut id).collect();
            found.sort_unstable();
            found.dedup();
            found
        };
        let terms = passages.iter().map(|passage| distinct(&passage.text)).collect();
        let shown: Vec<_> = shown.iter().flat_map(|text| distinct(text)).collect();
        let (spent, is_chosen) = (vec![0; record.steps.len()], vec![false; passages.len()]);
        let mut chooser = Self { passages, spent, values, is_new_name, terms, is_chosen };
        shown.into_iter().for_each(|term| chooser.show(term));
        chooser
    }

    /// Takes the best of `offered` that fit in `room`, and returns what they cost.
    fn fill(&mut self, offered: &[usize], room: u64) -> u64 {
        let mut queue: BinaryHeap<_> = offered.iter().map(|&at| (self.priority(at), at)).collect();
        let mut left = room;
        while let Some((believed, at)) = queue.pop() {
            if self.is_chosen[at] || self.worth(at) < LEAST_WORTH {
                continue;
            }
            // A priority only ever falls, so it is enough to bring the best one up to date.
            let priority = self.priority(at);
            if priority < believed {
                queue.push((priority, at));
            } else if let Some(rest) = left.checked_sub(self.cost(at)) {
                self.spent[self.passages[at].step] += left - rest;
                left = rest;
                self.take(at);
            }
        }
        room - left
    }

    /// The bits of a positive float sort as the float does.
    fn priority(&self, at: usize) -> u32 {
        let Passage { step, weight, .. } = self.passages[at];
        let crowding = self.spent[step] as f32 / (STEP_TOKENS * weight * weight);
        (self.worth(at) / (1.0 + crowding)).to_bits()
    }

    /// The passage, and those that it needs and that are not chosen yet.
    fn with_needs(&self, at: usize) -> impl Iterator<Item = usize> {
        let chain = std::iter::successors(Some(at), |&at| self.passages[at].needs);
        chain.take_while(|&at| !self.is_chosen[at])
    }

    fn worth(&self, at: usize) -> f32 {
        let passage = &self.passages[at];
        if passage.form == Form::Excerpt && !self.terms[at].iter().any(|&it| self.is_new_name[it]) {
            return 0.0;
        }
        let news: f32 = self.terms[at].iter().map(|&term| self.values[term]).sum();
        let novelty = news * BYTES_A_TERM / (passage.text.len() as f32 + BYTES_A_TERM);
        // Prose is meant to be read through, so its choice leans less on its terms.
        let novelty = if passage.form == Form::Prose {
            RESTATED + novelty.min(0.8)
        } else {
            RESTATED / 4.0 + novelty.min(2.0)
        };
        let age = self.spent.len() - passage.step;
        passage.weight * novelty * (0.6 + 1.4 * recency(age))
    }

    fn cost(&self, at: usize) -> u64 {
        let cost = |passage: &Passage| match passage.form {
            Form::Heading => estimate(&passage.text) + REFERENCE_TOKENS,
            _ => estimate(&passage.text) + passage.text.lines().count() as u64 + 2,
        };
        self.with_needs(at).map(|at| cost(&self.passages[at])).sum()
    }

    fn take(&mut self, at: usize) {
        for at in self.with_needs(at).collect::<Vec<_>>() {
            self.is_chosen[at] = true;
            for term in std::mem::take(&mut self.terms[at]) {
                self.show(term);
            }
        }
    }

    fn show(&mut self, term: usize) {
        self.values[term] *= REPEAT;
        self.is_new_name[term] = false;
    }
}

/// From 1 for the last step down towards 0.
fn recency(age: usize) -> f32 {
    HALF_LIFE / (HALF_LIFE + age as f32)
}

/// The names that the agent has used itself, by how often and how lately.
fn names_in_use(record: &Record) -> HashMap<&str, f32> {
    let mut used: HashMap<&str, f32> = HashMap::default();
    for (age, step) in record.steps.iter().rev().take(super::DETAILED_STEPS).enumerate() {
        for name in record.agent_texts(step).flat_map(names).collect::<HashSet<_>>() {
            *used.entry(name).or_default() += 0.25 + 2.0 * recency(age);
        }
    }
    used
}
