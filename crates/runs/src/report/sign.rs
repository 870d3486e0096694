//! The few signs that the hosts give in their default, plain output.

use super::{Obstacle, Report, fault};
use crate::ledger::Fault;

/// A line by which a host shows that it was kept from its work.
pub struct Sign {
    place: Place,
    start: &'static str,
    /// What the line must hold as well.
    holding: &'static str,
    /// Without one, it is read from the line.
    fault: Option<Fault>,
    is_denial: bool,
}

/// Where a line counts as a sign.
pub enum Place {
    Anywhere,
    LastLine,
    /// Anywhere, if nothing came on standard output.
    WithoutAnswer,
}

impl Sign {
    /// The agent's work ended there.
    pub const fn stop(place: Place, start: &'static str, fault: Option<Fault>) -> Self {
        Self { place, start, holding: "", fault, is_denial: false }
    }

    /// A call was refused, and the agent went on.
    pub const fn denial(start: &'static str) -> Self {
        Self {
            place: Place::Anywhere,
            start,
            holding: "",
            fault: Some(Fault::Permission),
            is_denial: true,
        }
    }

    /// For a start that an ordinary sentence could have too.
    pub const fn holding(self, holding: &'static str) -> Self {
        Self { holding, ..self }
    }

    /// `has_spoken` says whether anything came on standard output.
    pub(super) fn read(&self, tail: &str, has_spoken: bool, report: &mut Report) {
        let mut lines = tail.lines().rev().map(str::trim).filter(|line| !line.is_empty());
        let shows = |line: &&str| line.starts_with(self.start) && line.contains(self.holding);
        let found = match self.place {
            Place::LastLine => lines.next().filter(shows),
            Place::WithoutAnswer if has_spoken => None,
            _ => lines.find(shows),
        };
        let Some(line) = found else { return };
        let known = if self.is_denial { &mut report.denial } else { &mut report.stopped_by };
        if known.as_ref().is_none_or(|known| known.fault.is_none()) {
            let fault = self.fault.or_else(|| fault::of_text(line));
            *known = Some(Obstacle { fault, detail: line.to_owned() });
        }
    }
}
