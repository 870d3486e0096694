use jiff::Timestamp;
use serde::Serialize;
use throughline_rules::{Firmness, Link, Rule, RuleId, Scope, Source, Status};

/// A rule as programs read it. Unlike the stored form, it spells out every field.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RuleSummary {
    pub id: RuleId,
    pub text: String,
    /// A model's reading of the text.
    pub gloss: Option<String>,
    pub status: Status,
    pub firm: bool,
    pub firm_by: Option<Firmness>,
    pub likelihood: f32,
    pub priority: i8,
    pub scope: Scope,
    pub starts: Option<Timestamp>,
    pub expires: Option<Timestamp>,
    pub sources: Vec<Source>,
    pub links: Vec<Link>,
}

impl RuleSummary {
    pub fn new(rule: &Rule, now: Timestamp) -> Self {
        Self {
            id: rule.id.clone(),
            text: rule.text.clone(),
            gloss: rule.gloss.clone(),
            status: rule.status_at(now),
            firm: rule.firm.is_some(),
            firm_by: rule.firm,
            likelihood: (rule.likelihood * 100.0).round() / 100.0,
            priority: rule.priority,
            scope: rule.scope.clone(),
            starts: rule.starts,
            expires: rule.expires,
            sources: rule.sources.clone(),
            links: rule.links.clone(),
        }
    }
}
