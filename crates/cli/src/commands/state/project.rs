use std::collections::BTreeSet;

use anyhow::{Result, anyhow};
use clap::Subcommand;
use serde::Serialize;
use serde_json::json;
use throughline_base::Hint;
use throughline_base::text::printable;
use throughline_engine::jobs::Ledgers;
use throughline_engine::project::{KnownProject, Projects};
use throughline_engine::{Project, transfer};

use crate::commands::open_project;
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
        /// Its id, its name or its key in the shared ledger [default: the one that this checkout looks like]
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
    project: KnownProject,
    folders: Vec<String>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let project = open_project()?;
    match args.action {
        None => return show(&project, args.json),
        Some(Action::List) => return list(&project, args.json),
        Some(Action::Link { project: other }) => {
            let other = other.map_or_else(|| only_lookalike(&project), Ok)?;
            let is_shared = Ledgers::new(&project).link_shared(&other)?;
            let id =
                if is_shared { other } else { transfer::link(&project, &other)?.id.to_string() };
            note(format_args!("linked to project {id}"));
        }
        Some(Action::Separate) => {
            let clones =
                Projects::new(&project).separate()?.into_iter().map(|it| it.id.to_string());
            for other in clones.chain(Ledgers::new(&project).separate()?).collect::<BTreeSet<_>>() {
                note(format_args!("set apart from project {other}"));
            }
        }
        Some(Action::Name { name }) => Projects::new(&project).rename(&name)?,
    }
    show(&open_project()?, args.json)
}

fn only_lookalike(project: &Project) -> Result<String> {
    let mut lookalikes: Vec<_> =
        Projects::new(project).find_lookalikes()?.iter().map(|it| it.id.to_string()).collect();
    if lookalikes.is_empty() {
        lookalikes = Ledgers::new(project).lookalikes()?;
    }
    match &lookalikes[..] {
        [only] => Ok(only.clone()),
        lookalikes => Err(anyhow!("this checkout looks like {} other projects", lookalikes.len()))
            .hint("name one; `throughline project list` shows them"),
    }
}

fn show(project: &Project, json: bool) -> Result<()> {
    let lookalikes = Projects::new(project).find_lookalikes()?;
    let root = project.checkout.root.to_string_lossy();
    if json {
        return print_json(
            &json!({ "id": project.own_id, "name": project.name, "root": root, "looks_like": lookalikes }),
        );
    }
    say!(
        "{}",
        row(&KnownProject { id: project.own_id.clone(), name: project.name.clone() }, &root)
    )?;
    for other in &lookalikes {
        note(format_args!("this checkout looks like a clone or a copy of project {}", other.id));
    }
    if project.id != project.own_id {
        note(format_args!("it uses the rules of project {} until you choose", project.id));
    }
    if !lookalikes.is_empty() {
        hint(
            "`throughline project link ID` shares its rules and ledger; `throughline project separate` keeps them apart",
        );
    }
    Ok(())
}

fn list(project: &Project, json: bool) -> Result<()> {
    let projects: Vec<Listed> = Projects::new(project)
        .all()?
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

fn row(project: &KnownProject, folders: &str) -> String {
    let name = project.name.as_ref().map(|name| format!("{name}  ")).unwrap_or_default();
    printable(&format!("{}  {name}{folders}", project.id)).into_owned()
}
