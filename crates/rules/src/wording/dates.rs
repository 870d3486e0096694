//! When a rule starts and stops holding.

use std::ops::Range;

use jiff::Timestamp;
use jiff::Unit;
use jiff::tz::TimeZone;

use super::calendar::{self, When};
use super::{Token, texts, tokens};
use crate::words::is_hangul;

/// Gives the user's time zone. That is slow to load, so it is asked for only when a day is named.
pub type Zone<'a> = &'a dyn Fn() -> TimeZone;

/// Which end of a rule's life a date marks. A rule holds on both the first and the last day named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Start,
    End,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot read `{0}` as a date: write one like 2026-06-05, friday or 2w")]
pub struct DateError(String);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Period {
    pub starts: Option<Timestamp>,
    pub expires: Option<Timestamp>,
}

/// The moment that a phrase picks out of the days it names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Moment {
    Beginning,
    /// "until Friday" takes in Friday, but "until June" does not take in June.
    Until,
    Close,
}

struct Phrase {
    edge: Edge,
    moment: Moment,
    when: When,
    span: Range<usize>,
}

/// Reads the value of a date flag: a timestamp, a day as people name it, or a length of time.
pub fn parse_date(
    text: &str,
    edge: Edge,
    now: Timestamp,
    zone: Zone,
) -> Result<Timestamp, DateError> {
    let tokens = tokens(text);
    let words = texts(&tokens);
    let words = words.strip_prefix(&["in"]).unwrap_or(&words);
    let english = [calendar::when(words), calendar::length(words)].into_iter().flatten();
    let joined = words.concat();
    let korean =
        [calendar::korean_when(&joined), calendar::korean_length(&joined)].into_iter().flatten();
    let mut whole = english
        .filter(|(_, length)| *length == words.len())
        .chain(korean.filter(|(_, start)| *start == 0));
    let moment = if edge == Edge::Start { Moment::Beginning } else { Moment::Close };
    let named = || resolve(whole.next()?.0, moment, now, zone);
    text.trim().parse().ok().or_else(named).ok_or_else(|| DateError(text.to_owned()))
}

/// The period that `text` gives itself. A rule that only points at one ("until then", "while
/// they're here") takes its end from the sentences around it.
pub(crate) fn period(text: &str, context: &str, said: Timestamp, zone: Zone) -> Period {
    let mut phrases = phrases(text);
    if phrases.is_empty() && !context.is_empty() && !is_for_good(text) {
        phrases = self::phrases(context);
        phrases
            .retain(|phrase| phrase.edge == Edge::End && phrase.when != When::Whole(Unit::Day, 0));
        if phrases.is_empty() && points_at_a_date(text) {
            phrases.extend(any_day(context));
        }
    }
    let moment = |edge| {
        let phrase = phrases.iter().rfind(|phrase| phrase.edge == edge)?;
        resolve(phrase.when, phrase.moment, said, zone).filter(|moment| *moment > said)
    };
    Period { starts: moment(Edge::Start), expires: moment(Edge::End) }
}

/// Where `text` names a date, whose numbers are no quantities.
pub(crate) fn date_spans(text: &str) -> Vec<Range<usize>> {
    phrases(text).into_iter().map(|phrase| phrase.span).collect()
}

fn resolve(when: When, moment: Moment, said: Timestamp, zone: Zone) -> Option<Timestamp> {
    let zone = zone();
    let (first, last) = when.days(zone.to_datetime(said).date())?;
    let lies_ahead = matches!(when, When::Month(_) | When::Whole(_, 1..)) && first != last;
    let day = match moment {
        Moment::Beginning => first,
        Moment::Until if lies_ahead => first,
        Moment::Until | Moment::Close => last.tomorrow().ok()?,
    };
    zone.to_timestamp(day.at(0, 0, 0, 0)).ok()
}

