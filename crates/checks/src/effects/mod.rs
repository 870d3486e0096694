//! What actions come to: the commands they run and the files, branches and messages they touch.

mod files;
mod git;
mod packages;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use fast_glob::glob_match;
pub(crate) use git::unstaged_by;
use throughline_base::text::normalize;

use crate::patch::diff_actions;
use crate::shell::{self, Invocation, Step, TooComplex, UNKNOWN};
use crate::{Action, Deny, World, patch_actions};

#[derive(Debug)]
pub(crate) enum Effect {
    Run,
    /// Something done to a branch, named as the check that would stop it. `*` is every branch.
    Branch(Deny, Option<String>),
    Write {
        path: PathBuf,
        added: String,
        replaces: Replaces,
    },
    Delete(PathBuf),
    Read(PathBuf),
    Stage {
        path: PathBuf,
        untracked_too: bool,
    },
    /// A library added to the project.
    Install(String),
    /// Text sent somewhere, named as the check that would stop it.
    Say(Deny, String),
}

/// What a write takes the place of.
#[derive(Debug)]
pub(crate) enum Replaces {
    /// It appends to the file, or creates it.
    Nothing,
    /// A part of a file that exists.
    Part(String),
    /// The whole file, if there is one.
    Everything,
}

#[derive(Debug)]
pub(crate) struct Event {
    pub(crate) effect: Effect,
    /// The command that has the effect.
    pub(crate) command: Option<Rc<Invocation>>,
}

/// All that one tool call or one change does, in order.
#[derive(Debug, Default)]
pub struct Plan {
    pub(crate) events: Vec<Event>,
    /// Its edits are a change that is being committed, or has been.
    pub(crate) is_commit: bool,
}

impl Plan {
    pub fn of(actions: &[Action], world: &dyn World) -> Result<Self, TooComplex> {
        let mut plan = Self::default();
        for action in actions {
            plan.add_action(action, world)?;
        }
        Ok(plan)
    }

    /// A change to one file, as it is committed.
    pub fn of_change(action: &Action, world: &dyn World) -> Result<Self, TooComplex> {
        Ok(Self { is_commit: true, ..Self::of(std::slice::from_ref(action), world)? })
    }

    /// Putting a file under version control.
    pub fn of_staging(path: &Path) -> Self {
        Self::single(Effect::Stage { path: path.to_owned(), untracked_too: true })
    }

    pub fn of_commit_message(message: &str) -> Self {
        Self::single(Effect::Say(Deny::Message, normalize(message).into_owned()))
    }

    pub fn of_commit_on(branch: &str) -> Self {
        Self::single(Effect::Branch(Deny::Commit, Some(branch.to_owned())))
    }

    fn single(effect: Effect) -> Self {
        Self { events: vec![Event { effect, command: None }], is_commit: false }
    }

    fn add_action(&mut self, action: &Action, world: &dyn World) -> Result<(), TooComplex> {
        let text = |text: &String| normalize(text).into_owned();
        let write = |path: &PathBuf, added, replaces| Effect::Write {
            path: path.clone(),
            added: text(added),
            replaces,
        };
        let effect = match action {
            Action::Shell { command, folder } => return self.add_shell(command, folder, world),
            Action::Write { path, text } => write(path, text, Replaces::Everything),
            Action::Edit { path, old, new } => write(path, new, Replaces::Part(text(old))),
            Action::Delete { path } => Effect::Delete(path.clone()),
            Action::Read { path } => Effect::Read(path.clone()),
            Action::Output { text: said } => Effect::Say(Deny::Output, text(said)),
        };
        self.events.push(Event { effect, command: None });
        Ok(())
    }

    fn add_shell(
        &mut self,
        line: &str,
        folder: &Path,
        world: &dyn World,
    ) -> Result<(), TooComplex> {
        let mut git = git::Git::new(world);
        for step in shell::steps(line, folder, world)? {
            let effect = match step {
                Step::Read(path) => Effect::Read(path),
                Step::Write { path, text, appends } => {
                    git.note_file(&path, &text);
                    let replaces = if appends { Replaces::Nothing } else { Replaces::Everything };
                    Effect::Write { path, added: text, replaces }
                }
                Step::Run(command) => {
                    self.add_command(&command, &mut git, world)?;
                    continue;
                }
            };
            self.events.push(Event { effect, command: None });
        }
        Ok(())
    }

