//! The ways in which people name a day, in English and Korean.

use jiff::civil::{Date, Weekday};
use jiff::{Span, Unit};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const KOREAN_WEEKDAYS: [&str; 7] =
    ["월요일", "화요일", "수요일", "목요일", "금요일", "토요일", "일요일"];
const NUMBERS: [&str; 10] =
    ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
const KOREAN_NUMBERS: [&str; 4] = ["한", "두", "세", "네"];

/// A day or a stretch of days, named relative to the day on which it was said.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum When {
    Date {
        year: Option<i16>,
        month: Option<i8>,
        day: i8,
    },
    Month(i8),
    /// The next such day, or the one in the week this many weeks on.
    Weekday(Weekday, Option<i8>),
    /// This day, week, month or year, or a later one.
    Whole(Unit, i8),
    After(i64, Unit),
}

impl When {
    /// Its first and last day.
    pub(super) fn days(self, today: Date) -> Option<(Date, Date)> {
        let day = match self {
            Self::Date { year: Some(year), month, day } => Date::new(year, month?, day).ok()?,
            Self::Date { year: None, month, day } => {
                // The nearest such day, where a day that has only just passed is not next year's.
                let earliest = if month.is_some() { later(today, -21, Unit::Day)? } else { today };
                let months =
                    (-2..48).filter_map(|count| later(today.first_of_month(), count, Unit::Month));
                let named = months.filter(|first| month.is_none_or(|month| month == first.month()));
                named
                    .filter_map(|first| first.with().day(day).build().ok())
                    .find(|day| *day >= earliest)?
            }
            Self::Month(month) => {
                let first = later(
                    today.first_of_month(),
                    i64::from(month - today.month()).rem_euclid(12),
                    Unit::Month,
                )?;
                return Some((first, first.last_of_month()));
            }
            Self::Weekday(weekday, None) => today.nth_weekday(1, weekday).ok()?,
            Self::Weekday(weekday, Some(weeks)) => {
                let monday = Self::Whole(Unit::Week, weeks).days(today)?.0;
                later(monday, weekday.to_monday_zero_offset().into(), Unit::Day)?
            }
            Self::Whole(unit, offset) => {
                let day = later(today, offset.into(), unit)?;
                let monday =
                    later(day, -i64::from(day.weekday().to_monday_zero_offset()), Unit::Day)?;
                return Some(match unit {
                    Unit::Week => (monday, later(monday, 6, Unit::Day)?),
                    Unit::Month => (day.first_of_month(), day.last_of_month()),
                    Unit::Year => (day.first_of_year(), day.last_of_year()),
                    _ => (day, day),
                });
            }
            Self::After(count, unit) => later(today, count, unit)?,
        };
        Some((day, day))
    }
}

fn later(day: Date, count: i64, unit: Unit) -> Option<Date> {
    let span = match unit {
        Unit::Year => Span::new().try_years(count),
        Unit::Month => Span::new().try_months(count),
        Unit::Week => Span::new().try_weeks(count),
        _ => Span::new().try_days(count),
    };
    day.checked_add(span.ok()?).ok()
}

