//! The passages of what the agent and its subagents wrote.

use foldhash::HashSet;
use throughline_base::text::clip;
use throughline_language::list::conversation::{
    BACK_REFERENCES, DIAGNOSES, FINDINGS, GUESSES, HEDGES, INTENTIONS, RETRACTIONS,
};

use super::{Form, Passage, Passages};
use crate::handoff::terms::terms;

/// A longer list or table is offered in parts.
const PART_BYTES: usize = 900;
const LINE_BYTES: usize = 2_000;
/// A remark with fewer bytes is an exclamation.
const LEAST_BYTES: usize = 24;
/// How many passages back a retraction is taken to reach.
const RETRACTION_REACH: usize = 150;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Voice {
    /// The end of a turn, which the user's next words depend on.
    Proposal,
    /// Any other end of a turn.
    Conclusion,
    /// A subagent's answer.
    Report,
    /// What the agent said as it changed a file.
    Caption,
    /// What it said between other calls.
    Remark,
}

#[derive(Default)]
struct Paragraph {
    text: String,
    code_bytes: usize,
    /// Whether it goes on with the list or table of the paragraph before.
    is_continued: bool,
    opens_section: bool,
}

pub(super) fn offer(passages: &mut Passages, heading: &str, text: &str, voice: Voice) {
    // Loops without tool calling have the agent label its words.
    let paragraphs = paragraphs(text.trim_start().trim_start_matches("THOUGHT:").trim_start());
    let (mut heading_at, mut section) = (None, None);
    let count = paragraphs.len();
    for (index, mut paragraph) in paragraphs.into_iter().enumerate() {
        if voice != Voice::Caption && paragraph.code_bytes == 0 {
            paragraph.text = without_intentions(&paragraph.text);
        }
        if paragraph.text.is_empty() {
            continue;
        }
        let lower = paragraph.text.to_lowercase();
        let opening = lower.trim_start_matches(|c: char| !c.is_alphanumeric());
        let refers_back = paragraph.is_continued || BACK_REFERENCES.opens(opening);
        let previous = heading_at.map(|_| passages.all.len() - 1);
        let heading_at = *heading_at.get_or_insert_with(|| {
            let cause =
                if refers_back && voice == Voice::Remark { passages.last_call } else { None };
            passages.add(Form::Heading, heading.to_owned(), 0.0, cause)
        });
        let needs = match previous {
            Some(previous) if refers_back => previous,
            _ if paragraph.opens_section => heading_at,
            _ => section.unwrap_or(heading_at),
        };
        let mut weight = weight(&paragraph, opening, voice, index == 0, index + 1 == count);
        // A train of thought is not worth its whole length for its last remark.
        if voice == Voice::Remark && needs != heading_at {
            weight = weight.min(passages.all[needs].weight * 1.5);
        }
        let at = passages.add(Form::Prose, paragraph.text, weight, Some(needs));
        if paragraph.opens_section {
            section = Some(at);
        }
    }
}

fn weight(paragraph: &Paragraph, lower: &str, voice: Voice, is_first: bool, is_last: bool) -> f32 {
    let is_code = paragraph.code_bytes * 3 > paragraph.text.len() * 2;
    let reports = || [DIAGNOSES, FINDINGS, RETRACTIONS].iter().any(|it| it.is_mentioned_in(lower));
    match voice {
        Voice::Proposal if is_last => 1.8,
        Voice::Proposal | Voice::Conclusion | Voice::Report if is_code => 0.7,
        Voice::Proposal | Voice::Conclusion | Voice::Report if is_first => 1.8,
        Voice::Report => 1.5,
        Voice::Conclusion if is_last && lower.ends_with('?') => 0.8,
        Voice::Proposal | Voice::Conclusion => 1.2,
        _ if is_code => 0.25,
        _ if paragraph.text.len() < LEAST_BYTES => 0.0,
        _ if GUESSES.opens(lower) || lower.ends_with('?') => 0.1,
        // The first paragraph says what the last result showed, and the last what follows from it.
        _ if is_first && reports() => 1.3,
        Voice::Remark if lower.starts_with("now ") && !reports() => 0.3,
        _ if is_first => 0.85,
        _ if HEDGES.is_mentioned_in(lower) => 0.2,
        _ if reports() => 0.9,
        _ if is_last => 0.55,
        _ => 0.35,
    }
}

