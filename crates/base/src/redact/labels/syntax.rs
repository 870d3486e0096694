//! A label's value in settings, code and commands.

use super::{CLOSERS, Name, SPACES, Tie, word_before};
use crate::redact::head;
use crate::redact::value::Value;
use crate::redact::words::{ORDINARY, SHORT_PASSWORDS, is_constant};

impl<'a> Name<'a> {
    /// The value that some syntax gives this name.
    pub(super) fn assigned(&self, after: &'a str) -> Option<(Value<'a>, Tie)> {
        let closed = after.trim_start_matches("[]").trim_start_matches(CLOSERS);
        let next = closed.trim_start_matches(SPACES);
        let is_spaced = next.len() < closed.len();
        if let Some(paired) = paired_value(closed) {
            return Some((Value::read(paired)?, Tie::Literal));
        }
        if let Some(content) = self.element_content(after) {
            let content = content.trim_start();
            let text = match content.strip_prefix("<![CDATA[") {
                Some(data) => data.split_once("]]>")?.0,
                None => {
                    content.split_once('<').filter(|(_, tag)| tag.starts_with('/'))?.0.trim_end()
                }
            };
            return Some((Value { text, is_quoted: true, rest: "" }, Tie::Literal));
        }
        if next.starts_with("::") || self.before.ends_with(':') && next.starts_with(':') {
            return None;
        }
        let operators = ["===", "==", "=>", ":=", "?=", "=", ":", "：", "%3D"];
        if let Some(rest) = operators.iter().find_map(|operator| next.strip_prefix(operator)) {
            return self.operand(rest, !is_spaced && next.starts_with('='));
        }
        let is_argument = self.before.trim_end_matches(CLOSERS).trim_end().ends_with('(');
        let (rest, tie) = match next.split_at_checked(1)? {
            (",", rest)
                if self.text.starts_with("--")
                    && !rest.trim_start_matches([' ', '"', '\'']).starts_with('-') =>
            {
                (rest, Tie::Literal)
            }
            (",", rest) if is_argument && is_constant(self.text) => (rest, Tie::Literal),
            (",", rest) if is_argument => (rest, Tie::Loose),
            ("(", rest) if !is_spaced => (rest, Tie::Stated),
            _ if is_spaced && self.takes_a_word() && !next.starts_with('-') => {
                return Some((Value::read(next)?, Tie::Literal));
            }
            _ => return None,
        };
        let value = Value::read(rest.trim_start())?;
        value.is_quoted.then_some((value, tie))
    }

