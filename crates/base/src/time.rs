//! Times as logs spell them.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::rfc2822;
use jiff::tz::TimeZone;

/// A time that reads the same on every machine.
pub fn utc_minute(time: Timestamp) -> String {
    time.strftime("%F %H:%M UTC").to_string()
}

/// Every spelling that leaves no doubt about day and month. A time with no offset is in `zone`.
pub fn parse(text: &str, zone: fn() -> TimeZone) -> Option<Timestamp> {
    /// As seconds these are the years 1973 to 5138; more must be milliseconds.
    const EPOCH_SECONDS: std::ops::Range<f64> = 1e8..1e11;
    if let Some(number) = text.parse::<f64>().ok().filter(|number| *number >= EPOCH_SECONDS.start) {
        let scale = if EPOCH_SECONDS.contains(&number) { 1e3 } else { 1.0 };
        return Timestamp::from_millisecond((number * scale) as i64).ok();
    }
    let iso = text.replace('/', "-").replace(" UTC", "Z").replace(" +", "+").replace(" -", "-");
    let local = || zone().to_timestamp(iso.parse::<DateTime>().ok()?).ok();
    iso.parse().ok().or_else(|| Some(rfc2822::parse(text).ok()?.timestamp())).or_else(local)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_clear_spelling_of_a_time_is_read() {
        for text in [
            "2026-03-02T09:14:00Z",
            "2026-03-02 18:14:00+09:00",
            "2026-03-02 18:14:00 +0900",
            "2026/03/02 09:14 UTC",
            "Mon, 02 Mar 2026 09:14:00 +0000",
            "1772442840",
            "1772442840000",
        ] {
            assert_eq!(
                parse(text, || TimeZone::UTC).unwrap().to_string(),
                "2026-03-02T09:14:00Z",
                "{text}"
            );
        }
    }
}
