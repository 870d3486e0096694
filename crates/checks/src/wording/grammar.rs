//! Reads the notation of the files in `data/wording`, which `data/common.grammar` describes.

use std::collections::HashMap;
use std::iter::Peekable;
use std::vec::IntoIter;

use super::terms::Term;

#[derive(Debug)]
pub(super) enum Pattern {
    Word(&'static str),
    /// A word with any short ending.
    Stem(&'static str),
    Rule(usize),
    Sequence(Vec<Pattern>),
    Choice(Vec<Pattern>),
    Optional(Box<Pattern>),
    Repeated(Box<Pattern>),
    Not(Box<Pattern>),
    /// Puts a fixed value in a slot.
    Set(Slot, &'static str),
    /// Puts a name from the text in a slot.
    Term(Option<Slot>, Term),
    /// Puts the text that a rule matches in a slot.
    Span(Slot, usize),
}

/// What a part of a sentence is to the check that it becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Slot {
    Clause,
    Deed,
    Deny,
    Command,
    Argument,
    Flag,
    On,
    Branch,
    Path,
    Text,
    Code,
    Library,
    In,
    Language,
    Except,
    Instead,
    Passed,
    /// What the forbidden thing is not to be used for.
    Purpose,
    Needs,
    Aside,
    /// Marks a name that is taken for something only because of where it stands.
    Guess,
}

#[derive(Debug, Default)]
pub(super) struct Grammar {
    names: HashMap<&'static str, usize>,
    rules: Vec<Option<Pattern>>,
}

type Tokens = Peekable<IntoIter<&'static str>>;

impl Grammar {
    /// The error names what could not be read.
    pub(super) fn parse(files: &[&'static str]) -> Result<Self, String> {
        let mut grammar = Self::default();
        let mut definitions: Vec<(&str, Vec<&str>)> = Vec::new();
        for line in files.iter().flat_map(|file| file.lines()).filter(|line| !line.starts_with('#'))
        {
            match (line.split_once(" = "), definitions.last_mut()) {
                (Some((name, body)), _) if !line.starts_with(' ') => {
                    definitions.push((name, tokenize(body).collect()));
                }
                (_, Some((_, body))) => body.extend(tokenize(line)),
                (_, None) => {}
            }
        }
        for (name, body) in definitions {
            let (index, mut tokens) = (grammar.index(name), body.into_iter().peekable());
            let pattern =
                grammar.choice(&mut tokens).map_err(|fault| format!("{name}: {fault}"))?;
            if tokens.next().is_some() || grammar.rules[index].replace(pattern).is_some() {
                return Err(format!("{name} has a stray bracket or is defined twice"));
            }
        }
        match grammar.names.iter().find(|(_, index)| grammar.rules[**index].is_none()) {
            Some((name, _)) => Err(format!("{name} is not defined")),
            None => Ok(grammar),
        }
    }

    pub(super) fn named(&self, name: &str) -> Option<usize> {
        self.names.get(name).copied()
    }

    pub(super) fn rule(&self, index: usize) -> Option<&Pattern> {
        self.rules.get(index)?.as_ref()
    }

    fn index(&mut self, name: &'static str) -> usize {
        *self.names.entry(name).or_insert_with(|| {
            self.rules.push(None);
            self.rules.len() - 1
        })
    }

    fn choice(&mut self, tokens: &mut Tokens) -> Result<Pattern, String> {
        let mut choices = vec![self.sequence(tokens)?];
        while tokens.next_if_eq(&"|").is_some() {
            choices.push(self.sequence(tokens)?);
        }
        Ok(if choices.len() == 1 { choices.remove(0) } else { Pattern::Choice(choices) })
    }

    fn sequence(&mut self, tokens: &mut Tokens) -> Result<Pattern, String> {
        let mut parts = Vec::new();
        while let Some(token) = tokens.next_if(|token| !matches!(*token, "|" | ")" | "]")) {
            let part = self.part(token, tokens)?;
            let repeats = tokens.next_if_eq(&"*").is_some();
            parts.push(if repeats { Pattern::Repeated(Box::new(part)) } else { part });
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { Pattern::Sequence(parts) })
    }

    fn part(&mut self, token: &'static str, tokens: &mut Tokens) -> Result<Pattern, String> {
        let mut enclosed = |close| {
            let inner = self.choice(tokens)?;
            tokens.next_if_eq(&close).map(|_| inner).ok_or(format!("{close} is missing"))
        };
        let between = |open, close| token.strip_prefix(open)?.strip_suffix(close);
        Ok(match token {
            "(" => enclosed(")")?,
            "[" => Pattern::Optional(Box::new(enclosed("]")?)),
            "!" => {
                let next = tokens.next().ok_or("nothing follows !")?;
                Pattern::Not(Box::new(self.part(next, tokens)?))
            }
            _ => match (between('<', '>'), between('{', '}'), between('"', '"')) {
                (Some(name), ..) => Pattern::Rule(self.index(name)),
                (_, Some(capture), _) => self.capture(capture)?,
                (.., Some(quoted)) => Pattern::Word(quoted),
                _ => token.strip_suffix('~').map_or(Pattern::Word(token), Pattern::Stem),
            },
        })
    }

    fn capture(&mut self, capture: &'static str) -> Result<Pattern, String> {
        let (name, rest) = capture.split_at(capture.find([':', '=']).unwrap_or(capture.len()));
        let Some(source) = rest.strip_prefix(':') else {
            return Ok(Pattern::Set(variant(name)?, rest.get(1..).unwrap_or_default()));
        };
        Ok(match source.strip_prefix('<').and_then(|rule| rule.strip_suffix('>')) {
            Some(rule) => Pattern::Span(variant(name)?, self.index(rule)),
            None if name.is_empty() => Pattern::Term(None, variant(source)?),
            None => Pattern::Term(Some(variant(name)?), variant(source)?),
        })
    }
}

/// The variant of an enum that a grammar names.
pub(super) fn variant<T: serde::de::DeserializeOwned>(name: &str) -> Result<T, String> {
    let name = serde::de::value::StrDeserializer::<serde::de::value::Error>::new(name);
    T::deserialize(name).map_err(|error| error.to_string())
}

fn tokenize(mut line: &'static str) -> impl Iterator<Item = &'static str> {
    const OPERATORS: [char; 7] = ['(', ')', '[', ']', '|', '*', '!'];
    std::iter::from_fn(move || {
        line = line.trim_start();
        let through = |close: char| line[1..].find(close).map(|at| at + 2);
        let length = match line.chars().next()? {
            '{' => through('}'),
            '"' => through('"'),
            first if OPERATORS.contains(&first) => Some(1),
            _ => line.find(|c: char| c.is_whitespace() || OPERATORS.contains(&c)),
        };
        let token;
        (token, line) = line.split_at(length.unwrap_or(line.len()));
        Some(token)
    })
}