    /// What follows the tag that this name opens, or that follows it in a property list.
    fn element_content(&self, after: &'a str) -> Option<&'a str> {
        let opening =
            self.before.trim_end_matches(|it: char| it.is_ascii_alphabetic() || it == ':');
        let tag = match after.strip_prefix("</") {
            Some(closing) => closing.split_once('>')?.1.trim_start().strip_prefix('<')?,
            None if opening.ends_with('<') || after.starts_with("\">") => after,
            None => return None,
        };
        let (inside, content) = tag.split_once('>')?;
        let is_value = !after.starts_with("</") || ["string", "value"].contains(&inside);
        (is_value && !inside.ends_with('/')).then_some(content)
    }

    /// The value after an operator. `is_tight` is for an `=` with no space before it.
    fn operand(&self, rest: &'a str, is_tight: bool) -> Option<(Value<'a>, Tie)> {
        if is_tight && rest.starts_with(char::is_whitespace) && is_constant(self.text) {
            return None;
        }
        let rest = rest.strip_prefix("**").unwrap_or(rest).trim_start_matches(SPACES);
        let is_block = rest.starts_with(['|', '>']);
        let rest = if is_block { rest.trim_start_matches(['|', '>', '-']) } else { rest };
        if rest.starts_with(['\n', '\r']) {
            let value = Value::read(rest.trim_start()).filter(|value| value.ends_line())?;
            let is_alone = !value.text.trim_end_matches('=').contains('=');
            return is_alone.then_some((value, if is_block { Tie::Literal } else { Tie::Loose }));
        }
        let has_default = self.before.ends_with("${");
        let value = match self.before.chars().next_back() {
            _ if has_default && rest.starts_with(['?', '+']) => return None,
            _ if has_default => Value::up_to(rest.trim_start_matches(['-', '=']), '}'),
            Some(end @ ('"' | '\'' | ';')) if is_tight => Value::up_to(rest, end),
            _ => None,
        };
        let value = value.or_else(|| self.read(rest))?;
        // A type may stand between a name and its value, and a variable before its fallback.
        let mut operators = [" = ", " || ", " ?? "].into_iter();
        if let Some(later) = operators.find_map(|operator| value.rest.strip_prefix(operator))
            && !value.is_quoted
        {
            let later = Value::read(later)?;
            return later.is_quoted.then_some((later, Tie::Literal));
        }
        let is_option = self.before.ends_with(',') && !value.rest.starts_with(')');
        let is_in_code =
            value.rest.starts_with([',', ')']) && !is_option || self.before.ends_with(['(', '*']);
        let is_member = ["self.", "this."].iter().any(|owner| self.text.starts_with(owner));
        let is_in_code = is_in_code || is_member || self.before.ends_with(", ") && !is_tight;
        let is_literal = value.is_quoted
            || has_default
            || is_tight && !is_in_code
            || is_constant(self.text) && self.text.contains('_') && !is_in_code
            || self.starts_field() && value.ends_line() && !is_in_code;
        let is_remarked_on = self.starts_field() && value.rest.starts_with(" (");
        let other = if is_remarked_on { Tie::Stated } else { Tie::Loose };
        Some((value, if is_literal { Tie::Literal } else { other }))
    }

    /// A flag, or a line of a file in which a space parts a name from its value.
    fn takes_a_word(&self) -> bool {
        let is_mentioned =
            self.before.split_whitespace().next_back().is_some_and(|word| ORDINARY.has(word));
        let is_flag = self.text.starts_with('-')
            && self.before.ends_with(char::is_whitespace)
            && !is_mentioned;
        let is_directive = self.text.len() >= 6 && SHORT_PASSWORDS.has(self.text);
        let is_in_netrc = self.text == "password"
            && self.before.contains("machine ")
            && self.before.split_whitespace().rev().nth(1) == Some("login");
        is_flag
            || is_directive
            || is_in_netrc
            || ["ENV", "setenv", "setx"].contains(&word_before(self.before))
    }

    /// Whether only indentation, a bullet or another field stands before it on its line.
    fn starts_field(&self) -> bool {
        let before = self.before.trim_end_matches([' ', '\t', '-', '*', '"', '`', '#', '>', '+']);
        before.is_empty() || before.ends_with(['\n', ',', '/', '|']) || before.ends_with("\\n")
    }
}

/// The value of a pair such as `name: DB_PASSWORD`, `value: …`, given what follows the name.
fn paired_value(after: &str) -> Option<&str> {
    let is_gap = |it: char| it.is_whitespace() || matches!(it, ',' | '"' | '\'' | '\\' | '{');
    // In a block, other fields may come first.
    let block = after.strip_prefix(" {").and_then(|block| head(block, 200).split('}').next());
    let after = block.and_then(|block| block.find("default")).map_or(after, |at| &after[at + 2..]);
    let next = after.trim_start_matches(is_gap);
    let next = next.strip_prefix("n ").map_or(next, str::trim_start);
    let fields = ["value", "Value", "ParameterValue", "default"];
    let rest = fields.iter().find_map(|field| next.strip_prefix(field))?;
    let rest = rest.trim_start_matches(CLOSERS).trim_start_matches(SPACES);
    Some(rest.strip_prefix([':', '='])?.trim_start_matches(SPACES))
}
