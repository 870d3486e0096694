//! Reads the notation that `data/common.grammar` describes, and writes it as the `Grammar` of
//! `src/grammar.rs`. The compiler then checks the names of slots and terms.

use std::fs;
use std::iter::Peekable;
use std::vec::IntoIter;

use crate::notation::Folder;
use crate::{key, variant};

/// The definitions that every language has, in the order of `Start`'s variants.
const STARTS: [&str; 13] = [
    "rule",
    "by-hand",
    "order",
    "exemption",
    "afterthought",
    "question",
    "intention",
    "mentions",
    "permit",
    "holds",
    "moves",
    "approval",
    "asking-first",
];

type Tokens<'a> = Peekable<IntoIter<&'a str>>;
/// Rust code, or what could not be read.
type Code = Result<String, String>;

pub(crate) fn code(folders: &[Folder], common: &str) -> crate::Result<String> {
    let mut grammars = Vec::new();
    let paths = folders.iter().map(|folder| folder.path.join("checks.grammar"));
    for path in paths.filter(|path| path.exists()) {
        let grammar = compile(common, &fs::read_to_string(&path)?);
        grammars.push(grammar.map_err(|fault| format!("{}: {fault}", path.display()))?);
    }
    let grammars = grammars.join(",\n");
    let version = key::hash(&grammars) as u32;
    Ok(format!(
        "pub const VERSION: u32 = {version};
         pub static GRAMMARS: &[Grammar] = {{ use Pattern::*; &[{grammars}] }};"
    ))
}

fn compile(common: &str, language: &str) -> Code {
    let letters = language.lines().next().and_then(|line| line.strip_prefix("# letters: "));
    let [first, '-', last] = Vec::from_iter(letters.unwrap_or_default().chars())[..] else {
        return Err("it does not open with a line such as `# letters: a-z`".to_owned());
    };
    let mut definitions = definitions(common.lines().chain(language.lines()));
    for (place, start) in STARTS.into_iter().enumerate() {
        let found = definitions.iter().position(|(name, _)| *name == start);
        definitions.swap(place, found.ok_or(format!("{start} is not defined"))?);
    }
    let mut parser = Parser {
        names: definitions.iter().map(|(name, _)| *name).collect(),
        patterns: vec![String::new(); definitions.len()],
        words: String::new(),
    };
    for (place, (name, body)) in definitions.into_iter().enumerate() {
        let mut tokens = body.into_iter().peekable();
        let rule = parser.choice(&mut tokens).map_err(|fault| format!("{name}: {fault}"))?;
        if tokens.next().is_some() || parser.index(name)? != place {
            return Err(format!("{name} has a stray bracket or is defined twice"));
        }
        parser.patterns[place] = rule;
    }
    let (patterns, words) = (parser.patterns.join(",\n"), parser.words);
    Ok(format!(
        "Grammar {{ letters: {first:?}..={last:?}, patterns: &[{patterns}], words: {words:?} }}"
    ))
}

fn definitions<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<(&'a str, Vec<&'a str>)> {
    let mut definitions: Vec<(&str, Vec<&str>)> = Vec::new();
    for line in lines.filter(|line| !line.starts_with('#')) {
        match (line.split_once(" = "), definitions.last_mut()) {
            (Some((name, body)), _) if !line.starts_with(' ') => {
                definitions.push((name, tokenize(body).collect()));
            }
            (_, Some((_, body))) => body.extend(tokenize(line)),
            (_, None) => {}
        }
    }
    definitions
}

struct Parser<'a> {
    names: Vec<&'a str>,
    patterns: Vec<String>,
    words: String,
}

impl Parser<'_> {
    fn index(&self, name: &str) -> Result<usize, String> {
        self.names.iter().position(|known| *known == name).ok_or(format!("{name} is not defined"))
    }

    fn choice(&mut self, tokens: &mut Tokens) -> Code {
        let mut choices = vec![self.sequence(tokens)?];
        while tokens.next_if_eq(&"|").is_some() {
            choices.push(self.sequence(tokens)?);
        }
        Ok(self.group("Choice", choices))
    }

    fn sequence(&mut self, tokens: &mut Tokens) -> Code {
        let mut parts = Vec::new();
        while let Some(token) = tokens.next_if(|token| !matches!(*token, "|" | ")" | "]")) {
            let part = self.part(token, tokens)?;
            let repeats = tokens.next_if_eq(&"*").is_some();
            parts.push(if repeats { self.wrap("Repeated", part) } else { part });
        }
        Ok(self.group("Sequence", parts))
    }

    fn part(&mut self, token: &str, tokens: &mut Tokens) -> Code {
        let between = |open, close| token.strip_prefix(open)?.strip_suffix(close);
        Ok(match token {
            "(" => self.enclosed(")", tokens)?,
            "[" => {
                let inner = self.enclosed("]", tokens)?;
                self.wrap("Optional", inner)
            }
            "!" => {
                let inner = self.part(tokens.next().ok_or("nothing follows !")?, tokens)?;
                self.wrap("Not", inner)
            }
            _ => match (between('<', '>'), between('{', '}'), between('"', '"')) {
                (Some(name), ..) => format!("Rule({})", self.index(name)?),
                (_, Some(capture), _) => self.capture(capture)?,
                (.., Some(quoted)) => format!("Word({})", self.text(quoted)),
                _ => match token.strip_suffix('~') {
                    Some(stem) => format!("Stem({})", self.text(stem)),
                    None => format!("Word({})", self.text(token)),
                },
            },
        })
    }

    fn enclosed(&mut self, close: &str, tokens: &mut Tokens) -> Code {
        let inner = self.choice(tokens)?;
        tokens.next_if(|token| *token == close).map(|_| inner).ok_or(format!("{close} is missing"))
    }

    fn capture(&mut self, capture: &str) -> Code {
        let (name, rest) = capture.split_at(capture.find([':', '=']).unwrap_or(capture.len()));
        let slot = variant("Slot", name);
        let Some(source) = rest.strip_prefix(':') else {
            return Ok(format!("Set({slot}, {})", self.text(rest.get(1..).unwrap_or_default())));
        };
        Ok(match source.strip_prefix('<').and_then(|rule| rule.strip_suffix('>')) {
            Some(rule) => format!("Span({slot}, {})", self.index(rule)?),
            None if name.is_empty() => format!("Name(None, {})", variant("Term", source)),
            None => format!("Name(Some({slot}), {})", variant("Term", source)),
        })
    }

    fn wrap(&mut self, kind: &str, inner: String) -> String {
        self.patterns.push(inner);
        format!("{kind}({})", self.patterns.len() - 1)
    }

    fn group(&mut self, kind: &str, mut members: Vec<String>) -> String {
        if members.len() == 1 {
            return members.remove(0);
        }
        let start = self.patterns.len();
        self.patterns.extend(members);
        format!("{kind}(Stretch({start}, {}))", self.patterns.len())
    }

    fn text(&mut self, text: &str) -> String {
        let start = self.words.len();
        self.words += text;
        format!("Stretch({start}, {})", self.words.len())
    }
}

fn tokenize(mut line: &str) -> impl Iterator<Item = &str> {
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
