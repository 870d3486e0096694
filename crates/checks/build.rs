//! Compiles the grammars and tables under `data/` into statics, so that a hook parses none of them.

#[path = "build/grammar.rs"]
mod grammar;
#[path = "build/table.rs"]
mod table;

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=data");
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    let mut version = DefaultHasher::new();
    env::var("CARGO_PKG_VERSION")?.hash(&mut version);
    for name in ["programs", "sources"] {
        let table = table::compile(&fs::read_to_string(format!("data/{name}.tsv"))?);
        table.hash(&mut version);
        fs::write(out_dir.join(format!("{name}.rs")), table)?;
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
    grammars.hash(&mut version);
    fs::write(out_dir.join("version.rs"), (version.finish() as u32).to_string())?;
    Ok(fs::write(out_dir.join("grammars.rs"), format!("&[{}]", grammars.join(",\n")))?)
}
