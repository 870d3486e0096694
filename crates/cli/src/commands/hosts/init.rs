use std::process::ExitCode;

use anyhow::{Result, anyhow};
use throughline_base::Hint;
use throughline_base::text::{clip, counted, squeeze};
use throughline_engine::learn::{Learned, Material};
use throughline_engine::project::Projects;
use throughline_engine::rulebook::Rulebook;
use throughline_engine::setup::{Setup, own_program};
use throughline_engine::{Project, hosts};
use throughline_hosts::Host;

use super::plan;
use crate::commands::rules::judge;
use crate::commands::rules::learn::learn_with_progress;
use crate::commands::{open_project, throwaway_project};
use crate::terminal::{confirm, hint, note};

const ENFORCED_SHOWN: usize = 10;

/// Connect agent CLIs to this project, and learn from its history
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A host to connect; may be repeated [default: those that are installed]
    #[arg(long = "host", value_name = "HOST", value_parser = super::host_parser())]
    hosts: Vec<Host>,
    /// Connect every project, not only this one
    #[arg(long)]
    user: bool,
    /// Only write hooks to commit. They do nothing for a teammate who has no throughline
    #[arg(long, conflicts_with_all = ["user", "judge", "no_judge"])]
    team: bool,
    /// Leave earlier conversations unread
    #[arg(long)]
    no_learn: bool,
    /// Let your own model settle what is a rule, in the background. It spends your quota
    #[arg(long, overrides_with = "no_judge")]
    judge: bool,
    /// Switch the judge off, or leave it off
    #[arg(long)]
    no_judge: bool,
    #[command(flatten)]
    flags: plan::Flags,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let mut project = if args.flags.dry_run { throwaway_project()? } else { open_project()? };
    let reach = super::reach(args.team, args.user);
    let hosts = hosts(&project, &args)?;
    let plan = Setup::new(&project).plan_connection(&hosts, reach, &own_program()?)?;
    if !args.flags.json {
        plan::show(&project, &plan, plan::Direction::Connect)?;
    }
    note(format_args!(
        "your prompts will be stored in {} for {} days, with secrets redacted; `throughline forget` erases one",
        plan::short(&project, &project.environment.home),
        project.settings.privacy.keep_turns_days
    ));
    let answer = (args.judge || args.no_judge).then_some(args.judge);
    if args.flags.dry_run && !args.team {
        judge::preview(&project, answer, hosts);
    }
    let changes_files = !plan.changes().is_empty();
    args.flags.carry_out(plan::to_json(&plan), changes_files, |report| {
        plan.apply(&project.environment)?;
        if args.team {
            note("commit these files; they act for each teammate who has `throughline` on PATH");
            hint(
                "`throughline init` adds the handoff at the gate and the MCP server, for you alone",
            );
            return Ok(());
        }
        let restart =
            if changes_files { "; a host that is already running needs a restart" } else { "" };
        note(format_args!("connected{restart}"));
        judge::ask_to_switch_on(&mut project, answer, !args.flags.yes)?;
        report["judge"] = project.settings.judge.is_on().into();
        if !args.no_learn {
            report["learned"] = serde_json::to_value(offer_to_learn(&project, args.flags.yes)?)?;
        }
        tell_what_is_enforced(&project)?;
        if !args.no_learn {
            judge::offer_history(&project, args.judge && args.flags.yes)?;
        }
        if !Projects::new(&project).find_lookalikes()?.is_empty() {
            hint("this looks like a clone of a known project; `throughline project` links the two");
        }
        hint("after your first prompt, `throughline doctor` shows whether the hooks fired");
        Ok(())
    })
}

fn hosts(project: &Project, args: &Args) -> Result<Vec<Host>> {
    let mut hosts = super::in_order(&args.hosts);
    if hosts.is_empty() {
        let home = &project.environment.user_home;
        hosts.extend(Host::ALL.into_iter().filter(|host| host.is_installed(home)));
        hosts.retain(|host| !args.team || host.has_team_files());
    }
    if hosts.is_empty() {
        let names = Host::ALL.map(Host::name).join(", ");
        return Err(
            anyhow!("no agent CLI was found").hint(format!("name one with --host: {names}"))
        );
    }
    Ok(hosts)
}

fn offer_to_learn(project: &Project, yes: bool) -> Result<Option<Learned>> {
    let count = hosts::histories(project).conversations.len();
    let question = format!("learn rules from {}?", counted(count, "earlier conversation"));
    if count > 0 && !confirm(&question, yes).unwrap_or(false) {
        hint("`throughline learn` reads earlier conversations at any time");
        return Ok(None);
    }
    learn_with_progress(project, vec![Material::Project]).map(Some)
}

fn tell_what_is_enforced(project: &Project) -> Result<()> {
    let rulebook = Rulebook::open(project)?;
    let (firm, enforcement) = (rulebook.in_force()?, rulebook.enforcement()?);
    let enforced: Vec<_> = firm.iter().filter(|rule| enforcement.is_enforced(rule)).collect();
    for rule in enforced.iter().take(ENFORCED_SHOWN) {
        let label = enforcement.label(rule);
        note(format_args!("{}  {label:6}  {}", rule.id, clip(&squeeze(&rule.text), 100)));
    }
    if !firm.is_empty() {
        let (firm, enforced) = (counted(firm.len(), "firm rule"), enforced.len());
        note(format_args!(
            "{firm}, of which {enforced} can block or ask; `throughline rules` lists them"
        ));
    }
    Ok(())
}
