use std::path::Path;

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};
use throughline_base::text::{counted, grouped};
use throughline_base::{Hint, files};
use throughline_context::simulate::{Scenario, SimulatedRun, Simulation, SuccessCurve};
use throughline_context::{Gate, Policy};

use super::figures::{parse_share, parse_tokens, parse_window, percent};
use crate::terminal::{print_json, say};

const ROWS: usize = 10;
const MOST_COLUMNS: usize = 72;
const ILLUSTRATIVE: &str = "the curve is illustrative, not a measurement of any model";

/// Run the gate against a curve of step success, and plot a run with and without it
#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many steps the agent takes
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    steps: u32,
    /// The tokens that each step adds
    #[arg(long, value_name = "N", default_value = "2600", value_parser = parse_tokens)]
    step_tokens: u64,
    /// The model's window in tokens
    #[arg(long, value_name = "N", default_value = "100000", value_parser = parse_window)]
    window: u64,
    /// The tokens of the system prompt and tools, which no handoff removes
    #[arg(long, value_name = "N", default_value = "0", value_parser = parse_tokens)]
    prefix: u64,
    /// The occupancy at which the gate hands off
    #[arg(long, value_name = "SHARE", default_value_t = Policy::TRIGGER, value_parser = parse_share)]
    trigger: f64,
    /// The occupancy that a handoff leaves [default: 3/7 of the trigger]
    #[arg(long, value_name = "SHARE", value_parser = parse_share)]
    target: Option<f64>,
    /// Hand off at this many tokens, if that comes before the trigger
    #[arg(long, value_name = "N", value_parser = parse_window)]
    cap: Option<u64>,
    /// The least chance of success at which a step counts as good
    #[arg(long, value_name = "SHARE", default_value = "0.797", value_parser = parse_share)]
    floor: f64,
    /// OCCUPANCY:SUCCESS points, or a file that `curve --json` wrote [default:
    /// 0.5:0.97,0.7:0.9,0.85:0.72,0.95:0.61]
    #[arg(long, value_name = "POINTS|FILE")]
    curve: Option<String>,
    /// Whose curve to take from the file [default: the first that has a knee]
    #[arg(long, requires = "curve")]
    model: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Output<'a> {
    #[serde(flatten)]
    simulation: &'a Simulation,
    gate: Gate,
    floor: f64,
    curve: &'a SuccessCurve,
    note: Option<&'a str>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let given = args.curve.as_deref().map(|curve| read_curve(curve, args.model.as_deref()));
    let note = given.is_none().then_some(ILLUSTRATIVE);
    let scenario = Scenario {
        gate: Gate::new(args.window, Policy::new(Some(args.trigger), args.target, args.cap)?, None),
        steps: args.steps as usize,
        step_tokens: args.step_tokens,
        prefix: args.prefix,
        curve: given.transpose()?.unwrap_or_default(),
        floor: args.floor,
    };
    let simulation = scenario.simulate();
    if args.json {
        let Scenario { gate, floor, ref curve, .. } = scenario;
        return print_json(&Output { simulation: &simulation, gate, floor, curve, note });
    }
    let (steps, size) = (counted(scenario.steps, "step"), grouped(args.step_tokens));
    say!("{steps} of {size} tokens in a window of {}", grouped(args.window))?;
    match simulation.floor_crossed_at {
        Some(share) => {
            say!("success falls below the floor of {} at {:.1}%", args.floor, share * 100.0)?;
        }
        None => say!("success never falls below the floor of {}", args.floor)?,
    }
    plot("ungated", &simulation.naive, &scenario)?;
    plot("gated", &simulation.gated, &scenario)?;
    say!("\n█ a step above the floor, × one below it")?;
    Ok(note.map_or(Ok(()), |note| say!("{note}; `throughline curve` measures yours"))?)
}

fn read_curve(given: &str, model: Option<&str>) -> Result<SuccessCurve> {
    #[derive(Deserialize)]
    struct Measured {
        models: Vec<Fitted>,
    }
    #[derive(Deserialize)]
    struct Fitted {
        model: String,
        success: Option<SuccessCurve>,
    }
    if given.contains(':') && !Path::new(given).exists() {
        return given.parse().hint("for example, --curve 0.5:0.97,0.9:0.6");
    }
    let measured: Measured = serde_json::from_str(&files::read_text(given.as_ref())?)
        .with_context(|| format!("{given} is not the output of `throughline curve --json`"))?;
    let mut wanted =
        measured.models.into_iter().filter(|fitted| model.is_none_or(|name| name == fitted.model));
    let whose = model.unwrap_or("any model");
    wanted
        .find_map(|fitted| fitted.success)
        .ok_or_else(|| anyhow!("{given} has no knee for {whose}"))
}

/// Occupancy by step. Where a column stands for several steps, it shows the fullest.
fn plot(name: &str, run: &SimulatedRun, scenario: &Scenario) -> Result<()> {
    let first_bad =
        run.first_bad_occupancy.map(|share| format!(", the first bad one at {}", percent(share)));
    let handoffs = counted(run.handoffs, "handoff");
    say!(
        "\n{name}: {} of {} steps above the floor{}, {handoffs}",
        run.good_steps,
        run.steps,
        first_bad.unwrap_or_default()
    )?;
    let columns = run.occupancies.chunks(run.steps.div_ceil(MOST_COLUMNS));
    let columns: Vec<f64> =
        columns.map(|steps| steps.iter().copied().fold(0.0, f64::max)).collect();
    for row in (0..ROWS).rev() {
        let cell = |&occupancy: &f64| match row == 0 || occupancy * ROWS as f64 > row as f64 + 0.5 {
            true if scenario.is_good(occupancy) => '█',
            true => '×',
            false => ' ',
        };
        let cells: String = columns.iter().map(cell).collect();
        say!("{:>5} ┤{}", percent((row + 1) as f64 / ROWS as f64), cells.trim_end())?;
    }
    Ok(())
}
