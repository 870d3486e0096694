use std::path::PathBuf;

use anyhow::Result;
use throughline_base::text::{counted, grouped, printable};
use throughline_context::curve::{Axis, Band, Fault, LEAST_CONVERSATIONS, ModelCurve, Trend};
use throughline_engine::context;

use super::figures::{parse_window, percent};
use crate::commands::open_project;
use crate::terminal::{hint, note, print_json, say, warn};

const PLOT_WIDTH: usize = 32;

/// Find the occupancy at which your agent's steps get worse, from your own conversations
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Transcripts and message arrays [default: this project's conversations]
    #[arg(value_name = "FILE|DIR")]
    paths: Vec<PathBuf>,
    /// The window in tokens [default: what the host reported, else assumed from the model]
    #[arg(long, value_name = "N", value_parser = parse_window)]
    window: Option<u64>,
    /// Print JSON, which `simulate --curve` can read
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let curves = context::curves(&open_project()?, &args.paths, args.window)?;
    curves.skipped.iter().for_each(|reason| warn(format_args!("skipped {reason}")));
    if args.json {
        return print_json(&curves);
    }
    if curves.models.is_empty() {
        note("no conversation with any step was found");
        hint(
            "name transcripts or a folder of them, such as `throughline curve ~/.claude/projects`",
        );
    }
    for (index, curve) in curves.models.iter().enumerate() {
        if index > 0 {
            say!("")?;
        }
        print(curve)?;
    }
    if curves.assumed_windows > 0 {
        let count = counted(curves.assumed_windows, "conversation");
        hint(format_args!(
            "the window of {count} is assumed; if it is another size, pass --window"
        ));
    }
    Ok(())
}

fn print(curve: &ModelCurve) -> Result<()> {
    let (model, steps) = (printable(&curve.model), grouped(curve.steps as u64));
    say!("{model}: {steps} steps in {}", counted(curve.conversations, "conversation"))?;
    let counts = curve.faults.iter().map(|(&fault, &count)| counted(count, name(fault)));
    say!("{}", counts.collect::<Vec<_>>().join(", "))?;
    plot("occupancy", &curve.by_occupancy, percent)?;
    plot("tokens", &curve.by_tokens, |tokens| grouped(tokens.round() as u64))?;
    if let Some(trigger) = curve.suggested_trigger {
        say!("\nto hand off before the knee, put this in throughline.toml:")?;
        say!(
            "  [context.models.{}]\n  trigger = {trigger}",
            printable(&serde_json::to_string(&curve.model)?)
        )?;
        if let Some(cap) = curve.suggested_cap {
            say!("  cap = {cap}")?;
        }
    }
    if let Some(success) = &curve.success {
        say!("to try it first: throughline simulate --curve {success}")?;
    }
    Ok(())
}

fn plot(title: &str, axis: &Axis, place: fn(f64) -> String) -> Result<()> {
    // One thin band's interval should not squeeze all the others to the left.
    let highest = |of: fn(&Band) -> f64| axis.bands.iter().map(of).fold(0.01, f64::max);
    let scale = highest(|band| band.interval.map_or(band.rate, |(_, high)| high))
        .min(2.0 * highest(|band| band.rate));
    say!("\n{title:>19}  {:>6}  faults per step, with 95% interval", "steps")?;
    for band in &axis.bands {
        let range = format!("{}–{}", place(band.from), place(band.to));
        let interval = band.interval.map(|(low, high)| format!(" ({low:.2}–{high:.2})"));
        let (steps, line) = (grouped(band.steps as u64), whisker(band, scale));
        say!("{range:>19}  {steps:>6}  {line} {:.2}{}", band.rate, interval.unwrap_or_default())?;
    }
    Ok(match (&axis.knee, axis.finding) {
        (Some(knee), _) => say!(
            "knee at {} (90% interval {}–{}): faults per step rise from {:.2} to {:.2}",
            place(knee.at),
            place(knee.interval.0),
            place(knee.interval.1),
            knee.before,
            knee.worst
        ),
        (_, Trend::SteadyRise) => say!("no knee: faults rise steadily from the start"),
        (_, Trend::TooLittleData) => {
            say!(
                "no knee can be shown: that takes at least {LEAST_CONVERSATIONS} long conversations"
            )
        }
        _ => say!("no knee: the data shows no rise in faults"),
    }?)
}

fn whisker(band: &Band, scale: f64) -> String {
    let column = |rate: f64| ((rate / scale).min(1.0) * (PLOT_WIDTH - 1) as f64).round() as usize;
    let (low, high) = band.interval.unwrap_or((band.rate, band.rate));
    let cell = |at: usize| match at {
        _ if at == column(band.rate) => '●',
        _ if (column(low)..=column(high)).contains(&at) => '─',
        _ => ' ',
    };
    (0..PLOT_WIDTH).map(cell).collect()
}

fn name(fault: Fault) -> &'static str {
    match fault {
        Fault::FailedCall => "failed call",
        Fault::RepeatedCall => "repeated call",
        Fault::Reread => "re-read",
        Fault::BrokenRule => "broken rule",
        Fault::Correction => "correction",
    }
}
