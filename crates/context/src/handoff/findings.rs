//! The agent's own findings: the paragraphs of its replies that are likeliest to hold one.

use std::collections::HashSet;

use super::archive::{Record, Step};
use super::quote;
use crate::message::estimate;
use crate::{Block, Role, ToolKind, table};

const FINDINGS: &str = include_str!("../../data/findings.txt");
const GUESSES: &str = include_str!("../../data/guesses.txt");
const PARAGRAPH_BYTES: usize = 600;
/// A shorter paragraph is a heading or a pleasantry.
const LEAST_BYTES: usize = 24;
/// Paragraphs further back than this many are not weighed, which bounds the work.
const MOST_WEIGHED: usize = 600;
const TITLE: &str = "The agent's own findings, oldest first";

struct Paragraph<'a> {
    step: usize,
    text: &'a str,
    /// Whether it is from a report: the end of a turn, or a subagent's answer.
    concludes: bool,
}

/// The section, and how many findings it has. `shown` is text that the handoff already has.
pub(super) fn write(
    record: &Record,
    steps: &[Step],
    shown: &str,
    past_rules: &[String],
    room: u64,
) -> (String, usize) {
    let paragraphs = paragraphs(record, steps);
    let mut seen = HashSet::new();
    let mut ranked: Vec<(f64, usize)> = (paragraphs.iter().enumerate().rev())
        .filter(|(_, paragraph)| seen.insert(paragraph.text))
        .filter(|(_, paragraph)| !past_rules.iter().any(|rule| paragraph.text.contains(rule)))
        .take(MOST_WEIGHED)
        .map(|(index, paragraph)| (paragraph.worth(steps.len()), index))
        .filter(|&(worth, _)| worth > 0.0)
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut left = room.saturating_sub(estimate(TITLE) + 4);
    let mut chosen = Vec::new();
    let shown: HashSet<&str> = shown.lines().filter_map(|line| line.strip_prefix("| ")).collect();
    for (_, index) in ranked {
        if paragraphs[index].text.lines().all(|line| shown.contains(line)) {
            continue;
        }
        let line = format!("- {}\n", quote::line(paragraphs[index].text, PARAGRAPH_BYTES));
        if let Some(rest) = left.checked_sub(estimate(&line)) {
            left = rest;
            chosen.push((index, line));
        }
    }
    chosen.sort();
    let body: String = chosen.iter().map(|(_, line)| line.as_str()).collect();
    (quote::section(TITLE, &body), chosen.len())
}

impl Paragraph<'_> {
    fn worth(&self, steps: usize) -> f64 {
        let start = &self.text[..self.text.floor_char_boundary(PARAGRAPH_BYTES)];
        let start = start.to_lowercase();
        if start.ends_with(['?', ':']) || table::opens(GUESSES, &start) {
            return 0.0;
        }
        let reports = table::mentions(FINDINGS, &start);
        let recency = (self.step + 1) as f64 / steps as f64;
        (2.0 * f64::from(reports) + f64::from(self.concludes)) * (0.4 + recency)
    }
}

fn paragraphs<'a>(record: &'a Record, steps: &'a [Step]) -> Vec<Paragraph<'a>> {
    let mut paragraphs = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let calls: Vec<_> =
            record.messages[step.range.clone()].iter().flat_map(|m| m.calls()).collect();
        let is_delegated =
            |id| calls.iter().any(|call| call.id == id && call.kind() == ToolKind::Delegate);
        for (role, block) in record.blocks(step) {
            let (text, concludes) = match block {
                Block::Text(text) if role == Role::Assistant => (text, calls.is_empty()),
                Block::Result(result) if is_delegated(result.call.as_str()) => {
                    (&result.text, false)
                }
                _ => continue,
            };
            let prose = text.split("```").step_by(2).flat_map(|prose| prose.split("\n\n"));
            let prose = prose.map(str::trim).filter(|text| text.len() >= LEAST_BYTES);
            paragraphs.extend(prose.map(|text| Paragraph { step: index, text, concludes }));
        }
    }
    paragraphs
}
