//! When a rule starts and stops holding.

use std::ops::Range;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use throughline_language::list::dates::{FOR_GOOD, FROM_THEN, IN, KOREAN_DAY, UNTIL_THEN};

use super::calendar::When;
use super::{english, korean, texts, tokens};

/// Gives the user's time zone. That is slow to load, so it is asked for only when a day is named.
pub type Zone<'a> = &'a dyn Fn() -> TimeZone;

/// Which end of a rule's life a date marks. A rule holds on both the first and the last day named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Start,
    End,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum DateError {
    #[error("cannot read `{0}` as a date: write one like 2026-06-05, friday or 2w")]
    Unreadable(String),
    #[error("`{0}` may have the month or the day first: write a date like 2026-06-05 or `5 June`")]
    Ambiguous(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Period {
    pub starts: Option<Timestamp>,
    pub expires: Option<Timestamp>,
}

/// The moment that a phrase picks out of the days it names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Moment {
    Beginning,
    /// "until Friday" takes in Friday, but "until June" does not take in June.
    Until,
    Close,
}

pub(super) struct Phrase {
    pub edge: Edge,
    pub moment: Moment,
    pub when: When,
    pub span: Range<usize>,
}

/// Reads the value of a date flag: a timestamp, a day as people name it, or a length of time.
pub fn parse_date(
    text: &str,
    edge: Edge,
    now: Timestamp,
    zone: Zone,
) -> Result<Timestamp, DateError> {
    if let Some(moment) = moment_in(text.trim(), zone) {
        return Ok(moment);
    }
    let tokens = tokens(text);
    let words = texts(&tokens);
    let words = IN.after(&words).unwrap_or(&words);
    let joined = words.concat();
    let english = [english::when(words), english::length(words)].into_iter().flatten();
    let korean = [korean::when(&joined), korean::length(&joined)].into_iter().flatten();
    let mut whole = english
        .filter_map(|(when, rest)| rest.is_empty().then_some(when))
        .chain(korean.filter_map(|(when, rest)| rest.is_empty().then_some(when)));
    let moment = if edge == Edge::Start { Moment::Beginning } else { Moment::Close };
    match whole.next() {
        Some(When::Ambiguous(..)) => Err(DateError::Ambiguous(text.to_owned())),
        when => when
            .and_then(|when| resolve(when, edge, moment, now, zone))
            .ok_or_else(|| DateError::Unreadable(text.to_owned())),
    }
}

/// A timestamp, or a date with a time of day in the user's zone.
fn moment_in(text: &str, zone: Zone) -> Option<Timestamp> {
    if !text.contains(':') {
        return None;
    }
    text.parse().ok().or_else(|| zone().to_timestamp(text.parse().ok()?).ok())
}

/// The period that `text` gives itself, or else takes from the sentences around it.
pub(crate) fn period(text: &str, context: &str, said: Timestamp, zone: Zone) -> Period {
    let mut phrases = phrases(text);
    if phrases.is_empty() {
        phrases = borrowed_phrases(&text.to_lowercase(), context);
    }
    let moment = |edge| {
        let phrase = phrases.iter().rfind(|phrase| phrase.edge == edge)?;
        resolve(phrase.when, edge, phrase.moment, said, zone).filter(|moment| *moment > said)
    };
    Period { starts: moment(Edge::Start), expires: moment(Edge::End) }
}

/// Where `text` names a date, whose numbers are no quantities.
pub(crate) fn date_spans(text: &str) -> Vec<Range<usize>> {
    phrases(text).into_iter().map(|phrase| phrase.span).collect()
}

fn resolve(
    when: When,
    edge: Edge,
    moment: Moment,
    said: Timestamp,
    zone: Zone,
) -> Option<Timestamp> {
    let zone = zone();
    let (first, last) = when.days(zone.to_datetime(said).date())?;
    let lies_ahead = first != last && !when.is_present() && !when.is_a_day();
    let day = match moment {
        Moment::Beginning if edge == Edge::End && when.is_a_day() => last,
        Moment::Close if edge == Edge::Start && when.is_a_day() => first.tomorrow().ok()?,
        Moment::Beginning => first,
        Moment::Until if lies_ahead => first,
        Moment::Until | Moment::Close => last.tomorrow().ok()?,
    };
    zone.to_timestamp(day.at(0, 0, 0, 0)).ok()
}

fn phrases(text: &str) -> Vec<Phrase> {
    let tokens = tokens(text);
    let words = texts(&tokens);
    let mut phrases: Vec<Phrase> = Vec::new();
    for index in 0..words.len() {
        if phrases.last().is_none_or(|last| last.span.end <= tokens[index].span.start) {
            let english = english::phrase(&tokens, &words, index, phrases.last());
            phrases.extend(english.or_else(|| korean::phrase(&tokens, &words, index)));
        }
    }
    phrases
}

/// The dates of a rule that names none itself: "The demo is on Thursday. Until then, no deploys."
fn borrowed_phrases(text: &str, context: &str) -> Vec<Phrase> {
    // Capture may have cut the date from the front of the sentence.
    let lead_in = context.lines().next().filter(|line| line.trim_end().ends_with([',', ':']));
    if let Some(phrases) = lead_in.map(phrases).filter(|phrases| !phrases.is_empty()) {
        return phrases;
    }
    let is_for_good = FOR_GOOD.is_inside(text);
    let mut phrases = if is_for_good { Vec::new() } else { phrases(context) };
    phrases.retain(|phrase| phrase.edge == Edge::End && phrase.when != When::TODAY);
    let (edge, moment) = if FROM_THEN.is_inside(text) {
        (Edge::Start, Moment::Beginning)
    } else if phrases.is_empty() && !is_for_good && UNTIL_THEN.is_inside(text) {
        (Edge::End, Moment::Close)
    } else {
        return phrases;
    };
    let when = any_day(text).or_else(|| any_day(context));
    Vec::from_iter(when.map(|when| Phrase { edge, moment, when, span: 0..0 }))
}

/// The first full date that `text` names in any way, or else the last day.
fn any_day(text: &str) -> Option<When> {
    let tokens = tokens(text);
    let words = texts(&tokens);
    let joined = words.concat();
    let english = (0..words.len()).filter_map(|index| Some(english::when(&words[index..])?.0));
    let korean =
        KOREAN_DAY.spans(&joined).filter_map(|day| Some(korean::when(&joined[..day.end])?.0));
    english.chain(korean).filter(|when| when.is_a_day()).reduce(|best, when| {
        if matches!(best, When::Date { month: Some(_), .. }) { best } else { when }
    })
}
