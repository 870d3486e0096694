//! The instruction files in which a rule belongs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use throughline_base::Hint;
use throughline_rules::Rule;

use crate::project::resolve;
use crate::{Project, hosts};

/// Remembers the file that holds a job's prompt, which is where the job's rules are promoted to.
pub fn note_job_file(project: &Project, job: &str, file: &Path) -> Result<()> {
    let name = PathBuf::from(project.checkout.name_of(&resolve(&std::path::absolute(file)?)));
    if !file.is_file() || project.store.job_file(&project.id, job)?.as_ref() == Some(&name) {
        return Ok(());
    }
    project.store.set_job_file(&project.id, job, &name)
}

/// The files in which agents will find a rule of this scope.
pub(super) fn homes_of(project: &Project, rule: &Rule) -> Result<Vec<PathBuf>> {
    let worktree = &project.checkout.worktree;
    if let Some(job) = &rule.scope.job {
        let file = project.store.job_file(&project.id, job)?;
        let file =
            file.with_context(|| format!("no run of the job `{job}` has had a --prompt-file"));
        return Ok(vec![worktree.join(file.hint("name the job's instruction file with --file")?)]);
    } else if rule.scope.user {
        return hosts::user_instruction_files(project);
    }
    let folder = match &rule.scope.paths[..] {
        [glob] => worktree.join(glob.trim_start_matches("**/").trim_end_matches(['*', '/'])),
        _ => worktree.clone(),
    };
    let is_inside = |path: &Path| resolve(path).starts_with(worktree);
    let files = hosts::instruction_files_to_write(
        project,
        if folder.is_dir() && is_inside(&folder) { &folder } else { worktree },
    )?;
    match files.iter().find(|file| !is_inside(file)) {
        Some(link) => Err(anyhow!("{} leads out of the repository", link.display())
            .hint("name a file with --file")),
        None => Ok(files),
    }
}
