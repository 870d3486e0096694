//! How much a rule bears on a task, by words, topics, paths and the project's history.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};
use throughline_language::Set;
use throughline_language::lexicon::{NEIGHBOURS, TOPICS};

use super::{Task, Topic, gist};
use crate::reading::{Reading, Term};
use crate::scope::{Fit, language_of};
use crate::{Rule, keywords};

/// What a topic passes on to those that it brings in.
const SPREAD: f32 = 0.4;
/// What a word counts for when it was only said near the rule, or is only part of a path.
const INDIRECT: f32 = 0.5;
const PATH: f32 = 0.7;

/// A weight for each built-in topic, and then for each of the project's own.
type Profile = Vec<f32>;

pub(super) struct Query<'a> {
    task: &'a Task,
    /// The task's terms, weighted by how few rules have them.
    terms: HashMap<u64, f32>,
    topics: Profile,
    /// What keywords are matched against. Most rules have none.
    stems: OnceCell<HashSet<String>>,
    /// The terms of each of the project's topics, with its place in a profile.
    own_topics: Vec<(usize, Vec<Reading>)>,
}

pub(super) struct Relevance {
    /// From 0 to 1.
    pub value: f32,
    ground: Option<Ground>,
}

/// What counted most.
#[derive(Clone, Copy)]
enum Ground {
    Words,
    Topic(usize),
    Scope,
    History,
}

