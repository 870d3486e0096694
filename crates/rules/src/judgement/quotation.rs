//! Finding a model's quotation in what the user typed.

use std::ops::Range;

use crate::capture;
use throughline_base::text::range_in;

const NEGATIONS: &str = include_str!("../../data/negations.txt");
const CLAUSE_ENDS: [char; 11] = ['.', ',', ';', '!', '?', '。', '，', '、', '；', '！', '？'];

/// The user's words for `quote`, if it stands in the part of `turn` that is their own: not in code,
/// a log or another's text. It is widened where it leaves out something that changes its sense.
pub fn quotation<'a>(turn: &'a str, quote: &str) -> Option<&'a str> {
    let mut found = occurrences(turn, quote).peekable();
    found.peek()?;
    let own: Vec<_> = capture::sentences(turn).into_iter().map(|own| range_in(turn, own)).collect();
    let words = found.find_map(|span| in_its_sense(turn, span, &own))?;
    Some(turn[words].trim().trim_end_matches([',', ';']))
}

/// Where the words of `quote` stand in `text`, whatever white space parts them.
fn occurrences<'a>(text: &'a str, quote: &'a str) -> impl Iterator<Item = Range<usize>> {
    const MOST: usize = 16;
    let words = quote.trim().trim_end_matches(['.', '!']).split_whitespace();
    let starts = words.clone().take(1).flat_map(|first| text.match_indices(first));
    let spans = starts.filter_map(move |(start, _)| {
        let after = |rest: &'a str, word| rest.trim_start().strip_prefix(word);
        Some(start..text.len() - words.clone().try_fold(&text[start..], after)?.len())
    });
    spans.take(MOST)
}

fn in_its_sense(turn: &str, span: Range<usize>, own: &[Range<usize>]) -> Option<Range<usize>> {
    let touched: Vec<_> =
        own.iter().filter(|own| own.start < span.end && span.start < own.end).collect();
    let sentences = touched.first()?.start..touched.last()?.end;
    let mut letters = turn[span.clone()].match_indices(char::is_alphabetic);
    if !letters.all(|(at, _)| touched.iter().any(|own| own.contains(&(span.start + at)))) {
        return None;
    }

    let span = span.start.max(sentences.start)..span.end.min(sentences.end);
    let words = widen(turn, span, &sentences, char::is_whitespace);
    let clause = widen(turn, words.clone(), &sentences, |c| CLAUSE_ENDS.contains(&c));
    let is_one_word = !turn[words.clone()].contains(char::is_whitespace);
    if is_one_word && words != clause && turn[words.clone()].is_ascii() {
        return None;
    }
    let left_out = [&turn[clause.start..words.start], &turn[words.end..clause.end]];
    let before = &turn[sentences.start..words.start];
    let widened = if is_in_quotes(before, &turn[words.clone()]) || has_open_negation(before) {
        sentences
    } else if left_out.into_iter().any(has_negation) {
        clause
    } else {
        words
    };
    Some(negated_lead(turn, widened.start).unwrap_or(widened.start)..widened.end)
}

/// `span`, reaching on both sides to the nearest `boundary` that ends a word, or to the `limits`.
fn widen(
    text: &str,
    span: Range<usize>,
    limits: &Range<usize>,
    boundary: fn(char) -> bool,
) -> Range<usize> {
    let marks = text[limits.clone()].match_indices(boundary).map(|(_, mark)| range_in(text, mark));
    let mut marks = marks.filter(|mark| {
        !text[mark.clone()].starts_with(|c: char| c.is_ascii_punctuation())
            || text[mark.end..].starts_with(char::is_whitespace)
    });
    let before = marks.clone().take_while(|mark| mark.end <= span.start).last();
    let after = marks.find(|mark| mark.end >= span.end);
    before.map_or(limits.start, |mark| mark.end)
        ..after.map_or(limits.end, |mark| mark.start.max(span.end))
}

/// Whether `words` open with a quotation mark, or follow one that is still open.
fn is_in_quotes(before: &str, words: &str) -> bool {
    let count = |mark| before.matches(mark).count();
    count('"') % 2 == 1 || count('“') > count('”') || words.starts_with(['"', '“', '\'', '‘', '`'])
}

/// Whether a clause breaks off at its negation, which then governs a later one. A bare "no" answers
/// the agent instead.
fn has_open_negation(before: &str) -> bool {
    let mut clauses = before.split_inclusive(',').filter(|clause| clause.ends_with(','));
    clauses.any(|clause| {
        !clause.trim().eq_ignore_ascii_case("no,")
            && clause.split_whitespace().next_back().is_some_and(has_negation)
    })
}

/// The start of a line such as "Never:", if the list under it holds the text at `at`.
fn negated_lead(text: &str, at: usize) -> Option<usize> {
    let is_item = |line: &&str| {
        let marked = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
        marked.is_empty() || marked.starts_with(['-', '*', '•', '.', ')'])
    };
    let lead = text[..at].rsplit('\n').find(|line| !is_item(line))?;
    let start = range_in(text, lead).start;
    (lead.trim_end().ends_with(':') && has_negation(lead)).then_some(start)
}

fn has_negation(text: &str) -> bool {
    text.split_whitespace().any(|word| {
        let word = word.trim_matches(|c: char| c.is_ascii_punctuation()).to_lowercase();
        NEGATIONS.lines().any(|entry| match (entry.strip_prefix('*'), entry.strip_suffix('*')) {
            (Some(ending), _) => word.ends_with(ending),
            (_, Some(beginning)) => word.starts_with(beginning),
            _ => word == entry,
        })
    })
}
