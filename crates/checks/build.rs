//! Compiles the grammars and tables under `data/` into statics, so that a hook parses none of them.

#[path = "build/grammar.rs"]
mod grammar;
#[path = "build/table.rs"]
mod table;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=data");
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    for name in ["programs", "sources"] {
        let rows = fs::read_to_string(format!("data/{name}.tsv"))?;
        fs::write(out_dir.join(format!("{name}.rs")), table::compile(&rows))?;
    }

    let paths = fs::read_dir("data/wording")?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "grammar"));
    paths.sort();
    let common = fs::read_to_string("data/common.grammar")?;
    let mut grammars = Vec::new();
    for path in paths {
        let grammar = grammar::compile(&common, &fs::read_to_string(&path)?);
        grammars.push(grammar.map_err(|fault| format!("{}: {fault}", path.display()))?);
    }
    Ok(fs::write(out_dir.join("grammars.rs"), format!("&[{}]", grammars.join(",\n")))?)
}
