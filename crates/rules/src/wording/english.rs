//! Dates in English. Each reader takes words and gives back those that it leaves.

use throughline_language::list::List;
use throughline_language::list::dates::*;

use super::calendar::{Stretch, Unit, When, numeric, weekday};
use super::dates::{Edge, Moment, Phrase};
use super::{Token, is_about_keeping};

type Words<'a, 'b> = &'a [&'b str];
type Read<'a, 'b, T = When> = Option<(T, Words<'a, 'b>)>;
type Reader = for<'a, 'b> fn(Words<'a, 'b>) -> Read<'a, 'b>;

/// What the sentence must be like for an opening to mark a date.
#[derive(Clone, Copy)]
enum Needs {
    Nothing,
    ToOpenIt,
    Ban,
    BanOnOtherThanKeeping,
    /// "From 5 May *to* 12 May".
    Start,
}

const OPENINGS: [(List, Needs, Reader, Edge, Moment); 11] = [
    (THROUGH, Needs::Nothing, when, Edge::End, Moment::Close),
    (UNTIL, Needs::Nothing, day_or_event, Edge::End, Moment::Until),
    (BEFORE, Needs::Ban, when, Edge::End, Moment::Beginning),
    (REST_OF, Needs::Nothing, rest_of, Edge::End, Moment::Close),
    (FOR_THE_NEXT, Needs::Nothing, length, Edge::End, Moment::Close),
    (FOR, Needs::Nothing, present, Edge::End, Moment::Close),
    (FOR, Needs::BanOnOtherThanKeeping, length, Edge::End, Moment::Close),
    (TO, Needs::Start, when, Edge::End, Moment::Close),
    (STARTING, Needs::Nothing, when, Edge::Start, Moment::Beginning),
    (COME, Needs::ToOpenIt, when, Edge::Start, Moment::Beginning),
    (AFTER, Needs::ToOpenIt, when, Edge::Start, Moment::Close),
];

/// The phrase that begins at the word `index`. `last` is the phrase before it.
pub(super) fn phrase(
    tokens: &[Token],
    words: Words,
    index: usize,
    last: Option<&Phrase>,
) -> Option<Phrase> {
    let (before, here) = words.split_at(index);
    let previous = index.checked_sub(1).map(|index| &tokens[index]);
    let is_met = |needs| match needs {
        Needs::Nothing => true,
        Needs::ToOpenIt => index == 0,
        Needs::Ban => BANS.is_among(before),
        Needs::BanOnOtherThanKeeping => {
            (BANS.is_among(before) || LASTING_BANS.is_among(before)) && !is_about_keeping(words)
        }
        Needs::Start => last.zip(previous).is_some_and(|(last, previous)| {
            last.edge == Edge::Start && last.span.end == previous.span.end
        }),
    };
    let opened = OPENINGS.iter().find_map(|&(opening, needs, read, edge, moment)| {
        let rest = opening.after(here)?;
        if is_met(needs) { Some((read(rest)?, edge, moment)) } else { None }
    });
    // "No deploys this week", "auditors are here all week, so no deploys".
    let bare = || {
        let is_deadline = previous.is_some_and(|previous| DEADLINES.has(&previous.text));
        let found = match ALL.after(here) {
            Some(_) if BANS.is_among(words) => rest_of(&here[1..])?,
            Some(_) => return None,
            None => {
                let found = present(here)?;
                if is_deadline || (index > 0 && !is_met(Needs::Ban)) {
                    return None;
                }
                found
            }
        };
        Some((found, Edge::End, Moment::Close))
    };
    let ((when, rest), edge, moment) = opened.or_else(bare)?;

    // "from Monday to Friday" and "Monday through Friday" come round every week.
    let recurs = matches!(when, When::Weekday(_, None))
        && (TO.after(rest).is_some()
            || previous.is_some_and(|day| WEEKDAYS.has(&day.text) && !day.ends_clause));
    let span = tokens[index].span.start..tokens[words.len() - rest.len() - 1].span.end;
    (!recurs).then_some(Phrase { edge, moment, when, span })
}

/// The day that `words` begin with.
pub(super) fn when<'a, 'b>(words: Words<'a, 'b>) -> Read<'a, 'b> {
    let words = THE.after(words).unwrap_or(words);
    let named = |list: List, when| Some((when, list.after(words)?));
    let end_of = || stretch_or_unit(END_OF.after(words)?);
    CLOSE_OF_DAY
        .after(words)
        .and_then(day_of_the_week)
        .or_else(|| named(TODAY, When::TODAY))
        .or_else(|| named(TOMORROW, When::All(Stretch::Whole(Unit::Day, 1))))
        .or_else(|| named(WEEKEND, When::Weekday(weekday(6)?, Some(0))))
        .or_else(|| end_of().map(|(stretch, rest)| (When::EndOf(stretch), rest)))
        .or_else(|| day_of_the_week(words))
        .or_else(|| date(words))
        .or_else(|| stretch(words).map(|(stretch, rest)| (When::All(stretch), rest)))
}

/// The length of time that `words` begin with: "two weeks", "a month", "2w".
pub(super) fn length<'a, 'b>(words: Words<'a, 'b>) -> Read<'a, 'b> {
    let (count, rest) = count(words).unwrap_or((1, words));
    let (word, rest) = rest.split_first()?;
    let (digits, name) = word.split_at(word.find(|c: char| !c.is_ascii_digit())?);
    let (count, short) = match digits {
        "" => (count, None),
        _ => (digits.parse().ok()?, SHORT_UNITS.position(name)),
    };
    let when = match short.or_else(|| UNITS.position(name)) {
        Some(unit) => When::After(count, Unit::ALL[unit]),
        None if HOURS.has(name) => When::After(count.checked_add(23)? / 24, Unit::Day),
        None => return None,
    };
    Some((when, rest))
}