impl<'a> Query<'a> {
    pub(super) fn new<'r>(task: &'a Task, rules: impl Iterator<Item = &'r Reading>) -> Self {
        let own_topics = task.topics.iter().filter_map(|topic| {
            Some((
                position(&topic.name, &task.topics)?,
                topic.words.iter().map(|word| Reading::of(word, "")).collect(),
            ))
        });
        let mut query = Self {
            task,
            terms: HashMap::default(),
            topics: Vec::new(),
            stems: OnceCell::new(),
            own_topics: own_topics.collect(),
        };
        let (text, paths) =
            (Reading::of(&gist(&task.text), ""), Reading::of(&describe(&task.place.paths), ""));
        // A long prompt touches on everything, so each of its words says less.
        let focus = (12.0 / text.weight().max(12.0)).sqrt();
        let parts = [(&paths.terms[..], PATH), (&text.terms[..], focus)];
        for (terms, share) in parts {
            query.terms.extend(terms.iter().map(|term| (term.id, term.weight * share)));
        }
        let mut direct = query.profile(&parts);
        // Nearly every task is about code, so that says little.
        if let Some(code) = position("code", &[]) {
            direct[code] = 0.4 * if task.place.paths.is_empty() { direct[code] } else { PATH };
        }
        query.topics = query.spread(&direct);
        query.favour_the_rare(rules);
        query
    }

    pub(super) fn relevance(&self, rule: &Rule, reading: &Reading, fit: Fit) -> Relevance {
        let shared = |terms: &[Term]| {
            terms
                .iter()
                .filter_map(|term| Some(term.weight * self.terms.get(&term.id)?))
                .sum::<f32>()
        };
        let words = (shared(&reading.terms) + INDIRECT * shared(&reading.around))
            / (reading.weight().max(3.0) / 3.0).powf(0.3);

        let profile = self.profile(&[(&reading.terms, 1.0), (&reading.around, INDIRECT)]);
        let breadth = profile.iter().map(|weight| weight * weight).sum::<f32>().max(1.0).sqrt();
        let products =
            || profile.iter().zip(&self.topics).map(|(own, wanted)| own * wanted).enumerate();
        let topics = products().map(|(_, product)| product).sum::<f32>() / breadth;
        let best_topic =
            products().max_by(|one, other| one.1.total_cmp(&other.1)).map_or(0, |(topic, _)| topic);

        let is_for_here = fit >= Fit::Partly && rule.scope.narrowness() > 1;
        let grounds = [
            (0.5 * words + self.keywords_met(rule) as f32, Ground::Words),
            (1.1 * topics, Ground::Topic(best_topic)),
            (if is_for_here { 1.0 } else { 0.0 }, Ground::Scope),
            (0.5 * self.shared_history(rule), Ground::History),
        ];
        let total: f32 = grounds.iter().map(|(weight, _)| weight).sum();
        let best = grounds
            .into_iter()
            .filter(|(weight, _)| *weight > 0.1)
            .max_by(|one, other| one.0.total_cmp(&other.0));
        // A rule with an end date is about what is going on now, whatever its words.
        let urgency = if rule.expires.is_some() { 0.25 } else { 0.0 };
        Relevance { value: 1.0 - (-total - urgency).exp(), ground: best.map(|(_, ground)| ground) }
    }

    fn keywords_met(&self, rule: &Rule) -> usize {
        let of_task = || {
            let texts = [gist(&self.task.text).into_owned(), self.task.place.paths.join(" ")];
            texts.iter().flat_map(|text| keywords::stems(text)).collect()
        };
        let is_met = |keyword: &&String| {
            let stems = keywords::stems(keyword);
            !stems.is_empty()
                && stems.iter().all(|stem| self.stems.get_or_init(of_task).contains(stem))
        };
        rule.keywords.iter().filter(is_met).count()
    }

    /// 1 if the rule was said while one of the task's files was being worked on, and half for its folder.
    fn shared_history(&self, rule: &Rule) -> f32 {
        let folder = |path: &'_ str| path.rsplit_once('/').map(|(folder, _)| folder.to_owned());
        let pairs = rule
            .touched
            .iter()
            .flat_map(|then| self.task.place.paths.iter().map(move |now| (then, now)));
        let closeness = pairs.map(|(then, now)| match folder(then) {
            _ if then == now => 1.0,
            Some(shared) if Some(&shared) == folder(now).as_ref() => 0.5,
            _ => 0.0,
        });
        closeness.fold(0.0, f32::max)
    }

    fn profile(&self, parts: &[(&[Term], f32)]) -> Profile {
        let mut profile = vec![0.0_f32; TOPICS.len() + self.task.topics.len()];
        let mut add = |topic: usize, weight: f32| profile[topic] += (1.0 - profile[topic]) * weight;
        for &(terms, share) in parts {
            for term in terms {
                // A word of many topics says less about each.
                let weight = 0.8 * share * term.weight.max(0.5) / (term.topics.len() as f32).sqrt();
                term.topics.iter().for_each(|topic| add(topic, weight));
            }
            let occurs = |word: &Reading| {
                word.terms.first().is_some_and(|first| terms.iter().any(|term| term.id == first.id))
                    && word
                        .terms
                        .iter()
                        .filter(|part| !part.is_part)
                        .all(|part| terms.iter().any(|term| term.id == part.id))
            };
            for (topic, _) in self.own_topics.iter().filter(|(_, words)| words.iter().any(occurs)) {
                add(*topic, share);
            }
        }
        profile
    }

    fn spread(&self, from: &Profile) -> Profile {
        let mut spread = from.clone();
        let built_in = NEIGHBOURS
            .iter()
            .enumerate()
            .flat_map(|(topic, set)| set.iter().map(move |other| (topic, other)));
        let topics = &self.task.topics;
        let own = topics.iter().flat_map(|topic| {
            topic
                .related
                .iter()
                .filter_map(|other| position(&topic.name, topics).zip(position(other, topics)))
        });
        for (topic, other) in built_in.chain(own) {
            spread[other] = spread[other].max(from[topic] * SPREAD);
        }
        spread
    }

    /// A word or topic that most rules have tells none of them apart.
    fn favour_the_rare<'r>(&mut self, rules: impl Iterator<Item = &'r Reading>) {
        let (mut by_term, mut by_topic) = (HashMap::<u64, f32>::default(), [0.0; Set::CAPACITY]);
        let mut count = 0.0;
        for rule in rules {
            count += 1.0;
            for term in rule.terms.iter().filter(|term| self.terms.contains_key(&term.id)) {
                *by_term.entry(term.id).or_default() += 1.0;
            }
            rule.topics.iter().for_each(|topic| by_topic[topic] += 1.0);
        }
        let rarity = |having: f32| 1.0 / (1.0 + 3.0 * (having - 1.0).max(0.0) / (count + 20.0));
        for (term, weight) in &mut self.terms {
            *weight *= rarity(by_term.get(term).copied().unwrap_or_default());
        }
        for (weight, having) in self.topics.iter_mut().zip(by_topic).take(TOPICS.len()) {
            *weight *= rarity(having);
        }
    }
}

/// The paths, and the languages that they are written in.
fn describe(paths: &[String]) -> String {
    let languages = paths.iter().filter_map(|path| language_of(path));
    paths.iter().map(String::as_str).chain(languages).collect::<Vec<_>>().join(", ")
}

/// A topic's place in a profile.
fn position(name: &str, own: &[Topic]) -> Option<usize> {
    TOPICS
        .iter()
        .copied()
        .chain(own.iter().map(|topic| topic.name.as_str()))
        .position(|known| known.eq_ignore_ascii_case(name))
}

impl Relevance {
    pub(super) fn why(&self, rule: &Rule, own: &[Topic]) -> String {
        let standing = if rule.firm.is_some() { "firm" } else { "tentative" };
        let mut names = TOPICS.iter().copied().chain(own.iter().map(|topic| topic.name.as_str()));
        match self.ground {
            Some(Ground::Words) => format!("{standing}, and shares words with the task"),
            Some(Ground::Topic(topic)) => format!(
                "{standing}, and the task touches on {}",
                names.nth(topic).unwrap_or_default()
            ),
            Some(Ground::Scope) => format!("{standing}, and is for {}", rule.scope),
            Some(Ground::History) => format!("{standing}, and was said during work on these paths"),
            None => format!("{standing}, and still holds"),
        }
    }
}
