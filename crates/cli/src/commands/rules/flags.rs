use anyhow::Result;
use jiff::Timestamp;
use throughline_engine::Project;
use throughline_rules::{Edge, Scope};

/// Where and when a rule holds. What no flag gives is read from the rule's wording.
#[derive(clap::Args)]
#[command(next_help_heading = "Scope")]
pub(crate) struct ScopeFlags {
    /// In all of your projects
    #[arg(long)]
    user: bool,
    /// Only for these paths, given from the top of the repository
    #[arg(long = "path", value_name = "GLOB")]
    paths: Vec<String>,
    /// Only for this programming language
    #[arg(long = "language", value_name = "NAME")]
    languages: Vec<String>,
    /// Only on this branch
    #[arg(long, value_name = "GLOB")]
    branch: Option<String>,
    /// Only in this environment, such as staging
    #[arg(long = "env", value_name = "NAME")]
    environment: Option<String>,
    /// Only in runs of this job
    #[arg(long)]
    job: Option<String>,
    /// Only in this conversation
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// From this date, such as 2026-06-05, monday or 2w
    #[arg(long, value_name = "DATE")]
    starts: Option<String>,
    /// Up to this date
    #[arg(long, value_name = "DATE", visible_alias = "until")]
    expires: Option<String>,
}

impl ScopeFlags {
    pub(super) fn scope(&self) -> Option<Scope> {
        let scope = Scope {
            user: self.user,
            paths: self.paths.clone(),
            languages: self.languages.clone(),
            branch: self.branch.clone(),
            environment: self.environment.clone(),
            job: self.job.clone(),
            session: self.session.clone(),
        };
        (scope != Scope::default()).then_some(scope)
    }

    pub(super) fn starts(&self, project: &Project) -> Result<Option<Timestamp>> {
        self.starts.as_deref().map(|date| project.date(date, Edge::Start)).transpose()
    }

    pub(super) fn expires(&self, project: &Project) -> Result<Option<Timestamp>> {
        self.expires.as_deref().map(|date| project.date(date, Edge::End)).transpose()
    }
}
