//! No prompt panics the reading of sentences, dates and scopes, and every rule is a quotation.

#![no_main]

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use throughline_base::{Origin, Redactor};
use throughline_rules::{Edge, Place, Registry, Task, Turn, instructions, parse_date};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (start, zone) = (Timestamp::constant(1_772_442_840, 0), || TimeZone::UTC);
    let _ = parse_date(text, Edge::End, start, &zone);
    instructions::parse("docs/AGENTS.md", text);
    Redactor::default().redact(text);

    let mut registry = Registry::default();
    for (day, prompt) in (0..).zip(text.split('|')) {
        let turn = Turn {
            id: day.to_string(),
            session: day.to_string(),
            at: start + SignedDuration::from_hours(24 * day),
            origin: Origin::Typed,
            text: prompt.to_owned(),
            branch: Some("main".to_owned()),
            job: None,
            touched: Vec::new(),
        };
        registry.hear(&turn, &zone);
        registry.recall(&Task::new(prompt, Place::at(turn.at)));
    }
    assert!(registry.rules().iter().all(|rule| text.contains(&rule.text)));
});
