//! Finding the rule that a person means, by its id or by its words.

use anyhow::{Result, anyhow};
use throughline_base::Hint;
use throughline_base::text::counted;
use throughline_rules::{Rule, Status};

use super::{Rulebook, short_quote};

const MOST_LISTED: usize = 8;

/// Which rules are meant first, if a name fits several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefer {
    Active,
    Ended,
    Neither,
}

impl Rulebook<'_> {
    /// The one rule that has this id, an id that starts so, or all of these words.
    pub fn named(&self, name: &str, prefer: Prefer) -> Result<Rule> {
        let mut found = self.all_named(name)?;
        let is_preferred = |rule: &Rule| {
            let is_active = rule.status_at(self.project.now()) == Status::Active;
            prefer == if is_active { Prefer::Active } else { Prefer::Ended }
        };
        if found.iter().any(is_preferred) && !found.iter().any(|rule| starts_id(name, rule)) {
            found.retain(is_preferred);
        }
        if found.len() > 1 {
            let line = |rule: &Rule| format!("\n  {}  {}", rule.id, short_quote(rule));
            let listed: String = found.iter().take(MOST_LISTED).map(line).collect();
            return Err(anyhow!("`{name}` fits {}:{listed}", counted(found.len(), "rule"))
                .hint("give more of the id, or more words in quotes"));
        }
        found.pop().ok_or_else(|| {
            anyhow!("this project has no rule `{name}`")
                .hint("`throughline rules --all` lists the ids")
        })
    }

    /// The rule that each name means, each once and in the order given.
    pub fn each_named(&self, names: &[String], prefer: Prefer) -> Result<Vec<Rule>> {
        let mut rules = Vec::<Rule>::new();
        for name in names {
            let rule = self.named(name, prefer)?;
            if rules.iter().all(|other| other.id != rule.id) {
                rules.push(rule);
            }
        }
        Ok(rules)
    }

    /// Every rule that a name could mean.
    pub(crate) fn all_named(&self, name: &str) -> Result<Vec<Rule>> {
        if let Some(exact) =
            self.project.store.rule(self.project.view(), &name.to_owned().into())?
        {
            return Ok(vec![exact.rule]);
        }
        let mut rules = self.distinct_rules()?;
        rules.retain(|rule| starts_id(name, rule) || has_words(&rule.text, name));
        Ok(rules)
    }
}

fn starts_id(name: &str, rule: &Rule) -> bool {
    let prefix = name.trim().to_lowercase();
    !prefix.is_empty() && rule.id.as_str().starts_with(&prefix)
}

fn has_words(text: &str, name: &str) -> bool {
    let (text, name) = (text.to_lowercase(), name.to_lowercase());
    // Some scripts put no spaces between words.
    let occurs = |word: &str| {
        if word.is_ascii() { words(&text).any(|own| own == word) } else { text.contains(word) }
    };
    words(&name).next().is_some() && words(&name).all(occurs)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}
