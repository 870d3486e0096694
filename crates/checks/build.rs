//! Lists the grammars in `data/wording`, so that a new language is one new file.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=data/wording");
    let folder = |variable| env::var_os(variable).map(PathBuf::from).ok_or(io::ErrorKind::NotFound);
    let entries = fs::read_dir(folder("CARGO_MANIFEST_DIR")?.join("data/wording"))?;
    let mut files = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "grammar"));
    files.sort();
    let included: String = files.iter().map(|file| format!("include_str!({file:?}),")).collect();
    fs::write(folder("OUT_DIR")?.join("languages.rs"), format!("&[{included}]"))
}
