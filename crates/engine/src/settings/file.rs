//! Reading one settings file. A mistake in it costs only the key that has it.

use std::path::Path;

use serde::Deserialize;
use throughline_base::text::normalize;
use throughline_base::{Redactor, files};
use toml::de::{DeTable, DeValue, ValueDeserializer};
use toml::{Table, Value};

use super::Settings;

/// The keys of a file that can be used, and what is wrong with the rest.
#[derive(Default)]
pub(super) struct SettingsFile {
    pub(super) table: Table,
    pub(super) mistakes: Vec<String>,
}

/// Says why a `redact` pattern that compiles cannot be used.
pub(super) type PatternObjection = fn(&Redactor) -> Option<&'static str>;

impl SettingsFile {
    pub(super) fn read(path: &Path, objection: PatternObjection) -> Self {
        let text = match files::read_optional_text(path) {
            Ok(text) => text.unwrap_or_default(),
            Err(error) => return Self { mistakes: vec![format!("{error:#}")], ..Self::default() },
        };
        // Its words are matched against text in this form.
        let text = normalize(&text);
        let (parsed, syntax_errors) = DeTable::parse_recoverable(&text);
        let mut validator = Validator { objection, keys: Vec::new(), mistakes: Vec::new() };
        // One slip in the syntax is often reported several times over.
        if let Some(error) = syntax_errors.first() {
            let start = error.span().map_or(0, |span| span.start);
            validator.mistakes.push((start, error.message().to_owned()));
        }
        let table = validator.table(parsed.into_inner());
        let line = |start: usize| text.bytes().take(start).filter(|it| *it == b'\n').count() + 1;
        validator.mistakes.dedup_by(|one, other| one.1 == other.1 || line(one.0) == line(other.0));
        let located = |(start, cause)| format!("{}:{}: {cause}", path.display(), line(start));
        Self { table, mistakes: validator.mistakes.into_iter().map(located).collect() }
    }
}

/// Keeps each value that is valid where it stands.
struct Validator {
    objection: PatternObjection,
    /// The way to the value at hand.
    keys: Vec<String>,
    /// Each with its offset in the text.
    mistakes: Vec<(usize, String)>,
}

impl Validator {
    fn table(&mut self, parsed: DeTable) -> Table {
        let mut kept = Table::new();
        for (key, parsed) in parsed {
            let (start, key) = (key.span().start, key.into_inner().into_owned());
            self.keys.push(key.clone());
            let value = match parsed.get_ref() {
                DeValue::Table(inner) if self.accepts(start, Table::new().into()) => {
                    Some(self.table(inner.clone()).into())
                }
                DeValue::Array(items) if self.accepts(start, Value::Array(Vec::new())) => {
                    let items = items.iter().filter_map(|item| {
                        let value = self.value(item.clone())?;
                        self.accepts(item.span().start, vec![value.clone()].into()).then_some(value)
                    });
                    Some(Value::Array(items.collect()))
                }
                DeValue::Table(_) | DeValue::Array(_) => None,
                _ => self.value(parsed).filter(|value| self.accepts(start, value.clone())),
            };
            self.keys.pop();
            kept.extend(value.map(|value| (key, value)));
        }
        kept
    }

    fn value(&mut self, parsed: toml::Spanned<DeValue>) -> Option<Value> {
        let start = parsed.span().start;
        let value = Value::deserialize(ValueDeserializer::from(parsed));
        value.inspect_err(|error| self.mistakes.push((start, error.message().to_owned()))).ok()
    }

    /// Whether settings that have only this value would be valid.
    fn accepts(&mut self, start: usize, value: Value) -> bool {
        let nest = |inner, key: &String| Table::from_iter([(key.clone(), inner)]).into();
        let alone: Value = self.keys.iter().rev().fold(value, nest);
        let cause = match alone.try_into::<Settings>() {
            Err(error) => Some(error.message().to_owned()),
            Ok(settings) if settings.privacy.redact.is_empty() => None,
            // The pattern is not repeated, since it may spell out the secret.
            Ok(settings) => match Redactor::with_patterns(&settings.privacy.redact) {
                Ok(redactor) => (self.objection)(&redactor).map(str::to_owned),
                Err(_) => Some("a `redact` pattern is not a regular expression".to_owned()),
            },
        };
        let is_valid = cause.is_none();
        self.mistakes.extend(cause.map(|cause| (start, cause)));
        is_valid
    }
}
