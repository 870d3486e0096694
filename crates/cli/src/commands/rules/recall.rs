use std::path::PathBuf;

use anyhow::Result;
use console::style;
use throughline_base::text::{normalize, one_line, printable};
use throughline_engine::pause::Pause;
use throughline_engine::session::{Explanation, Query};
use throughline_engine::{learn, session};

use crate::commands::{current_folder, open_project, throwaway_project};
use crate::terminal::{note, print_json, say};

/// Print the rules that hold for a task, as an agent would get them
#[derive(clap::Args)]
pub(crate) struct Args {
    /// What the agent is asked to do
    task: String,
    /// A file or folder that the task concerns
    #[arg(long = "path", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The branch that it is done on [default: the one checked out]
    #[arg(long)]
    branch: Option<String>,
    /// The environment that it concerns, such as staging
    #[arg(long = "env", value_name = "NAME")]
    environment: Option<String>,
    /// The scheduled job that it belongs to
    #[arg(long)]
    job: Option<String>,
    /// The size of the brief [default: 600]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    /// Learn this history into a throwaway store, and recall from that
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Also say why each rule was delivered or withheld
    #[arg(long, conflicts_with = "json")]
    explain: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let folder = current_folder()?;
    let project = match args.from {
        Some(history) => {
            let project = throwaway_project()?;
            learn::learn(&project, vec![super::learn::material(history)], &mut |_, _| {})?;
            project
        }
        None => open_project()?,
    };
    Pause::new(&project).notice()?.into_iter().for_each(note);
    let recalled = session::recall(
        &project,
        &Query {
            task: args.task,
            paths: args.paths.iter().map(|path| folder.join(path)).collect(),
            branch: args.branch,
            environment: args.environment,
            job: args.job.map(|job| normalize(&job).into_owned()),
            session: None,
            budget: args.budget,
        },
    )?;
    if args.json {
        return print_json(&recalled);
    }
    if recalled.text.is_empty() {
        note("no rule bears on this task");
    } else {
        say!("{}", printable(recalled.text.trim_end()))?;
    }
    if args.explain {
        for Explanation { id, text, delivered, why } in session::explain(&project, &recalled)? {
            let verdict = if delivered { "delivered" } else { "withheld" };
            say!("\n{}  {verdict:9}  {}", style(id).cyan(), one_line(&text))?;
            say!("{:21}{}", "", style(printable(&why)).dim())?;
        }
    }
    Ok(())
}
