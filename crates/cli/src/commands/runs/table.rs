//! Columns for runs and effects.

use std::io;

use console::{Alignment, measure_text_width, pad_str};
use throughline_base::text::printable;

use crate::terminal::say;

/// How many rows a table has unless told. JSON has them all.
const DEFAULT_ROWS: usize = 20;

pub(super) fn row_limit(limit: Option<usize>, json: bool) -> usize {
    limit.unwrap_or(if json { usize::MAX } else { DEFAULT_ROWS })
}

/// Leaves out the columns that are empty in every row.
pub(super) fn print<const WIDTH: usize>(
    headings: [&str; WIDTH],
    rows: &[[String; WIDTH]],
) -> io::Result<()> {
    let mut lines = vec![String::new(); rows.len() + 1];
    for (column, heading) in headings
        .into_iter()
        .enumerate()
        .filter(|(column, _)| rows.iter().any(|row| !row[*column].is_empty()))
    {
        let cells: Vec<_> = [heading]
            .into_iter()
            .chain(rows.iter().map(|row| row[column].as_str()))
            .map(printable)
            .collect();
        let width = cells.iter().map(|cell| measure_text_width(cell)).max().unwrap_or(0);
        for (line, cell) in lines.iter_mut().zip(&cells) {
            line.push_str(&pad_str(cell, width + 2, Alignment::Left, None));
        }
    }
    lines.iter().try_for_each(|line| say!("{}", line.trim_end()))
}

pub(super) fn or_blank(value: Option<impl ToString>) -> String {
    value.as_ref().map(ToString::to_string).unwrap_or_default()
}
