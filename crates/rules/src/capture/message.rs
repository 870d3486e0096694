//! Reads a message as sentences, each with what its surroundings say about it.

use std::ops::Range;

use throughline_base::limits::RULE_CHARS;

use super::clause::{Clause, Tagged};
use super::form::Form;
use super::grammar;
use super::lasting::Reach;
use super::prose::{Passage, Role, passages};
use throughline_language::Cue::*;

/// A message with this many headings is a document: a plan, a spec or a report.
const HEADINGS_OF_A_DOCUMENT: usize = 2;

/// Only this many bytes at each end of a message are read. People type before and after what they paste.
const EACH_END: usize = 16 * 1024;

/// Where a sentence stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Setting {
    Chat,
    /// In a document, or in the midst of program output.
    Pasted,
    /// Under a line such as "Fix these:".
    Agenda,
    /// In a numbered list that nothing introduces, which answers the agent's questions.
    Answers,
    /// Under a line such as "Ground rules:".
    RuleList,
    /// Under a line that holds only `remember:`.
    Remembered,
    /// Under a line such as "Never:", which gives it its meaning.
    Governed,
}

/// One passage of prose.
pub(super) struct Line {
    pub(super) sentences: Vec<Tagged>,
    pub(super) setting: Setting,
    pub(super) role: Role,
    opens_paragraph: bool,
    /// Whether the passage before it is prose too, and not code or a log.
    follows_prose: bool,
}

/// The writer's own prose, without code, logs, quotations and text that is only handed over.
pub(super) fn lines(message: &str) -> Vec<Line> {
    let mut lines = prose_lines(message);
    mark_answers(&mut lines);
    leave_out_handed_over(message, &mut lines);
    lines
}

pub(crate) fn fits_a_rule(text: &str) -> bool {
    text.len() <= RULE_CHARS || text.chars().nth(RULE_CHARS).is_none()
}

fn prose_lines(message: &str) -> Vec<Line> {
    let passages = passages(message);
    let is_document =
        passages.iter().filter(|p| p.role == Role::Heading).count() >= HEADINGS_OF_A_DOCUMENT;
    let is_unread =
        |span: &Range<usize>| span.start > EACH_END && span.end + EACH_END < message.len();
    let mut lines = Vec::new();
    let mut general = Setting::Chat;
    let mut introduced = None;
    let mut follows_introduction = false;
    for (index, &Passage { ref span, role, opens_paragraph }) in passages.iter().enumerate() {
        if role == Role::Heading && is_document {
            general = Setting::Pasted;
        }
        let stays_under =
            |setting| role.is_item() || (setting != Setting::Governed && !opens_paragraph);
        introduced = introduced.filter(|&setting| follows_introduction || stays_under(setting));
        follows_introduction = false;
        if role == Role::Foreign {
            introduced = None;
            continue;
        }
        if is_unread(span) {
            // The lead of a list may be among what is skipped, so its items cannot stand alone.
            introduced = Some(Setting::Governed);
            continue;
        }
        let local = if is_amid_output(&passages, index) { Setting::Pasted } else { general };
        let setting = introduced.unwrap_or(local);
        let mut spans = passages[index].sentences(message);
        spans.retain(|span| !is_unread(span) && fits_a_rule(&message[span.clone()]));
        let sentences: Vec<_> = spans.into_iter().map(|span| Tagged::new(message, span)).collect();
        let Some(last) = sentences.last().map(Tagged::clause) else { continue };
        if local == Setting::Chat && (role == Role::Heading || last.ends_with(':')) {
            introduced = introduces(last);
            follows_introduction = true;
        }
        let follows_prose = passages[..index].last().is_some_and(|last| last.role != Role::Foreign);
        lines.push(Line { sentences, setting, role, opens_paragraph, follows_prose });
    }
    lines
}

fn is_amid_output(passages: &[Passage], index: usize) -> bool {
    let is_foreign = |passage: &Passage| passage.role == Role::Foreign;
    let follows =
        !passages[index].opens_paragraph && passages[..index].last().is_some_and(is_foreign);
    follows && passages.get(index + 1).is_some_and(|next| !next.opens_paragraph)
}

/// The setting of the lines under `lead`, if it gives them one.
fn introduces(lead: Clause) -> Option<Setting> {
    let cues = lead.cues();
    if grammar::after_marker(lead).is_some_and(|rest| rest.length() == 0) {
        Some(Setting::Remembered)
    } else if cues.has_any(&[Trouble, OneTurn, Session]) {
        Some(Setting::Pasted)
    } else if grammar::governs_a_list(lead) {
        Some(Setting::Governed)
    } else if cues.has_any(&[Standing, Enshrine])
        || (cues.has(Convention) && !matches!(Form::of(lead), Form::Task | Form::Question))
    {
        Some(Setting::RuleList)
    } else if cues.has(Norms) && lead.length() <= 3 {
        None
    } else {
        Some(Setting::Agenda)
    }
}

/// A list with no lead answers the agent if it takes numbers from its questions, or has a bare
/// "yes" in it. A list of nothing but rules does not.
fn mark_answers(lines: &mut [Line]) {
    let is_loose = |line: &Line| line.role.is_item() && line.setting == Setting::Chat;
    let items = || lines.iter().filter(|line| is_loose(line));
    let is_rule = |line: &Line| Reach::of(line.sentences[0].clause().tidy()) == Reach::Plain;
    let is_answer = |line: &Line| {
        line.role == Role::Numbered || line.sentences[0].clause().first_cues().has(Assent)
    };
    if items().any(is_answer) && !items().all(is_rule) {
        for line in lines.iter_mut().filter(|line| is_loose(line)) {
            line.setting = Setting::Answers;
        }
    }
}

/// Drops text that is there to be judged, edited or written. It follows the colon of the sentence
/// that hands it over, or else fills the other paragraphs. Past it, only `remember:` and a
/// paragraph that opens as an afterthought are the writer's own.
fn leave_out_handed_over(message: &str, lines: &mut Vec<Line>) {
    let Some((row, column)) = handover(lines) else { return };
    let lead = grammar::before_colon(lines[row].sentences[column].clause());
    let mut own = 0..=row;
    if let Some(span) = lead.span()
        && lead.ends_with(':')
    {
        lines[row].sentences.splice(column.., [Tagged::new(message, span)]);
    } else if row + 1 == lines.len() {
        own = lines.iter().rposition(|line| line.opens_paragraph).unwrap_or(0)..=row;
    }
    let mut rows = 0..;
    lines.retain(|line| {
        let opening = line.sentences[0].clause();
        rows.next().is_some_and(|index| own.contains(&index))
            || line.setting == Setting::Remembered
            || grammar::after_marker(opening).is_some()
            || (line.opens_paragraph && opening.first_cues().has(Afterthought))
    });
}

/// The line and the sentence that hand text over, if any do.
fn handover(lines: &[Line]) -> Option<(usize, usize)> {
    lines.iter().enumerate().find_map(|(row, line)| {
        if !matches!(line.setting, Setting::Chat | Setting::Pasted) {
            return None;
        }
        let leads_to_prose = row == 0 && lines.get(1).is_some_and(|next| next.follows_prose);
        let column = line.sentences.iter().position(|sentence| {
            let lead = grammar::before_colon(sentence.clause());
            let announces = grammar::presents(lead) || grammar::asks_about_text(lead);
            grammar::hands_over(lead)
                || (leads_to_prose && announces && Reach::of(lead.tidy()) < Reach::Implied)
        });
        Some((row, column?))
    })
}
