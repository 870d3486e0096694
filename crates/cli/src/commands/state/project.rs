use anyhow::{Result, anyhow};
use clap::Subcommand;
use serde::Serialize;
use serde_json::json;
use throughline_base::Hint;
use throughline_base::text::printable;
use throughline_engine::Engine;
use throughline_engine::project::Project;

use crate::commands::open_engine;
use crate::terminal::{hint, note, print_json, say};

/// Show which project this checkout belongs to, or settle that after a clone or a copy
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Action {
    /// List all projects
    List,
    /// Share the rules and the ledger of another project
    Link {
        /// Its id or name [default: the one that this checkout looks like]
        project: Option<String>,
    },
    /// Declare that this checkout is a project of its own
    Separate,
    /// Name the project, for THROUGHLINE_PROJECT and a shared ledger
    Name {
        /// The new name
        name: String,
    },
}

#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    project: Project,
    folders: Vec<String>,
}

pub(super) fn run(args: Args) -> Result<()> {
    let engine = open_engine()?;
    match args.action {
        None => return show(&engine, args.json),
        Some(Action::List) => return list(&engine, args.json),
        Some(Action::Link { project }) => {
            let project = project.map_or_else(|| only_kin(&engine), Ok)?;
            note(format_args!("linked to project {}", engine.link_project(&project)?.id));
        }
        Some(Action::Separate) => {
            engine
                .separate_project()?
                .iter()
                .for_each(|other| note(format_args!("set apart from project {}", other.id)));
        }
        Some(Action::Name { name }) => engine.name_project(&name)?,
    }
    show(&open_engine()?, args.json)
}

fn only_kin(engine: &Engine) -> Result<String> {
    match &engine.unsettled_kin()?[..] {
        [only] => Ok(only.id.to_string()),
        kin => Err(anyhow!("this checkout looks like {} other projects", kin.len()))
            .hint("name one; `throughline project list` shows them"),
    }
}

fn show(engine: &Engine, json: bool) -> Result<()> {
    let (project, kin) = (engine.project(), engine.unsettled_kin()?);
    let root = engine.checkout().root.to_string_lossy();
    if json {
        return print_json(
            &json!({ "id": project.id, "name": project.name, "root": root, "looks_like": kin }),
        );
    }
    say!("{}", row(project, &root))?;
    for other in &kin {
        note(format_args!("this checkout looks like a clone or a copy of project {}", other.id));
    }
    if !kin.is_empty() {
        hint(
            "`throughline project link ID` shares its rules and ledger; `throughline project separate` keeps them apart",
        );
    }
    Ok(())
}

fn list(engine: &Engine, json: bool) -> Result<()> {
    let projects: Vec<Listed> = engine
        .projects()?
        .into_iter()
        .map(|(project, folders)| Listed { project, folders })
        .collect();
    if json {
        return print_json(&projects);
    }
    projects
        .iter()
        .try_for_each(|listed| Ok(say!("{}", row(&listed.project, &listed.folders.join(", ")))?))
}

fn row(project: &Project, folders: &str) -> String {
    let name = project.name.as_ref().map(|name| format!("{name}  ")).unwrap_or_default();
    printable(&format!("{}  {name}{folders}", project.id)).into_owned()
}
