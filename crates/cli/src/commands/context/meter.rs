use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use throughline_base::text::{counted, grouped, printable};
use throughline_context::{Composition, Verdict, WindowSource};
use throughline_engine::context;
use throughline_engine::context::{Inspection, Source};

use super::figures::{bar, parse_window, percent};
use super::{status_line, with_source};
use crate::commands::open_project;
use crate::terminal::{hint, print_json, say, warn};

const BAR_WIDTH: usize = 30;

/// Show how full a conversation's context is, what fills it, and how far off the gate is
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A transcript, message array or request body; `-` is standard input [default: this project's
    /// latest conversation]
    file: Option<PathBuf>,
    /// The model's window in tokens [default: what the host reported, else assumed from the model]
    #[arg(long, value_name = "N", value_parser = parse_window)]
    window: Option<u64>,
    /// Say what fills the context even if the transcript is over 32 MiB
    #[arg(long)]
    full: bool,
    /// Print one short line, from the status that Claude Code gives on standard input
    #[arg(long, conflicts_with_all = ["json", "full"])]
    status_line: bool,
    /// Your present status line command. It gets the same input, and its output comes first
    #[arg(last = true, requires = "status_line", value_name = "COMMAND")]
    joined: Vec<OsString>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    if args.status_line {
        return status_line::run(args.file.as_deref(), args.window, &args.joined);
    }
    let project = open_project()?;
    let inspect = |source: &Source| context::inspect(&project, source, args.window, args.full);
    let report = with_source(&project, args.file.as_deref(), inspect)?;
    if args.json {
        return print_json(&report);
    }
    print(&report)?;
    report.warning.iter().for_each(warn);
    if report.window_source == WindowSource::Assumed {
        hint("if the window is another size, pass --window");
    }
    Ok(())
}

fn print(report: &Inspection) -> Result<()> {
    let names = [&report.host, &report.model, &report.conversation];
    let names: Vec<&str> = names.into_iter().flatten().map(String::as_str).collect();
    if !names.is_empty() {
        say!("{}", printable(&names.join(" · ")))?;
    }
    let (tokens, window) = (grouped(report.tokens), grouped(report.window));
    let estimated = if report.estimated_tokens == report.tokens { "about " } else { "" };
    let assumed =
        if report.window_source == WindowSource::Assumed { " (window assumed)" } else { "" };
    let (gauge, occupancy) = (bar(report.occupancy, BAR_WIDTH), percent(report.occupancy));
    say!("{gauge} {occupancy:>4}  {estimated}{tokens} of {window} tokens{assumed}")?;

    let share = |tokens: u64| percent(tokens as f64 / report.window as f64);
    let outlook = match (report.verdict, report.steps_left.zip(report.tokens_per_step)) {
        (Verdict::HandOff, _) => "; it is due now".to_owned(),
        (_, Some((steps, rate))) => {
            format!("; {} left at {} tokens a step", counted(steps as usize, "step"), grouped(rate))
        }
        (_, None) => String::new(),
    };
    say!(
        "the handoff comes at {} and leaves {}{outlook}",
        share(report.trigger),
        share(report.target)
    )?;

    let Some(Composition { fixed, user, agent, reasoning, tool_output, briefs, other }) =
        report.composition
    else {
        return Ok(());
    };
    say!("")?;
    for (name, tokens) in [
        ("system prompt, tools", fixed),
        ("user", user),
        ("agent", agent),
        ("reasoning", reasoning),
        ("tool output", tool_output),
        ("throughline's briefs", briefs),
        ("other", other),
    ] {
        let share = tokens as f64 / report.tokens.max(1) as f64;
        say!("{} {:>4}  {:>9}  {name}", bar(share, BAR_WIDTH), percent(share), grouped(tokens))?;
    }
    Ok(())
}
