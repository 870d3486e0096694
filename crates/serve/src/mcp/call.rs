//! What each tool does.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use throughline_base::text::{clip, quotable};
use throughline_engine::context::{self, Checkpoints, Handoffs, USUAL_HITS};
use throughline_engine::judge::{Proposal, Proposals};
use throughline_engine::session::Query;
use throughline_engine::{Project, session, status};
use throughline_rules::{Edge, RuleId, Scope};
use throughline_runs::CurrentRun;

#[derive(Deserialize)]
#[serde(tag = "tool", content = "arguments", rename_all = "lowercase")]
pub(super) enum Call {
    Recall {
        task: String,
        #[serde(default)]
        paths: Vec<PathBuf>,
    },
    Remember {
        quote: String,
        replaces: Option<RuleId>,
        scope: Option<Scope>,
        expires: Option<String>,
    },
    Checkpoint {
        text: String,
    },
    Search {
        query: String,
    },
    Expand {
        #[serde(rename = "ref")]
        reference: String,
    },
    Status {},
}

impl Call {
    pub(super) fn parse(tool: &str, arguments: Map<String, Value>) -> Result<Self> {
        serde_json::from_value(json!({ "tool": tool, "arguments": arguments }))
            .context("the arguments do not fit")
    }

    pub(super) fn answer(self, project: &Project, session: Option<String>) -> Result<String> {
        match self {
            Self::Recall { task, paths } => {
                let job = CurrentRun::from_environment().map(|run| run.job().to_owned());
                recall(project, &Query { task, paths, session, job, ..Query::default() })
            }
            Self::Remember { quote, replaces, scope, expires } => {
                let expires = expires.map(|date| project.date(&date, Edge::End)).transpose()?;
                Ok(Proposals::new(project)
                    .propose(Proposal { quote, replaces, scope, expires, ..Proposal::default() })?
                    .to_string())
            }
            Self::Checkpoint { text } => Checkpoints::new(project)
                .add(session.as_deref(), &text)
                .map(|()| "noted".to_owned()),
            Self::Search { query } => Ok(context::search(project, &query, USUAL_HITS)?.to_string()),
            Self::Expand { reference } => Handoffs::new(project).expand(&reference),
            Self::Status {} => Ok(serde_json::to_string(&status::status(project)?)?),
        }
    }
}

/// The brief, and the ids by which `remember` can replace its rules.
fn recall(project: &Project, query: &Query) -> Result<String> {
    let recalled = session::recall(project, query)?;
    if recalled.rules.is_empty() {
        return Ok("no rule bears on this task".to_owned());
    }
    let named = recalled
        .rules
        .iter()
        .map(|found| format!("{} ({})", found.rule.id, clip(&quotable(&found.rule.text), 32)));
    Ok(format!("{}\nIds: {}", recalled.text, named.collect::<Vec<_>>().join(", ")))
}
