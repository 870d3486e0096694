//! Compiles the tables under `data/` into statics, so that a hook parses none of them.

#[path = "build/table.rs"]
mod table;

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=data");
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    let mut version = DefaultHasher::new();
    env::var("CARGO_PKG_VERSION")?.hash(&mut version);
    for name in ["acts", "programs", "sources"] {
        let table = table::compile(&fs::read_to_string(format!("data/{name}.tsv"))?);
        table.hash(&mut version);
        fs::write(out_dir.join(format!("{name}.rs")), table)?;
    }
    Ok(fs::write(out_dir.join("version.rs"), (version.finish() as u32).to_string())?)
}
