//! The values of words, as far as the command line shows them.

use tree_sitter::Node;

use super::walk::{Streams, Walker, children};
use super::{UNKNOWN, words};

impl Walker<'_> {
    /// The arguments that one word of a command becomes.
    pub(super) fn arguments(&mut self, node: Node) -> Vec<String> {
        let value = self.value(node);
        match node.kind() {
            "simple_expansion" | "expansion" | "command_substitution" => {
                value.split_whitespace().map(str::to_owned).collect()
            }
            "concatenation" if !self.text(node).contains(['"', '\'']) => words::open_braces(value),
            _ => vec![value],
        }
    }

    /// The text of a word without its quoting. The commands substituted into it are walked.
    pub(super) fn value(&mut self, node: Node) -> String {
        let value = self.ignoring_status(|walker| walker.nested(|walker| walker.value_of(node)));
        value.unwrap_or_else(|| UNKNOWN.to_string())
    }

    fn value_of(&mut self, node: Node) -> Option<String> {
        let text = self.text(node);
        match node.kind() {
            "word" | "number" => Some(match text.strip_prefix('~') {
                Some(rest) if rest.is_empty() || rest.starts_with('/') => {
                    self.variable("HOME")? + &words::unescape(rest, |_| true)
                }
                _ => words::unescape(text, |_| true),
            }),
            "raw_string" => Some(text.strip_prefix('\'')?.strip_suffix('\'')?.to_owned()),
            "ansi_c_string" => {
                Some(words::unescape_c(text.strip_prefix("$'")?.strip_suffix('\'')?))
            }
            "string" => {
                let quoted = self.interpolate(node);
                Some(quoted.strip_prefix('"')?.strip_suffix('"')?.to_owned())
            }
            "concatenation" | "command_name" => {
                let parts: Vec<Node> = node.children(&mut node.walk()).collect();
                Some(parts.into_iter().map(|part| self.value(part)).collect())
            }
            "simple_expansion" | "expansion" => {
                self.substitutions(node);
                self.variable(
                    text.trim_start().trim_start_matches(['$', '{']).trim_end_matches('}'),
                )
            }
            "command_substitution" => {
                let output =
                    self.in_subshell(|walker| walker.sequence(node, Streams::default()))?;
                Some(output.trim_end_matches('\n').to_owned())
            }
            _ if !node.is_named() => Some(text.to_owned()),
            _ => {
                self.substitutions(node);
                None
            }
        }
    }

    fn substitutions(&mut self, node: Node) {
        self.in_subshell(|walker| walker.sequence(node, Streams::default()));
    }

    /// The text of a string or a here-document, with its expansions filled in.
    pub(super) fn interpolate(&mut self, node: Node) -> String {
        let unescape = |text| words::unescape(text, |c| matches!(c, '"' | '\\' | '$' | '`'));
        let (mut value, mut done) = (String::new(), node.start_byte());
        for part in children(node).into_iter().filter(|part| !part.kind().ends_with("_content")) {
            // The parser counts the blanks before an expansion as part of it.
            let start = part.end_byte() - self.text(part).trim_start().len();
            value += &unescape(self.source.get(done..start).unwrap_or_default());
            value = words::bounded(value + &self.value(part));
            done = part.end_byte();
        }
        value + &unescape(self.source.get(done..node.end_byte()).unwrap_or_default())
    }

    fn variable(&self, name: &str) -> Option<String> {
        match name {
            "PWD" => Some(self.state.folder.to_string_lossy().into_owned()),
            _ => self.state.variables.get(name).map(|value| value.to_string()),
        }
    }
}
