//! Walks a syntax tree in the order in which the shell would run it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use throughline_base::limits;
use tree_sitter::{Node, Parser};

use super::invocation::{Invocation, assignment};
use super::launch::Launch;
use super::status::{Options, Successes};
use super::{Step, TooComplex, UNKNOWN, words};

/// How many words and statements one command line may come to, with all that it launches.
const WORK: usize = 200_000;

/// What a subshell gets a copy of.
#[derive(Clone)]
pub(super) struct State {
    pub(super) folder: PathBuf,
    pub(super) previous_folder: PathBuf,
    pub(super) variables: HashMap<String, Rc<str>>,
    /// The top of the worktree.
    pub(super) root: Rc<Path>,
    pub(super) options: Options,
}

/// What is gathered over a command line and all the scripts inside it.
#[derive(Default)]
pub(super) struct Record {
    pub(super) steps: Vec<Step>,
    pub(super) refusal: Option<TooComplex>,
    pub(super) successes: Successes,
    depth: usize,
    work: usize,
}

/// Where a statement's input comes from.
#[derive(Clone, Default)]
pub(super) struct Streams {
    pub(super) input: Option<String>,
    pub(super) fed_by: Option<String>,
}

pub(super) struct Walker<'a> {
    pub(super) source: &'a str,
    pub(super) state: &'a mut State,
    pub(super) record: &'a mut Record,
    launcher: Option<Rc<Invocation>>,
    /// Where the first syntax error begins. Past it, quoted text could pass for commands.
    understood: usize,
}

pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

/// Records the steps of a script, and returns what it is known to print.
pub(super) fn script(
    source: &str,
    state: &mut State,
    record: &mut Record,
    launcher: Option<Rc<Invocation>>,
) -> Option<String> {
    // A shell skips NUL bytes, where the parser would see the end of its input.
    let source = &source.replace('\0', "");
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    let tree = parser.parse(source, None)?;
    let understood = first_error(tree.root_node()).unwrap_or(usize::MAX);
    record.work += source.len() / 256;
    let mut walker = Walker { source, state, record, launcher, understood };
    walker.nested(|walker| walker.sequence(tree.root_node(), Streams::default()))
}

fn first_error(root: Node) -> Option<usize> {
    let faulty = |node: &Node<'_>| node.has_error();
    let mut node = Some(root).filter(faulty)?;
    while !node.is_error()
        && let Some(inner) = node.children(&mut node.walk()).find(faulty)
    {
        node = inner;
    }
    Some(node.start_byte())
}

