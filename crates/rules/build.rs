//! Compiles the word lists under `data/` into static tables.

#[path = "build/capture.rs"]
mod capture;
#[path = "build/lexicon.rs"]
mod lexicon;
#[path = "build/notation.rs"]
mod notation;
#[path = "build/wording.rs"]
mod wording;

use std::error::Error;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn Error>> {
    let out_dir = PathBuf::from(std::env::var("OUT_DIR")?);
    capture::generate(&out_dir)?;
    let wording = wording::generate(&out_dir)?;
    lexicon::generate(&out_dir, &wording)
}
