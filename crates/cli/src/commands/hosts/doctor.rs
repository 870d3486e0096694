use std::process::ExitCode;

use anyhow::Result;
use console::style;
use throughline_base::text::printable;
use throughline_engine::Environment;
use throughline_engine::setup::{Finding, Level, diagnose};

use crate::commands::current_folder;
use crate::terminal::{print_json, say};

/// Check that each host's hooks are installed, trusted and firing. Exits 1 on a fault
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let findings = diagnose(Environment::from_process()?, &current_folder()?)?;
    if args.json {
        print_json(&findings)?;
    } else {
        findings.chunk_by(|a, b| a.host == b.host).try_for_each(show)?;
    }
    let has_fault = findings.iter().any(|finding| finding.level == Level::Fault);
    Ok(if has_fault { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// The findings about one host.
fn show(findings: &[Finding]) -> Result<()> {
    let host = findings.first().and_then(|finding| finding.host);
    say!("{}", style(host.map_or("throughline", |host| host.title())).bold())?;
    for finding in findings {
        let label = match finding.level {
            Level::Ok => style("ok").green(),
            Level::Warning => style("warning").yellow(),
            Level::Fault => style("fault").red(),
        };
        say!("  {label:7}  {}", printable(&finding.message))?;
        if let Some(fix) = &finding.fix {
            say!("  {:7}  fix: {}", "", printable(fix))?;
        }
    }
    Ok(())
}
