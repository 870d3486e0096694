//! The workflow commands that GitHub Actions shows as annotations.

use throughline_base::text::printable;
use throughline_engine::guard::AuditFinding;

pub(super) fn error(finding: &AuditFinding, message: &str) -> String {
    let properties = [
        ("file", finding.path.clone().filter(|path| !path.is_empty())),
        ("line", finding.line.map(|line| line.to_string())),
        ("title", Some(format!("throughline rule {}", finding.rule))),
    ];
    let property = |(name, value): (&str, Option<String>)| {
        Some(format!("{name}={}", escaped(&value?).replace(':', "%3A").replace(',', "%2C")))
    };
    let properties: Vec<_> = properties.into_iter().filter_map(property).collect();
    format!("::error {}::{}", properties.join(","), escaped(message))
}

pub(super) fn warning(message: &str) -> String {
    format!("::warning title=throughline::{}", escaped(message))
}

/// The text on one line, from which the runner reads it back as it was.
fn escaped(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}
