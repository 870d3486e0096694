//! Finds the lines of a message that a person wrote, and splits them into sentences.

use std::ops::Range;

use throughline_language::{Kind, enclosed_tokens};

use super::clause::Tagged;
use super::grammar;
use super::machine::is_machine_line;

/// A line this long, in bytes, that stops without a mark may have been wrapped by an editor.
const WRAPPED_LINE: usize = 60;

/// In bytes, with its colon.
const LONGEST_MARKER: usize = 32;

const ABBREVIATIONS: &[&str] =
    &["e.g", "i.e", "eg", "ie", "vs", "cf", "approx", "incl", "mr", "ms", "dr"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Text,
    Bullet,
    Numbered,
    Heading,
    /// Code, a log or a quotation.
    Foreign,
}

impl Role {
    pub(super) fn is_item(self) -> bool {
        matches!(self, Self::Bullet | Self::Numbered)
    }
}

/// A line, or several that were wrapped, without its bullet.
#[derive(Clone, Debug)]
pub(super) struct Passage {
    pub(super) span: Range<usize>,
    pub(super) role: Role,
    pub(super) opens_paragraph: bool,
}

pub(super) fn passages(message: &str) -> Vec<Passage> {
    let mut passages: Vec<Passage> = Vec::new();
    let mut block = None;
    let mut opens_paragraph = true;
    let mut end = stray_prompt_sign(message);
    for raw in message[end..].split_inclusive('\n') {
        let start = end;
        end += raw.len();
        let line = raw.trim_end().trim_end_matches('\\').trim_end();
        let line_end = start + line.len();
        let line = line.trim_start_matches(is_blank);
        if line.is_empty() {
            opens_paragraph = true;
            continue;
        }
        let (role, text) =
            if Block::covers(&mut block, line) { (Role::Foreign, line) } else { classify(line) };
        match passages.last_mut() {
            Some(last) if !opens_paragraph && last.goes_on(message, role, text) => {
                last.span.end = line_end;
            }
            _ => passages.push(Passage {
                span: line_end - text.len()..line_end,
                role,
                opens_paragraph,
            }),
        }
        opens_paragraph = false;
    }
    passages
}

/// The length of the `❯` that comes along when a prompt is copied from an agent's screen. A shell
/// shows the same sign, but its commands state no rule.
fn stray_prompt_sign(message: &str) -> usize {
    let rest = message.trim_start_matches(is_blank).strip_prefix('❯');
    rest.map_or(0, |rest| message.len() - rest.len())
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

impl Passage {
    fn goes_on(&self, message: &str, role: Role, line: &str) -> bool {
        let last_line = message[self.span.clone()].rsplit('\n').next().unwrap_or_default();
        match (self.role, role) {
            (Role::Foreign, Role::Foreign) => true,
            (Role::Text | Role::Bullet | Role::Numbered, Role::Text) => {
                last_line.ends_with(',')
                    || (last_line.len() >= WRAPPED_LINE
                        && last_line.ends_with(char::is_lowercase)
                        && line.starts_with(char::is_lowercase))
            }
            _ => false,
        }
    }

    /// The bytes of each sentence in the message.
    pub(super) fn sentences(&self, message: &str) -> Vec<Range<usize>> {
        let shifted = |span: Range<usize>| self.span.start + span.start..self.span.start + span.end;
        sentences(&message[self.span.clone()]).into_iter().map(shifted).collect()
    }
}

/// The bytes of each sentence of `text`. None ends inside inline code or a quotation.
pub(super) fn sentences(text: &str) -> Vec<Range<usize>> {
    let mut sentences = Vec::new();
    let mut start = None;
    let mut previous = "";
    for token in enclosed_tokens(text) {
        let first = *start.get_or_insert(token.span.start);
        if ends_sentence(token.kind, previous, &text[token.span.end..]) {
            sentences.push(first..token.span.end);
            start = None;
        }
        previous = &text[token.span];
    }
    sentences.extend(start.map(|first| first..text.len()));
    sentences
}

fn ends_sentence(kind: Kind, previous: &str, rest: &str) -> bool {
    let is_gap =
        rest.starts_with(|c: char| c.is_whitespace() || (c.is_alphabetic() && !c.is_ascii()));
    match kind {
        Kind::Mark('。' | '！' | '？') => true,
        Kind::Mark('!' | '?') => is_gap,
        Kind::Mark('.') => {
            is_gap
                && !is_inside_a_date(previous, rest)
                && !ABBREVIATIONS.iter().any(|short| previous.eq_ignore_ascii_case(short))
        }
        _ => false,
    }
}

/// `2026. 5. 6.까지`
fn is_inside_a_date(previous: &str, rest: &str) -> bool {
    let is_number = |text: &str| text.parse::<u16>().is_ok();
    let next = rest.strip_prefix(' ').map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next());
    is_number(previous) && next.is_none_or(|next| next.is_some_and(is_number))
}

