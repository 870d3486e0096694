//! What a tool's output says, without the routine around it.

use throughline_base::text::{clip, head};

use crate::data_file::DataFile;

static HOST_NOTES: DataFile = DataFile::new(include_str!("../../data/host-notes.txt"));
static NOISE: DataFile = DataFile::new(include_str!("../../data/output-noise.txt"));
static FAULTS: DataFile = DataFile::new(include_str!("../../data/faults.txt"));
static OUTCOMES: DataFile = DataFile::new(include_str!("../../data/outcomes.txt"));
const ASSERTIONS: [&str; 3] = ["assertionerror", "assertion failed", "assertion `"];
const LINE_BYTES: usize = 240;
/// Of a longer output, only this many lines at each end are looked at.
const LINES_AT_AN_END: usize = 400;
/// Claude Code adds this to a result. It is false once the step has been dropped.
const FILE_IS_IN_CONTEXT: &str = " (file state is current in your context";

pub(super) fn without_stale_notes(output: &str) -> String {
    let lines = output.lines().filter_map(|line| line.split(FILE_IS_IN_CONTEXT).next());
    lines.collect::<Vec<_>>().join("\n")
}

/// The lines that the tool itself wrote, blank ones included.
pub(super) fn lines(output: &str) -> impl Iterator<Item = &str> {
    let mut in_reminder = false;
    output.lines().filter_map(move |line| {
        let is_reminder = in_reminder || line.starts_with("<system-reminder>");
        in_reminder = is_reminder && !line.contains("</system-reminder>");
        let line = line.split(FILE_IS_IN_CONTEXT).next()?.trim_end();
        (!is_reminder && !HOST_NOTES.entries().any(|it| line.starts_with(it))).then_some(line)
    })
}

/// The lines that are more than a rule or a row of dots.
fn worded(output: &str) -> Vec<&str> {
    let mut lines: Vec<&str> =
        lines(output).filter(|line| line.contains(char::is_alphanumeric)).collect();
    if lines.len() > 2 * LINES_AT_AN_END {
        lines.drain(LINES_AT_AN_END..lines.len() - LINES_AT_AN_END);
    }
    for line in &mut lines {
        if line.starts_with("===") || line.starts_with("___") {
            *line = line.trim_matches(['=', '_', ' ']);
        }
    }
    lines
}

/// The line that best says why a command failed.
pub(super) fn fault(output: &str) -> &str {
    let lines = worded(output);
    let explaining = lines.iter().max_by_key(|line| rank(line)).filter(|line| rank(line) >= FAULT);
    explaining.or(lines.last()).copied().unwrap_or("no output")
}

/// All of a short output. Of a long one: the faults, the results and the end, in `bytes` or fewer.
pub(super) fn gist(output: &str, bytes: usize) -> String {
    let lines = worded(output);
    let size = |line: &str| line.len().min(LINE_BYTES) + 1;
    let is_short = lines.iter().map(|line| size(line)).sum::<usize>() <= bytes;
    let mut ranks: Vec<u8> = lines.iter().map(|line| rank(line)).collect();
    for at in 0..lines.len() {
        if ranks[at] == NOISY {
            continue;
        }
        // A fault's place is on the line before it, and its detail on the line after.
        let is_near_fault = ranks[at.saturating_sub(1)..lines.len().min(at + 2)].contains(&FAULT);
        let least = match lines.len() - at {
            1 => LAST,
            2..=4 => NEAR,
            _ if is_short || is_near_fault || at < 2 => NEAR,
            _ => PLAIN,
        };
        ranks[at] = ranks[at].max(least);
    }
    let mut order: Vec<usize> = (0..lines.len()).rev().filter(|&at| ranks[at] > PLAIN).collect();
    order.sort_by_key(|&at| std::cmp::Reverse(ranks[at]));
    let (mut kept, mut left) = (Vec::<usize>::new(), bytes);
    for at in order {
        if size(lines[at]) <= left && kept.iter().all(|&other| lines[other] != lines[at]) {
            left -= size(lines[at]);
            kept.push(at);
        }
    }
    kept.sort_unstable();
    let (mut text, mut next) = (String::new(), 0);
    for at in kept {
        let (gap, line) =
            if at > next { ("… ", lines[at].trim_start()) } else { ("", lines[at]) };
        text += &format!("{gap}{}\n", clip(line, LINE_BYTES));
        next = at + 1;
    }
    text
}

/// Whether a line gives a fault or a result.
pub(super) fn is_telling(line: &str) -> bool {
    rank(line) >= OUTCOME
}

const NOISY: u8 = 0;
const PLAIN: u8 = 1;
const NEAR: u8 = 2;
const OUTCOME: u8 = 3;
const FAULT: u8 = 4;
const ASSERTION: u8 = 5;
const LAST: u8 = 6;

fn rank(line: &str) -> u8 {
    let line = head(line, LINE_BYTES);
    let lower = line.to_ascii_lowercase();
    if NOISE.occurs_in(line) && !line.contains("FAILED") {
        NOISY
    } else if line.starts_with("E  ")
        || line.starts_with(">   ")
        || ASSERTIONS.iter().any(|it| lower.contains(it))
    {
        ASSERTION
    } else if FAULTS.occurs_in(&lower) {
        FAULT
    } else if OUTCOMES.occurs_in(&lower) {
        OUTCOME
    } else {
        PLAIN
    }
}