fn count<'a, 'b>(words: Words<'a, 'b>) -> Read<'a, 'b, i64> {
    let (first, rest) = words.split_first()?;
    let exact = first.parse().ok().or_else(|| ordinal(NUMBERS, first).map(i64::from));
    let vague = || VAGUE_COUNTS.find(words).map(|(doublings, rest)| (1 << doublings, rest));
    exact.map(|count| (count, rest)).or_else(vague)
}

fn present<'a, 'b>(words: Words<'a, 'b>) -> Read<'a, 'b> {
    let is_weekend = || WEEKEND.after(words).is_some_and(|rest| rest.len() + 1 < words.len());
    let opens = WHICH.has(words.first()?) || TODAY.after(words).is_some();
    if !opens {
        return None;
    }
    when(words).filter(|(when, _)| when.is_present() || is_weekend())
}

fn rest_of<'a, 'b>(words: Words<'a, 'b>) -> Read<'a, 'b> {
    stretch_or_unit(words).map(|(stretch, rest)| (When::All(stretch), rest)).or_else(|| when(words))
}

/// "Friday", or "the audit ends on Friday".
fn day_or_event<'a, 'b>(words: Words<'a, 'b>) -> Read<'a, 'b> {
    when(words).or_else(|| {
        let mut dated = (1..words.len().min(8)).filter_map(|start| when(&words[start..]));
        dated.find(|(when, _)| when.is_a_day())
    })
}

/// "Friday", "next Friday", "Friday the 13th".
fn day_of_the_week<'a, 'b>(words: Words<'a, 'b>) -> Read<'a, 'b> {
    let (weeks, words) = WHICH.find(words).unwrap_or((0, words));
    let (day, rest) = WEEKDAYS.find(words)?;
    let named = When::Weekday(weekday(day)?, (weeks > 0).then_some(weeks));
    date(THE.after(rest).unwrap_or(rest)).or(Some((named, rest)))
}

/// "March", "Q2", "next week".
fn stretch<'a, 'b>(words: Words<'a, 'b>) -> Read<'a, 'b, Stretch> {
    let (first, rest) = words.split_first()?;
    let named = ordinal(MONTHS, first).map(Stretch::Month);
    let named = named.or_else(|| ordinal(QUARTERS, first).map(Stretch::Quarter));
    named.map(|stretch| (stretch, rest)).or_else(|| {
        let (unit, rest) = UNITS.find(rest)?;
        Some((Stretch::Whole(Unit::ALL[unit], WHICH.position(first)?), rest))
    })
}

/// After "end of" or "rest of", "the month" is this one.
fn stretch_or_unit<'a, 'b>(words: Words<'a, 'b>) -> Read<'a, 'b, Stretch> {
    let words = THE.after(words).unwrap_or(words);
    let unit = UNITS.find(words).map(|(unit, rest)| (Stretch::Whole(Unit::ALL[unit], 0), rest));
    unit.or_else(|| stretch(words))
}

/// "June 5", "5th of June 2026", "the 5th", "mid June", "6/5".
fn date<'a, 'b>(words: Words<'a, 'b>) -> Read<'a, 'b> {
    const MIDDLE: i8 = 15;
    let (first, rest) = words.split_first()?;
    let month = |words: Words<'a, 'b>| Some((ordinal(MONTHS, words.first()?)?, &words[1..]));
    let month_first = || Some((ordinal(MONTHS, first)?, day(rest.first()?)?, &rest[1..]));
    let day_first = || {
        let (month, rest) = month(OF.after(rest).unwrap_or(rest))?;
        Some((month, day(first)?, rest))
    };
    let middle = || match first.split_once('-') {
        Some((mid, name)) if MIDDLE_OF.has(mid) => Some((ordinal(MONTHS, name)?, MIDDLE, rest)),
        _ => month(MIDDLE_OF.after(words)?).map(|(month, rest)| (month, MIDDLE, rest)),
    };
    let Some((month, day, rest)) = month_first().or_else(day_first).or_else(middle) else {
        let day = if first.ends_with(char::is_alphabetic) { day(first) } else { None };
        let when = day.map(|day| When::Date { year: None, month: None, day });
        return Some((when.or_else(|| numeric(first))?, rest));
    };
    let year = rest.first().and_then(|word| word.parse().ok());
    let year = year.filter(|year| (2000..2200).contains(year));
    Some((When::Date { year, month: Some(month), day }, &rest[usize::from(year.is_some())..]))
}

/// "5", "5th", or the last day of "5-12".
fn day(word: &str) -> Option<i8> {
    let last = word.split_once(['-', '–']).map_or(word, |(_, last)| last);
    let digits = last.trim_end_matches(char::is_alphabetic);
    let is_day = digits == last || ORDINALS.has(&last[digits.len()..]);
    digits.parse().ok().filter(|day| is_day && (1..=31).contains(day))
}

/// Which entry a word is, counting from 1.
fn ordinal(list: List, word: &str) -> Option<i8> {
    (list.position(word)? + 1).try_into().ok()
}
