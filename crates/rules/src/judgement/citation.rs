//! The words that a judgement rests on, once they are known to be the user's.

use jiff::Timestamp;
use throughline_base::Origin;
use throughline_base::limits::RULE_CHARS;
use throughline_base::text::{clip, squeeze};

use super::{Details, Reader, Refusal, quotation};
use crate::wording::{self, Here};
use crate::{Firmness, Rule, Turn, Zone};

const MOST_TOUCHED: usize = 6;
const GLOSS_BYTES: usize = 200;
const MOST_KEYWORDS: usize = 24;
const KEYWORD_BYTES: usize = 60;

pub(super) struct Citation<'a> {
    pub reader: &'a Reader,
    pub turn: &'a Turn,
    /// The words as a rule of their own, with the scope and dates of their wording.
    pub rule: Rule,
    pub zone: Zone<'a>,
}

impl<'a> Citation<'a> {
    pub(super) fn new(
        reader: &'a Reader,
        quote: &str,
        turn: &'a Turn,
        zone: Zone<'a>,
    ) -> Result<Self, Refusal> {
        let by_model = |firmness| {
            if turn.origin != Origin::Typed {
                return Err(Refusal::NotTyped);
            }
            let words = quotation(&turn.text, quote).ok_or(Refusal::NotQuoted)?;
            Ok(Rule { firm: Some(firmness), ..Rule::said_in(turn, words, "", zone) })
        };
        let rule = match reader {
            Reader::Agent => by_model(Firmness::Agent)?,
            Reader::Judge => by_model(Firmness::Judge)?,
            Reader::Grammar(_) if !turn.text.contains(quote) => return Err(Refusal::NotQuoted),
            Reader::Grammar(impression) => Rule { links: Vec::new(), ..*impression.rule.clone() },
        };
        match rule.text.chars().count() {
            length if length > RULE_CHARS => Err(Refusal::TooLong(length)),
            _ => Ok(Self { reader, turn, rule, zone }),
        }
    }

    /// Whether the words came after what happened at `time`. A log without times has them all
    /// equal, and only the grammar is sure to read it in order.
    pub(super) fn is_after(&self, time: Timestamp) -> bool {
        match self.reader {
            Reader::Grammar(impression) => impression.is_live || time <= self.turn.at,
            _ => time < self.turn.at,
        }
    }

    /// Refuses unless the words came after every other turn that stated `rule`, and there is one.
    pub(super) fn must_follow(&self, rule: &Rule) -> Result<(), Refusal> {
        let last = rule.sources.iter().rfind(|source| !source.is(self.turn));
        if rule.file().is_some() || last.is_some_and(|source| self.is_after(source.at)) {
            Ok(())
        } else {
            Err(Refusal::NotLater(rule.id.clone()))
        }
    }

    /// Whether `rule` was captured from these words, or had them merged into it.
    pub(super) fn gave(&self, rule: &Rule) -> bool {
        let restatements = if rule.sources.len() > 1 { rule.context.as_str() } else { "" };
        rule.is_stated_in(self.turn)
            && !rule.dismissed
            && restatements.lines().chain([rule.text.as_str()]).any(|text| self.overlaps(text))
    }

    fn overlaps(&self, text: &str) -> bool {
        let spans = |part: &str| {
            let starts = self.turn.text.match_indices(part).map(|(start, _)| start);
            starts.map(|start| start..start + part.len()).collect::<Vec<_>>()
        };
        let own = spans(&self.rule.text);
        let meets_own = |other: &std::ops::Range<usize>| {
            own.iter().any(|span| span.start < other.end && other.start < span.end)
        };
        spans(text).iter().any(meets_own) || squeeze(text) == squeeze(&self.rule.text)
    }

    /// `rule` with these details. Only keywords are added to one that the reader must spare.
    pub(super) fn detailed(&self, mut rule: Rule, details: &Details) -> Result<Rule, Refusal> {
        for keyword in details.keywords.iter().map(|keyword| squeeze(keyword)) {
            if (1..=KEYWORD_BYTES).contains(&keyword.len())
                && rule.keywords.len() < MOST_KEYWORDS
                && !rule.keywords.contains(&keyword)
            {
                rule.keywords.push(keyword);
            }
        }
        if self.reader.must_spare(&rule) {
            return Ok(rule);
        }
        rule.scope = details.scope.clone().unwrap_or(rule.scope);
        if details.for_this_task {
            rule.scope.user = false;
            rule.scope.session = Some(self.turn.session.clone());
        }
        let gloss = details.gloss.as_deref().map(squeeze).filter(|gloss| !gloss.is_empty());
        rule.gloss = gloss.map(|gloss| clip(&gloss, GLOSS_BYTES).into_owned()).or(rule.gloss);
        rule.starts = details.starts.or(rule.starts);
        rule.expires = details.expires.or(rule.expires);
        match details.expires.or(details.starts).and(rule.expires) {
            Some(end) if end <= rule.starts.unwrap_or(self.turn.at) => Err(Refusal::NeverHolds),
            _ => Ok(rule),
        }
    }
}

impl Rule {
    /// Some words of a turn as a tentative rule. What no person typed binds only its conversation.
    pub(crate) fn said_in(turn: &Turn, words: &str, context: &str, zone: Zone) -> Self {
        let here = Here {
            branch: turn.branch.as_deref(),
            job: turn.job.as_deref(),
            session: Some(&turn.session),
        };
        let mut scope = wording::scope(words, here);
        if turn.origin != Origin::Typed {
            scope.user = false;
            scope.session = Some(turn.session.clone());
        }
        let period = wording::period(words, context, turn.at, zone);
        Self {
            scope,
            starts: period.starts,
            expires: period.expires,
            touched: turn.touched.iter().rev().take(MOST_TOUCHED).cloned().collect(),
            context: context.to_owned(),
            ..Self::new(words, turn.source())
        }
    }
}
