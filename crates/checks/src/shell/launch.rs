//! Programs that start other programs, and programs whose output the command line shows.

use std::path::Path;

use super::invocation::Invocation;
use super::{CURRENT_BRANCH, UNKNOWN, words};
use crate::paths::tidy;
use crate::table::PROGRAMS;

pub(super) enum Launch {
    Command(Vec<String>),
    Script(String),
}

impl Invocation {
    /// The index of the word at which the command that this one wraps begins.
    pub(crate) fn launched_at(&self) -> Option<usize> {
        let first = self.operands.first();
        let after_dashes = || self.operands.iter().find(|operand| operand.is_literal);
        if let Some(skipped) = self.facts.values("launches").next() {
            let start =
                skipped.parse().ok().map_or_else(after_dashes, |at: usize| self.operands.get(at));
            return start.map(|operand| operand.position);
        }
        if let Some(flag) =
            self.flags.iter().find(|it| self.facts.lists("launches-after", &it.name))
        {
            return Some(flag.position + 1).filter(|at| *at < self.words.len());
        }
        // Whatever the tool, `exec … -- command` runs the command.
        if first.is_some_and(|subcommand| subcommand.text == "exec") && !self.facts.has("prints") {
            return after_dashes().map(|operand| operand.position);
        }
        if self.facts.has("interprets") {
            let before_script = |at: &usize| first.is_none_or(|script| *at < script.position);
            let position_of = |fact| {
                let mut flags = self.flags.iter();
                let flag = flags.find(|flag| self.facts.lists(fact, &flag.name));
                flag.map(|flag| flag.position).filter(before_script)
            };
            return match (position_of("inline"), position_of("module")) {
                (Some(_), _) => None,
                (None, Some(flag)) => Some(flag + 1).filter(|at| *at < self.words.len()),
                (None, None) => first.filter(|script| script.text != "-").map(|s| s.position),
            };
        }
        first.filter(|tool| self.facts.lists("hosts", &tool.text)).map(|tool| tool.position)
    }

    /// Whether it succeeds whatever becomes of the command that it starts.
    pub(super) fn detaches(&self) -> bool {
        let own_end = self.launched_at().unwrap_or(0);
        let mut own = self.flags.iter().filter(|flag| flag.position < own_end);
        self.facts.has("detaches") || own.any(|flag| flag.name == "--detach")
    }

    /// What this command starts in turn.
    pub(super) fn launches(&self) -> Vec<Launch> {
        if self.is_harmless() {
            return Vec::new();
        }
        if let Some(words) = self.under_usual_name() {
            return vec![Launch::Command(words)];
        }
        if let Some(script) = self.script() {
            return vec![Launch::Script(script)];
        }
        let wrapped = self.launched_at().map(|start| &self.words[start..]);
        if let Some(entry) = self.entry_point() {
            let words = [entry].into_iter().chain(wrapped.unwrap_or_default().iter().cloned());
            return vec![Launch::Command(words.collect())];
        }
        match (&*self.program, wrapped) {
            ("find", _) => self.run_by_find(),
            ("xargs", Some(wrapped)) => vec![Launch::Command(self.run_by_xargs(wrapped))],
            ("watch", Some(wrapped)) => vec![Launch::Script(wrapped.join(" "))],
            (_, Some(wrapped)) => vec![Launch::Command(wrapped.to_vec())],
            (_, None) => Vec::new(),
        }
    }

    /// The program that a container is told to start in place of its own.
    fn entry_point(&self) -> Option<String> {
        let named = self.values_of("--entrypoint").find(|name| !name.is_empty())?;
        self.facts.has("launches").then(|| named.to_owned())
    }

    /// The same command with `pip` for `pip3.12`, or `docker compose` for `docker-compose`.
    fn under_usual_name(&self) -> Option<Vec<String>> {
        let mut name: Vec<&str> = self.facts.values("means").collect();
        if name.is_empty() {
            let stem = self.program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
            let is_versioned = stem != self.program && PROGRAMS.about(stem).has("versioned");
            name.push(
                self.program
                    .split_once('@')
                    .map(|(tool, _)| tool)
                    .or(is_versioned.then_some(stem))?,
            );
        }
        Some(
            name.into_iter().map(str::to_owned).chain(self.words.iter().skip(1).cloned()).collect(),
        )
    }

