use anyhow::Result;
use console::{style, truncate_str};
use jiff::Timestamp;
use throughline_base::text::{counted, grouped, one_line};
use throughline_context::WindowSource;
use throughline_engine::judge::JudgeStatus;
use throughline_engine::rulebook::Rulebook;
use throughline_engine::status::{
    Activity, JobCounts, LatestConversation, ProjectStatus, RuleCounts, TokenAccount,
};
use throughline_engine::{Project, local_day, local_minute, status};

use super::context::figures::percent;
use super::open_project;
use crate::terminal::{print_json, say};

/// Of corrections, failing jobs and problems each, so that all fits one screen.
const MOST_SHOWN: usize = 3;
const LABEL_WIDTH: usize = 13;
const EXCERPT_WIDTH: usize = 50;

/// Show where this project stands, and what to do next
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// A fact, and what to do about it.
struct Line {
    fact: String,
    next: String,
    needs_user: bool,
}

impl Line {
    fn calm(fact: impl Into<String>, next: impl Into<String>) -> Self {
        Self { fact: fact.into(), next: next.into(), needs_user: false }
    }

    fn pressing(fact: impl Into<String>, next: impl Into<String>) -> Self {
        Self { needs_user: true, ..Self::calm(fact, next) }
    }
}

pub(super) fn run(args: Args) -> Result<()> {
    let project = open_project()?;
    let status = status::status(&project)?;
    if args.json {
        return print_json(&status);
    }
    let branch = project.checkout.branch.iter().map(|branch| format!(" on {branch}"));
    let title = project.title() + &branch.collect::<String>();
    say!("{}\n", style(one_line(&title)).bold())?;
    let problems = status.problems.iter().map(|it| Line::pressing(&it.message, &it.fix));
    let activity = &status.activity;
    show("paused", activity.paused_until.map(pause))?;
    show("this week", [week(activity)])?;
    show("hosts", [hosts(&status)])?;
    show("rules", [rules(&status.rules)])?;
    show("waivers", waivers(&project, activity))?;
    show("holds", holds(activity))?;
    show("judge", [judge(&status.judge)])?;
    show("corrections", corrections(&status))?;
    show("context", [context(status.conversation.as_ref())])?;
    show("jobs", status.jobs.iter().flat_map(jobs))?;
    show("tokens", [tokens(&status.tokens)])?;
    show("problems", problems)
}

fn show(label: &str, lines: impl IntoIterator<Item = Line>) -> Result<()> {
    let mut lines = lines.into_iter();
    for (index, line) in lines.by_ref().take(MOST_SHOWN).enumerate() {
        let label = style(if index == 0 { label } else { "" }).bold();
        let next = style(format!("→ {}", one_line(&line.next)));
        let next = if line.needs_user { next.yellow() } else { next.dim() };
        say!("{label:LABEL_WIDTH$}{}\n{:LABEL_WIDTH$}{next}", one_line(&line.fact), "")?;
    }
    match lines.count() {
        0 => Ok(()),
        more => Ok(say!("{:LABEL_WIDTH$}and {more} more, which --json lists", "")?),
    }
}

fn excerpt(text: &str) -> String {
    truncate_str(&one_line(text), EXCERPT_WIDTH, "…").into_owned()
}

fn pause(until: Timestamp) -> Line {
    Line::pressing(
        format!("until {}: no capture, brief, check or judge", local_minute(until)),
        "`throughline pause --end` ends that",
    )
}

fn week(activity: &Activity) -> Line {
    let counts = activity.week.iter().map(|(kind, count)| format!("{count} {}", kind.name()));
    let fact = counts.reduce(|all, next| format!("{all}, {next}"));
    Line::calm(fact.unwrap_or_else(|| "nothing".to_owned()), "`throughline log` shows what it did")
}

fn waivers(project: &Project, activity: &Activity) -> impl Iterator<Item = Line> {
    activity.waivers.iter().map(|waiver| {
        let rule = Rulebook::new(project).find(waiver.rule.as_str());
        let name = rule.map_or_else(|_| waiver.rule.to_string(), |rule| excerpt(&rule.text));
        Line::calm(
            format!("\"{name}\" blocks nothing until {}", local_minute(waiver.until)),
            format!("`throughline rule waive {} --end` ends that", waiver.rule),
        )
    })
}

