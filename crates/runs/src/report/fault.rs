//! Telling kinds of failure apart, and the passing ones from the lasting.

use crate::ledger::Fault;

use super::Obstacle;

const PHRASES: &str = include_str!("../../data/faults.tsv");
/// An error further up was evidently survived.
const LAST_LINES: usize = 6;
const ERROR_WORDS: [&str; 6] = ["error", "fatal", "failed", "exception", "panic", "cannot"];

fn rows<const WIDTH: usize>(table: &'static str) -> impl Iterator<Item = [&'static str; WIDTH]> {
    table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
        let mut cells = line.split('\t');
        std::array::from_fn(|_| cells.next().unwrap_or_default())
    })
}

pub(super) fn of_text(message: &str) -> Option<Fault> {
    let message = message.to_lowercase();
    let by_phrase = rows(PHRASES)
        .find(|[_, phrase]| message.contains(phrase))
        .and_then(|[fault, _]| fault.parse().ok());
    by_phrase.or_else(|| {
        let words: Vec<_> =
            message.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let mut statuses =
            words.windows(2).filter(|pair| matches!(pair[0], "status" | "http" | "error" | "code"));
        statuses.find_map(|pair| of_status(pair[1].parse().ok()?))
    })
}

pub(super) fn of_status(status: u64) -> Option<Fault> {
    Some(match status {
        401 | 403 => Fault::Credentials,
        402 => Fault::Billing,
        408 => Fault::Connection,
        429 => Fault::RateLimit,
        400 | 404 | 413 | 422 => Fault::Request,
        500..=599 => Fault::Server,
        _ => return None,
    })
}

/// Why a command failed, going by its last lines and its exit code.
pub(crate) fn diagnose(tail: &str, exit_code: Option<i32>) -> Option<Obstacle> {
    let lines: Vec<_> = tail
        .lines()
        .rev()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .take(LAST_LINES)
        .collect();
    let known = lines.iter().find_map(|line| Some(Obstacle::new(of_text(line)?, *line)));
    let is_error = |line: &&&str| ERROR_WORDS.iter().any(|word| line.to_lowercase().contains(word));
    let found = known.or_else(|| {
        lines.iter().find(is_error).map(|line| Obstacle { fault: None, detail: (*line).to_owned() })
    });
    // The shell's codes for a command that cannot be run, and those of sysexits.h.
    let by_code = match exit_code {
        Some(64 | 78 | 126 | 127) => Fault::Command,
        Some(77) => Fault::Permission,
        _ => return found,
    };
    Some(Obstacle::new(
        by_code,
        found.map_or_else(
            || lines.first().copied().unwrap_or_default().to_owned(),
            |found| found.detail,
        ),
    ))
}

/// Whether a retry would only meet the same fault again.
pub(crate) fn is_lasting(fault: Fault) -> bool {
    use Fault::*;
    match fault {
        // A retry begins with an empty context.
        Connection | RateLimit | Server | ContextFull | Verification | EffectMissing => false,
        Credentials | Billing | Request | Limit | Permission | Blocked | Command | Disk
        | EffectUnknown | NoSlot => true,
    }
}

/// The fault as it reads after "stopped with".
pub(crate) fn phrase(fault: Fault) -> &'static str {
    match fault {
        Fault::Connection => "a connection error",
        Fault::RateLimit => "a rate limit",
        Fault::Server => "a server error",
        Fault::Credentials => "an authentication error",
        Fault::Billing => "a billing error",
        Fault::Request => "a rejected request",
        Fault::ContextFull => "a full context window",
        Fault::Limit => "a limit on usage, turns or cost",
        Fault::Permission => "a denied permission",
        Fault::Blocked => "a block by a hook",
        Fault::Command => "a command that could not be run",
        Fault::Disk => "a full disk",
        Fault::Verification => "a failed verification",
        Fault::EffectMissing => "an effect left undone",
        Fault::EffectUnknown => "an effect whose outcome is unknown",
        Fault::NoSlot => "an effect that an earlier run had used up",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_phrase_gives_its_own_fault() {
        for [fault, phrase] in rows(PHRASES) {
            assert_eq!(
                of_text(&format!("Oops: {phrase}.")),
                Some(fault.parse().unwrap()),
                "{phrase}"
            );
        }
    }

    #[test]
    fn a_number_is_a_status_only_where_it_is_called_one() {
        assert_eq!(
            of_text("curl: (22) The requested URL returned error: 503"),
            Some(Fault::Server)
        );
        assert_eq!(of_text("sent 401 of 503 invoices"), None);
    }

    #[test]
    fn an_error_that_the_command_went_on_from_is_not_the_cause() {
        let tail = format!("find: Permission denied\n{}", "working\n".repeat(LAST_LINES));
        assert_eq!(diagnose(&tail, Some(1)), None);
    }
}
