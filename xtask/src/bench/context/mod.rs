//! The meter, the handoff and streaming as whole processes, and how well a knee is found.

mod knees;
mod transcript;

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::measure::{median_ms, peak_mb, time};
use crate::workspace::{self, Profile};

const NO_INPUT: &str = "/dev/null";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The size of the large transcript
    #[arg(long, default_value_t = 500)]
    megabytes: u64,
    /// How many seeded data sets each figure on knees rests on
    #[arg(long, default_value_t = 100)]
    data_sets: u64,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let binary = workspace::binary(Profile::Release)?;
    let scratch = tempfile::tempdir()?;
    let command = |arguments: &[&str], state: &str| {
        let mut command = workspace::sealed(&binary, scratch.path());
        command.args(arguments).env("THROUGHLINE_HOME", scratch.path().join(state));
        command
    };
    // Each run has a store of its own, so that none finds its work already done.
    let median = |arguments: &[&str], runs: usize| -> Result<f64> {
        let once = |run| -> Result<Duration> {
            let state = format!("{}-{run}", arguments.join("-"));
            time(&mut command(&["rules"], &state), Path::new(NO_INPUT))?;
            time(&mut command(arguments, &state), Path::new(NO_INPUT))
        };
        Ok(median_ms((0..runs).map(once).collect::<Result<_>>()?))
    };
    let memory = |arguments: &[&str]| peak_mb(&command(arguments, "memory"), Path::new(NO_INPUT));

    transcript::write(&scratch.path().join("full.jsonl"), |written| written.tokens >= 200_000)?;
    let handoff = ["handoff", "full.jsonl", "--window", "285000", "--json"];
    println!(
        "handoff of 200,000 tokens: {:.1} ms (target: 100 ms), {:.0} MB",
        median(&handoff, 21)?,
        memory(&handoff)?
    );

    for megabytes in [20, 200] {
        let name = format!("{megabytes}.jsonl");
        transcript::write(&scratch.path().join(&name), |written| {
            written.bytes >= megabytes * 1_000_000
        })?;
        let handoff = ["handoff", &name, "--json"];
        println!(
            "handoff of {megabytes} MB: {:.0} ms, {:.0} MB",
            median(&handoff, 3)?,
            memory(&handoff)?
        );
    }

    let large = scratch.path().join("large.jsonl");
    let megabytes =
        transcript::write(&large, |written| written.bytes >= args.megabytes * 1_000_000)? as f64
            / 1e6;
    let meter = ["context", "large.jsonl", "--json"];
    println!(
        "occupancy of {megabytes:.0} MB: {:.1} ms, {:.1} MB",
        median(&meter, 21)?,
        memory(&meter)?
    );
    for name in ["curve", "learn"] {
        let arguments = [name, "large.jsonl"];
        let speed = megabytes / median(&arguments, 3)? * 1e3;
        println!("{name} of {megabytes:.0} MB: {speed:.0} MB/s, {:.0} MB", memory(&arguments)?);
    }
    knees::report(args.data_sets);
    Ok(())
}
