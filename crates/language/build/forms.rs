//! Compiles each folder's `[form CUE…]` sections, its script and its model into a `Language`.

use std::collections::{BTreeMap, BTreeSet};

use crate::notation::{Folder, spellings};
use crate::{Result, cues, table};

pub(crate) fn code(folders: &[Folder]) -> Result<String> {
    let languages: Vec<_> = folders.iter().map(language).collect::<Result<_>>()?;
    Ok(format!("&[{}]", languages.join(",\n")))
}

fn language(folder: &Folder) -> Result<String> {
    let phrases = phrases(folder)?;
    let sets = Vec::from_iter(BTreeSet::from_iter(phrases.values()));
    let index = |set| sets.partition_point(|other| *other < set);
    let forms = table(phrases.iter().map(|(phrase, set)| (phrase, index(set))).collect())?;
    let sets = sets.iter().map(|set| cues(*set)).collect::<Vec<_>>().join(",");
    let script = match folder.sections("script").next() {
        Some(section) => {
            let (first, last) = section.name.split_once('-').ok_or("expected `[script 가-힣]`")?;
            Some(first.parse::<char>()?..=last.parse()?)
        }
        None => None,
    };
    // A new language has no model until `cargo xtask train` has run, which needs this build.
    let model = match folder.path.join("model.bin").canonicalize() {
        Ok(path) => format!("include_bytes!({path:?})"),
        Err(_) => "&[]".to_owned(),
    };
    let code = &folder.code;
    Ok(format!(
        "Language {{ code: {code:?}, model: {model}, script: {script:?}, forms: {forms}, cues: &[{sets}] }}"
    ))
}

/// Each way to write each phrase, with a space at either end unless `*` leaves that end open.
fn phrases(folder: &Folder) -> Result<BTreeMap<String, BTreeSet<&str>>> {
    let spaces_are_optional = folder.sections("spaces-optional").next().is_some();
    let gaps: &[&str] = if spaces_are_optional { &[" ", ""] } else { &[" "] };
    let mut phrases: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for section in folder.sections("form") {
        for phrase in section.entries.iter().flat_map(|entry| spellings(entry)) {
            if phrase != phrase.to_lowercase() {
                let file = section.file.display();
                return Err(format!("{file}: `{phrase}` is not in lower case").into());
            }
            for spelling in with_gaps(&phrase, gaps) {
                let framed = format!(" {spelling} ").replace(" *", "").replace("* ", "");
                phrases.entry(framed).or_default().extend(section.name.split_whitespace());
            }
        }
    }
    Ok(phrases)
}

fn with_gaps(phrase: &str, gaps: &[&str]) -> Vec<String> {
    let Some((first, rest)) = phrase.split_once('_') else { return vec![phrase.to_owned()] };
    let rests = with_gaps(rest, gaps);
    gaps.iter()
        .flat_map(|gap| rests.iter().map(move |rest| format!("{first}{gap}{rest}")))
        .collect()
}
