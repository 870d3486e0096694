//! A promoted rule's line. Its comment is a released format: fields are only ever added.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use throughline_base::Redactor;
use throughline_base::text::{printable_json, quotable};
use throughline_base::time::utc_minute;
use throughline_checks::Check;
use throughline_rules::{Link, Relation, Rule, RuleId, Scope};

const MARK: &str = "throughline ";
/// Hosts drop comments, so the limits are written out for the model too.
const LIMITS: &str = " (applies: ";

#[derive(Serialize, Deserialize)]
pub(crate) struct Pin {
    pub(crate) id: RuleId,
    #[serde(default, skip_serializing_if = "is_default")]
    scope: Scope,
    #[serde(default, skip_serializing_if = "is_default")]
    starts: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) expires: Option<Timestamp>,
    /// Read one by one, so that a kind from a later release costs only itself.
    #[serde(default, skip_serializing_if = "is_default")]
    checks: Vec<Value>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Pin {
    fn in_comment(comment: &str) -> Option<Self> {
        serde_json::from_str(comment.trim().strip_prefix(MARK)?).ok()
    }

    pub(crate) fn in_line(line: &str) -> Option<Self> {
        Self::in_comment(line.trim_end().strip_suffix("-->")?.split_once("<!--")?.1)
    }
}

/// Gives a rule from an instruction file the scope and dates that its line pins.
pub(crate) fn read_pin(comment: &str, rule: &mut Rule) {
    let Some(pin) = Pin::in_comment(comment) else { return };
    let has_limits = !is_default(&pin.scope) || pin.starts.or(pin.expires).is_some();
    if has_limits && let Some((text, _)) = rule.text.rsplit_once(LIMITS) {
        rule.text = text.to_owned();
    }
    // A repository's file cannot make a rule for the reader's other projects.
    let paths =
        if pin.scope.paths.is_empty() { &rule.scope.paths } else { &pin.scope.paths }.clone();
    rule.scope = Scope { user: false, paths, ..pin.scope };
    (rule.starts, rule.expires) = (pin.starts, pin.expires);
    // On its author's machine the line lapses with the rule that it was made from.
    rule.links.push(Link { relation: Relation::DependsOn, rule: pin.id });
}

/// The checks in a comment that is a pin. A pin that cannot be read has none.
pub(super) fn pinned_checks(comment: &str) -> Option<Vec<Check>> {
    comment.trim().strip_prefix(MARK).filter(|json| json.starts_with('{'))?;
    let checks = Pin::in_comment(comment).into_iter().flat_map(|pin| pin.checks);
    Some(checks.filter_map(|check| serde_json::from_value(check).ok()).collect())
}

/// An earlier release may have stored a secret in the rule. It is left out, as is a check that names it.
pub(crate) fn line(
    rule: &Rule,
    checks: &[Check],
    redactor: &Redactor,
) -> serde_json::Result<String> {
    let (text, secrets) = (redactor.redact(&rule.text), redactor.secrets_in(&rule.text));
    let mut checks: Vec<Value> =
        checks.iter().map(serde_json::to_value).collect::<Result<_, _>>()?;
    checks.retain(|check| !secrets.iter().any(|secret| check.to_string().contains(secret)));
    let scope = Scope { user: false, ..rule.scope.clone() };
    let date = |word, time: Timestamp| format!("{word} {}", utc_minute(time));
    let limits: Vec<String> = (!is_default(&scope))
        .then(|| scope.to_string())
        .into_iter()
        .chain(rule.starts.map(|time| date("from", time)))
        .chain(rule.expires.map(|time| date("until", time)))
        .collect();
    let limits =
        if limits.is_empty() { String::new() } else { format!("{LIMITS}{})", limits.join(", ")) };
    let pin =
        Pin { id: rule.id.clone(), scope, starts: rule.starts, expires: rule.expires, checks };
    // Nothing in the comment may end it, or pair up with a backtick in the text.
    let json = printable_json(&serde_json::to_string(&pin)?)
        .replace("->", "-\\u003e")
        .replace("!>", "!\\u003e")
        .replace('`', "\\u0060");
    Ok(format!("- {} <!-- {MARK}{json} -->", inert(&format!("{text}{limits}"))))
}

/// The text on one line, unable to open a comment or a block, or to import a file with `@path`.
fn inert(text: &str) -> String {
    let text = quotable(text).replace("<!--", "<! --").replace("```", "`");
    // Emphasis and link marks are gone by the time that a host looks for an import.
    let imports = |word: &str| word.trim_start_matches(['*', '_', '~', '[']).starts_with('@');
    let spans: Vec<&str> = text.split('`').collect();
    let escaped = spans.iter().enumerate().map(|(index, span)| {
        let is_code = index % 2 == 1 && index + 1 < spans.len();
        let words = span.split(' ').map(|word| match imports(word) && !is_code {
            true => format!("`{word}`"),
            false => word.to_owned(),
        });
        words.collect::<Vec<_>>().join(" ")
    });
    let text = escaped.collect::<Vec<_>>().join("`");
    if text.starts_with(['#', '>', '<', '~']) { format!("\\{text}") } else { text }
}
