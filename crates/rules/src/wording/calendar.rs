//! Days and stretches of days, named relative to the day on which they were said.

use jiff::Span;
use jiff::civil::{Date, Weekday};
use throughline_language::list::dates::MONTHS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum When {
    Date {
        year: Option<i16>,
        month: Option<i8>,
        day: i8,
    },
    /// `5/6`: a month and a day, in either order.
    Ambiguous(Option<i16>, [i8; 2]),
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

    /// Its first and last day. An ambiguous date spans both readings, so that no rule is cut short.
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
            Self::Ambiguous(year, [one, other]) => {
                let read = |month, day| Self::Date { year, month: Some(month), day }.days(today);
                let (one, other) = (read(one, other)?.0, read(other, one)?.0);
                return Some((one.min(other), one.max(other)));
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

    /// Whether it is named as one day.
    pub(super) fn is_a_day(self) -> bool {
        matches!(self, Self::Date { .. } | Self::Ambiguous(..) | Self::Weekday(..))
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

/// `2026-06-05`, `2026/6/5`, `06-May-2026`, `5.6.2026` or `13/5`.
pub(super) fn numeric(word: &str) -> Option<When> {
    let parts: Vec<_> = word.split(['-', '/', '.']).collect();
    let year = |part: &str| part.parse().ok().filter(|year| (1000..10_000).contains(year));
    let (year, one, other) = match parts[..] {
        [first, month, day] if year(first).is_some() => {
            return date(year(first), named_month(month).or(month.parse().ok())?, day);
        }
        [one, other, last] => (Some(year(last)?), one, other),
        [one, other] => (None, one, other),
        _ => return None,
    };
    match (named_month(one), named_month(other)) {
        (Some(month), _) => date(year, month, other),
        (_, Some(month)) => date(year, month, one),
        // Without a year, `5.6` is a number and `5-6` a range.
        _ if year.is_none() && !word.contains('/') => None,
        _ => match [one.parse().ok()?, other.parse().ok()?] {
            [day, month] if day > 12 || word.contains('.') => date(year, month, one),
            [month, day] if day > 12 || day == month => date(year, month, other),
            numbers => Some(When::Ambiguous(year, numbers)),
        },
    }
}

fn date(year: Option<i16>, month: i8, day: &str) -> Option<When> {
    Some(When::Date { year, month: Some(month), day: day.parse().ok()? })
}

fn named_month(word: &str) -> Option<i8> {
    (MONTHS.position(word)? + 1).try_into().ok()
}