fn phrases(text: &str) -> Vec<Phrase> {
    if !may_name_a_date(text) {
        return Vec::new();
    }
    let tokens = tokens(text);
    let words = texts(&tokens);
    let mut phrases: Vec<Phrase> = Vec::new();
    for index in 0..words.len() {
        if phrases.last().is_none_or(|last| last.span.end <= tokens[index].span.start) {
            phrases
                .extend(english(&tokens, &words, index).or_else(|| korean(&tokens, &words, index)));
        }
    }
    phrases
}

/// A quick test that most sentences fail, which saves splitting them.
fn may_name_a_date(text: &str) -> bool {
    const HINTS: [&str; 13] = [
        "day", "week", "month", "year", "sprint", "night", "tomorrow", "til", "thr", "start",
        "from", "after", "as of",
    ];
    let lower = text.to_ascii_lowercase();
    text.contains(|c: char| c.is_ascii_digit() || is_hangul(c))
        || HINTS.iter().any(|hint| lower.contains(hint))
}

fn english(tokens: &[Token], words: &[&str], index: usize) -> Option<Phrase> {
    use {Edge::*, Moment::*};
    let forbids = || {
        words[..index].iter().any(|word| {
            matches!(*word, "no" | "don't" | "nothing" | "freeze" | "frozen" | "pause" | "avoid")
        })
    };
    let is_deadline = index > 0
        && matches!(
            words[index - 1],
            "of" | "from" | "since" | "by" | "starting" | "effective" | "earlier"
        );
    let (edge, moment, skipped, read): (_, _, _, fn(&[&str]) -> _) = match words[index..] {
        ["until" | "till" | "til", "after", ..] => (End, Close, 2, calendar::when),
        ["until" | "till" | "til", ..] => (End, Until, 1, day_or_event),
        ["before", ..] if forbids() => (End, Beginning, 1, calendar::when),
        ["ends" | "expires" | "lifts", "on", ..] => (End, Close, 2, calendar::when),
        ["through" | "thru" | "ends" | "expires", ..] => (End, Close, 1, calendar::when),
        ["rest", "of", "the", "day", ..] => (End, Close, 3, |_| calendar::when(&["today"])),
        ["rest", "of", "the", _, ..] => {
            (End, Close, 3, |words| calendar::when(&["this", words[0]]).map(|(when, _)| (when, 1)))
        }
        ["rest", "of", ..] => (End, Close, 2, calendar::when),
        ["for" | "over" | "during", "the", "next" | "coming", ..] => {
            (End, Close, 3, calendar::length)
        }
        ["for", "another", ..] => (End, Close, 2, calendar::length),
        ["for", "today" | "this", ..] => (End, Close, 1, calendar::when),
        ["for", ..] if forbids() && !keeps(words) => (End, Close, 1, calendar::length),
        ["this", "week" | "month" | "sprint" | "weekend", ..] | ["today" | "tonight", ..]
            if !is_deadline && (index == 0 || forbids()) =>
        {
            (End, Close, 0, calendar::when)
        }
        ["starting" | "beginning" | "effective", "on" | "from" | "in", ..] | ["as", "of", ..] => {
            (Start, Beginning, 2, calendar::when)
        }
        ["starting" | "beginning" | "effective" | "from", ..] => {
            (Start, Beginning, 1, calendar::when)
        }
        ["after", ..] if index == 0 => (Start, Close, 1, calendar::when),
        _ => return None,
    };
    let (when, length) = read(&words[index + skipped..])?;
    // "from Monday to Friday" and "Monday through Friday" come round every week.
    let recurs = matches!(when, When::Weekday(_, None))
        && (matches!(words.get(index + skipped + length), Some(&("to" | "through")))
            || (index > 0 && words[index - 1].ends_with("day") && !tokens[index - 1].ends_clause));
    let span = tokens[index].span.start..tokens[index + skipped + length - 1].span.end;
    (!recurs).then_some(Phrase { edge, moment, when, span })
}

