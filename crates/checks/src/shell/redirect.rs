//! Redirections and here-documents.

use std::path::PathBuf;

use tree_sitter::Node;

use super::Step;
use super::walk::{Streams, Walker, children};

#[derive(Default)]
struct Plumbing<'tree> {
    input: Option<String>,
    targets: Vec<Target>,
    /// Words after a redirection, which belong to the command.
    arguments: Vec<String>,
    /// The parser puts the rest of a line that opens a here-document inside its redirection.
    rest_of_line: Vec<Node<'tree>>,
}

struct Target {
    path: PathBuf,
    appends: bool,
    takes_output: bool,
}

impl Walker<'_> {
    /// Walks `body` with its redirections, and returns what is left of its output.
    pub(super) fn redirected(
        &mut self,
        redirects: &[Node],
        streams: Streams,
        body: impl FnOnce(&mut Self, Streams, Vec<String>) -> Option<String>,
    ) -> Option<String> {
        let mut plumbing = Plumbing { input: streams.input, ..Plumbing::default() };
        redirects.iter().for_each(|redirect| self.connect(*redirect, &mut plumbing));
        let first_step = self.record.steps.len();
        let start = self.record.successes.checkpoint();
        let streams = Streams { input: plumbing.input, ..streams };
        let mut output = body(self, streams, plumbing.arguments);
        for Target { path, appends, takes_output } in plumbing.targets {
            let text = output.take_if(|_| takes_output).unwrap_or_default();
            // The shell opens the file before it starts the command.
            self.record.steps.insert(first_step, Step::Write { path, text, appends });
        }
        for next in plumbing.rest_of_line {
            if !self.follows(next, "&&") {
                self.record.successes.forget_since(start);
            }
            output = if self.text(next).starts_with('|') {
                self.pipeline(next, Streams { input: output, fed_by: self.last_program() }, &[])
            } else {
                self.statement(next, Streams::default(), &[])
            };
        }
        output
    }

    fn connect<'tree>(&mut self, redirect: Node<'tree>, plumbing: &mut Plumbing<'tree>) {
        match redirect.kind() {
            "file_redirect" => self.connect_file(redirect, plumbing),
            "herestring_redirect" => {
                plumbing.input = children(redirect).pop().map(|word| self.value(word));
            }
            "heredoc_redirect" => self.connect_document(redirect, plumbing),
            _ => {}
        }
    }

    fn connect_document<'tree>(&mut self, redirect: Node<'tree>, plumbing: &mut Plumbing<'tree>) {
        let arguments: Vec<Node> =
            redirect.children_by_field_name("argument", &mut redirect.walk()).collect();
        let mut is_quoted = false;
        for part in children(redirect) {
            match part.kind() {
                "heredoc_start" => is_quoted = self.text(part).contains(['\'', '"', '\\']),
                "heredoc_body" if is_quoted => plumbing.input = Some(self.text(part).to_owned()),
                "heredoc_body" => plumbing.input = Some(self.interpolate(part)),
                "heredoc_end" | "file_descriptor" => {}
                "file_redirect" => self.connect_file(part, plumbing),
                _ if arguments.contains(&part) => plumbing.arguments.extend(self.arguments(part)),
                _ => plumbing.rest_of_line.push(part),
            }
        }
    }

    fn connect_file(&mut self, redirect: Node, plumbing: &mut Plumbing) {
        let operator = redirect.children(&mut redirect.walk()).find(|part| !part.is_named());
        let descriptor = redirect.child_by_field_name("descriptor").map(|node| self.text(node));
        let destinations: Vec<Node> =
            redirect.children_by_field_name("destination", &mut redirect.walk()).collect();
        let mut words: Vec<String> =
            destinations.into_iter().map(|word| self.value(word)).collect();
        if words.is_empty() {
            return;
        }
        let path = self.state.folder.join(words.remove(0));
        plumbing.arguments.extend(words);
        match operator.map(|operator| operator.kind()) {
            Some("<") => self.record.steps.push(Step::Read(path)),
            Some(operator @ (">" | ">>" | ">|" | "&>" | "&>>")) => plumbing.targets.push(Target {
                path,
                appends: operator.ends_with(">>"),
                takes_output: matches!(descriptor, None | Some("1")),
            }),
            _ => {}
        }
    }
}
