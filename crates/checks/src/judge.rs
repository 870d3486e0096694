//! Whether a plan breaks a check.

use std::path::Path;
use std::rc::Rc;

use fast_glob::glob_match;
use throughline_base::text::normalize;

use crate::check::Subject;
use crate::effects::{Effect, Event, Replaces, unstaged_by};
use crate::paths::{Place, TESTS, tidy};
use crate::shell::{CommandPattern, Invocation};
use crate::text::{lines_with, tests_start};
use crate::{Check, Deny, Plan, World};

/// One place at which a check is broken.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Breach {
    /// The file concerned, or the folder in which a command runs, from the top of the worktree.
    /// There is none outside the worktree.
    pub path: Option<String>,
    /// The line of the added text, counted from 1.
    pub line: Option<usize>,
    /// The command or the line of text.
    pub excerpt: Option<String>,
    /// The index of the event in its plan.
    pub(crate) event: usize,
}

impl Plan {
    pub fn breaches(&self, check: &Check, world: &dyn World) -> Vec<Breach> {
        let judge = Judge { check, world };
        let mut breaches = Vec::new();
        for (index, event) in self.events.iter().enumerate() {
            let earlier = &self.events[..index];
            let found = match check.at_commit && !self.is_commit {
                true => judge.committed_text(event, earlier),
                false => judge.breaches(event),
            };
            let is_lifted =
                |required| has_passed(earlier, event.command.as_deref(), required, world);
            if !found.is_empty() && !check.unless_passed.as_deref().is_some_and(is_lifted) {
                breaches.extend(found.into_iter().map(|it| Breach { event: index, ..it }));
            }
        }
        breaches
    }

    /// Whether `command` is known to have passed since the last edit, now that this plan has run.
    /// `succeeded` is `None` while it is still running, or if the host does not say.
    pub fn leaves_passed(&self, command: &str, succeeded: Option<bool>, world: &dyn World) -> bool {
        if succeeded == Some(true) {
            return has_passed(&self.events, None, command, world);
        }
        let pattern = CommandPattern::new(command);
        let has_failed = succeeded.is_some() && self.commands().any(|run| pattern.matches(run));
        !has_failed
            && !self.events.iter().any(|event| is_edit(event, world))
            && world.has_passed(command)
    }

    /// The files that it creates, from the top of the worktree.
    pub fn creates(&self, world: &dyn World) -> Vec<String> {
        let created = self.events.iter().filter_map(|event| match &event.effect {
            Effect::Write { path, .. } if !world.exists(path) => Place::of(path, world).relative(),
            _ => None,
        });
        created.collect()
    }

    /// The files that it writes or deletes, from the top of the worktree.
    pub fn changes(&self, world: &dyn World) -> Vec<String> {
        let changed = self.events.iter().filter_map(|event| match &event.effect {
            Effect::Write { path, .. } | Effect::Delete(path) => Place::of(path, world).relative(),
            _ => None,
        });
        changed.collect()
    }

    /// Whether what its scripts write counts as written by hand: it runs code that stands in the
    /// command line, or a script file that is not the tool which the check names.
    pub fn scripts_by_hand(&self, check: &Check) -> bool {
        let tool = check.instead.as_deref().map(CommandPattern::new);
        let lacks_tool = tool.is_some_and(|tool| !self.commands().any(|run| tool.matches(run)));
        self.interpreters().any(|run| lacks_tool || run.launched_at().is_none())
    }

    /// Whether it starts an interpreter itself, as opposed to a build tool.
    pub fn interprets(&self) -> bool {
        self.interpreters().next().is_some()
    }

    fn interpreters(&self) -> impl Iterator<Item = &Invocation> {
        self.commands().filter(|run| run.facts.has("interprets") && !run.facts.has("shell"))
    }

    /// Whether it does the kind of thing that a check is about, so that keeping to it shows something.
    pub fn exercises(&self, check: &Check, world: &dyn World) -> bool {
        let judge = Judge { check, world };
        self.events.iter().any(|event| judge.is_exercised_by(event))
    }

    pub fn writes(&self) -> bool {
        self.events
            .iter()
            .any(|event| matches!(event.effect, Effect::Write { .. } | Effect::Delete(_)))
    }

