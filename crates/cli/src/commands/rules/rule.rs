use anyhow::Result;
use clap::Subcommand;
use throughline_base::text::{one_line, quotable};
use throughline_checks::describe;
use throughline_engine::Project;
use throughline_engine::rulebook::{Applied, Draft, Editor, Notice, Prefer, Rulebook};
use throughline_rules::{Edit, Rule, RuleId};

use super::display::Presenter;
use super::flags::ScopeFlags;
use super::show;
use crate::commands::checks::{CheckFlags, promote, waive};
use crate::commands::with_shared_rules;
use crate::terminal::{confirm, note, print_json, say, warn};

#[derive(Subcommand)]
pub(crate) enum Command {
    #[command(flatten)]
    Registry(Box<RegistryCommand>),
    Waive(waive::Args),
    Promote(promote::PromoteArgs),
    Demote(promote::DemoteArgs),
}

#[derive(Subcommand)]
pub(crate) enum RegistryCommand {
    /// Add a firm rule
    Add(Wording),
    /// Show a rule with its checks, its versions and the prompts behind it
    Show(Target),
    /// Make a tentative rule firm
    Confirm(Targets),
    Edit(EditArgs),
    /// Put a new rule in the place of an old one
    Replace {
        /// The old rule's id, the start of it, or words of the rule
        #[arg(value_name = "RULE")]
        id: String,
        #[command(flatten)]
        wording: Wording,
    },
    /// Stop a rule from holding
    Retire(Targets),
    /// Make a retired, replaced or expired rule hold again
    Restore(Targets),
    /// Take back the last change to a rule, with all that it changed in others
    Undo(Target),
    /// Erase a rule and the prompts that stated it, for good
    Forget {
        /// Each rule's id, the start of it, or words of the rule
        #[arg(required = true, value_name = "RULE")]
        names: Vec<String>,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(clap::Args)]
pub(crate) struct Target {
    /// The rule's id, the start of it, or words of the rule
    #[arg(value_name = "RULE")]
    id: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub(crate) struct Targets {
    /// Each rule's id, the start of it, or words of the rule
    #[arg(required = true, value_name = "RULE")]
    names: Vec<String>,
    /// Print JSON, which for several rules is an array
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
    check: CheckFlags,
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
    #[arg(long, value_name = "RULE")]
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
    check: CheckFlags,
}

impl Command {
    pub(crate) fn run(self) -> Result<()> {
        match self {
            Self::Registry(command) => with_shared_rules(|project| command.run(project)),
            Self::Waive(args) => waive::run(&args),
            Self::Promote(args) => promote::promote(&args),
            Self::Demote(args) => promote::demote(&args),
        }
    }
}

impl RegistryCommand {
    fn run(self, project: &Project) -> Result<()> {
        let editor = Editor::new(project);
        let named = |id: &str, prefer| Rulebook::open(project)?.named(id, prefer);
        match self {
            Self::Add(wording) => wording.add(project, None),
            Self::Replace { id, wording } => {
                wording.add(project, Some(named(&id, Prefer::Active)?))
            }
            Self::Show(target) => {
                show::run(project, &named(&target.id, Prefer::Active)?, target.json)
            }
            Self::Confirm(targets) => {
                targets.change(project, Prefer::Active, |id| editor.confirm(id))
            }
            Self::Retire(targets) => {
                targets.change(project, Prefer::Active, |id| editor.retire(id))
            }
            Self::Restore(targets) => {
                targets.change(project, Prefer::Ended, |id| editor.restore(id))
            }
            Self::Edit(args) => args.edit(project),
            Self::Undo(target) => {
                let rules = editor.undo(&named(&target.id, Prefer::Neither)?)?;
                Presenter::new(project)?.print(&rules, target.json)
            }
            Self::Forget { names, yes } => Rulebook::open(project)?
                .each_named(&names, Prefer::Neither)?
                .iter()
                .try_for_each(|rule| forget(project, rule, yes)),
        }
    }
}

impl Wording {
    fn add(self, project: &Project, replaced: Option<Rule>) -> Result<()> {
        let draft = Draft {
            text: self.text,
            scope: self.scope.scope(),
            starts: self.scope.starts(project)?,
            expires: self.scope.expires(project)?,
            priority: self.priority,
            replaces: replaced.map(|old| old.id),
        };
        let applied = with_check(project, &self.check, |editor| editor.add(draft))?;
        report(project, &applied, self.json)
    }
}

impl Targets {
    /// Changes all of them or none.
    fn change(
        &self,
        project: &Project,
        prefer: Prefer,
        apply: impl Fn(&RuleId) -> Result<Applied>,
    ) -> Result<()> {
        let rules = Rulebook::open(project)?.each_named(&self.names, prefer)?;
        let all: Vec<Applied> =
            project.store.write(|| rules.iter().map(|rule| apply(&rule.id)).collect())?;
        if !self.json || self.names.len() == 1 {
            return all.iter().try_for_each(|applied| report(project, applied, self.json));
        }
        all.iter().flat_map(|applied| &applied.notices).for_each(note);
        let rules: Vec<Rule> = all.into_iter().map(|applied| applied.rule).collect();
        Presenter::new(project)?.print(&rules, true)
    }
}

impl EditArgs {
    fn edit(self, project: &Project) -> Result<()> {
        let named = |id: &str| Rulebook::open(project)?.named(id, Prefer::Active);
        let date = |given: Option<_>| given.map(Some).or(self.always.then_some(None));
        let edit = Edit {
            text: self.text,
            scope: self.scope.scope().or(self.everywhere.then(Default::default)),
            starts: date(self.scope.starts(project)?),
            expires: date(self.scope.expires(project)?),
            priority: self.priority,
            topics: Some(self.topics).filter(|topics| !topics.is_empty()),
            depends_on: self.depends_on.as_deref().map(named).transpose()?.map(|rule| rule.id),
        };
        let rule = named(&self.target.id)?;
        let applied = with_check(project, &self.check, |editor| editor.edit(&rule.id, edit))?;
        report(project, &applied, self.target.json)
    }
}

fn forget(project: &Project, rule: &Rule, yes: bool) -> Result<()> {
    if confirm(&format!("erase \"{}\" for good?", one_line(&rule.text)), yes)? {
        Editor::new(project).forget(rule)?;
        note(format_args!("erased rule {}", rule.id));
        for file in Rulebook::new(project).files_saying(rule)? {
            warn(format_args!("{file} still says it; take the line out there"));
        }
    } else {
        note("nothing was changed");
    }
    Ok(())
}

/// Changes a rule and sets its check, as one change.
fn with_check(
    project: &Project,
    flags: &CheckFlags,
    change: impl FnOnce(Editor) -> Result<Applied>,
) -> Result<Applied> {
    let editor = Editor::new(project);
    let (applied, _) = editor.undoable(|| {
        let mut applied = change(editor)?;
        if let Some(choice) = flags.choice() {
            editor.choose_checks(&applied.rule, choice)?;
            applied.rule = Rulebook::open(project)?.find(applied.rule.id.as_str())?;
            applied.outcome.get_or_insert("changed");
        }
        Ok(applied)
    })?;
    Ok(applied)
}

/// Prints the rule, and then what became of it and of others.
fn report(project: &Project, applied: &Applied, json: bool) -> Result<()> {
    let (presenter, Applied { rule, outcome, notices }) = (Presenter::new(project)?, applied);
    if json {
        print_json(&presenter.describe(rule))?;
    } else {
        say!("{}", presenter.line(rule))?;
    }
    let checks = Vec::from_iter(presenter.checks(rule).into_iter().map(|(_, check)| check));
    let effect = rule.ended.is_none().then(|| quotable(&describe(&checks)));
    let parts = outcome.map(|verb| verb.trim_end_matches(',').to_owned()).into_iter().chain(effect);
    if let Some(message) = parts.reduce(|verb, effect| format!("{verb}: {effect}")) {
        let undo = outcome.map(|_| Notice::undo_of(&rule.id)).unwrap_or_default();
        note(Notice { rule: rule.id.clone(), message, undo });
    }
    notices.iter().filter(|notice| notice.rule != rule.id).for_each(note);
    Ok(())
}