    /// Shell code that it is given to run.
    fn script(&self) -> Option<String> {
        if self.program == "eval" {
            return Some(self.words[1..].join(" "));
        }
        if self.facts.has("shell") {
            return match self.operands.first() {
                Some(script) if self.has_flag("-c") => Some(script.text.clone()),
                Some(_) => None,
                None => self.input.clone(),
            };
        }
        let own_end = self.launched_at().unwrap_or(usize::MAX);
        let mut own = self.flags.iter().filter(|flag| flag.position < own_end);
        own.find(|flag| self.facts.lists("script", &flag.name))?.value.clone()
    }

    fn run_by_xargs(&self, wrapped: &[String]) -> Vec<String> {
        let unknown = UNKNOWN.to_string();
        let mut items = self.input.as_deref().unwrap_or(&unknown).split_whitespace();
        let own_end = self.words.len() - wrapped.len();
        let marker = self.flags.iter().find(|flag| flag.name == "-I" && flag.position < own_end);
        match marker.and_then(|flag| flag.value.as_deref()).filter(|marker| !marker.is_empty()) {
            Some(marker) => {
                let item = items.next().unwrap_or_default();
                wrapped.iter().map(|word| words::bounded(word.replace(marker, item))).collect()
            }
            None => wrapped.iter().cloned().chain(items.map(str::to_owned)).collect(),
        }
    }

    fn run_by_find(&self) -> Vec<Launch> {
        let found = self.found().into_iter().next().unwrap_or_default();
        let actions = self.words.split(|word| matches!(&**word, "-exec" | "-execdir" | "-ok"));
        let command = |words: &[String]| {
            let words = words.iter().take_while(|word| !matches!(&***word, ";" | "+"));
            Launch::Command(words.map(|word| word.replace("{}", &found)).collect())
        };
        actions.skip(1).map(command).collect()
    }

    /// What `find` comes upon, as one path under each of its starting points.
    pub(crate) fn found(&self) -> Vec<String> {
        let is_plain = !self.words.iter().any(|word| matches!(&**word, "!" | "-not" | "-prune"));
        let name = self.values_of("-name").next().filter(|_| is_plain);
        let name = name.map_or(UNKNOWN.to_string(), str::to_owned);
        let roots = self.words[1..].iter().take_while(|word| !word.starts_with(['-', '(', '!']));
        roots.map(|root| format!("{root}/{name}")).collect()
    }

    /// What it prints, where the command line shows that.
    pub(super) fn output(&self, root: &Path) -> Option<String> {
        let arguments = self.words.get(1..)?;
        match &*self.program {
            "echo" => {
                let is_option = |word: &&String| matches!(&***word, "-n" | "-e" | "-ne" | "-en");
                let options = arguments.iter().take_while(is_option).count();
                let text = arguments[options..].join(" ") + "\n";
                let escapes = arguments[..options].iter().any(|option| option.contains('e'));
                Some(if escapes { words::unescape_c(&text) } else { text })
            }
            "printf" => {
                let (format, values) = arguments.split_first()?;
                let format = words::unescape_c(format);
                let (mut values, mut pieces) = (values.iter(), format.split("%s"));
                let mut text = pieces.next()?.to_owned();
                pieces.for_each(|piece| text.extend([values.next().map_or("", |v| v), piece]));
                // The format is used again for the values that are left.
                values.for_each(|value| text.extend([value, "\n"]));
                Some(text)
            }
            "cat" if self.texts().all(|text| text == "-") => self.input.clone(),
            "tee" => self.input.clone(),
            "find" => Some(self.found().join("\n")),
            "pwd" => Some(self.folder.to_string_lossy().into_owned()),
            "git" if tidy(&self.working_folder()).starts_with(root) => self.answer_of_git(root),
            _ => None,
        }
    }

    fn answer_of_git(&self, root: &Path) -> Option<String> {
        let asks_for_branch = match self.texts().collect::<Vec<_>>()[..] {
            ["rev-parse"] if self.has_flag("--show-toplevel") => {
                return Some(root.to_string_lossy().into_owned());
            }
            ["branch"] => self.has_flag("--show-current"),
            ["rev-parse", "HEAD"] => self.has_flag("--abbrev-ref"),
            ["symbolic-ref", "HEAD"] => true,
            _ => false,
        };
        asks_for_branch.then(|| CURRENT_BRANCH.to_owned())
    }
}
