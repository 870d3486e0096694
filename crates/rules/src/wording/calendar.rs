//! Days and stretches of days, named relative to the day on which they were said.

use jiff::Span;
use jiff::civil::{Date, Weekday};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum When {
    Date {
        year: Option<i16>,
        month: Option<i8>,
        day: i8,
    },
    /// The next such day, or the one in the week this many weeks on.
    Weekday(Weekday, Option<usize>),
    All(Stretch),
    EndOf(Stretch),
    After(i64, Unit),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stretch {
    Month(i8),
    Quarter(i8),
    /// The present one, or a later one.
    Whole(Unit, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    Day,
    Week,
    Fortnight,
    Month,
    Quarter,
    Year,
}

impl Unit {
    /// In the order of the lists that name them.
    pub(super) const ALL: [Self; 6] =
        [Self::Day, Self::Week, Self::Fortnight, Self::Month, Self::Quarter, Self::Year];
}

impl When {
    pub(super) const TODAY: Self = Self::All(Stretch::Whole(Unit::Day, 0));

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
            Self::Weekday(weekday, None) => today.nth_weekday(1, weekday).ok()?,
            Self::Weekday(weekday, Some(weeks)) => {
                let monday = Stretch::Whole(Unit::Week, weeks).days(today)?.0;
                later(monday, weekday.to_monday_zero_offset().into(), Unit::Day)?
            }
            Self::All(stretch) => return stretch.days(today),
            Self::EndOf(stretch) => stretch.days(today)?.1,
            Self::After(count, unit) => later(today, count, unit)?,
        };
        Some((day, day))
    }

    /// Whether it is today, this week or the like.
    pub(super) fn is_present(self) -> bool {
        matches!(self, Self::All(Stretch::Whole(_, 0)))
    }
}

impl Stretch {
    fn days(self, today: Date) -> Option<(Date, Date)> {
        let (month, quarter) = (today.month(), (today.month() + 2) / 3);
        let (unit, offset) = match self {
            Self::Month(named) => (Unit::Month, (named - month).rem_euclid(12).into()),
            Self::Quarter(named) => (Unit::Quarter, (named - quarter).rem_euclid(4).into()),
            Self::Whole(unit, offset) => (unit, offset.try_into().ok()?),
        };
        let present = match unit {
            // Nobody says when their sprint began, so it is given its full length.
            Unit::Day | Unit::Fortnight => today,
            Unit::Week => {
                later(today, -i64::from(today.weekday().to_monday_zero_offset()), Unit::Day)?
            }
            Unit::Month => today.first_of_month(),
            Unit::Quarter => Date::new(today.year(), 3 * quarter - 2, 1).ok()?,
            Unit::Year => today.first_of_year(),
        };
        Some((later(present, offset, unit)?, later(present, offset + 1, unit)?.yesterday().ok()?))
    }
}

fn later(day: Date, count: i64, unit: Unit) -> Option<Date> {
    let span = match unit {
        Unit::Day => Span::new().try_days(count),
        Unit::Week => Span::new().try_weeks(count),
        Unit::Fortnight => Span::new().try_weeks(count.checked_mul(2)?),
        Unit::Month => Span::new().try_months(count),
        Unit::Quarter => Span::new().try_months(count.checked_mul(3)?),
        Unit::Year => Span::new().try_years(count),
    };
    day.checked_add(span.ok()?).ok()
}

/// The day of the week that is this many after Monday.
pub(super) fn weekday(offset: usize) -> Option<Weekday> {
    Weekday::Monday.cycle_forward().nth(offset)
}

/// `2026-06-05`, `2026/6/5`, `5.6.2026`, or `6/5` with the month first where both readings work.
pub(super) fn numeric(word: &str) -> Option<When> {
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
