use std::fmt;

use fast_glob::glob_match;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use throughline_base::text::normalize;

use crate::wording::environments_in;

/// Where a rule holds. Every part that is set must match; the default is the whole project.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scope {
    /// In all of the user's projects.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub user: bool,
    /// Globs relative to the worktree. One that begins with `!` leaves files out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub languages: Vec<String>,
    /// A name or a glob.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub environment: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
}

/// Where and when an agent is working. Paths and the environment may be unknown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub now: Timestamp,
    /// Relative to the worktree.
    pub paths: Vec<String>,
    pub branch: Option<String>,
    pub job: Option<String>,
    pub session: Option<String>,
    pub environment: Option<String>,
}

impl Place {
    pub fn at(now: Timestamp) -> Self {
        Self { now, paths: Vec::new(), branch: None, job: None, session: None, environment: None }
    }
}

/// How much of the work at a place lies within a scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    Outside,
    Unknown,
    Partly,
    Inside,
}

impl Fit {
    fn of(matches: impl Iterator<Item = bool>) -> Self {
        let fits = matches.map(|matches| if matches { Self::Inside } else { Self::Outside });
        fits.reduce(|all, fit| if all == fit { all } else { Self::Partly }).unwrap_or(Self::Unknown)
    }
}

impl Scope {
    pub(crate) fn fit(&self, place: &Place) -> Fit {
        let exactly = |wanted: &Option<String>, given: &Option<String>| {
            wanted.is_some().then(|| Fit::of([wanted == given].into_iter()))
        };
        let paths = || place.paths.iter();
        let covered = paths().map(|path| self.has_path(path));
        let written_in = paths().filter_map(|path| language_of(path));
        let known =
            written_in.map(|found| self.languages.iter().any(|name| is_language(name, found)));
        let branch =
            |glob: &String| Fit::of(place.branch.iter().map(|branch| covers(glob, branch)));
        let environment = |name: &String| match &place.environment {
            Some(given) => Fit::of([is_environment(name, given)].into_iter()),
            None => Fit::of(
                paths()
                    .flat_map(|path| environments_in(path))
                    .map(|found| is_environment(name, found)),
            ),
        };
        let parts = [
            exactly(&self.job, &place.job),
            exactly(&self.session, &place.session),
            (!self.paths.is_empty()).then(|| Fit::of(covered)),
            (!self.languages.is_empty()).then(|| Fit::of(known)),
            self.branch.as_ref().map(branch),
            self.environment.as_ref().map(environment),
        ];
        parts.into_iter().flatten().min().unwrap_or(Fit::Inside)
    }

    fn has_path(&self, path: &str) -> bool {
        let mut left_out = self.paths.iter().filter_map(|glob| glob.strip_prefix('!'));
        self.paths.iter().any(|glob| !glob.starts_with('!') && covers(glob, path))
            && !left_out.any(|glob| covers(glob, path))
    }

    /// Whether it holds wherever `other` does, within one project.
    pub(crate) fn contains(&self, other: &Self) -> bool {
        let same = |wide: &Option<String>, narrow| wide.is_none() || wide == narrow;
        let within = |path: &String| {
            path.starts_with('!') || self.paths.contains(path) || self.has_path(root_of(path))
        };
        (self.paths.is_empty() || (!other.paths.is_empty() && other.paths.iter().all(within)))
            && (self.languages.is_empty()
                || (!other.languages.is_empty()
                    && other.languages.iter().all(|name| self.languages.contains(name))))
            && same(&self.branch, &other.branch)
            && same(&self.environment, &other.environment)
            && same(&self.job, &other.job)
            && same(&self.session, &other.session)
    }

    /// Whether it depends on which files are being worked on.
    pub(crate) fn is_by_file(&self) -> bool {
        !self.paths.is_empty() || !self.languages.is_empty() || self.environment.is_some()
    }

    /// How many limits it sets.
    pub(crate) fn narrowness(&self) -> usize {
        self.parts().count() + usize::from(!self.user)
    }

    /// This scope, with the parts that it leaves open taken from `other`.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        let either = |own: Vec<String>, other| if own.is_empty() { other } else { own };
        Self {
            user: self.user || other.user,
            paths: either(self.paths, other.paths),
            languages: either(self.languages, other.languages),
            branch: self.branch.or(other.branch),
            environment: self.environment.or(other.environment),
            job: self.job.or(other.job),
            session: self.session.or(other.session),
        }
    }

    fn parts(&self) -> impl Iterator<Item = (&'static str, &[String])> {
        let parts = [
            ("path", self.paths.as_slice()),
            ("language", self.languages.as_slice()),
            ("branch", self.branch.as_slice()),
            ("environment", self.environment.as_slice()),
            ("job", self.job.as_slice()),
            ("session", self.session.as_slice()),
        ];
        parts.into_iter().filter(|(_, values)| !values.is_empty())
    }
}

/// "path src/**, branch main", or "project" if it sets no limit.
impl fmt::Display for Scope {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let user = self.user.then(|| "all projects".to_owned());
        let limits = self.parts().map(|(name, values)| format!("{name} {}", values.join(" or ")));
        let parts: Vec<_> = user.into_iter().chain(limits).collect();
        formatter.pad(&if parts.is_empty() { "project".to_owned() } else { parts.join(", ") })
    }
}

/// The folder in which a glob looks: `src/api` for `**/src/api/**`.
pub(crate) fn root_of(glob: &str) -> &str {
    let glob = glob.trim_start_matches("**/");
    glob[..glob.find(['*', '{', '[', '?']).unwrap_or(glob.len())].trim_end_matches('/')
}

/// As in `.gitignore`, a folder covers what is in it and a bare pattern matches at any depth.
fn covers(glob: &str, path: &str) -> bool {
    // Some file systems give names in decomposed characters.
    let (glob, path) = (normalize(glob), normalize(path));
    let glob = glob.trim_start_matches("./").trim_end_matches("/**").trim_matches('/');
    let path = path.trim_start_matches("./").trim_end_matches('/');
    let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]).chain([path]);
    folders.any(|folder| glob_match(glob, folder))
        || (!glob.contains('/')
            && glob.contains('*')
            && path.split('/').any(|name| glob_match(glob, name)))
}

const EXTENSIONS: &str = include_str!("../data/extensions.txt");

fn extensions() -> impl Iterator<Item = (&'static str, &'static str)> {
    EXTENSIONS.lines().filter_map(|line| line.split_once(": "))
}

pub(crate) fn language_of(path: &str) -> Option<&'static str> {
    language_with_extension(path.rsplit_once('.')?.1)
}

pub(crate) fn language_with_extension(extension: &str) -> Option<&'static str> {
    let mut listed = extensions()
        .filter(|(_, known)| known.split(' ').any(|known| known.eq_ignore_ascii_case(extension)));
    listed.next().map(|(language, _)| language)
}

/// Whether `name`, which may also be an extension, names this language.
fn is_language(name: &str, language: &str) -> bool {
    name.eq_ignore_ascii_case(language) || language_with_extension(name) == Some(language)
}

fn is_environment(one: &str, other: &str) -> bool {
    let usual = |name| environments_in(name).next();
    one.eq_ignore_ascii_case(other) || usual(one).is_some_and(|name| usual(other) == Some(name))
}
