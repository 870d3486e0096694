//! Looks each token up, and cuts those that hold several words.

use std::ops::Range;

use super::{CURRENCY_SIGNS, Pause, Shape, Word, korean};
use crate::lexicon::{self, Class, Entry};
use crate::{Cue, Cues, Kind, Token, is_hangul, key, tokens};

/// Longer runs of letters are hashes or encoded data.
const LONGEST_WORD: usize = 120;

pub(super) fn split(text: &str) -> Vec<Word> {
    let mut splitter = Splitter {
        text,
        words: Vec::with_capacity(text.len() / 5),
        pause: Pause::Stop,
        lower: String::new(),
        in_korean: !text.is_ascii() && text.contains(is_hangul),
    };
    let mut end = 0;
    for Token { kind, span } in tokens(text) {
        if text[end..span.start].contains('\n') {
            splitter.pause = Pause::Stop;
        }
        end = span.end;
        match kind {
            Kind::Mark(mark) => splitter.punctuation(mark, &text[end..]),
            _ if text[span.clone()].chars().all(is_hangul) => splitter.hangul(span),
            Kind::Word if text[span.clone()].chars().all(char::is_alphabetic) => {
                splitter.token(span);
            }
            _ => names(text, span).for_each(|name| splitter.token(name)),
        }
    }
    splitter.words
}

/// The names that a token joins, without the marks around them: `NODE_ENV=test`, `--node:20`.
fn names(text: &str, token: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let spelled = &text[token];
    let is_whole = spelled.starts_with(|c: char| c.is_ascii_digit())
        || lexicon::entry(key::hash(&spelled.to_lowercase())).is_some();
    let joins = move |c| "@=?&~*–".contains(c) || (!is_whole && ":#%+".contains(c));
    let names = spelled.split(joins).map(|name| name.trim_matches(['.', '/', '-', '$']));
    names.filter(|name| !name.is_empty()).map(|name| {
        let start = name.as_ptr().addr() - text.as_ptr().addr();
        start..start + name.len()
    })
}

struct Splitter<'a> {
    text: &'a str,
    words: Vec<Word>,
    pause: Pause,
    lower: String,
    in_korean: bool,
}

