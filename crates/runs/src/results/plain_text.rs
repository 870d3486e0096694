//! The few signs that the hosts give in their default, plain output.

use super::{Obstacle, Report, fault};

const SIGNS: &str = include_str!("../../data/signs.tsv");

/// `has_spoken` says whether anything came on standard output.
pub(super) fn read(tail: &str, has_spoken: bool, report: &mut Report) {
    for [place, effect, kind, start] in fault::rows(SIGNS) {
        let mut lines = tail.lines().rev().map(str::trim).filter(|line| !line.is_empty());
        let found = match place {
            "last" => lines.next().filter(|line| line.starts_with(start)),
            "silent" if has_spoken => None,
            _ => lines.find(|line| line.starts_with(start)),
        };
        let Some(line) = found else { continue };
        let known = if effect == "denial" { &mut report.denial } else { &mut report.stopped_by };
        if known.as_ref().is_none_or(|known| known.fault.is_none()) {
            *known = Some(Obstacle {
                fault: kind.parse().ok().or_else(|| fault::of_text(line)),
                detail: line.to_owned(),
            });
        }
    }
}