fn holds(activity: &Activity) -> impl Iterator<Item = Line> {
    let next = "a go-ahead in its conversation lifts it";
    activity.holds.iter().map(move |hold| Line::calm(excerpt(&hold.text), next))
}

fn hosts(status: &ProjectStatus) -> Line {
    let titles: Vec<_> = status.hosts.iter().map(|host| host.title()).collect();
    if titles.is_empty() {
        Line::pressing("none connected", "`throughline init` connects your agents")
    } else {
        Line::calm(titles.join(", "), "`throughline doctor` tests the connection")
    }
}

fn rules(&RuleCounts { firm, enforced, to_review }: &RuleCounts) -> Line {
    let fact = format!("{firm} firm ({enforced} can block or ask), {to_review} awaiting review");
    match (firm, to_review) {
        (0, 0) => Line::pressing("none yet", "`throughline learn` finds them in your history"),
        (_, 0) => Line::calm(fact, "`throughline rules` lists them"),
        _ => Line::pressing(fact, "`throughline review` takes one key each"),
    }
}

fn judge(judge: &JudgeStatus) -> Line {
    if !judge.enabled {
        return Line::calm(
            "off",
            "`throughline init --judge` lets your own model settle what is a rule",
        );
    }
    let (spent, cap) = (grouped(judge.tokens_today), grouped(judge.daily_tokens));
    let fact =
        format!("{spent} of {cap} tokens today, {} to read", counted(judge.waiting, "prompt"));
    match judge.waiting {
        0 => Line::calm(fact, "`throughline doctor` tests a call"),
        _ => Line::calm(fact, "`throughline review --judge` reads them now"),
    }
}

fn corrections(status: &ProjectStatus) -> impl Iterator<Item = Line> {
    status.corrections.iter().map(|correction| {
        Line::pressing(
            format!("said {} times: {}", correction.times, excerpt(&correction.text)),
            format!("`throughline rule promote {}` writes it down", correction.id),
        )
    })
}

fn context(latest: Option<&LatestConversation>) -> Line {
    let Some(latest) = latest else {
        return Line::calm(
            "no conversation metered yet",
            "`throughline context FILE` meters a transcript",
        );
    };
    let assumed = if latest.window_source == WindowSource::Assumed { "an assumed " } else { "" };
    let fact = format!(
        "{} of {assumed}{} tokens on {}, gate at {}{}",
        percent(latest.occupancy),
        grouped(latest.window),
        local_day(latest.updated_at),
        percent(latest.gate),
        latest.gate_reason.as_ref().map(|reason| format!(", {reason}")).unwrap_or_default(),
    );
    Line::calm(fact, "`throughline context` shows what fills it")
}

fn jobs(jobs: &JobCounts) -> Vec<Line> {
    if jobs.total == 0 {
        return vec![Line::calm("none yet", "`throughline run --job NAME -- COMMAND` starts one")];
    }
    if jobs.failing.is_empty() {
        let fact = format!("{}, none failing", counted(jobs.total, "job"));
        return vec![Line::calm(fact, "`throughline runs` lists the runs")];
    }
    let failing = jobs.failing.iter().map(|job| {
        let name = shlex::try_quote(job.name.as_str()).unwrap_or_default();
        let next = format!("`throughline runs --job {name}` shows why");
        let reason = job.reason.as_deref().map(|reason| format!(": {}", excerpt(reason)));
        Line::pressing(
            format!("{} is {}{}", job.name, job.status, reason.unwrap_or_default()),
            next,
        )
    });
    failing.collect()
}

fn tokens(&TokenAccount { added, removed }: &TokenAccount) -> Line {
    let (added, removed) = (grouped(added), grouped(removed));
    Line::calm(
        format!("{added} added by briefs, {removed} removed by handoffs (estimates)"),
        "`throughline ui` shows each handoff",
    )
}