/// The day that `words` begin with, and how many of them name it.
pub(super) fn when(words: &[&str]) -> Option<(When, usize)> {
    let after =
        |skipped: usize| when(&words[skipped..]).map(|(when, length)| (when, length + skipped));
    let date = |month, day, rest: &[&str], length: usize| {
        let year = rest
            .first()
            .and_then(|word| word.parse().ok())
            .filter(|year| (2000..2200).contains(year));
        Some((When::Date { year, month, day }, length + usize::from(year.is_some())))
    };
    match *words {
        ["the", next, ..] if next != "the" => after(1),
        ["end", "of", next, ..] if unit(next).is_some() => Some((When::Whole(unit(next)?, 0), 3)),
        ["end", "of", "the", next, ..] if unit(next).is_some() => {
            Some((When::Whole(unit(next)?, 0), 4))
        }
        ["end", "of", next, ..] if month(next).is_some() => {
            Some((When::Date { year: None, month: month(next), day: last_day(month(next)?) }, 3))
        }
        ["today" | "tonight" | "eod", ..] => Some((When::Whole(Unit::Day, 0), 1)),
        ["tomorrow", ..] => Some((When::Whole(Unit::Day, 1), 1)),
        ["weekend", ..] => Some((When::Weekday(Weekday::Sunday, Some(0)), 1)),
        ["this", "weekend", ..] => after(1),
        ["this", "morning" | "afternoon" | "evening", ..] => Some((When::Whole(Unit::Day, 0), 2)),
        ["this", "sprint", ..] => Some((When::After(2, Unit::Week), 2)),
        [which @ ("this" | "next"), next, ..] => {
            let offset = i8::from(which == "next");
            let day = weekday(next).map(|day| When::Weekday(day, (offset > 0).then_some(offset)));
            Some((day.or_else(|| Some(When::Whole(unit(next)?, offset)))?, 2))
        }
        [first, ref rest @ ..] if weekday(first).is_some() => {
            let dated = rest.first().filter(|next| weekday(next).is_none()).and_then(|_| after(1));
            dated
                .filter(|(when, _)| matches!(when, When::Date { .. }))
                .or(Some((When::Weekday(weekday(first)?, None), 1)))
        }
        [first, second, ref rest @ ..] if month(first).is_some() && day(second).is_some() => {
            date(month(first), day(second)?, rest, 2)
        }
        [first, second, ref rest @ ..] if month(second).is_some() && day(first).is_some() => {
            date(month(second), day(first)?, rest, 2)
        }
        [first, "of", third, ref rest @ ..] if month(third).is_some() => {
            date(month(third), day(first)?, rest, 3)
        }
        [first, ..] if month(first).is_some() => Some((When::Month(month(first)?), 1)),
        [first, ..] if first.ends_with(char::is_alphabetic) && day(first).is_some() => {
            date(None, day(first)?, &[], 1)
        }
        [first, ..] => numeric(first).map(|when| (when, 1)),
        [] => None,
    }
}

/// The length of time that `words` begin with: "two weeks", "a month", "2w".
pub(super) fn length(words: &[&str]) -> Option<(When, usize)> {
    let (count, rest) = match words {
        ["a", "couple", "of", rest @ ..] | ["couple", "of", rest @ ..] => (2, rest),
        ["a", "few", rest @ ..] | ["few", rest @ ..] => (4, rest),
        ["a" | "an", rest @ ..] => (1, rest),
        [first, rest @ ..] if number(first).is_some() => (number(first)?, rest),
        _ => (1, words),
    };
    let (word, taken) = (*rest.first()?, words.len() - rest.len() + 1);
    let digits = word.find(|c: char| !c.is_ascii_digit()).unwrap_or(0);
    let when = match (&word[..digits], word[digits..].trim_end_matches('s')) {
        ("", "fortnight" | "sprint") => When::After(count.checked_mul(2)?, Unit::Week),
        ("", name) => When::After(count, unit(name)?),
        (digits, "d") => When::After(digits.parse().ok()?, Unit::Day),
        (digits, "w") => When::After(digits.parse().ok()?, Unit::Week),
        (digits, "mo") => When::After(digits.parse().ok()?, Unit::Month),
        (digits, "y") => When::After(digits.parse().ok()?, Unit::Year),
        (digits, name) => When::After(digits.parse().ok()?, unit(name)?),
    };
    Some((when, taken))
}

/// The day that Korean `text` ends with, and the byte at which its name begins. `text` has no spaces.
pub(super) fn korean_when(text: &str) -> Option<(When, usize)> {
    let week = |before: &str| {
        let weeks = [("다다음주", 2), ("다음주", 1), ("담주", 1), ("이번주", 0)];
        weeks
            .into_iter()
            .find_map(|(name, offset)| Some((offset, before.strip_suffix(name)?.len())))
    };
    for (day, name) in Weekday::Monday.cycle_forward().zip(KOREAN_WEEKDAYS) {
        if let Some(before) = text.strip_suffix(name) {
            let week = week(before);
            return Some((
                When::Weekday(day, week.map(|week| week.0)),
                week.map_or(before.len(), |week| week.1),
            ));
        }
    }
    if let Some((day, before)) = counted(text, "일") {
        let month = counted(before, "월");
        let year = month.and_then(|(_, before)| counted(before, "년"));
        let start = year.or(month).map_or(before, |(_, before)| before).len();
        let (year, month) =
            (year.and_then(|y| y.0.try_into().ok()), month.and_then(|m| m.0.try_into().ok()));
        return Some((When::Date { year, month, day: day.try_into().ok()? }, start));
    }
    if let Some((month @ 1..=12, before)) = counted(text.trim_end_matches('말'), "월") {
        let month = month.try_into().ok()?;
        return Some((When::Month(month), before.len()));
    }
    let named = [
        ("오늘", Unit::Day, 0),
        ("내일", Unit::Day, 1),
        ("모레", Unit::Day, 2),
        ("주말", Unit::Week, 0),
        ("이번달", Unit::Month, 0),
        ("이번달말", Unit::Month, 0),
        ("이달말", Unit::Month, 0),
        ("월말", Unit::Month, 0),
        ("다음달", Unit::Month, 1),
        ("올해", Unit::Year, 0),
        ("연말", Unit::Year, 0),
    ];
    let digits = text.trim_end_matches(|c: char| c.is_ascii_digit() || "-/.".contains(c)).len();
    let whole = named.into_iter().find_map(|(name, unit, offset)| {
        Some((When::Whole(unit, offset), text.strip_suffix(name)?.len()))
    });
    whole
        .or_else(|| week(text).map(|(offset, start)| (When::Whole(Unit::Week, offset), start)))
        .or_else(|| Some((numeric(&text[digits..])?, digits)))
}

