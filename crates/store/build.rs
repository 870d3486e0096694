//! Joins the files of `schema/2/`, in the order of their names, into one migration.

use std::path::PathBuf;
use std::{env, fs, io};

const FOLDER: &str = "schema/2";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={FOLDER}");
    let entries = fs::read_dir(FOLDER)?.map(|entry| Ok(entry?.path()));
    let mut files: Vec<PathBuf> = entries.collect::<io::Result<_>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "sql"));
    files.sort();
    let parts: Vec<String> = files.iter().map(fs::read_to_string).collect::<io::Result<_>>()?;
    let output = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"));
    fs::write(output.join("2.sql"), parts.join("\n"))
}