    fn add_command(
        &mut self,
        command: &Rc<Invocation>,
        git: &mut git::Git,
        world: &dyn World,
    ) -> Result<(), TooComplex> {
        let mut effects = vec![Effect::Run];
        if !command.is_harmless() {
            effects.extend(files::effects(command, world));
            effects.extend(git.effects(command));
            effects.extend(packages::effects(command, world));
        }
        let texts = || command.words.iter().skip(1).chain(&command.input);
        if command.facts.has("queries") {
            effects.extend(texts().map(|text| Effect::Say(Deny::Sql, text.clone())));
        }
        let caused = |effect| Event { effect, command: Some(Rc::clone(command)) };
        self.events.extend(effects.into_iter().map(caused));
        if command.facts.has("patches") {
            for action in texts().flat_map(|patch| patch_actions(patch, &command.folder)) {
                self.add_action(&action, world)?;
            }
        }
        if command.facts.has("applies") && !command.is_harmless() {
            let strip = command.values_of("-p").next().and_then(|count| count.parse().ok());
            let (folder, reverses) = (command.working_folder(), command.has_flag("-R"));
            let diffs = self.diffs_of(command, git);
            if diffs.is_empty() {
                let path = folder.join(UNKNOWN.to_string());
                self.add_action(
                    &Action::Edit { path, old: String::new(), new: String::new() },
                    world,
                )?;
            }
            let top = command.values_of("--directory").fold(folder.clone(), |at, to| at.join(to));
            let actions = diffs.iter().flat_map(|diff| diff_actions(diff, &top, strip, reverses));
            for action in actions.filter(|action| is_picked(action, command)) {
                self.add_action(&action, world)?;
            }
        }
        Ok(())
    }

    /// With no file named and no input shown, a diff comes from the file that was read last.
    fn diffs_of(&self, command: &Invocation, git: &git::Git) -> Vec<String> {
        let named = command.texts().skip(1).filter(|name| *name != "-");
        let mut files: Vec<PathBuf> =
            named.map(|name| command.working_folder().join(name)).collect();
        if files.is_empty() && command.input.is_none() {
            files.extend(self.events.iter().rev().find_map(|event| match &event.effect {
                Effect::Read(path) => Some(path.clone()),
                _ => None,
            }));
        }
        files.iter().filter_map(|file| git.contents(file)).chain(command.input.clone()).collect()
    }

    /// Whether it starts a program that may change files without the command line showing it.
    pub fn runs_a_script(&self) -> bool {
        self.commands().any(|command| {
            let is_known = command.only_handles_files()
                || (command.facts.has("inspects") && !command.facts.has("applies"))
                || command.is_harmless()
                || command.launched_at().is_some();
            !is_known || command.facts.values("in-place").any(|flag| command.has_flag(flag))
        })
    }

    pub(crate) fn commands(&self) -> impl Iterator<Item = &Invocation> {
        let runs = self.events.iter().filter(|event| matches!(event.effect, Effect::Run));
        runs.filter_map(|event| event.command.as_deref())
    }

    /// The arguments of each call of a program.
    pub fn calls_of(&self, program: &str) -> impl Iterator<Item = &[String]> {
        let calls = self.commands().filter(move |call| call.program == program);
        calls.filter(|call| !call.is_harmless()).map(|call| &call.words[1..])
    }
}

/// Whether `git apply` makes a change. The first of its filters that matches the file decides.
fn is_picked(change: &Action, command: &Invocation) -> bool {
    let (Action::Write { path, .. } | Action::Edit { path, .. } | Action::Delete { path }) = change
    else {
        return true;
    };
    let name = path.strip_prefix(command.working_folder()).unwrap_or(path).to_string_lossy();
    // Its stars match slashes too.
    let fits = |glob: &str| glob_match(glob.replace('/', "\0"), name.replace('/', "\0"));
    let mut filters =
        command.flags.iter().filter(|it| matches!(&*it.name, "--include" | "--exclude"));
    let first = filters.find(|flag| flag.value.as_deref().is_some_and(fits));
    first.map_or(!command.has_flag("--include"), |flag| flag.name == "--include")
}
