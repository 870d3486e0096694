//! What each key does.

use anyhow::{Result, anyhow};
use clap::Parser;
use throughline_engine::Project;
use throughline_engine::judge::{Proposal, Proposals};
use throughline_engine::rulebook::{Editor, Notice, Receipt};
use throughline_rules::{Edit, Rule, RuleId, Scope, Settlement};

use super::Question;
use crate::commands::rules::flags::ScopeFlags;
use crate::terminal::{note, read_key, read_line};

/// There is no receipt if the user thought better of it.
pub(super) fn give(project: &Project, question: &Question, key: char) -> Result<Option<Receipt>> {
    // All is asked before the store is locked.
    let (notices, receipt) = match (key, question) {
        ('e' | 'w', Question::Suggestion(suggestion)) => {
            let proposal = &suggestion.proposal;
            let scope = proposal.scope.clone().unwrap_or_default();
            let Some(edit) = ask_edit(project, key, &scope)? else { return Ok(None) };
            Editor::new(project).undoable(|| accept_amended(project, proposal, edit))?
        }
        ('e' | 'w', _) => {
            let Some(rule) = ask_which(question)? else { return Ok(None) };
            let Some(edit) = ask_edit(project, key, &rule.scope)? else { return Ok(None) };
            Editor::new(project).undoable(|| amend(project, &rule.id, edit))?
        }
        _ => Editor::new(project).undoable(|| settle(project, question, key))?,
    };
    notices.iter().for_each(|notice| note(&notice.message));
    Ok(receipt)
}

fn settle(project: &Project, question: &Question, key: char) -> Result<Vec<Notice>> {
    let (editor, proposals) = (Editor::new(project), Proposals::new(project));
    let applied = match (question, key) {
        (Question::Tentative { rule }, 'y') => editor.confirm(&rule.id),
        (Question::Tentative { rule }, _) => editor.retire(&rule.id),
        (Question::SetAside { rule }, 'y') => editor.accept_verdict(&rule.id),
        (Question::SetAside { rule }, _) => editor.restore(&rule.id),
        (Question::Conflict { newer, older }, '1') => {
            editor.settle_conflict(&newer.id, &older.id, Settlement::Replace)
        }
        (Question::Conflict { newer, older }, '2') => {
            editor.settle_conflict(&older.id, &newer.id, Settlement::Replace)
        }
        (Question::Conflict { newer, older }, _) => {
            editor.settle_conflict(&newer.id, &older.id, Settlement::KeepBoth)
        }
        (Question::Suggestion(suggestion), 'y') => {
            proposals.accept_suggestion(&suggestion.proposal)
        }
        (Question::Suggestion(suggestion), _) => {
            return proposals.dismiss_suggestion(&suggestion.proposal).map(|()| Vec::new());
        }
    };
    Ok(applied?.notices)
}

/// To amend a rule is to say that it is one.
fn amend(project: &Project, id: &RuleId, edit: Edit) -> Result<Vec<Notice>> {
    let editor = Editor::new(project);
    Ok([editor.edit(id, edit)?.notices, editor.confirm(id)?.notices].concat())
}

fn accept_amended(project: &Project, proposal: &Proposal, edit: Edit) -> Result<Vec<Notice>> {
    let (proposals, old) = (Proposals::new(project), proposal.clone());
    proposals.dismiss_suggestion(proposal)?;
    let amended = Proposal {
        quote: edit.text.unwrap_or(old.quote),
        scope: edit.scope.or(old.scope),
        starts: edit.starts.unwrap_or(old.starts),
        expires: edit.expires.unwrap_or(old.expires),
        ..old
    };
    Ok(proposals.accept_suggestion(&amended)?.notices)
}

fn ask_which(question: &Question) -> Result<Option<&Rule>> {
    Ok(match question {
        Question::Tentative { rule } | Question::SetAside { rule } => Some(rule),
        Question::Conflict { newer, older } => {
            let key = read_key(&[('1', "change the newer"), ('2', "change the older")])?;
            key.map(|key| if key == '1' { newer } else { older })
        }
        Question::Suggestion(_) => None,
    })
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Narrowing {
    globs: Vec<String>,
    #[command(flatten)]
    flags: ScopeFlags,
}

fn ask_edit(project: &Project, key: char, scope: &Scope) -> Result<Option<Edit>> {
    if key == 'e' {
        let text = read_line("new wording, or Enter to go back")?;
        return Ok(text.map(|text| Edit { text: Some(text), ..Edit::default() }));
    }
    let question = "only for (paths, or flags such as --branch main --until friday)";
    let Some(line) = read_line(question)? else { return Ok(None) };
    let Narrowing { globs, flags } = Narrowing::try_parse_from(line.split_whitespace())
        .map_err(|error| anyhow!("cannot read `{line}`: {}", error.kind()))?;
    let given = Scope { paths: globs, ..Scope::default() }.or(flags.scope().unwrap_or_default());
    Ok(Some(Edit {
        scope: Some(given.or(scope.clone())),
        starts: flags.starts(project)?.map(Some),
        expires: flags.expires(project)?.map(Some),
        ..Edit::default()
    }))
}
