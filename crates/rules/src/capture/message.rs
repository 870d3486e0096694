//! Reads a message as sentences, each with what its surroundings say about it.

use std::ops::Range;

use throughline_base::limits::RULE_CHARS;

use super::clause::{Clause, Tagged};
use super::cue::Cue;
use super::grammar;
use super::prose::{Passage, Role, passages};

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
    /// Under a line such as "Fix these:" .
    Agenda,
    /// Under a line such as "Ground rules:".
    RuleList,
    /// Under a line that holds only `remember:`.
    Remembered,
    /// Under a line such as "Never:", which gives it its meaning.
    Governed,
    /// Under a line such as "Their guide says:".
    Quoted,
}

/// One passage of prose.
pub(super) struct Line {
    pub(super) sentences: Vec<Range<usize>>,
    pub(super) setting: Setting,
    pub(super) role: Role,
}

/// The prose of `message`, without code, logs and block quotations.
pub(super) fn lines(message: &str) -> impl Iterator<Item = Line> {
    let passages = passages(message);
    let is_document =
        passages.iter().filter(|p| p.role == Role::Heading).count() >= HEADINGS_OF_A_DOCUMENT;
    let is_unread =
        |span: &Range<usize>| span.start > EACH_END && span.end + EACH_END < message.len();
    let mut general = Setting::Chat;
    let mut introduced = None;
    let mut follows_introduction = false;
    (0..passages.len()).filter_map(move |index| {
        let passage = &passages[index];
        if passage.role == Role::Heading && is_document {
            general = Setting::Pasted;
        }
        let stays_under = |setting| {
            passage.role == Role::Item || (setting != Setting::Governed && !passage.opens_paragraph)
        };
        introduced = introduced.filter(|&setting| follows_introduction || stays_under(setting));
        follows_introduction = false;
        if passage.role == Role::Foreign {
            introduced = None;
            return None;
        }
        if is_unread(&passage.span) {
            // The lead of a list may be among what is skipped, so its items cannot stand alone.
            introduced = Some(Setting::Governed);
            return None;
        }
        let local = if is_amid_output(&passages, index) { Setting::Pasted } else { general };
        let setting = introduced.unwrap_or(local);
        let mut sentences = passage.sentences(message);
        sentences.retain(|span| !is_unread(span) && fits_a_rule(&message[span.clone()]));
        let last = sentences.last()?.clone();
        let is_lead = passage.role == Role::Heading
            || message[last.clone()].trim_end_matches('*').ends_with([':', '：']);
        if is_lead && setting != Setting::Quoted && local == Setting::Chat {
            introduced = introduces(Tagged::new(message, last).clause());
            follows_introduction = true;
        }
        (setting != Setting::Quoted).then_some(Line { sentences, setting, role: passage.role })
    })
}

pub(crate) fn fits_a_rule(text: &str) -> bool {
    text.len() <= RULE_CHARS || text.chars().nth(RULE_CHARS).is_none()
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
    } else if cues.has(Cue::Speech) {
        Some(Setting::Quoted)
    } else if grammar::governs_a_list(lead) {
        Some(Setting::Governed)
    } else if cues.has_any(&[Cue::Trouble, Cue::OneTurn]) {
        Some(Setting::Pasted)
    } else if cues.has_any(&[Cue::Convention, Cue::Standing, Cue::Enshrine]) {
        Some(Setting::RuleList)
    } else {
        (!cues.has(Cue::Norms)).then_some(Setting::Agenda)
    }
}
