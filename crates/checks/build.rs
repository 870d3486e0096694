//! Indexes the tables under `data/` for `src/table.rs`, so that a hook parses none of them.

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=data");
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    let mut text = String::new();
    for name in ["acts", "programs", "sources"] {
        let mut rows = Vec::new();
        let file = fs::read_to_string(format!("data/{name}.tsv"))?;
        for (names, rest) in file.lines().filter_map(|line| line.split_once('\t')) {
            let (fact, values) = rest.split_once('\t').unwrap_or((rest, ""));
            let [fact, values] = [fact, values].map(|part| append(&mut text, part));
            for name in names.split(',') {
                let span = append(&mut text, name);
                rows.push((
                    name,
                    format!("Row {{ name: {span}, fact: {fact}, values: {values} }},"),
                ));
            }
        }
        rows.sort_by_key(|(name, _)| *name);
        let rows = String::from_iter(rows.into_iter().map(|(_, row)| row));
        fs::write(out_dir.join(format!("{name}.rs")), format!("Table(&[{rows}])"))?;
    }
    let mut version = DefaultHasher::new();
    (env::var("CARGO_PKG_VERSION")?, &text).hash(&mut version);
    fs::write(out_dir.join("tables.txt"), text)?;
    Ok(fs::write(out_dir.join("version.rs"), (version.finish() as u32).to_string())?)
}

/// Adds a part to the text, and gives the code for where it stands.
fn append(text: &mut String, part: &str) -> String {
    let start = text.len();
    text.push_str(part);
    format!("Span({start}, {})", text.len())
}