/// "Friday", or "the audit ends on Friday".
fn day_or_event(words: &[&str]) -> Option<(When, usize)> {
    calendar::when(words).or_else(|| {
        let dated = (1..words.len().min(8)).filter_map(|at| {
            calendar::when(&words[at..]).map(|(when, length)| (when, at + length))
        });
        dated
            .into_iter()
            .find(|(when, _)| matches!(when, When::Date { month: Some(_), .. } | When::Weekday(..)))
    })
}

/// "keep logs for 30 days" sets a retention, and does not end in 30 days.
fn keeps(words: &[&str]) -> bool {
    words.iter().any(|word| {
        ["keep", "kept", "retain", "cache", "store", "delete"]
            .iter()
            .any(|verb| word.starts_with(verb))
    })
}

fn korean(tokens: &[Token], words: &[&str], index: usize) -> Option<Phrase> {
    let markers = ["까지", "부터", "동안", "간", "은", "는", "엔", "만"];
    let (marker, at) =
        markers.into_iter().find_map(|marker| Some((marker, words[index].find(marker)?)))?;
    let first = index.saturating_sub(6);
    let before = words[first..index].concat() + &words[index][..at];
    let retains = || {
        words.iter().any(|word| {
            ["보관", "보존", "유지", "캐시", "저장", "유효", "최근"]
                .iter()
                .any(|verb| word.starts_with(verb))
        })
    };
    let (edge, moment, (when, start)) = match marker {
        "까지" => {
            (Edge::End, Moment::Close, calendar::korean_when(before.trim_end_matches('전'))?)
        }
        "부터" => (Edge::Start, Moment::Beginning, calendar::korean_when(&before)?),
        "동안" | "간"
            if !retains()
                && !words[index].starts_with("간격")
                && calendar::korean_length(&before).is_some() =>
        {
            (Edge::End, Moment::Close, calendar::korean_length(&before)?)
        }
        _ if before.ends_with("주말") => return None,
        _ => (
            Edge::End,
            Moment::Close,
            calendar::korean_when(&before).filter(|(when, _)| matches!(when, When::Whole(_, 0)))?,
        ),
    };
    let mut lengths = words[first..=index]
        .iter()
        .scan(0, |sum, word| Some(*sum + word.len()).inspect(|end| *sum = *end));
    let opening = first + lengths.position(|end| end > start)?;
    Some(Phrase { edge, moment, when, span: tokens[opening].span.start..tokens[index].span.end })
}

fn mentions(text: &str, phrases: &[&str]) -> bool {
    let lower = text.to_lowercase();
    phrases.iter().any(|phrase| lower.contains(phrase))
}

fn is_for_good(text: &str) -> bool {
    mentions(
        text,
        &["always", "never", "from now on", "going forward", "every", "항상", "앞으로", "절대"],
    )
}

fn points_at_a_date(text: &str) -> bool {
    mentions(
        text,
        &[
            "until then",
            "till then",
            "before then",
            "until that",
            "until it",
            "meantime",
            "그때까지",
            "그 전까지",
            "그전까지",
            "그 전에는",
            "그동안",
        ],
    )
}

/// The last day that `text` names in any way.
fn any_day(text: &str) -> Option<Phrase> {
    let tokens = tokens(text);
    let words = texts(&tokens);
    let english = (0..words.len()).filter_map(|index| calendar::when(&words[index..]));
    let joined = words.concat();
    let korean = joined
        .match_indices('일')
        .filter_map(|(at, day)| calendar::korean_when(&joined[..at + day.len()]));
    let days = english
        .chain(korean)
        .map(|(when, _)| when)
        .filter(|when| matches!(when, When::Date { .. } | When::Weekday(..)));
    let when =
        days.reduce(
            |best, when| {
                if matches!(best, When::Date { month: Some(_), .. }) { best } else { when }
            },
        )?;
    Some(Phrase { edge: Edge::End, moment: Moment::Close, when, span: 0..0 })
}
