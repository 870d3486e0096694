//! Spans of time, and the slots that `--every` cuts local time into.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use crate::ledger::Slot;
use anyhow::{Context, Result, bail, ensure};
use jiff::civil::{self, DateTime};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;
const MAX_SPAN: Duration = Duration::from_secs(3660 * DAY as u64);
/// The most seconds by which a start is taken to be late, and not early for the next slot.
const MAX_SLIP: i64 = 6 * HOUR;
/// Slots are counted from a Monday, so that weeks start on one.
const ORIGIN: DateTime = civil::datetime(1970, 1, 5, 0, 0, 0, 0);

/// Reads `90`, which is in seconds, `500ms`, `10m`, `1h30m` or `2d`.
pub fn parse_span(text: &str) -> Result<Duration> {
    refuse_capital_m(text)?;
    let text = text.trim().to_lowercase();
    let duration = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => text
            .parse::<Span>()
            .and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours())?.try_into())
            .ok(),
    };
    duration
        .filter(|duration| *duration <= MAX_SPAN)
        .context("give a span such as 30s, 10m, 1h30m or 2d")
}

/// `M` is a month to some programs and a minute to others.
fn refuse_capital_m(text: &str) -> Result<()> {
    match text.trim().strip_suffix('M').map(str::trim) {
        Some(count) if count.parse::<f64>().is_ok() => {
            bail!("write {count}m for minutes or {count}mo for months")
        }
        _ => Ok(()),
    }
}

/// The length of a job's slots.
#[derive(Clone, Debug)]
pub struct Every {
    text: String,
    period: Period,
}

#[derive(Clone, Copy, Debug)]
enum Period {
    Seconds(i64),
    Months(i64),
}

impl FromStr for Every {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim().to_lowercase();
        let calendar = text
            .parse::<Span>()
            .ok()
            .filter(|span| span.is_positive() && span.years(0).months(0).is_zero());
        let period = match calendar {
            Some(span) => {
                Period::Months(i64::from(span.get_years()) * 12 + i64::from(span.get_months()))
            }
            None => {
                let span =
                    parse_span(&text).context("give a span such as 15m, 6h, 1d, 1w or 1mo")?;
                ensure!(
                    span.as_secs() > 0 && span.subsec_nanos() == 0,
                    "a slot lasts a whole number of seconds"
                );
                Period::Seconds(span.as_secs().try_into()?)
            }
        };
        Ok(Self { text, period })
    }
}

impl fmt::Display for Every {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.text)
    }
}

impl Every {
    /// Reads what a person typed. Unlike a span that a ledger has stored, it must name its unit.
    pub fn typed(text: &str) -> Result<Self> {
        refuse_capital_m(text)?;
        let count = text.trim();
        ensure!(
            count.parse::<f64>().is_err(),
            "add a unit: {count}s, {count}m, {count}h or {count}d"
        );
        text.parse()
    }

    /// The slot of the start that was due just before `now`, if the job starts each period as it
    /// did at `earlier`.
    pub(super) fn slot_just_due(
        &self,
        earlier: Timestamp,
        now: Timestamp,
        zone: &TimeZone,
    ) -> Result<Option<Slot>> {
        let (then, local) = (zone.to_datetime(earlier), zone.to_datetime(now));
        let (due, patience) = match self.period {
            Period::Seconds(seconds) => {
                let late = local.duration_since(then).as_secs().rem_euclid(seconds);
                (local.checked_sub(SignedDuration::from_secs(late))?, MAX_SLIP.min(seconds / 4))
            }
            Period::Months(months) => {
                let passed = month_number(local) - 1 - month_number(then);
                let periods = Span::new().try_months(passed - passed.rem_euclid(months))?;
                (then.checked_add(periods)?, MAX_SLIP)
            }
        };
        let late = local.duration_since(due);
        if !(0..=patience).contains(&late.as_secs()) {
            return Ok(None);
        }
        self.slot(now.checked_sub(late)?, zone).map(Some)
    }

    /// The slot that `time` falls in.
    pub(crate) fn slot(&self, time: Timestamp, zone: &TimeZone) -> Result<Slot> {
        self.earlier_slot(time, zone, 0)
    }

