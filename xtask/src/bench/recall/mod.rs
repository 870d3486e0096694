//! What an agent is told before a task: with no history, with keyword search, and with throughline.

mod keywords;
mod scenario;

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, ensure};
use jiff::tz::TimeZone;
use serde::Deserialize;
use throughline_base::tokens::estimate;
use throughline_rules::{DEFAULT_BUDGET, Place, Registry, Task};

use crate::workspace;
use scenario::{Case, Scenario};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The size of each brief, in tokens
    #[arg(long, default_value_t = DEFAULT_BUDGET)]
    budget: usize,
    /// Fail if verified recall does worse than xtask/scenarios/figures.json records
    #[arg(long, conflicts_with = "budget")]
    check: bool,
}

/// The turns behind each entry of a brief, best first, and its size in tokens.
#[derive(Default)]
struct Brief {
    entries: Vec<Vec<String>>,
    tokens: usize,
}

type Method = fn(&Scenario, usize) -> Vec<Brief>;

const VERIFIED: &str = "verified";
const METHODS: [(&str, Method); 3] =
    [("no history", no_history), ("keywords", keywords::briefs), (VERIFIED, verified)];

pub(crate) fn run(args: Args) -> Result<()> {
    let folder = workspace::root().join("xtask/scenarios");
    let recorded: HashMap<String, Figures> =
        serde_json::from_slice(&fs_err::read(folder.join("figures.json"))?)?;
    println!(
        "| Scenarios | Method | Needed rules | In the top five | Stale rules | Non-rules | Tasks passed | Tokens |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for set in ["held-out", "tuning"] {
        let scenarios = Scenario::read_all(&folder.join(set))?;
        for (name, method) in METHODS {
            let mut tally = Tally::default();
            for scenario in &scenarios {
                for (case, brief) in scenario.tasks.iter().zip(method(scenario, args.budget)) {
                    tally.add(scenario, case, &brief);
                }
            }
            println!("| {} {set} | {name} | {} |", scenarios.len(), tally.row());
            if args.check && name == VERIFIED {
                let recorded =
                    recorded.get(set).with_context(|| format!("`{set}` has no figures"))?;
                let found = tally.figures();
                ensure!(found.reach(recorded), "{set} gives {found:?}, short of {recorded:?}");
            }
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

/// In whole percent.
#[derive(Debug, Deserialize)]
struct Figures {
    needed: usize,
    stale: usize,
    non_rules: usize,
    passed: usize,
}

impl Figures {
    fn reach(&self, recorded: &Self) -> bool {
        self.needed >= recorded.needed
            && self.passed >= recorded.passed
            && self.stale <= recorded.stale
            && self.non_rules <= recorded.non_rules
    }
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

    fn figures(&self) -> Figures {
        Figures {
            needed: percent(&self.needed),
            stale: percent(&self.stale),
            non_rules: percent(&self.non_rules),
            passed: percent(&self.passed),
        }
    }

    fn row(&self) -> String {
        let shares = [&self.needed, &self.in_top_five, &self.stale, &self.non_rules, &self.passed];
        let tokens = self.tokens.iter().sum::<usize>() / self.tokens.len().max(1);
        format!("{} | {tokens}", shares.map(|values| format!("{}%", percent(values))).join(" | "))
    }
}

fn percent(values: &[bool]) -> usize {
    let count = values.iter().filter(|value| **value).count();
    (100 * count + values.len() / 2) / values.len().max(1)
}
