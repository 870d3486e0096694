//! Writes a file of `names<TAB>fact<TAB>values` rows as the `Table` of `src/table.rs`.

use std::collections::BTreeMap;

pub(crate) fn compile(rows: &str) -> String {
    let mut by_name = BTreeMap::<&str, String>::new();
    for (names, rest) in rows.lines().filter_map(|line| line.split_once('\t')) {
        let (fact, values) = rest.split_once('\t').unwrap_or((rest, ""));
        for name in names.split(',') {
            *by_name.entry(name).or_default() +=
                &format!("Row {{ fact: {fact:?}, values: {values:?} }},");
        }
    }
    let entries = by_name.iter().map(|(name, rows)| format!("({name:?}, &[{rows}]),\n"));
    format!("Table(&[{}])", entries.collect::<String>())
}