impl Splitter<'_> {
    fn push(&mut self, span: Range<usize>, entry: Entry, shape: Shape) {
        let pause = std::mem::replace(&mut self.pause, Pause::None);
        self.words.push(Word { span, entry, shape, pause, particle: Cues::NONE });
    }

    fn punctuation(&mut self, mark: char, after: &str) {
        let spaced = after.chars().next().is_none_or(char::is_whitespace);
        let pause = match mark {
            ';' => Pause::Stop,
            '.' | '!' | '?' if spaced => Pause::Stop,
            ',' | '—' | '–' => Pause::Comma,
            ':' | '-' if spaced => Pause::Comma,
            _ => Pause::None,
        };
        self.pause = self.pause.max(pause);
    }

    fn hangul(&mut self, span: Range<usize>) {
        let mut rest = &self.text[span.clone()];
        let attached = self.text[..span.start].ends_with(|c: char| !c.is_whitespace());
        let after_number = self.follows_number();
        let is_particle = attached && korean::is_ending(rest);
        let mut next = (!is_particle).then(|| korean::first_word(rest, after_number));
        let previous = self.words.last().map(|word| &self.text[word.span.clone()]);
        let is_excused = korean::excuses(previous.unwrap_or_default(), rest);
        if let Some((entry, _)) = &mut next
            && is_excused
        {
            entry.cues = entry.cues.with(Cue::Excuses);
        }
        while let Some((entry, length)) = next {
            let start = span.end - rest.len();
            self.push(start..start + length, entry, Shape::Plain);
            let word = self.words[self.words.len() - 1].clone();
            let pairs = korean::pairs(&rest[..length])
                .map(|entry| Word { entry, ..word.clone() }.into_part());
            self.words.extend(pairs);
            rest = &rest[length..];
            next = korean::next_word(rest);
        }
        if let Some(word) = self.words.iter_mut().rfind(|word| word.shape != Shape::Part) {
            word.particle = korean::cues_of(rest);
        }
    }

    fn token(&mut self, span: Range<usize>) {
        let token = &self.text[span.clone()];
        if token.len() > LONGEST_WORD {
            return;
        }
        if token.starts_with(|c: char| c.is_ascii_digit()) && self.listed(token).is_none() {
            return self.number(span);
        }
        let token = if self.follows_number() { spelled_out(token) } else { token };
        let bare = token.strip_suffix("'s").or_else(|| token.strip_suffix("’s"));
        let token = match bare {
            Some(bare) if self.listed(token).is_none() => bare,
            _ => token,
        };
        if let Some(entry) = self.listed(token) {
            return match self.is_set_off(&span) {
                true => self.push(
                    span,
                    Entry { class: Class::Telling, cues: Cues::NONE, subject: None, ..entry },
                    Shape::Name,
                ),
                false => self.push(span, entry, Shape::Plain),
            };
        }
        let parts = self.parts(token);
        if parts.len() < 2 && !token.contains('_') {
            let entry = self.look_up(token);
            let is_unlisted = entry.class == Class::Telling && entry.topics.is_empty();
            let named = self.is_set_off(&span) || (is_unlisted && self.looks_named(&span));
            return self.push(span, entry, if named { Shape::Name } else { Shape::Plain });
        }
        self.compound(span, &parts);
    }

    /// A number, and the unit that `500ms` or `30-day` carries.
    fn number(&mut self, span: Range<usize>) {
        let token = &self.text[span.clone()];
        let digits = token.find(|c: char| c.is_alphabetic() || c == '%').unwrap_or(token.len());
        let number = token[..digits].trim_end_matches(['-', '/', '_']);
        if self.text[..span.start].ends_with(CURRENCY_SIGNS) {
            let money = self.look_up("money");
            self.push(span.start..span.start, money, Shape::Part);
        }
        let entry = Entry::unlisted(key::hash(number), Class::Stop);
        self.push(span.start..span.start + number.len(), entry, Shape::Number);
        if digits < token.len() {
            let entry = self.look_up(spelled_out(&token[digits..]));
            self.push(span.start + digits..span.end, entry, Shape::Plain);
        }
    }

    fn follows_number(&self) -> bool {
        self.pause == Pause::None
            && self.words.last().is_some_and(|word| word.shape == Shape::Number)
    }

    /// An identifier or a path: a word for the whole, then one for each part.
    fn compound(&mut self, span: Range<usize>, parts: &[&str]) {
        let token = &self.text[span.clone()];
        let entries: Vec<_> = parts.iter().map(|part| self.look_up(part)).collect();
        let phrase = entries.iter().map(|entry| entry.stem).reduce(key::chain);
        let listed = if parts.len() > 1 { phrase.and_then(lexicon::entry) } else { None };
        let whole = listed
            .copied()
            .unwrap_or_else(|| Entry::unlisted(key::hash(&token.to_lowercase()), Class::Telling));
        self.push(span.clone(), whole, Shape::Name);
        // `KiB/MiB` and `npm/yarn` are lists, where `yarn.lock` and `pytest-cov` are other things.
        let is_list =
            token.contains('/') && entries.iter().all(|entry| entry.families[0].is_some());
        for entry in entries {
            let word = Word {
                span: span.clone(),
                entry,
                shape: Shape::Plain,
                pause: Pause::None,
                particle: Cues::NONE,
            };
            self.words.push(if is_list { word } else { word.into_part() });
        }
    }

    /// The words of `snake_case`, `camelCase`, `kebab-case` and `a/path.rs`.
    fn parts<'t>(&mut self, token: &'t str) -> Vec<&'t str> {
        let mut parts = Vec::new();
        if token.bytes().skip(1).all(|byte| byte.is_ascii_lowercase()) {
            return parts;
        }
        let hump = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
        for mut piece in token.split(['_', '-', '.', '/']).filter(|piece| !piece.is_empty()) {
            while let Some(index) = piece.as_bytes().windows(2).position(hump)
                && self.listed(piece).is_none()
            {
                parts.push(&piece[..=index]);
                piece = &piece[index + 1..];
            }
            parts.push(piece);
        }
        parts
    }

    /// Whether it is mentioned and not used: `any`, 'retry', @trace.
    fn is_set_off(&self, span: &Range<usize>) -> bool {
        let (before, after) = (&self.text[..span.start], &self.text[span.end..]);
        before.ends_with('@')
            || (before.ends_with(['`', '\'', '"', '‘', '“'])
                && after.starts_with(['`', '\'', '"', '’', '”']))
    }

    fn looks_named(&self, span: &Range<usize>) -> bool {
        let token = &self.text[span.clone()];
        self.in_korean
            || self.text[..span.start].ends_with(['`', '-'])
            || self.text[span.end..].starts_with('(')
            || token.contains(|c: char| c.is_ascii_digit())
            || (self.pause != Pause::Stop && token.starts_with(char::is_uppercase))
    }

    fn listed(&mut self, word: &str) -> Option<Entry> {
        self.lower.clear();
        if word.is_ascii() {
            self.lower.push_str(word);
            self.lower.make_ascii_lowercase();
        } else {
            self.lower = word.to_lowercase().replace('’', "'");
        }
        lexicon::entry(key::hash(&self.lower)).copied()
    }

    fn look_up(&mut self, word: &str) -> Entry {
        self.listed(word).unwrap_or_else(|| {
            let stem = key::stem(&self.lower);
            let class = if word.len() > 1 { Class::Telling } else { Class::Stop };
            lexicon::entry(stem).copied().unwrap_or(Entry::unlisted(stem, class))
        })
    }
}

/// The unit that a short word means after a number.
fn spelled_out(word: &str) -> &str {
    match word {
        "%" => "percent",
        "s" => "second",
        "min" => "minute",
        "h" => "hour",
        "d" => "day",
        "x" => "fold",
        word => word,
    }
}
