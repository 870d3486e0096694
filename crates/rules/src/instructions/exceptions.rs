//! Keeps a ban together with the sub-items and sentences that make exceptions to it.

use std::ops::Range;

use throughline_language::list::sections::{BANS, KOREAN_BANS};

use super::blocks::{Block, Shape};
use super::setting;

/// How far below a ban its exceptions are looked for.
const MOST_BLOCKS: usize = 16;

pub(super) fn is_ban(text: &str) -> bool {
    let lower = text.to_lowercase().replace('’', "'");
    BANS.is_among(&setting::words(&lower)) || KOREAN_BANS.is_inside(&lower)
}

/// The places, counted from the first of `blocks`, of those that make exceptions to it: its own
/// items, and the block that comes after them.
pub(super) fn exceptions_to(blocks: &[&Block]) -> Vec<usize> {
    let (mut found, mut within) = (Vec::new(), None);
    for (place, block) in blocks.iter().enumerate().skip(1).take(MOST_BLOCKS) {
        if matches!(block.shape, Shape::Heading(_)) {
            break;
        }
        let is_own = block.depth > blocks[0].depth;
        let is_inside = within.is_some_and(|depth| block.depth > depth);
        let text = block.text();
        if is_inside {
            found.push(place);
        } else if setting::opens_exception(&text)
            || (is_own && blocks[0].depth > 0 && setting::permits(&text))
        {
            found.push(place);
            within = Some(block.depth);
        } else if is_own {
            within = None;
        } else {
            break;
        }
    }
    found
}

pub(super) fn followed_by(text: &str, more: &str) -> String {
    let is_closed = text.trim_end_matches(['*', '_']).ends_with(['.', ':', ',', ';', '!']);
    let is_listed = more.starts_with('`') && more.ends_with('`') && more.matches('`').count() == 2;
    let mark = match (is_closed, is_listed) {
        (true, _) => "",
        (false, true) => ",",
        (false, false) => ".",
    };
    format!("{text}{mark} {more}")
}

fn takes_back(sentence: &str) -> bool {
    setting::opens_exception(sentence) || setting::permits(sentence)
}

/// A ban up to its first exception, whose places are not where the ban holds.
pub(crate) fn without_exceptions(text: &str) -> &str {
    let mut later = sentence_spans(text).into_iter().skip(1);
    let first = later.find(|it| takes_back(&text[it.clone()]) && is_ban(&text[..it.start]));
    first.map_or(text, |exception| &text[..exception.start])
}

/// Stretches each span over the sentences after it that make exceptions to it.
pub(super) fn with_exceptions(text: &str, spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
    let mut stretched: Vec<Range<usize>> = Vec::new();
    let sentences = sentence_spans(text);
    for mut span in spans {
        if stretched.last().is_some_and(|last| span.start < last.end) {
            continue;
        }
        let bans = is_ban(&text[span.clone()]);
        for next in &sentences[sentences.partition_point(|it| it.start < span.end)..] {
            if !bans || !takes_back(&text[next.clone()]) {
                break;
            }
            span.end = next.end;
        }
        stretched.push(span);
    }
    stretched
}

fn sentence_spans(text: &str) -> Vec<Range<usize>> {
    let ends = text.match_indices(['.', '!']).map(|(at, _)| at + 1);
    let ends = ends.filter(|end| text[*end..].starts_with(char::is_whitespace));
    let mut start = 0;
    ends.chain([text.len()]).map(|end| std::mem::replace(&mut start, end)..end).collect()
}