impl<'a> Walker<'a> {
    pub(super) fn text(&self, node: Node) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    /// Goes one level deeper, unless a limit has been reached.
    pub(super) fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.record.work += 1;
        if self.record.depth >= limits::NESTING {
            self.record.refusal = Some(TooComplex::Nesting);
        } else if self.record.work > WORK {
            self.record.refusal = Some(TooComplex::Length(WORK));
        }
        if self.record.refusal.is_some() {
            return None;
        }
        self.record.depth += 1;
        let result = work(self);
        self.record.depth -= 1;
        result
    }

    pub(super) fn in_subshell<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.state.clone();
        self.record.work += outer.variables.len() / 8;
        let result = work(self);
        *self.state = outer;
        result
    }

    pub(super) fn sequence(&mut self, node: Node, streams: Streams) -> Option<String> {
        let start = self.record.successes.checkpoint();
        let (mut certain, mut outputs) = (start, Vec::new());
        for part in children(node).into_iter().filter(|part| part.kind() != "comment") {
            if matches!(part.kind(), "else_clause" | "elif_clause") {
                certain = start;
            }
            self.record.successes.forget_since(certain);
            outputs.extend(self.statement(part, streams.clone(), &[]));
            if self.is_in_background(part) {
                self.record.successes.forget_since(certain);
            } else if self.stops_on_failure(part) {
                certain = self.record.successes.checkpoint();
            }
        }
        outputs.into_iter().reduce(|all, next| words::bounded(all + &next))
    }

    /// Walks a statement. The parser hangs the `redirects` of a list's last command on the list.
    pub(super) fn statement(
        &mut self,
        node: Node,
        streams: Streams,
        redirects: &[Node],
    ) -> Option<String> {
        if node.start_byte() >= self.understood {
            return None;
        }
        self.nested(|walker| match node.kind() {
            "list" => walker.list(node, redirects),
            "pipeline" => walker.in_subshell(|walker| walker.pipeline(node, streams, redirects)),
            "redirected_statement" => {
                let body = node.child_by_field_name("body");
                let mut all = children(node);
                all.retain(|part| Some(*part) != body);
                all.extend(redirects);
                match body {
                    Some(body) => walker.statement(body, streams, &all),
                    None => walker.redirected(&all, streams, |_, _, _| Some(String::new())),
                }
            }
            "command" => walker.command(node, streams, redirects),
            _ => walker.redirected(redirects, streams, |walker, streams, _| {
                walker.compound(node, streams)
            }),
        })
    }

    /// `a && b && c` nests to the left, and a long chain is not deep nesting.
    fn list(&mut self, node: Node, redirects: &[Node]) -> Option<String> {
        let (mut parts, mut pending) = (Vec::new(), vec![(node, redirects.to_vec())]);
        while let Some((part, mut redirects)) = pending.pop() {
            let body = part.child_by_field_name("body").filter(|body| body.kind() == "list");
            if part.kind() == "list" {
                let operands = children(part).into_iter().rev();
                pending.extend(operands.map(|operand| (operand, std::mem::take(&mut redirects))));
            } else if let Some(body) = body.filter(|_| part.kind() == "redirected_statement") {
                redirects.splice(0..0, children(part).into_iter().filter(|child| *child != body));
                pending.push((body, redirects));
            } else {
                parts.push((part, redirects));
            }
        }
        let start = self.record.successes.checkpoint();
        let walk = |(part, redirects): (_, Vec<_>)| {
            if !self.follows(part, "||") {
                return self.statement(part, Streams::default(), &redirects);
            }
            if !self.gives_up_after(part) {
                self.record.successes.forget_since(start);
            }
            self.ignoring_status(|walker| walker.statement(part, Streams::default(), &redirects))
        };
        parts.into_iter().filter_map(walk).reduce(|all, next| words::bounded(all + &next))
    }

    pub(super) fn pipeline(
        &mut self,
        node: Node,
        mut streams: Streams,
        redirects: &[Node],
    ) -> Option<String> {
        let (stages, start) = (children(node), self.record.successes.checkpoint());
        for (index, stage) in stages.iter().enumerate() {
            if !self.state.options.pipefail {
                self.record.successes.forget_since(start);
            }
            let own = if index + 1 == stages.len() { redirects } else { &[] };
            let input = self.statement(*stage, streams, own);
            streams = Streams { input, fed_by: self.last_program() };
        }
        streams.input
    }

    pub(super) fn last_program(&self) -> Option<String> {
        self.record.steps.iter().rev().find_map(|step| match step {
            Step::Run(invocation) => Some(invocation.program.clone()),
            _ => None,
        })
    }

    fn compound(&mut self, node: Node, streams: Streams) -> Option<String> {
        match node.kind() {
            "subshell" => self.in_subshell(|walker| walker.sequence(node, streams)),
            "compound_statement" => self.sequence(node, streams),
            _ => self.ignoring_status(|walker| walker.construct(node, streams)),
        }
    }

    fn construct(&mut self, node: Node, streams: Streams) -> Option<String> {
        match node.kind() {
            "command_substitution" | "process_substitution" => {
                self.in_subshell(|walker| walker.sequence(node, streams))
            }
            "variable_assignment" => {
                let word = self.assignment(node);
                let (name, value) = assignment(&word)?;
                self.state
                    .variables
                    .insert(name.to_owned(), words::bounded(value.to_owned()).into());
                None
            }
            "for_statement" => self.for_loop(node),
            "function_definition" => {
                let name = self.text(node.child_by_field_name("name")?);
                let is_called = self.source.get(node.end_byte()..)?.contains(name);
                is_called.then(|| self.in_subshell(|walker| walker.sequence(node, streams)));
                None
            }
            _ => self.sequence(node, streams),
        }
    }

    fn for_loop(&mut self, node: Node) -> Option<String> {
        let name = self.text(node.child_by_field_name("variable")?);
        let body = node.child_by_field_name("body")?;
        let listed: Vec<Node> = node.children_by_field_name("value", &mut node.walk()).collect();
        let mut values: Vec<String> = listed.into_iter().flat_map(|v| self.arguments(v)).collect();
        if values.is_empty() {
            values.push(UNKNOWN.to_string());
        }
        for value in values {
            self.state.variables.insert(name.to_owned(), value.into());
            self.statement(body, Streams::default(), &[]);
        }
        None
    }

    fn assignment(&mut self, node: Node) -> String {
        let name = node.child_by_field_name("name").map_or("", |name| self.text(name));
        let value = node.child_by_field_name("value").map(|value| self.value(value));
        format!("{name}={}", value.unwrap_or_default())
    }

    fn command(&mut self, node: Node, streams: Streams, outer: &[Node]) -> Option<String> {
        let (mut words, mut redirects) = (Vec::new(), Vec::new());
        for part in children(node) {
            match part.kind() {
                "variable_assignment" => words.push(self.assignment(part)),
                "command_name" => words.extend(self.arguments(part.named_child(0)?)),
                kind if kind.ends_with("_redirect") => redirects.push(part),
                _ => words.extend(self.arguments(part)),
            }
        }
        redirects.extend(outer);
        self.redirected(&redirects, streams, |walker, streams, more| {
            words.extend(more);
            let (folder, launcher) = (walker.state.folder.clone(), walker.launcher.clone());
            walker.run(words, streams, folder, launcher)
        })
    }

    fn run(
        &mut self,
        words: Vec<String>,
        Streams { input, fed_by }: Streams,
        folder: PathBuf,
        launcher: Option<Rc<Invocation>>,
    ) -> Option<String> {
        self.record.work += words.iter().map(|word| 1 + word.len() / 256).sum::<usize>();
        let parsed = Invocation::parse(words);
        let number = self.record.successes.started;
        let invocation = Rc::new(Invocation { folder, input, fed_by, launcher, number, ..parsed });
        let start = self.record.successes.checkpoint();
        self.record.successes.add(&invocation);
        if invocation.program == "set" {
            self.state.options.set(&invocation.words);
        }
        self.record.steps.push(Step::Run(Rc::clone(&invocation)));
        self.change_folder(&invocation);
        let mut output = invocation.output(&self.state.root);
        for launch in invocation.launches() {
            let (folder, launcher) = (invocation.working_folder(), Some(Rc::clone(&invocation)));
            output = self.nested(|walker| match launch {
                Launch::Command(words) => {
                    let (input, fed_by) = (invocation.input.clone(), invocation.fed_by.clone());
                    walker.run(words, Streams { input, fed_by }, folder, launcher)
                }
                Launch::Script(source) => {
                    let mut options = Options::default();
                    options.set(&invocation.words);
                    let mut state = State { folder, options, ..walker.state.clone() };
                    script(&source, &mut state, walker.record, launcher)
                }
            });
        }
        if invocation.detaches() {
            self.record.successes.forget_since(start);
        }
        output
    }

    fn change_folder(&mut self, invocation: &Invocation) {
        let state = &mut *self.state;
        let target = match (&*invocation.program, invocation.texts().next()) {
            ("popd", _) | ("cd", Some("-")) => state.previous_folder.clone(),
            ("cd" | "pushd", Some(unknown)) if unknown.starts_with(UNKNOWN) => {
                PathBuf::from("/").join(unknown)
            }
            ("cd" | "pushd", Some(folder)) => state.folder.join(folder),
            ("cd", None) => state.variables.get("HOME").map_or("/", |home| home).into(),
            _ => return,
        };
        state.previous_folder = std::mem::replace(&mut state.folder, target);
    }
}
