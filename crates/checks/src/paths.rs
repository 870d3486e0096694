//! Paths as checks name them.
//!
//! A name without a slash, such as `.env` or `*.pem`, is found in any folder. Any other pattern
//! starts at the top of the worktree, at `~/` or at `/`. A pattern covers all that lies under it.

use std::path::{Component, Path, PathBuf};

use fast_glob::glob_match;

use crate::World;
use crate::table::SOURCES;

/// Stands for the files and folders that hold tests.
pub(crate) const TESTS: &str = "<tests>";

/// A path without `.` and `..`, worked out from its text alone.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(tidy.pop()),
            Component::CurDir => {}
            other => tidy.push(other),
        }
    }
    tidy
}

/// One file under each name that it goes by: as it was written, and with links followed.
pub(crate) struct Place<'a> {
    names: Vec<PathBuf>,
    world: &'a dyn World,
}

impl<'a> Place<'a> {
    pub(crate) fn of(path: &Path, world: &'a dyn World) -> Self {
        let mut names = vec![tidy(path), tidy(&world.resolve(path))];
        names.dedup();
        Self { names, world }
    }

    /// Like [`Place::of`] for deleting, which removes a link and not what it points to.
    pub(crate) fn of_entry(path: &Path, world: &'a dyn World) -> Self {
        let written = tidy(path);
        let entry = written.parent().zip(written.file_name());
        let resolved = entry.map(|(folder, name)| world.resolve(folder).join(name));
        Self { names: resolved.into_iter().chain([written]).collect(), world }
    }

    pub(crate) fn names(&self) -> &[PathBuf] {
        &self.names
    }

    /// Its path from the top of the worktree, if it lies inside.
    pub(crate) fn relative(&self) -> Option<String> {
        self.names.iter().find_map(|name| under(name, self.world.root()))
    }

    /// Like [`Place::is_in`], also when the place is a glob that could stand for the pattern:
    /// `cat .env*` reads `.env`. A bare `*` says too little to count.
    pub(crate) fn reaches(&self, pattern: &str) -> bool {
        let (base, wanted) = self.anchor(pattern);
        let stands_for_it = |path: String| match path.rsplit_once('/') {
            Some((_, name)) if !pattern.contains('/') => spells_out(name, wanted),
            _ => spells_out(&path, wanted) || finds_below(&path, wanted),
        };
        self.is_in(pattern)
            || self.names.iter().filter_map(|name| under(name, base)).any(stands_for_it)
    }

    pub(crate) fn is_in_any(&self, patterns: &[String]) -> bool {
        patterns.iter().any(|pattern| self.is_in(pattern))
    }

    pub(crate) fn is_in(&self, pattern: &str) -> bool {
        if pattern == TESTS {
            return SOURCES.about(TESTS).values("files").any(|glob| self.is_in(glob));
        }
        if SOURCES.about("words").lists("home", pattern) && self.is_in(&format!("~/{pattern}")) {
            return true;
        }
        let (base, glob) = self.anchor(pattern);
        self.names.iter().filter_map(|name| under(name, base)).any(|path| {
            let mut prefixes = path.match_indices('/').map(|(end, _)| &path[..end]).chain([&*path]);
            prefixes.any(|prefix| self.names_it(pattern, glob, base, prefix))
        })
    }

    fn names_it(&self, pattern: &str, glob: &str, base: &Path, path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        if !pattern.contains('/') {
            return fits(glob, name);
        }
        // People say `migrations/` for `app/migrations/` when there is no other.
        let is_the_only_one =
            || !self.world.exists(&base.join(glob)) && self.world.is_folder(&base.join(path));
        // `src/build/` is no output of a build.
        let is_source =
            path.split('/').any(|it| it == "src") && SOURCES.about("words").lists("output", glob);
        fits(glob, path)
            || (name == glob && pattern.starts_with(glob) && !is_source && is_the_only_one())
    }

    /// Whether it is a folder above what the pattern names, so that deleting it deletes that too.
    pub(crate) fn holds(&self, pattern: &str) -> bool {
        let (base, glob) = self.anchor(pattern);
        let fixed: PathBuf = glob.split('/').take_while(|part| !is_glob(part)).collect();
        let target = base.join(&fixed);
        let is_there = pattern.contains('/') || self.world.exists(&target);
        is_there
            && !fixed.as_os_str().is_empty()
            && self.names.iter().any(|name| target.starts_with(name))
    }

    fn anchor<'p>(&self, pattern: &'p str) -> (&'a Path, &'p str) {
        let (base, glob) = match (pattern.strip_prefix("~/"), pattern.strip_prefix('/')) {
            (Some(rest), _) => (self.world.home(), rest),
            // `/dist` is the top of the worktree to those who think of `.gitignore`.
            (_, Some(rest)) if !self.is_at_system_root(rest) => (self.world.root(), rest),
            (_, Some(rest)) => (Path::new("/"), rest),
            _ => (self.world.root(), pattern.trim_start_matches("./")),
        };
        let glob = glob.strip_suffix("/**").or(glob.strip_suffix("/*")).unwrap_or(glob);
        (base, glob.trim_end_matches('/'))
    }

    fn is_at_system_root(&self, path: &str) -> bool {
        let top = path.split('/').next().unwrap_or(path);
        !self.world.exists(&self.world.root().join(top))
            && self.world.exists(&Path::new("/").join(top))
    }
}

fn under(path: &Path, base: &Path) -> Option<String> {
    let inside = path.strip_prefix(base).ok()?.to_string_lossy();
    Some(throughline_base::text::normalize(&inside).into_owned())
}

/// Whether a glob matches a path and says enough of it, as `.env*` and `*.env` do of `.env`.
fn spells_out(glob: &str, path: &str) -> bool {
    let is_telling = |part: &str| {
        !part.starts_with('*') || path.split('/').any(|name| name == part.trim_matches('*'))
    };
    glob.contains('*')
        && glob.replace("**/", "").split('/').all(is_telling)
        && glob_match(glob, path)
}

/// Whether a glob such as `**/secrets/*.yml` names a folder, wherever that is.
fn finds_below(glob: &str, folder: &str) -> bool {
    let Some((above, below)) = glob.split_once("**/") else { return false };
    let mut names = Path::new(below).ancestors().filter(|name| !name.as_os_str().is_empty());
    folder.starts_with(above) && names.any(|name| Path::new(folder).ends_with(name))
}

/// Whether a path, by its text alone, is that of a test or of a folder of tests.
pub(crate) fn is_test(path: &str) -> bool {
    let globs = SOURCES.about(TESTS);
    path.split('/').any(|name| globs.values("files").any(|glob| fits(glob, name)))
}

/// Whether a path, by its text alone, is that of a file or folder of secrets.
pub(crate) fn is_secret(path: &str) -> bool {
    let words = SOURCES.about("words");
    path.split('/').any(|name| words.values("secret").any(|glob| fits(glob, name)))
}

pub(crate) fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '[', '{'])
}

fn fits(pattern: &str, path: &str) -> bool {
    pattern == path || glob_match(pattern, path)
}
