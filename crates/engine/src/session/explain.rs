//! Why each rule is in a brief or not, in words for a person.

use anyhow::Result;
use serde::Serialize;
use throughline_rules::{Reason, Registry, Rule, RuleId};

use super::Recalled;
use crate::rulebook::{Rulebook, short_quote};
use crate::{Project, last_day, local_minute};

#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    pub id: RuleId,
    pub text: String,
    pub delivered: bool,
    pub why: String,
}

/// The delivered rules, and then the withheld ones.
pub fn explain(project: &Project, recalled: &Recalled) -> Result<Vec<Explanation>> {
    let registry = Rulebook::new(project).registry()?;
    let delivered = recalled.rules.iter().map(|it| Explanation {
        id: it.rule.id.clone(),
        text: it.rule.text.clone(),
        delivered: true,
        why: it.why.clone(),
    });
    // In a large registry these are nearly all, and would bury the telling reasons.
    let mut withheld = Vec::from_iter(&recalled.withheld);
    withheld.sort_by_key(|it| matches!(it.reason, Reason::Irrelevant | Reason::OverBudget));
    let withheld = withheld.into_iter().filter_map(|it| {
        let rule = registry.get(&it.id)?;
        let why = cause(project, &registry, rule, &it.reason);
        Some(Explanation { id: rule.id.clone(), text: rule.text.clone(), delivered: false, why })
    });
    Ok(delivered.chain(withheld).collect())
}

fn cause(project: &Project, registry: &Registry, rule: &Rule, reason: &Reason) -> String {
    let quote = |id| registry.get(id).map_or_else(|| "another rule".to_owned(), short_quote);
    let on =
        |time: Option<_>| time.map(|at| format!(" on {}", local_minute(at))).unwrap_or_default();
    let ended = || on(rule.ended.as_ref().map(|ending| ending.at));
    match reason {
        Reason::Superseded(Some(id)) => format!("replaced{} by {}", ended(), quote(id)),
        Reason::Superseded(None) => format!("replaced{}", ended()),
        Reason::Retired => format!("retired{}", ended()),
        Reason::Expired => {
            format!("it held until {}", rule.expires.map(last_day).unwrap_or_default())
        }
        Reason::NotStarted => format!("it starts{}", on(rule.starts)),
        Reason::OutOfScope => format!("it is only for {}", rule.scope),
        Reason::Overridden(id) => format!("your own rule {} overrides it", quote(id)),
        Reason::Excepted(id) => format!("the exception {} applies here", quote(id)),
        Reason::Lapsed(id) => format!("it depends on {}, which has ended", quote(id)),
        Reason::Outranked(id) => format!("it conflicts with {}, which wins", quote(id)),
        Reason::InContext => "another rule has the same words".to_owned(),
        Reason::Irrelevant if rule.firm.is_none() => {
            "it is tentative, and the task is not close enough to it".to_owned()
        }
        Reason::Irrelevant if !rule.scope.paths.is_empty() => {
            format!("it is for {}, which the task does not name", rule.scope)
        }
        Reason::Irrelevant => "the task does not touch on it".to_owned(),
        Reason::Doubtful if rule.doubted.is_some() => {
            "it is tentative, and a later prompt may have withdrawn it".to_owned()
        }
        Reason::Doubtful if project.settings.judge.is_on() => {
            "it is tentative, and waits for the judge".to_owned()
        }
        Reason::Doubtful => "it is tentative, and this brief takes no more of those".to_owned(),
        Reason::Faded => "it is tentative, and has faded since nobody confirmed it".to_owned(),
        Reason::OverBudget => "the brief was full; `rules.budget` sets its size".to_owned(),
    }
}
