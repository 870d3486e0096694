use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;
use throughline_engine::Project;
use throughline_engine::rulebook::{Applied, Draft, Editor, Rulebook};
use throughline_rules::{Edit, Rule, RuleId};

use super::display::Presenter;
use super::flags::ScopeFlags;
use super::{display, show};
use crate::commands::checks;
use crate::terminal::{confirm, note, print_json, say, warn};

#[derive(Subcommand)]
pub(crate) enum Command {
    #[command(flatten)]
    Registry(Box<RegistryCommand>),
    #[command(flatten)]
    Checks(checks::RuleCommand),
}

#[derive(Subcommand)]
pub(crate) enum RegistryCommand {
    /// Add a firm rule
    Add(Wording),
    /// Show a rule with its sources, lineage and history
    Show(Target),
    /// Make a tentative rule firm
    Confirm(Target),
    Edit(EditArgs),
    /// Put a new rule in the place of an old one
    Replace {
        /// The id of the old rule, or the start of it
        id: String,
        #[command(flatten)]
        wording: Wording,
    },
    /// Stop a rule from holding
    Retire(Target),
    /// Make a retired, replaced or expired rule hold again
    Restore(Target),
    /// Take back the last change to a rule, with all that it changed in others
    Undo(Target),
    /// Erase a rule and the turns that stated it, for good
    Forget {
        /// The rule's id, or the start of it
        id: String,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(clap::Args)]
pub(crate) struct Target {
    /// The rule's id, or the start of it
    id: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub(crate) struct Wording {
    /// The rule, in your own words
    text: String,
    /// The higher priority wins a conflict
    #[arg(long, default_value_t = 0, allow_negative_numbers = true)]
    priority: i8,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scope: ScopeFlags,
    #[command(flatten)]
    check: checks::CheckFlags,
}

/// Change a rule's wording, scope, dates or priority
#[derive(clap::Args)]
pub(crate) struct EditArgs {
    #[command(flatten)]
    target: Target,
    /// The new wording
    text: Option<String>,
    /// The higher priority wins a conflict
    #[arg(long, allow_negative_numbers = true)]
    priority: Option<i8>,
    /// A topic that its words do not give away
    #[arg(long = "topic", value_name = "NAME")]
    topics: Vec<String>,
    /// Let it lapse with that rule
    #[arg(long, value_name = "ID")]
    depends_on: Option<String>,
    #[command(flatten)]
    scope: ScopeFlags,
    /// In the whole project
    #[arg(long, conflicts_with_all = ["user", "paths", "languages", "branch", "environment", "job", "session"])]
    everywhere: bool,
    /// With no start or end
    #[arg(long, conflicts_with_all = ["starts", "expires"])]
    always: bool,
    #[command(flatten)]
    check: checks::CheckFlags,
}

impl Command {
    pub(super) fn run(self) -> Result<ExitCode> {
        match self {
            Self::Registry(command) => {
                super::with_shared_rules(|project| command.run(project)).map(|()| ExitCode::SUCCESS)
            }
            Self::Checks(command) => command.run(),
        }
    }
}

impl RegistryCommand {
    fn run(self, project: &Project) -> Result<()> {
        let editor = Editor::new(project);
        match self {
            Self::Add(wording) => wording.add(project, None),
            Self::Replace { id, wording } => {
                wording.add(project, Some(Rulebook::open(project)?.find(&id)?))
            }
            Self::Show(target) => {
                show::run(project, &Rulebook::open(project)?.find(&target.id)?, target.json)
            }
            Self::Confirm(target) => target.change(project, |id| editor.confirm(id)),
            Self::Retire(target) => target.change(project, |id| editor.retire(id)),
            Self::Restore(target) => target.change(project, |id| editor.restore(id)),
            Self::Edit(args) => args.edit(project),
            Self::Undo(target) => target.undo(project),
            Self::Forget { id, yes } => forget(project, &Rulebook::open(project)?.find(&id)?, yes),
        }
    }
}

impl Wording {
    fn add(self, project: &Project, replaced: Option<Rule>) -> Result<()> {
        let applied = Editor::new(project).add(Draft {
            text: self.text,
            scope: self.scope.scope(),
            starts: self.scope.starts(project)?,
            expires: self.scope.expires(project)?,
            priority: self.priority,
            replaces: replaced.map(|old| old.id),
        })?;
        report(project, &apply_check(project, applied, &self.check)?, self.json)
    }
}

impl Target {
    fn change(
        &self,
        project: &Project,
        apply: impl FnOnce(&RuleId) -> Result<Applied>,
    ) -> Result<()> {
        report(project, &apply(&Rulebook::open(project)?.find(&self.id)?.id)?, self.json)
    }

    fn undo(&self, project: &Project) -> Result<()> {
        let rules = Editor::new(project).undo(&Rulebook::open(project)?.find(&self.id)?)?;
        Presenter::new(project)?.print(&rules, self.json)
    }
}

impl EditArgs {
    fn edit(self, project: &Project) -> Result<()> {
        let date = |given: Option<_>| given.map(Some).or(self.always.then_some(None));
        let edit = Edit {
            text: self.text,
            scope: self.scope.scope().or(self.everywhere.then(Default::default)),
            starts: date(self.scope.starts(project)?),
            expires: date(self.scope.expires(project)?),
            priority: self.priority,
            topics: Some(self.topics).filter(|topics| !topics.is_empty()),
            depends_on: self
                .depends_on
                .map(|id| Rulebook::open(project)?.find(&id))
                .transpose()?
                .map(|rule| rule.id),
        };
        self.target.change(project, |id| {
            apply_check(project, Editor::new(project).edit(id, edit)?, &self.check)
        })
    }
}

fn forget(project: &Project, rule: &Rule, yes: bool) -> Result<()> {
    if confirm(&format!("erase \"{}\" for good?", display::quote(rule)), yes)? {
        Editor::new(project).forget(rule)?;
        note(format_args!("erased rule {}", rule.id));
        let rules = Rulebook::new(project).rules()?;
        for file in rules.iter().filter(|other| other.text == rule.text).filter_map(Rule::file) {
            warn(format_args!("{file} still says it; take the line out there"));
        }
    } else {
        note("nothing was changed");
    }
    Ok(())
}

fn apply_check(
    project: &Project,
    mut applied: Applied,
    flags: &checks::CheckFlags,
) -> Result<Applied> {
    if let Some(choice) = flags.choice() {
        Editor::new(project).choose_checks(&applied.rule, choice)?;
        applied.rule = Rulebook::open(project)?.find(applied.rule.id.as_str())?;
    }
    Ok(applied)
}

fn report(project: &Project, applied: &Applied, json: bool) -> Result<()> {
    applied.notices.iter().for_each(note);
    let presenter = Presenter::new(project)?;
    if json {
        return print_json(&presenter.describe(&applied.rule));
    }
    Ok(say!("{}", presenter.line(&applied.rule))?)
}
