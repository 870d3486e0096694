//! Edits to a TOML settings file that leave every other byte alone.
//!
//! `toml_edit` finds the places. It does not print the result, because it would unify line ends.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use toml_edit::{Document, Item, Key, Table, TomlError};

use super::{Malformed, line_end, locate, read_settings};

/// A key and its value, as TOML spells it.
pub(crate) type Field = (String, String);

pub(crate) struct Toml<'a>(pub(crate) &'a mut String);

pub(crate) fn parse(text: &str) -> Result<Document<&str>, Malformed> {
    Document::parse(text).map_err(|error| Malformed::of_toml(text, &error))
}

impl Malformed {
    fn of_toml(text: &str, error: &TomlError) -> Self {
        Self::at(text, error.span().map_or(0, |span| span.start), error.message().to_owned())
    }
}

/// A host's TOML settings. A missing file holds none.
pub(crate) fn settings(path: &Path) -> Result<Document<String>> {
    let text = read_settings(path)?;
    Document::parse(text.clone())
        .map_err(|error| locate(Malformed::of_toml(&text, &error).into(), path))
}

pub(crate) fn field(key: &str, value: impl Into<toml_edit::Value>) -> Field {
    (key.to_owned(), value.into().to_string())
}

/// Whether the table at `path` has every one of these fields.
pub(crate) fn holds(text: &str, path: &[String], fields: &[Field]) -> Result<bool> {
    let document = parse(text)?;
    let table = item_at(document.as_item(), path);
    let spelling = |key: &str| text.get(table?.get(key)?.span()?);
    Ok(fields.iter().all(|(key, value)| spelling(key) == Some(value)))
}

pub(crate) fn item_at<'a>(root: &'a Item, path: &[String]) -> Option<&'a Item> {
    path.iter().try_fold(root, |item, key| item.get(key))
}

impl Toml<'_> {
    /// Adds a key outside every table.
    pub(super) fn prepend(&mut self, (key, value): &Field) {
        let line = format!("{key} = {value}{}", line_end(self.0));
        self.0.insert_str(0, &line);
    }

    /// Removes a key outside every table, if its line is still as it was added.
    pub(super) fn remove_key(&mut self, (key, value): &Field) -> Result<()> {
        let Some(span) = parse(self.0)?.get(key).and_then(Item::span) else { return Ok(()) };
        let start = self.0[..span.start].rfind('\n').map_or(0, |at| at + 1);
        let end = self.0[span.end..].find('\n').map_or(self.0.len(), |at| span.end + at + 1);
        if self.0[span.start..end].trim_end() == value {
            self.0.replace_range(start..end, "");
        }
        Ok(())
    }

    /// Gives the table at `path` these fields, adding it at the end if need be.
    pub(super) fn set_table(&mut self, path: &[String], fields: &[Field]) -> Result<()> {
        let newline = line_end(self.0);
        if item_at(parse(self.0)?.as_item(), path).is_none() {
            let at = self.0.strip_suffix(newline).unwrap_or(self.0).len();
            self.0.insert_str(at, &format!("{newline}{newline}{}", header(path)));
        }
        for (key, value) in fields.iter().rev() {
            let document =
                parse(self.0).context("a table is written in a form that cannot be added to")?;
            let table = item_at(document.as_item(), path);
            let old = table.and_then(|table| table.get(key)?.span());
            let heading = table.and_then(Item::as_table).and_then(heading);
            match (old, heading) {
                (Some(old), _) => self.0.replace_range(old, value),
                (None, heading) => {
                    let at = heading.with_context(|| format!("{} is missing", header(path)))?.end;
                    self.0.insert_str(at, &format!("{newline}{key} = {value}"));
                }
            }
        }
        Ok(())
    }

    /// Removes a table and the tables under it.
    pub(crate) fn remove_table(&mut self, path: &[String]) -> Result<()> {
        let mut cuts = Vec::new();
        if let Some(table) = item_at(parse(self.0)?.as_item(), path).and_then(Item::as_table) {
            collect_extents(table, &mut cuts);
        }
        cuts.sort_by_key(|cut| std::cmp::Reverse(cut.start));
        let newline = line_end(self.0);
        for cut in cuts {
            let before = &self.0[..cut.start];
            let before = (0..2).fold(before, |text, _| text.strip_suffix(newline).unwrap_or(text));
            self.0.replace_range(before.len()..cut.end, "");
        }
        Ok(())
    }

    pub(crate) fn rename_table(&mut self, from: &[String], to: &[String]) -> Result<()> {
        let old =
            item_at(parse(self.0)?.as_item(), from).and_then(Item::as_table).and_then(heading);
        if let Some(old) = old {
            self.0.replace_range(old, &header(to));
        }
        Ok(())
    }
}

fn header(path: &[String]) -> String {
    let keys: Vec<_> = path.iter().map(|key| Key::new(key).to_string()).collect();
    format!("[{}]", keys.join("."))
}

/// Where a table's `[header]` stands, if it has one.
fn heading(table: &Table) -> Option<Range<usize>> {
    if table.is_implicit() || table.is_dotted() { None } else { table.span() }
}

fn collect_extents(table: &Table, extents: &mut Vec<Range<usize>>) {
    if let Some(heading) = heading(table) {
        let ends = table.get_values().into_iter().filter_map(|(_, value)| Some(value.span()?.end));
        extents.push(heading.start..ends.fold(heading.end, usize::max));
    }
    for child in table.iter().filter_map(|(_, item)| item.as_table()) {
        collect_extents(child, extents);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path(dotted: &str) -> Vec<String> {
        dotted.split('.').map(str::to_owned).collect()
    }

    #[test]
    fn removing_undoes_adding_in_any_layout() {
        let (first, second) = (path("a.b/c"), path("d"));
        let fields = [field("x", "it's \"so\""), field("y", 2)];
        for original in ["", "\n", "k = 1", "# why\r\n[a]\r\nk = 1 # so\r\n\r\n", "[z]\n# last"] {
            let mut text = original.to_owned();
            Toml(&mut text).prepend(&field("top", 1));
            Toml(&mut text).set_table(&first, &fields).unwrap();
            Toml(&mut text).set_table(&second, &fields).unwrap();
            assert!(holds(&text, &first, &fields).unwrap(), "{text}");
            Toml(&mut text).remove_table(&first).unwrap();
            Toml(&mut text).remove_table(&second).unwrap();
            Toml(&mut text).remove_key(&field("top", 1)).unwrap();
            assert_eq!(text, original);
        }
    }

    #[test]
    fn tables_under_a_removed_one_go_with_it() {
        let mut text = "k = 1\n\n[a]\nx = 1\n\n[b]\ny = 2\n\n[a.env]\nz = 3\n".to_owned();
        Toml(&mut text).remove_table(&path("a")).unwrap();
        assert_eq!(text, "k = 1\n\n[b]\ny = 2\n");
    }
}
