//! Dates in Korean. People space them freely, so each reader takes text without its spaces, reads
//! the end of it, and gives back what comes before.

use throughline_language::list::List;
use throughline_language::list::dates::*;

use super::calendar::{Stretch, Unit, When, numeric, weekday};
use super::dates::{Edge, Moment, Phrase};
use super::{Token, is_about_keeping};

/// How many words before its particle a date may begin.
const MOST_WORDS: usize = 9;

/// The phrase whose particle is in the word `index`.
pub(super) fn phrase(tokens: &[Token], words: &[&str], index: usize) -> Option<Phrase> {
    let word = Some(words[index]).filter(|word| !word.is_ascii())?;
    let first = index.saturating_sub(MOST_WORDS);
    let read = |particles: List, reader: &dyn Fn(&str) -> Option<(When, &str)>| {
        let at = particles.spans(word).next()?.start;
        let before = words[first..index].concat() + &word[..at];
        reader(&before).map(|(when, rest)| (when, rest.len()))
    };
    let lasting = || {
        let is_own = KOREAN_FOR_JUST.is_inside(word) || !is_about_keeping(words);
        if is_own && !KOREAN_INTERVAL.is_inside(word) { read(KOREAN_DURING, &length) } else { None }
    };
    let ends = read(KOREAN_UNTIL, &|text| when(without(KOREAN_BEFORE, text)))
        .or_else(|| read(KOREAN_TOPIC, &present))
        .or_else(lasting);
    let (edge, moment, (when, start)) = match ends {
        Some(found) => (Edge::End, Moment::Close, found),
        None => (Edge::Start, Moment::Beginning, read(KOREAN_FROM, &when)?),
    };
    let mut ends = words[first..=index].iter().scan(0, |end, word| {
        *end += word.len();
        Some(*end)
    });
    let opening = first + ends.position(|end| end > start)?;
    Some(Phrase { edge, moment, when, span: tokens[opening].span.start..tokens[index].span.end })
}

/// The day that `text` ends with.
pub(super) fn when(text: &str) -> Option<(When, &str)> {
    let in_digits = || {
        let before = text.trim_end_matches(|c: char| c.is_ascii_digit() || "-/.".contains(c));
        let when = match numeric(&text[before.len()..])? {
            // Korean always puts the month first.
            When::Ambiguous(year, [month, day]) => When::Date { year, month: Some(month), day },
            when => when,
        };
        Some((when, before))
    };
    let whole = || stretch(without(KOREAN_END, text)).or_else(|| stretch(text));
    day_of_the_week(text)
        .or_else(|| date(text))
        .or_else(|| whole().map(|(stretch, before)| (When::All(stretch), before)))
        .or_else(in_digits)
}

/// The length of time that `text` ends with.
pub(super) fn length(text: &str) -> Option<(When, &str)> {
    const DAYS: [i64; 8] = [1, 2, 3, 4, 5, 7, 10, 15];
    if let Some((entry, before)) = KOREAN_DAYS.strip_suffix(text) {
        return Some((When::After(DAYS[entry], Unit::Day), before));
    }
    let (unit, before) = KOREAN_UNITS.strip_suffix(text)?;
    let (count, before) = number(before)?;
    Some((When::After(count, Unit::ALL[unit]), before))
}

fn present(text: &str) -> Option<(When, &str)> {
    when(text)
        .filter(|(when, _)| when.is_present() && KOREAN_RECURRING.strip_suffix(text).is_none())
}

fn day_of_the_week(text: &str) -> Option<(When, &str)> {
    let (day, before) = KOREAN_WEEKDAYS.strip_suffix(text)?;
    Some(match stretch(before) {
        Some((Stretch::Whole(Unit::Week, weeks), before)) => {
            (When::Weekday(weekday(day)?, Some(weeks)), before)
        }
        _ => (When::Weekday(weekday(day)?, None), before),
    })
}

fn date(text: &str) -> Option<(When, &str)> {
    let (day, before) = counted(KOREAN_DAY, text)?;
    let Some((month, before)) = counted(KOREAN_MONTH, before) else {
        return Some((When::Date { year: None, month: None, day }, before));
    };
    let (year, earlier) = counted(KOREAN_YEAR, before).unzip();
    Some((When::Date { year, month: Some(month), day }, earlier.unwrap_or(before)))
}

fn stretch(text: &str) -> Option<(Stretch, &str)> {
    const PRESENT: [Unit; 3] = [Unit::Week, Unit::Month, Unit::Year];
    let numbered = |counter, last, name: fn(i8) -> Stretch| {
        let (number, before) = counted(counter, text)?;
        (1..=last).contains(&number).then(|| (name(number), before))
    };
    let relative = || {
        let (unit, before) = KOREAN_UNITS.strip_suffix(text).filter(|(unit, _)| *unit > 0)?;
        let (offset, before) = KOREAN_WHICH.strip_suffix(before)?;
        Some((Unit::ALL[unit], offset, before))
    };
    let near = || KOREAN_NEAR_DAYS.strip_suffix(text).map(|(days, rest)| (Unit::Day, days, rest));
    let present = || KOREAN_PRESENT.strip_suffix(text).map(|(unit, rest)| (PRESENT[unit], 0, rest));
    numbered(KOREAN_MONTH, 12, Stretch::Month)
        .or_else(|| numbered(KOREAN_QUARTER, 4, Stretch::Quarter))
        .or_else(|| {
            let (unit, offset, before) = relative().or_else(near).or_else(present)?;
            Some((Stretch::Whole(unit, offset), before))
        })
}

/// The number before a counter at the end of `text`.
fn counted<T: TryFrom<i64>>(counter: List, text: &str) -> Option<(T, &str)> {
    let (number, before) = number(counter.strip_suffix(text)?.1)?;
    Some((number.try_into().ok()?, before))
}

fn number(text: &str) -> Option<(i64, &str)> {
    let before = text.trim_end_matches(|c: char| c.is_ascii_digit());
    let spelled = || {
        let (entry, before) = KOREAN_NUMBERS.strip_suffix(text)?;
        Some((i64::try_from(entry).ok()? + 1, before))
    };
    text[before.len()..].parse().ok().map(|number| (number, before)).or_else(spelled)
}

fn without(ending: List, text: &str) -> &str {
    ending.strip_suffix(text).map_or(text, |(_, before)| before)
}
