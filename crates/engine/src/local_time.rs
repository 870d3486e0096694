//! Times as the user's own clock shows them.

use jiff::Timestamp;
use jiff::tz::TimeZone;

pub fn local_minute(time: Timestamp) -> String {
    TimeZone::system().to_datetime(time).strftime("%F %H:%M").to_string()
}

pub fn local_day(time: Timestamp) -> String {
    TimeZone::system().to_datetime(time).date().to_string()
}

/// The last day of a rule that expires at `end`, with the time if it does not hold for all of it.
pub fn last_day(end: Timestamp) -> String {
    let local = TimeZone::system().to_datetime(end);
    match local.date().yesterday() {
        Ok(last) if local == local.start_of_day() => last.to_string(),
        _ => local_minute(end),
    }
}
