//! Compiles each `[list NAME]` into a constant, in a module named after its file.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::notation::{Folder, spellings};
use crate::{Result, table};

pub(crate) fn code(folders: &[Folder]) -> Result<String> {
    let mut modules: BTreeMap<_, BTreeMap<_, Vec<&str>>> = BTreeMap::new();
    for section in folders.iter().flat_map(|folder| folder.sections("list")) {
        let module = section.file.file_stem().unwrap_or_default().to_string_lossy();
        let list = modules.entry(module).or_default().entry(&section.name).or_default();
        list.extend(section.entries.iter().map(String::as_str));
    }
    let mut code = String::new();
    for (module, lists) in modules {
        writeln!(code, "pub mod {module} {{ use super::{{List, Table}};")?;
        for (name, entries) in lists {
            let name = name.to_uppercase().replace(' ', "_");
            writeln!(code, "pub const {name}: List = {};", list(&entries)?)?;
        }
        writeln!(code, "}}")?;
    }
    Ok(code)
}

/// Entries that open with the same spelling are one, which is how a language adds its own.
fn list(entries: &[&str]) -> Result<String> {
    let (mut names, mut phrases) = (Vec::new(), BTreeMap::new());
    for entry in entries {
        let name = entry.split('=').next().unwrap_or(entry);
        let number = names.iter().position(|known| *known == name).unwrap_or_else(|| {
            names.push(name);
            names.len() - 1
        });
        for phrase in entry.split('=').flat_map(spellings) {
            phrases.entry(phrase.replace('_', " ")).or_insert(number);
        }
    }
    let longest = phrases.keys().map(String::len).max().unwrap_or(0);
    let (table, names) = (table(phrases)?, names.join(" "));
    Ok(format!("List {{ table: {table}, names: {names:?}, longest: {longest} }}"))
}