    /// The files that it changes and the folders that it works in, from the top of the worktree.
    pub fn places(&self, world: &dyn World) -> Vec<String> {
        let paths = self.events.iter().filter_map(|event| match &event.effect {
            Effect::Write { path, .. } | Effect::Delete(path) | Effect::Read(path) => {
                Some(path.clone())
            }
            _ => event.command.as_deref().map(Invocation::working_folder),
        });
        let paths: std::collections::BTreeSet<_> = paths.collect();
        let places = paths.iter().filter_map(|path| Place::of(path, world).relative());
        places.filter(|place| !place.is_empty()).collect()
    }

    /// Whether it writes or deletes anything at or under an absolute path.
    pub fn touches(&self, path: &Path, world: &dyn World) -> bool {
        let target = world.resolve(path);
        self.events.iter().any(|event| match &event.effect {
            Effect::Write { path, .. } | Effect::Delete(path) => {
                Place::of(path, world).names().iter().any(|name| name.starts_with(&target))
            }
            _ => false,
        })
    }
}

/// Whether the last thing of note before `next` is a run of `required` that has to succeed for
/// `next` to run, rather than an edit.
fn has_passed(
    events: &[Event],
    next: Option<&Invocation>,
    required: &str,
    world: &dyn World,
) -> bool {
    let pattern = CommandPattern::new(required);
    let latest = events.iter().rev().find_map(|event| match (&event.effect, &event.command) {
        (Effect::Run, Some(run)) if pattern.matches(run) => {
            (run.has_succeeded_by(next) && !run.is_idle()).then_some(true)
        }
        // What a formatter writes is part of its run.
        (_, Some(run)) if pattern.matches(run) => None,
        _ => is_edit(event, world).then_some(false),
    });
    latest.unwrap_or_else(|| world.has_passed(required))
}

fn is_edit(event: &Event, world: &dyn World) -> bool {
    let (Effect::Write { path, .. } | Effect::Delete(path)) = &event.effect else { return false };
    let is_work = |path: String| !path.starts_with(".git/") && !path.ends_with(".log");
    Place::of(path, world).relative().is_some_and(is_work)
}

struct Judge<'a> {
    check: &'a Check,
    world: &'a dyn World,
}

