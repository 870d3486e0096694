//! Reads a message as sentences, each with what its surroundings say about it.

use std::ops::Range;

use throughline_base::limits::RULE_CHARS;
use throughline_language::Cue::*;

use super::clause::{Clause, Tagged};
use super::form::Form;
use super::grammar;
use super::lasting::Reach;
use super::prose::{Passage, Role, passages};
use super::rating::seems_a_rule;

/// A message with this many headings is a document: a plan, a spec or a report.
const HEADINGS_OF_A_DOCUMENT: usize = 2;

/// Only this many bytes at each end of a message are read. People type before and after what they paste.
const EACH_END: usize = 16 * 1024;

/// Where a sentence stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Setting {
    Chat,
    /// In a document or in the midst of program output, or else perhaps handed over.
    Pasted,
    /// There to be judged, edited or written.
    HandedOver,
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
    mark_handed_over(message, &mut lines);
    lines.retain(|line| line.setting != Setting::HandedOver);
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

/// Marks text that is there to be judged, edited or written. It follows the colon of the sentence
/// that hands it over, or else fills the other paragraphs.
fn mark_handed_over(message: &str, lines: &mut Vec<Line>) {
    let Some((row, column, setting)) = handover(lines) else { return };
    let sentence = &lines[row].sentences[column];
    let lead = grammar::before_colon(sentence.clause());
    let has_colon = lead.ends_with(':');
    let mut own = 0..=row;
    if has_colon && let Some(lead) = lead.span() {
        let rest = sentence.span.end - message[lead.end..sentence.span.end].trim_start().len();
        let rest = Tagged::new(message, rest..sentence.span.end);
        let line = &mut lines[row];
        let later = line.sentences.splice(column.., [Tagged::new(message, lead)]).skip(1);
        let sentences: Vec<_> =
            [rest].into_iter().chain(later).filter(|it| !it.span.is_empty()).collect();
        if !sentences.is_empty() {
            let rest = Line { sentences, opens_paragraph: false, ..*line };
            lines.insert(row + 1, rest);
        }
    } else if row + 1 == lines.len() {
        own = lines.iter().rposition(|line| line.opens_paragraph).unwrap_or(0)..=row;
    }
    let mut is_marked = false;
    for (_, line) in lines.iter_mut().enumerate().filter(|(index, _)| !own.contains(index)) {
        let opening = &line.sentences[0];
        // Prose has "Remember:", and the command is `remember:`.
        let is_command = (!has_colon || setting == Setting::Pasted)
            && grammar::after_marker(opening.clause()).is_some()
            && !message[opening.span.clone()].starts_with(char::is_uppercase);
        is_marked = is_command || (is_marked && line.setting == Setting::Remembered);
        let is_afterthought =
            line.opens_paragraph && opening.clause().first_cues().has(Afterthought);
        let is_own_voice = setting == Setting::Pasted
            && opening.clause().tidy().first_cues().has_any(&[Wish, Preference, Request, Proposal]);
        if !is_marked && !is_afterthought && !is_own_voice {
            line.setting = setting;
        }
    }
}

/// The line and the sentence that hand text over, if any do, and what that makes of the text.
fn handover(lines: &[Line]) -> Option<(usize, usize, Setting)> {
    lines.iter().enumerate().find_map(|(row, line)| {
        let is_marked = grammar::after_marker(line.sentences[0].clause()).is_some();
        if is_marked || line.setting != Setting::Chat {
            return None;
        }
        let leads_to_prose = row == 0 && lines.get(1).is_some_and(|next| next.follows_prose);
        line.sentences.iter().enumerate().find_map(|(column, sentence)| {
            let lead = grammar::before_colon(sentence.clause());
            if grammar::hands_over(lead) {
                return Some((row, column, Setting::HandedOver));
            }
            let is_lead = leads_to_prose || lead.ends_with(':');
            let may_hand_over = is_lead
                && grammar::may_hand_over(lead)
                && (lead.ends_with(':') || !seems_a_rule(lead.tidy()));
            may_hand_over.then_some((row, column, Setting::Pasted))
        })
    })
}