/// Paragraphs, with each heading or lead-in joined to what it introduces, and no decoration.
fn paragraphs(text: &str) -> Vec<Paragraph> {
    let (mut done, mut open) = (Vec::new(), Paragraph::default());
    let (mut in_code, mut introduces) = (false, false);
    for line in text.lines().map(str::trim_end) {
        let is_fence = line.trim_start().starts_with("```");
        let is_break = line.is_empty() && !in_code && !introduces;
        let is_full = open.text.len() > PART_BYTES && !is_fence;
        if (is_break || is_full) && !open.text.is_empty() {
            done.push(std::mem::replace(
                &mut open,
                Paragraph { is_continued: !is_break, ..Paragraph::default() },
            ));
        }
        in_code ^= is_fence;
        let is_decoration = !line.contains(char::is_alphanumeric) || line.contains("────────");
        if line.is_empty() || is_decoration && !in_code && !is_fence {
            open.is_continued &= !is_break;
            continue;
        }
        let line = clip(line, LINE_BYTES);
        open.code_bytes += if in_code || is_fence { line.len() + 1 } else { 0 };
        open.text.extend([if open.text.is_empty() { "" } else { "\n" }, &line]);
        let is_title = line.starts_with('#')
            || line.starts_with("**") && line.ends_with("**") && line.len() < 120;
        open.opens_section |= is_title && !in_code && open.text.len() == line.len();
        introduces = !in_code && (is_title || line.trim_end_matches('*').ends_with(':'));
    }
    done.extend((!open.text.is_empty()).then_some(open));
    done
}

/// The paragraph without the sentences at its ends that only announce a step.
fn without_intentions(paragraph: &str) -> String {
    let mut sentences = Vec::new();
    let mut start = 0;
    for (at, _) in paragraph.match_indices([' ', '\n']) {
        if paragraph[..at].ends_with(['.', '!', '?', '…']) {
            sentences.push(&paragraph[start..=at]);
            start = at + 1;
        }
    }
    sentences.push(&paragraph[start..]);
    let says_something = |sentence: &&str| {
        let lower = sentence.trim().to_lowercase().replace('’', "'");
        !INTENTIONS.opens(&lower)
            || lower.contains('\n')
            || lower.contains("because")
            || DIAGNOSES.is_mentioned_in(&lower)
    };
    let first = sentences.iter().position(says_something).unwrap_or(sentences.len());
    let end = sentences.iter().rposition(says_something).map_or(first, |last| last + 1);
    sentences[first..end].concat().trim_end().to_owned()
}

/// Leaves out what the agent later took back.
pub(super) fn drop_overturned(passages: &mut [Passage]) {
    let lower: Vec<(usize, String)> = (passages.iter().enumerate())
        .filter(|(_, passage)| passage.form == Form::Prose)
        .map(|(at, passage)| (at, passage.text.to_lowercase()))
        .collect();
    for (nth, (at, retraction)) in lower.iter().enumerate() {
        if !RETRACTIONS.is_mentioned_in(retraction) {
            continue;
        }
        let (subject, step) = (subject_of(retraction), passages[*at].step);
        let mut is_last_diagnosis = true;
        for (earlier, claim) in lower[..nth].iter().rev().take(RETRACTION_REACH) {
            if passages[*earlier].step == step || RETRACTIONS.is_mentioned_in(claim) {
                continue;
            }
            let theirs = subject_of(claim);
            let shared = theirs.intersection(&subject).count();
            let is_overturned = if DIAGNOSES.is_mentioned_in(claim) {
                let was_last = std::mem::take(&mut is_last_diagnosis);
                shared > 0 && (was_last || shared * 3 >= theirs.len())
            } else {
                shared >= 3 && shared * 2 >= subject.len()
            };
            passages[*earlier].is_void |= is_overturned;
        }
    }
}

/// Short words are mostly grammar.
fn subject_of(lower: &str) -> HashSet<&str> {
    terms(lower).map(|term| term.text).filter(|word| word.len() > 4).collect()
}