/// The length of time that Korean `text` ends with, and the byte at which it begins.
pub(super) fn korean_length(text: &str) -> Option<(When, usize)> {
    let units = [
        ("주일", Unit::Week),
        ("주", Unit::Week),
        ("개월", Unit::Month),
        ("달", Unit::Month),
        ("일", Unit::Day),
    ];
    let week = text.strip_suffix("일주일").map(|before| (When::After(1, Unit::Week), before.len()));
    week.or_else(|| {
        units.into_iter().find_map(|(name, unit)| {
            counted(text, name).map(|(count, before)| (When::After(count, unit), before.len()))
        })
    })
}

/// The number before `counter` at the end of `text`, and what comes before that.
fn counted<'a>(text: &'a str, counter: &str) -> Option<(i64, &'a str)> {
    let text = text.strip_suffix(counter)?;
    let before = text.trim_end_matches(|c: char| c.is_ascii_digit());
    let spelled = || {
        (1..).zip(KOREAN_NUMBERS).find_map(|(count, name)| Some((count, text.strip_suffix(name)?)))
    };
    text[before.len()..].parse().ok().map(|count| (count, before)).or_else(spelled)
}

/// `2026-06-05`, `2026/6/5`, `5.6.2026`, or `6/5` with the month first where both readings work.
fn numeric(word: &str) -> Option<When> {
    let parts: Vec<i16> =
        word.split(['-', '/', '.']).map(|part| part.parse().ok()).collect::<Option<_>>()?;
    let (year, month, day) = match parts[..] {
        [year @ 1000..10_000, month, day] => (Some(year), month, day),
        [day, month, year @ 1000..10_000] if word.contains('.') || day > 12 => {
            (Some(year), month, day)
        }
        [month, day, year @ 1000..10_000] => (Some(year), month, day),
        [day @ 13..32, month] if word.contains('/') => (None, month, day),
        [month, day] if word.contains('/') => (None, month, day),
        _ => return None,
    };
    Some(When::Date { year, month: Some(month.try_into().ok()?), day: day.try_into().ok()? })
}

fn last_day(month: i8) -> i8 {
    Date::new(2001, month, 1).map_or(28, Date::days_in_month)
}

fn abbreviated(names: &[&str], word: &str) -> Option<i8> {
    (1..)
        .zip(names)
        .find(|(_, name)| word.len() >= 3 && name.starts_with(word))
        .map(|(number, _)| number)
}

fn month(word: &str) -> Option<i8> {
    abbreviated(&MONTHS, word)
}

fn weekday(word: &str) -> Option<Weekday> {
    Weekday::from_monday_one_offset(abbreviated(&WEEKDAYS, word)?).ok()
}

fn day(word: &str) -> Option<i8> {
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending));
    digits.unwrap_or(word).parse().ok().filter(|day| (1..=31).contains(day))
}

fn number(word: &str) -> Option<i64> {
    word.parse()
        .ok()
        .or_else(|| (1..).zip(NUMBERS).find(|(_, name)| *name == word).map(|(count, _)| count))
}

fn unit(word: &str) -> Option<Unit> {
    match word {
        "day" => Some(Unit::Day),
        "week" => Some(Unit::Week),
        "month" => Some(Unit::Month),
        "year" => Some(Unit::Year),
        _ => None,
    }
}
