//! What a host has noted down by itself, against the rules that the user has since changed.

use std::path::Path;

use anyhow::Result;
use throughline_base::files;
use throughline_base::text::{clip, squeeze};
use throughline_hosts::Host;
use throughline_rules::Echo;

use super::finding::{Finding, Topic};
use crate::Project;
use crate::rulebook::Rulebook;

const QUOTED_BYTES: usize = 120;

pub(super) fn findings(project: &Project, host: Host) -> Result<Vec<Finding>> {
    let mut paths = host.memory_files(&project.environment.user_home, &project.checkout.root);
    paths.retain(|path| path.is_file());
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let registry = Rulebook::new(project).registry()?;
    let mut findings = Vec::new();
    for path in paths {
        match files::read_text(&path) {
            Ok(text) => {
                let echoes = registry.echoes(&text).into_iter();
                findings.extend(echoes.map(|echo| finding(project, &path, &text, echo)));
            }
            Err(error) => {
                let fix = "correct that, to have it compared with your rules";
                findings.push(Finding::warning(Topic::Memory, format!("{error:#}"), fix));
            }
        }
    }
    Ok(findings)
}

fn finding(project: &Project, path: &Path, text: &str, echo: Echo) -> Finding {
    let quoted =
        |text: &str| clip(&squeeze(&project.redactor.redact(text)), QUOTED_BYTES).into_owned();
    let line = text.lines().nth(echo.line - 1).unwrap_or_default();
    let change = match echo.successor {
        Some(rule) => format!("your rule is now \"{}\"", quoted(&rule.text)),
        None => format!("you withdrew \"{}\"", quoted(&echo.ended.text)),
    };
    let message =
        format!("{}:{} says \"{}\", but {change}", path.display(), echo.line, quoted(line));
    Finding::warning(
        Topic::Memory,
        message,
        "edit or delete that line, if it is about this project",
    )
}
