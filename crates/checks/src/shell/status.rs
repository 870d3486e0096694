//! Whose failure would show. A pipe, a semicolon, `||` or `&` hides a command's exit status.

use std::rc::Rc;

use tree_sitter::Node;

use super::invocation::Invocation;
use super::walk::{Walker, children};

/// The commands that have succeeded, if the shell gets this far with a status of zero.
#[derive(Default)]
pub(super) struct Successes {
    commands: Vec<Rc<Invocation>>,
    pub(super) started: usize,
}

/// A point of the walk to which [`Successes`] can go back.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint(usize);

impl Successes {
    pub(super) fn add(&mut self, command: &Rc<Invocation>) {
        self.commands.push(Rc::clone(command));
        self.started += 1;
    }

    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.commands.len())
    }

    /// What follows runs whether or not the commands since then succeeded.
    pub(super) fn forget_since(&mut self, Checkpoint(length): Checkpoint) {
        for command in self.commands.drain(length.min(self.commands.len())..) {
            command.ignored_from.set(Some(self.started));
        }
    }
}

/// The shell's options that make a failure show.
#[derive(Clone, Copy, Default)]
pub(super) struct Options {
    pub(super) errexit: bool,
    pub(super) pipefail: bool,
}

impl Options {
    /// Follows the arguments of `set`, or of a shell.
    pub(super) fn set(&mut self, arguments: &[String]) {
        let mut is_on = true;
        for word in arguments {
            match word.split_at_checked(1) {
                Some((sign @ ("-" | "+"), letters)) if !letters.starts_with('-') => {
                    is_on = sign == "-";
                    if letters.contains('e') {
                        self.errexit = is_on;
                    }
                }
                _ if word == "errexit" => self.errexit = is_on,
                _ if word == "pipefail" => self.pipefail = is_on,
                _ => {}
            }
        }
    }
}

impl Walker<'_> {
    pub(super) fn follows(&self, node: Node, operator: &str) -> bool {
        let before = self.source.get(..node.start_byte()).unwrap_or_default();
        before.trim_end_matches([' ', '\t', '\n', '\\']).ends_with(operator)
    }

    fn after(&self, node: Node) -> &str {
        self.source.get(node.end_byte()..).unwrap_or_default().trim_start_matches([' ', '\t'])
    }

    pub(super) fn is_in_background(&self, node: Node) -> bool {
        self.after(node).starts_with('&')
    }

    /// Whether the next statement runs only if this one succeeded. `set -e` spares an `&&` list.
    pub(super) fn stops_on_failure(&self, node: Node) -> bool {
        let next = self.after(node).trim_start_matches([';', ' ', '\t', '\n']);
        let body = node.child_by_field_name("body").unwrap_or(node);
        next.strip_prefix("then").is_some_and(|rest| rest.starts_with(char::is_whitespace))
            || match body.kind() {
                "list" => children(body).pop().is_some_and(|last| self.gives_up_after(last)),
                _ => self.state.options.errexit,
            }
    }

    pub(super) fn gives_up_after(&self, operand: Node) -> bool {
        self.follows(operand, "||") && gives_up(self.text(operand))
    }

    /// Walks something whose status says nothing of the commands in it.
    pub(super) fn ignoring_status<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.record.successes.checkpoint();
        let result = work(self);
        self.record.successes.forget_since(start);
        result
    }
}

/// Whether a statement ends by leaving the shell with a failure, as the right side of `||` may.
fn gives_up(statement: &str) -> bool {
    let mut words = statement.trim_end_matches([' ', '\n', ';', '}']).split_whitespace().rev();
    let is_failure = |code: &str| code == "$?" || code.parse::<u8>().is_ok_and(|code| code != 0);
    words.next().is_some_and(is_failure) && words.next() == Some("exit")
}
