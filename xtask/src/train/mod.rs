//! Trains each language's capture model on the examples in its data folder.

mod corpus;
mod regression;

use std::path::Path;

use anyhow::{Result, ensure};
use throughline_rules::capture::training::encode;

use crate::workspace;
use corpus::Labelled;
use regression::Weights;

const FOLDS: usize = 5;

/// Neighbouring examples are alike, so they are held out together.
const RUN: usize = 12;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Write nothing, and fail if a model differs from what the examples give
    #[arg(long)]
    check: bool,
    /// Also print cross-validated figures, and the examples that they get most wrong
    #[arg(long)]
    validate: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let data = corpus::entries(&workspace::root().join("crates/language/data"))?;
    for folder in data.into_iter().filter(|path| path.is_dir()) {
        let examples = corpus::read(&folder)?;
        let model = encode(&Weights::fit(examples.iter()).into_map());
        let path = folder.join("model.bin");
        if args.check {
            ensure!(
                fs_err::read(&path)? == model,
                "{} is out of date: run `cargo xtask train`",
                path.display()
            );
        } else {
            write_if_changed(&path, &model)?;
        }
        let rules = examples.iter().filter(|example| example.is_rule).count();
        println!(
            "{}: {} examples, {rules} of them rules, {} bytes",
            path.display(),
            examples.len(),
            model.len()
        );
        if args.validate {
            validate(&examples);
        }
    }
    Ok(())
}

/// An untouched file spares a rebuild of every crate above `rules`.
fn write_if_changed(path: &Path, model: &[u8]) -> Result<()> {
    if fs_err::read(path).ok().as_deref() != Some(model) {
        fs_err::write(path, model)?;
    }
    Ok(())
}

/// Scores every example with a model that has not seen it.
fn validate(examples: &[Labelled]) {
    let mut scored = Vec::new();
    for fold in 0..FOLDS {
        let part = |is_held_out: bool| {
            let members = examples
                .chunks(RUN)
                .enumerate()
                .filter(move |(run, _)| (run % FOLDS == fold) == is_held_out);
            members.flat_map(|(_, run)| run)
        };
        let weights = Weights::fit(part(false));
        scored.extend(part(true).map(|example| (weights.likelihood(example), example)));
    }
    let error =
        |(likelihood, example): &(f32, &Labelled)| (likelihood - f32::from(example.is_rule)).abs();
    scored.sort_by(|a, b| error(b).total_cmp(&error(a)));
    let right = scored.iter().filter(|scored| error(scored) < 0.5).count();
    let brier =
        scored.iter().map(|scored| error(scored).powi(2)).sum::<f32>() / scored.len() as f32;
    println!("  accuracy {:.3}, Brier score {brier:.4}", right as f32 / scored.len() as f32);
    for band in 0..5 {
        let within =
            scored.iter().filter(|(likelihood, _)| ((likelihood * 5.0) as u8).min(4) == band);
        let (all, rules) =
            (within.clone().count(), within.filter(|(_, example)| example.is_rule).count());
        println!("  likelihood {}% to {}%: {rules} of {all} are rules", band * 20, band * 20 + 20);
    }
    for (likelihood, example) in scored.iter().take(10) {
        println!("  {likelihood:.2} {}", example.text);
    }
}
