//! A sentence or part of one, with the cues of each word looked up.

use std::ops::Range;

use throughline_language::Language;
use throughline_language::{Cue, Cues};
use throughline_language::{Kind, enclosed_tokens};
use unicode_normalization::UnicodeNormalization;

pub(super) struct Word {
    pub(super) kind: Kind,
    /// Its bytes in the message.
    pub(super) span: Range<usize>,
    pub(super) cues: Cues,
    /// Whether it belongs to a phrase that began at an earlier word.
    pub(super) continues: bool,
    folded: Range<usize>,
}

impl Word {
    pub(super) fn is_mark(&self) -> bool {
        matches!(self.kind, Kind::Mark(_))
    }
}

/// The words of one sentence.
pub(super) struct Tagged {
    pub(super) span: Range<usize>,
    /// Lower case and composed, with a space on both sides of every word.
    folded: String,
    words: Vec<Word>,
    language: &'static Language,
}

impl Tagged {
    pub(super) fn new(message: &str, span: Range<usize>) -> Self {
        let text = &message[span.clone()];
        let mut folded = String::from(" ");
        let mut words = Vec::new();
        for token in enclosed_tokens(text)
            .filter(|token| !matches!(token.kind, Kind::Mark('*' | '_' | '\u{feff}')))
        {
            // Stars are no words, but they stay with theirs: "**never**", "*.log".
            let before = text[..token.span.start].trim_end_matches(['*', '_']).len();
            let after = text.len() - text[token.span.end..].trim_start_matches(['*', '_']).len();
            let start = folded.len();
            fold(token.kind, &text[token.span.clone()], &mut folded);
            words.push(Word {
                kind: if token.kind == Kind::Mark('：') { Kind::Mark(':') } else { token.kind },
                span: span.start + before..span.start + after,
                cues: Cues::default(),
                continues: false,
                folded: start..folded.len(),
            });
            folded.push(' ');
        }
        let language = Language::of(&folded);
        for phrase in language.phrases(&folded) {
            let first = words.partition_point(|word| word.folded.end <= phrase.span.start);
            let covered =
                words[first..].iter_mut().take_while(|word| word.folded.start < phrase.span.end);
            for (index, word) in covered.enumerate() {
                word.cues |= phrase.cues;
                word.continues |= index > 0;
                if phrase.cues.has(Cue::Numeral) {
                    word.kind = Kind::Number;
                }
            }
        }
        Self { span, folded, words, language }
    }

    /// The words between the marks of `quotation`.
    pub(super) fn inside(message: &str, quotation: &Word) -> Self {
        let text = &message[quotation.span.clone()];
        let bare = text.trim_matches(['*', '_']);
        let start = quotation.span.start + text.len() - text.trim_start_matches(['*', '_']).len();
        let end = message.floor_char_boundary(start + bare.len() - 1);
        Self::new(message, message.ceil_char_boundary(start + 1)..end)
    }

    pub(super) fn clause(&self) -> Clause<'_> {
        Clause { folded: &self.folded, words: &self.words, language: self.language }
    }
}

fn fold(kind: Kind, text: &str, folded: &mut String) {
    let plain = |c: char| if c == '’' { '\'' } else { c };
    match kind {
        Kind::Quotation => folded.push('"'),
        Kind::Code if !text.starts_with(char::is_alphanumeric) => folded.push('`'),
        _ if text.is_ascii() => folded.extend(text.chars().map(|c| c.to_ascii_lowercase())),
        _ => folded.extend(text.nfkc().flat_map(char::to_lowercase).map(plain)),
    }
}

/// Consecutive words of a sentence.
#[derive(Clone, Copy)]
pub(super) struct Clause<'a> {
    folded: &'a str,
    pub(super) words: &'a [Word],
    pub(super) language: &'static Language,
}

impl<'a> Clause<'a> {
    pub(super) fn spelling(self, word: &Word) -> &'a str {
        &self.folded[word.folded.clone()]
    }

    pub(super) fn split_at(self, index: usize) -> (Self, Self) {
        let (before, after) = self.words.split_at(index);
        (Self { words: before, ..self }, Self { words: after, ..self })
    }

    /// What follows the leading marks and the leading words that have one of `cues`.
    pub(super) fn after(self, cues: &[Cue]) -> Self {
        let skipped =
            self.words.iter().take_while(|word| word.is_mark() || word.cues.has_any(cues));
        self.split_at(skipped.count()).1
    }

    /// Without "also" and "ok" before it, or a comma after it.
    pub(super) fn tidy(self) -> Self {
        let is_pause = |word: &Word| matches!(word.kind, Kind::Mark(',' | ';' | '-' | '–' | '—'));
        let is_idle = |word: &&Word| {
            is_pause(word)
                || matches!(word.kind, Kind::Mark(':' | '.'))
                || word.cues.has(Cue::Opener)
        };
        let clause = self.split_at(self.words.iter().take_while(is_idle).count()).1;
        let loose = clause.words.iter().rev().take_while(|word| is_pause(word)).count();
        clause.split_at(clause.words.len() - loose).0
    }

    pub(super) fn cues(self) -> Cues {
        self.words.iter().fold(Cues::default(), |all, word| all | word.cues)
    }

    pub(super) fn first_cues(self) -> Cues {
        self.words.first().map(|word| word.cues).unwrap_or_default()
    }

    /// The cues of the last word that matters, and of its verb if it is an auxiliary: "고쳐 주세요".
    pub(super) fn last_cues(self) -> Cues {
        let matters = |word: &&Word| {
            word.kind == Kind::Word && !word.cues.has_any(&[Cue::Opener, Cue::Softener])
        };
        let mut cues = self.words.iter().rev().filter(matters).map(|word| word.cues);
        let last = cues.next().unwrap_or_default();
        if last.has(Cue::Auxiliary) { last | cues.next().unwrap_or_default() } else { last }
    }

    pub(super) fn has(self, kind: Kind) -> bool {
        self.words.iter().any(|word| word.kind == kind)
    }

    /// Whether `mark` is among the marks after the last word.
    pub(super) fn ends_with(self, mark: char) -> bool {
        self.words
            .iter()
            .rev()
            .take_while(|word| word.is_mark())
            .any(|word| word.kind == Kind::Mark(mark))
    }

    /// The number of words, marks aside.
    pub(super) fn length(self) -> usize {
        self.words.iter().filter(|word| !word.is_mark()).count()
    }

    /// Whether it is in its language at all. Another one shares a few words by chance.
    pub(super) fn is_understood(self) -> bool {
        let plain = self.words.iter().filter(|word| word.kind == Kind::Word);
        let (mut known, mut unknown) = (0, 0);
        for spelling in plain.map(|word| self.spelling(word)) {
            match self.language.knows(spelling) {
                true => known += 1,
                false if spelling.is_ascii() => unknown += 1,
                false => unknown += 2,
            }
        }
        unknown <= known + 1
    }

    /// Its bytes in the message, unless it is empty.
    pub(super) fn span(self) -> Option<Range<usize>> {
        Some(self.words.first()?.span.start..self.words.last()?.span.end)
    }
}