    /// The slot that lies `back` slots before the one that `time` falls in.
    ///
    /// Up to an hour, slots follow real time: the hour that autumn repeats is a new slot, told
    /// apart by its offset. Longer ones follow the wall clock, so a day is one slot whether it has
    /// 23 hours or 25.
    pub(crate) fn earlier_slot(&self, time: Timestamp, zone: &TimeZone, back: i64) -> Result<Slot> {
        let start = |local: DateTime, seconds: i64, back: i64| {
            let number = local.duration_since(ORIGIN).as_secs().div_euclid(seconds) - back;
            ORIGIN.checked_add(SignedDuration::from_secs(number * seconds))
        };
        let clock =
            |seconds: i64| if seconds % 60 == 0 { "%Y-%m-%dT%H:%M" } else { "%Y-%m-%dT%H:%M:%S" };
        let local = zone.to_datetime(time);
        let name = match self.period {
            Period::Months(months) => {
                let first = (month_number(local).div_euclid(months) - back) * months;
                format!("{:04}-{:02}", first.div_euclid(12), first.rem_euclid(12) + 1)
            }
            Period::Seconds(seconds) if seconds % DAY == 0 => {
                start(local, seconds, back)?.date().to_string()
            }
            Period::Seconds(seconds) if seconds > HOUR => {
                start(local, seconds, back)?.strftime(clock(seconds)).to_string()
            }
            Period::Seconds(seconds) => {
                let time = time.checked_sub(SignedDuration::from_secs(back * seconds))?;
                let offset = time.to_zoned_datetime(zone.clone()).strftime("%:z").to_string();
                format!(
                    "{}{offset}",
                    start(zone.to_datetime(time), seconds, 0)?.strftime(clock(seconds))
                )
            }
        };
        name.parse()
    }
}

fn month_number(time: DateTime) -> i64 {
    i64::from(time.year()) * 12 + i64::from(time.month()) - 1
}

#[cfg(test)]
mod tests {
    use super::*;

    fn new_york() -> TimeZone {
        TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap()
    }

    fn slot(every: &str, time: &str) -> String {
        every
            .parse::<Every>()
            .unwrap()
            .slot(time.parse().unwrap(), &new_york())
            .unwrap()
            .to_string()
    }

    #[test]
    fn slots_are_named_after_their_local_start() {
        let sunday_evening = "2026-03-02T03:20:45Z";
        for (every, expected) in [
            ("30s", "2026-03-01T22:20:30-05:00"),
            ("15m", "2026-03-01T22:15-05:00"),
            ("6h", "2026-03-01T18:00"),
            ("24h", "2026-03-01"),
            ("1D", "2026-03-01"),
            ("1w", "2026-02-23"),
            ("1mo", "2026-03"),
            ("3mo", "2026-01"),
        ] {
            assert_eq!(slot(every, sunday_evening), expected, "{every}");
        }
    }

    #[test]
    fn a_day_is_one_slot_however_long_it_is() {
        assert_eq!(
            slot("1d", "2026-11-01T00:10:00-04:00"),
            slot("1d", "2026-11-01T23:50:00-05:00")
        );
        assert_ne!(
            slot("1d", "2026-03-08T00:30:00-05:00"),
            slot("1d", "2026-03-09T00:10:00-04:00")
        );
    }

    #[test]
    fn a_repeated_hour_is_a_new_hourly_slot_but_no_new_longer_one() {
        let (first, second) = ("2026-11-01T01:30:00-04:00", "2026-11-01T01:30:00-05:00");
        assert_ne!(slot("1h", first), slot("1h", second));
        assert_eq!(slot("6h", first), slot("6h", second));
    }

    #[test]
    fn counting_back_gives_the_slots_that_were_lived_through() {
        for (every, end) in ["15m", "1h", "2h", "6h", "1d"]
            .into_iter()
            .flat_map(|every| [(every, "2026-03-09T12:00Z"), (every, "2026-11-02T12:00Z")])
        {
            let (every, end): (Every, Timestamp) = (every.parse().unwrap(), end.parse().unwrap());
            let times = (0..600).map(|step| end - SignedDuration::from_mins(5 * step));
            let mut lived: Vec<_> =
                times.map(|time| every.slot(time, &new_york()).unwrap()).collect();
            lived.dedup();
            let counted = (0..).map(|back| every.earlier_slot(end, &new_york(), back).unwrap());
            assert_eq!(counted.take(lived.len()).collect::<Vec<_>>(), lived, "{every}");
        }
    }

    #[test]
    fn spans_are_read_or_refused() {
        assert_eq!(parse_span("90").unwrap(), parse_span("1m30s").unwrap());
        assert_eq!(parse_span("2d").unwrap(), Duration::from_secs(172_800));
        for bad in ["", "soon", "-5m", "-1", "1mo", "nan", "1e30"] {
            assert!(parse_span(bad).is_err(), "{bad}");
        }
        for ambiguous in ["1M", "6 M", "30", "1.5"] {
            assert!(Every::typed(ambiguous).is_err(), "{ambiguous}");
        }
        assert!(
            parse_span("5M").is_err()
                && Every::typed("1m").is_ok()
                && "30".parse::<Every>().is_ok()
        );
        for bad in ["0", "0mo", "500ms", "1mo2d"] {
            assert!(bad.parse::<Every>().is_err(), "{bad}");
        }
    }
}