/// The role of a line outside any block, and its text.
fn classify(line: &str) -> (Role, &str) {
    let after_hashes = line.trim_start_matches('#');
    if after_hashes.len() < line.len() && after_hashes.starts_with(' ') {
        return (Role::Heading, after_hashes.trim_start());
    }
    let (role, text) = after_bullet(line).unwrap_or((Role::Text, line));
    if line.starts_with('>') || (is_machine_line(text) && !is_marked(text)) {
        (Role::Foreign, line)
    } else {
        (role, text)
    }
}

/// Whether the line opens with `remember:`, after which even code is a rule.
pub(super) fn is_marked(line: &str) -> bool {
    let opening = &line[..line.floor_char_boundary(LONGEST_MARKER)];
    opening.find(':').is_some_and(|colon| {
        grammar::after_marker(Tagged::new(line, 0..colon + 1).clause()).is_some()
    })
}

fn after_bullet(line: &str) -> Option<(Role, &str)> {
    let (bullet, text) = line.split_once([' ', '\t'])?;
    let is_label = |label: &str| {
        let digits = label.trim_start_matches(['(', '#', 'Q', 'q', 'A']);
        matches!(label.as_bytes(), [b'a'..=b'e' | b'A'..=b'E']) || digits.parse::<u8>().is_ok()
    };
    let role = match bullet {
        _ if is_label(bullet) && text.starts_with("- ") => {
            return Some((Role::Numbered, text[2..].trim_start()));
        }
        "-" | "*" | "+" | "•" | "–" => Role::Bullet,
        _ if bullet.strip_suffix(['.', ')', ':', '-']).is_some_and(is_label) => Role::Numbered,
        _ => return None,
    };
    let text = text.trim_start();
    Some((role, ["[ ] ", "[x] "].iter().find_map(|tick| text.strip_prefix(tick)).unwrap_or(text)))
}

/// Lines set apart by a fence or by a tag such as `<output>`.
enum Block<'a> {
    Fence(&'a str),
    Tag(&'a str),
}

impl<'a> Block<'a> {
    /// Whether `line` belongs to a block, keeping track of the one that is `open`.
    fn covers(open: &mut Option<Self>, line: &'a str) -> bool {
        if let Some(block) = open {
            if block.is_closed_by(line) {
                *open = None;
            }
            return true;
        }
        let Some((block, rest)) = Self::opened_by(line) else { return false };
        *open = (!block.is_closed_by(rest)).then_some(block);
        true
    }

    fn opened_by(line: &'a str) -> Option<(Self, &'a str)> {
        if ["```", "~~~", "\"\"\""].iter().any(|fence| line.starts_with(fence)) {
            let rest = line.trim_start_matches(line.chars().next()?);
            return Some((Self::Fence(&line[..line.len() - rest.len()]), rest));
        }
        let (tag, rest) = line.strip_prefix('<')?.split_once('>')?;
        let name = tag.split(' ').next().filter(|name| name.starts_with(char::is_alphabetic))?;
        // A tag with a space after it is being spoken of, and opens nothing.
        (!rest.starts_with(' ') && !tag.ends_with('/')).then_some((Self::Tag(name), rest))
    }

    fn is_closed_by(&self, line: &str) -> bool {
        match self {
            Self::Fence(fence) => line.starts_with(fence) || line.ends_with(fence),
            Self::Tag(name) => line.split("</").skip(1).any(|closer| closer.starts_with(name)),
        }
    }
}
