//! What an agent is told before a task: with no history, with keyword search, and with throughline.

mod keywords;
mod scenario;

use std::collections::HashSet;

use anyhow::Result;
use jiff::tz::TimeZone;
use throughline_base::tokens::estimate;
use throughline_rules::{DEFAULT_BUDGET, Place, Registry, Task};

use crate::workspace;
use scenario::{Case, Scenario};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The size of each brief, in tokens
    #[arg(long, default_value_t = DEFAULT_BUDGET)]
    budget: usize,
}

/// The turns behind each entry of a brief, best first, and its size in tokens.
#[derive(Default)]
struct Brief {
    entries: Vec<Vec<String>>,
    tokens: usize,
}

type Method = fn(&Scenario, usize) -> Vec<Brief>;

const METHODS: [(&str, Method); 3] =
    [("no history", no_history), ("keywords", keywords::briefs), ("verified", verified)];

pub(crate) fn run(args: Args) -> Result<()> {
    println!(
        "| Scenarios | Method | Needed rules | In the top five | Stale rules | Non-rules | Tasks passed | Tokens |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for set in ["held-out", "tuning"] {
        let scenarios = Scenario::read_all(&workspace::root().join("xtask/scenarios").join(set))?;
        for (name, method) in METHODS {
            let mut tally = Tally::default();
            for scenario in &scenarios {
                for (case, brief) in scenario.tasks.iter().zip(method(scenario, args.budget)) {
                    tally.add(scenario, case, &brief);
                }
            }
            println!("| {} {set} | {name} | {} |", scenarios.len(), tally.row());
        }
    }
    Ok(())
}

fn no_history(scenario: &Scenario, _budget: usize) -> Vec<Brief> {
    scenario.tasks.iter().map(|_| Brief::default()).collect()
}

fn verified(scenario: &Scenario, budget: usize) -> Vec<Brief> {
    let mut registry = Registry::default();
    for said in &scenario.turns {
        registry.hear(&said.turn(), &|| TimeZone::UTC);
    }
    let brief = |case: &Case| {
        let place = Place {
            paths: case.paths.clone().unwrap_or_default(),
            branch: case.branch.clone().or_else(|| Some("main".to_owned())),
            ..Place::at(case.at)
        };
        let task = Task { budget, ..Task::new(&case.text, place) };
        let recall = registry.recall(&task);
        let sources = recall.delivered.into_iter().map(|delivered| delivered.rule.sources);
        let entries =
            sources.map(|sources| sources.into_iter().map(|source| source.turn).collect());
        Brief { entries: entries.collect(), tokens: estimate(&recall.text) }
    };
    scenario.tasks.iter().map(brief).collect()
}

#[derive(Default)]
struct Tally {
    needed: Vec<bool>,
    in_top_five: Vec<bool>,
    stale: Vec<bool>,
    non_rules: Vec<bool>,
    passed: Vec<bool>,
    tokens: Vec<usize>,
}

impl Tally {
    fn add(&mut self, scenario: &Scenario, case: &Case, brief: &Brief) {
        let first =
            |count| brief.entries.iter().take(count).flatten().map(String::as_str).collect();
        let (given, top): (HashSet<_>, HashSet<_>) = (first(usize::MAX), first(5));
        let met_by = |turns: &HashSet<&str>| -> Vec<bool> {
            case.must
                .iter()
                .map(|either| either.split('|').any(|turn| turns.contains(turn)))
                .collect()
        };
        let needed = met_by(&given);
        let stale: Vec<_> =
            case.must_not.iter().map(|turn| given.contains(turn.as_str())).collect();
        if !needed.is_empty() {
            self.passed.push(!needed.contains(&false) && !stale.contains(&true));
        }
        self.needed.extend(needed);
        self.in_top_five.extend(met_by(&top));
        self.stale.extend(stale);
        self.non_rules.extend(given.iter().map(|turn| !scenario.rules.contains(*turn)));
        self.tokens.push(brief.tokens);
    }

    fn row(&self) -> String {
        let percent = |values: &Vec<bool>| {
            let count = values.iter().filter(|value| **value).count();
            format!("{:.0}%", 100.0 * count as f64 / values.len().max(1) as f64)
        };
        let shares = [&self.needed, &self.in_top_five, &self.stale, &self.non_rules, &self.passed];
        let tokens = self.tokens.iter().sum::<usize>() / self.tokens.len().max(1);
        format!("{} | {tokens}", shares.map(percent).join(" | "))
    }
}