impl Judge<'_> {
    fn breaches(&self, event: &Event) -> Vec<Breach> {
        let (deny, command) = (self.check.deny, event.command.as_deref());
        let place = |path| Place::of(path, self.world);
        let at = |place: Option<Place>| {
            let excerpt = command.map(|command| command.words.join(" "));
            place.map(|place| Breach { path: place.relative(), line: None, excerpt, event: 0 })
        };
        let folder = || {
            let folder = command.map_or(self.world.root().to_owned(), Invocation::working_folder);
            let folder = Place::of(&folder, self.world);
            let is_spared =
                self.check.except.iter().any(|it| it.ends_with('/') && folder.is_in(it));
            (self.is_within(&folder) && !is_spared).then_some(folder)
        };
        let breach = match &event.effect {
            Effect::Run if deny == Deny::Command => {
                at(command.filter(|command| self.bans_command(command)).and_then(|_| folder()))
            }
            Effect::Branch(done, branch) if *done == deny => {
                at(self.bans_branch(branch.as_deref(), command).then(folder).flatten())
            }
            Effect::Say(said, text) if *said == deny => {
                let is_spared = |it: &String| !lines_with(deny, it, text, None).is_empty();
                if deny == Deny::Sql && self.check.except.iter().any(is_spared) {
                    return Vec::new();
                }
                let lines = lines_with(deny, &self.check.pattern, text, None);
                return quote(text, lines, command.and_then(|_| folder()?.relative()));
            }
            Effect::Write { path, added, replaces } if deny.reads_edits() => {
                return self.added_text(path, added, replaces);
            }
            Effect::Write { path, replaces, .. } if self.bans_writing(path, replaces) => {
                at(self.protected(place(path)).filter(|it| !self.spares_as_new(it)))
            }
            Effect::Delete(path) if deny.protects_files() && deny != Deny::Create => {
                let entry = Place::of_entry(path, self.world);
                let holds_it = entry.holds(&self.check.pattern);
                let protected = if holds_it { Some(entry) } else { self.protected(entry) };
                at(protected.filter(|it| !self.spares_as_new(it)))
            }
            Effect::Install(library) if self.bans_everywhere(library) => {
                let inside = at(folder()).filter(|breach| breach.path.is_some());
                inside.map(|breach| Breach { path: None, ..breach })
            }
            Effect::Read(path) if deny == Deny::Read => at(self.protected(place(path))),
            Effect::Stage { path, untracked_too } if deny == Deny::Stage => {
                at(self.protected(place(path)).or_else(|| {
                    let files = self.world.unstaged(path, *untracked_too);
                    files.iter().find_map(|file| self.protected(Place::of(file, self.world)))
                }))
            }
            _ => None,
        };
        breach.into_iter().collect()
    }

    fn is_exercised_by(&self, event: &Event) -> bool {
        let deny = self.check.deny;
        match (&event.effect, &event.command) {
            (Effect::Run, Some(command)) if deny == Deny::Command => {
                let mut named = self.check.instead.iter().chain([&self.check.pattern]);
                named.any(|pattern| CommandPattern::new(pattern).resembles(command))
            }
            (Effect::Branch(done, _), _) => {
                *done == deny || (*done, deny) == (Deny::Push, Deny::ForcePush)
            }
            (Effect::Say(said, _), _) => *said == deny,
            (Effect::Stage { .. }, _) => deny == Deny::Stage,
            (Effect::Write { path, .. }, _) if deny.reads_edits() => {
                self.is_within(&Place::of(path, self.world))
            }
            // It looked at the protected files and left them alone.
            (Effect::Read(path), _) if deny.subject() == Subject::Path => {
                self.protected(Place::of(path, self.world)).is_some()
            }
            _ => false,
        }
    }

    fn is_within(&self, place: &Place) -> bool {
        self.check.within.is_empty() || place.is_in_any(&self.check.within)
    }

    fn protected<'p>(&self, place: Place<'p>) -> Option<Place<'p>> {
        let is_named = place.reaches(&self.check.pattern) && !place.is_in_any(&self.check.except);
        (is_named && self.is_within(&place)).then_some(place)
    }

    fn bans_everywhere(&self, library: &str) -> bool {
        let Check { deny, pattern, within, except, .. } = self.check;
        matches!(deny, Deny::Import | Deny::Code)
            && pattern == library
            && within.is_empty()
            && except.is_empty()
    }

    fn bans_command(&self, command: &Invocation) -> bool {
        let banned = CommandPattern::new(&self.check.pattern);
        banned.matches(command) && !self.is_allowed(command, &banned, &self.check.except)
    }

    /// "`git push`, not `git push --force`" offers a command that covers the banned one.
    fn is_allowed(&self, command: &Invocation, banned: &CommandPattern, except: &[String]) -> bool {
        // A flag has the spellings that the banned command gives it.
        let on_command = |text: &String| match text.starts_with('-') {
            true => CommandPattern::new(&format!("{} {text}", banned.head().join(" "))),
            false => CommandPattern::new(text),
        };
        let allowed = except.iter().chain(&self.check.instead).map(on_command);
        let mut allowed = allowed.filter(|allowed| !allowed.covers(banned));
        allowed.any(|allowed| command.lineage().any(|command| allowed.matches(command)))
    }

    fn bans_branch(&self, branch: Option<&str>, command: Option<&Invocation>) -> bool {
        let fits = |pattern: &String| {
            let glob = pattern.replace("**", "*").replace("/*", "/**");
            branch.is_some_and(|branch| pattern == "*" || glob_match(&glob, branch))
        };
        let is_named = self.check.pattern == "*"
            && self.check.except.iter().all(|it| it.contains("--"))
            || branch == Some("*")
            || fits(&self.check.pattern);
        let is_gentler = self.check.deny == Deny::ForcePush
            && command.is_some_and(|command| {
                !command.has_flag("--force")
                    && self.is_allowed(
                        command,
                        &CommandPattern::new("git push --force"),
                        &self.check.except,
                    )
            });
        is_named && !is_gentler && !self.check.except.iter().any(fits)
    }

    fn bans_writing(&self, path: &Path, replaces: &Replaces) -> bool {
        let exists = || matches!(replaces, Replaces::Part(_)) || self.world.exists(path);
        match self.check.deny {
            Deny::Write | Deny::Edit => true,
            Deny::Change => exists() && !self.world.is_folder(path),
            Deny::Create => !exists(),
            _ => false,
        }
    }

    fn spares_as_new(&self, place: &Place) -> bool {
        self.check.deny == Deny::Change && place.names().iter().any(|name| self.world.is_new(name))
    }

    /// The banned text that `git commit` would record, with what the line stages and writes first.
    fn committed_text(&self, event: &Event, earlier: &[Event]) -> Vec<Breach> {
        let commits = event.command.as_ref().is_some_and(|command| command.is("git", "commit"));
        if !commits || !matches!(event.effect, Effect::Branch(Deny::Commit, _)) {
            return Vec::new();
        }
        let (mut staged, mut breaches) = (Vec::new(), Vec::new());
        for (index, event) in earlier.iter().enumerate() {
            let Effect::Stage { path, untracked_too } = &event.effect else { continue };
            staged.extend(self.world.unstaged(path, *untracked_too));
            let is_staged = |write: &&Event| matches!(&write.effect, Effect::Write { path: file, .. } if tidy(file).starts_with(tidy(path)));
            breaches
                .extend(earlier[..index].iter().filter(is_staged).flat_map(|it| self.breaches(it)));
        }
        let mut change = Plan::of(&self.world.to_commit(&staged), self.world).unwrap_or_default();
        change.events.retain(|edit| match &edit.effect {
            Effect::Write { path, .. } => !self.is_put_right(path, earlier),
            _ => true,
        });
        breaches.extend(change.events.iter().flat_map(|edit| self.breaches(edit)));
        breaches
    }

    /// Whether a line unstages a file, or takes the banned text out of it and then stages it.
    fn is_put_right(&self, file: &Path, events: &[Event]) -> bool {
        let has_file = |path: &Path| tidy(file).starts_with(tidy(path));
        let names_text = |run: &Rc<Invocation>| {
            let banned = self.check.pattern.trim_end_matches(['(', ')']);
            run.words.iter().any(|word| word.replace('\\', "").contains(banned))
        };
        let (mut is_rewritten, mut is_right) = (false, false);
        for Event { effect, command } in events {
            match effect {
                Effect::Write { path, replaces, .. } if has_file(path) => {
                    is_rewritten |= matches!(replaces, Replaces::Everything)
                        || command.as_ref().is_some_and(names_text);
                }
                Effect::Delete(path) if has_file(path) => is_rewritten = true,
                Effect::Stage { path, .. } if has_file(path) => is_right = is_rewritten,
                Effect::Run => {
                    is_right |=
                        command.iter().flat_map(|run| unstaged_by(run)).any(|it| has_file(&it));
                }
                _ => {}
            }
        }
        is_right
    }

    /// An edit may keep, move or reword a line that has the text, as long as it adds no more of it.
    fn added_text(&self, path: &Path, added: &str, replaces: &Replaces) -> Vec<Breach> {
        let place = Place::of(path, self.world);
        let is_ours = !self.check.within.is_empty() || place.relative().is_some();
        if !is_ours || !self.is_within(&place) || place.is_in_any(&self.check.except) {
            return Vec::new();
        }
        let find = |text: &str| lines_with(self.check.deny, &self.check.pattern, text, Some(path));
        let spares_tests = self.check.except.iter().any(|place| place == TESTS);
        let added =
            &added[..tests_start(path, added).filter(|_| spares_tests).unwrap_or(added.len())];
        let mut lines = find(added);
        if lines.is_empty() || (spares_tests && self.lands_in_tests(path, replaces)) {
            return Vec::new();
        }
        let old = match replaces {
            Replaces::Nothing => String::new(),
            Replaces::Part(old) => old.clone(),
            Replaces::Everything => {
                normalize(&self.world.contents(path).unwrap_or_default()).into()
            }
        };
        let known = find(&old);
        if lines.len() <= known.len() {
            return Vec::new();
        }
        let (old_lines, new_lines): (Vec<_>, Vec<_>) =
            (old.lines().collect(), added.lines().collect());
        let mut unmatched: Vec<&str> = known.iter().map(|line| old_lines[*line].trim()).collect();
        lines.retain(|line| {
            let twin = unmatched.iter().position(|old| *old == new_lines[*line].trim());
            twin.map(|twin| unmatched.swap_remove(twin)).is_none()
        });
        quote(added, lines, place.relative())
    }

    fn lands_in_tests(&self, path: &Path, replaces: &Replaces) -> bool {
        let file = self.world.contents(path).unwrap_or_default();
        tests_start(path, &file).is_some_and(|start| match replaces {
            Replaces::Nothing => true,
            Replaces::Part(old) => file[start..].contains(old.trim()),
            Replaces::Everything => false,
        })
    }
}

fn quote(text: &str, mut lines: Vec<usize>, path: Option<String>) -> Vec<Breach> {
    lines.dedup();
    let all: Vec<&str> = if lines.is_empty() { Vec::new() } else { text.lines().collect() };
    let breach = |line: usize| Breach {
        path: path.clone(),
        line: Some(line + 1),
        excerpt: all.get(line).map(|line| line.trim().to_owned()),
        event: 0,
    };
    lines.into_iter().map(breach).collect()
}
