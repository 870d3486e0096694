//! What the judge is asked. The same turns and rules give the same bytes, and their size is bounded.

use std::collections::{HashMap, HashSet};

use jiff::tz::TimeZone;
use serde_json::{Map, Value, json};
use throughline_base::BRIEF_MARK;
use throughline_base::text::{clip, range_in, squeeze};
use throughline_rules::{
    Key, Relation, Rule, Scope, Status, Turn, capture, index_keys, lookup_keys,
};
use throughline_store::judge::WaitingTurn;

const INSTRUCTIONS: &str = include_str!("../../data/judge-prompt.txt");

const MOST_TURNS: usize = 50;
const BATCH_BYTES: usize = 16_000;
const TURN_BYTES: usize = 1_600;
const RULE_BYTES: usize = 300;
/// The room for earlier rules grows with the number of turns that may touch them.
const EARLIER_RULES_BYTES: usize = 3_000;
const EARLIER_RULES_BYTES_A_TURN: usize = 180;
const GAP: &str = " […] ";

/// How many of these turns go into the first batch.
pub(super) fn batch_length(waiting: &[WaitingTurn]) -> usize {
    let mut bytes = 0;
    let fits = |waiting: &&WaitingTurn| {
        bytes += waiting.turn.text.len().min(TURN_BYTES) + waiting.preceding.len();
        bytes <= BATCH_BYTES
    };
    waiting.iter().take(MOST_TURNS).take_while(fits).count()
}

/// It opens with the mark of a brief, so that a transcript of it teaches nothing.
pub(super) fn prompt(
    batch: &[WaitingTurn],
    rules: &[Rule],
    checked: &dyn Fn(&Rule) -> bool,
    zone: &TimeZone,
) -> String {
    let turns: Vec<&Turn> = batch.iter().map(|waiting| &waiting.turn).collect();
    let shown = rules_to_show(&turns, rules);
    let rules: Vec<_> = shown.iter().map(|rule| describe(rule, &turns, checked, zone)).collect();
    let data = json!({ "rules": rules, "turns": describe_turns(batch, zone) }).to_string();
    // Hosts replace `@path` in a prompt with the text of that file.
    format!("{BRIEF_MARK} {INSTRUCTIONS}\n{}\n", data.replace('@', r"\u0040"))
}

fn describe_turns(batch: &[WaitingTurn], zone: &TimeZone) -> Vec<Value> {
    let day = |turn: &Turn| turn.at.to_zoned_datetime(zone.clone()).strftime("%a %F").to_string();
    let mut described = Vec::new();
    let mut previous: Option<&Turn> = None;
    for (index, WaitingTurn { turn, preceding, .. }) in batch.iter().enumerate() {
        let mut fields = Map::from_iter([("turn".into(), json!(index + 1))]);
        if previous.map(day) != Some(day(turn)) {
            fields.insert("day".into(), day(turn).into());
        }
        if previous.is_some_and(|previous| previous.session != turn.session) {
            fields.insert("new_conversation".into(), true.into());
        }
        if !preceding.is_empty() {
            fields.insert("agent".into(), preceding.as_str().into());
        }
        fields.insert("text".into(), own_words(&turn.text).into());
        described.push(fields.into());
        previous = Some(turn);
    }
    described
}

/// The person's own sentences, without what they pasted, which the judge could not quote anyway.
/// Of a long turn it keeps those that look like rules, and then those nearest to either end.
fn own_words(text: &str) -> String {
    let sentences = capture::sentences(text);
    let statements = capture::statements(text);
    let mut by_worth: Vec<usize> = (0..sentences.len()).collect();
    by_worth.sort_by_key(|&index| {
        let sentence = sentences[index];
        let is_stated = |stated: &str| sentence.contains(stated) || stated.contains(sentence);
        let looks_like_rule = statements.iter().any(|statement| is_stated(statement.text));
        (!looks_like_rule, index.min(sentences.len() - 1 - index))
    });
    let mut room = TURN_BYTES;
    let mut kept = Vec::new();
    for index in by_worth {
        let sentence = sentences[index];
        let length = sentence.floor_char_boundary(room);
        if length == sentence.len() || kept.is_empty() {
            room -= length;
            kept.push(range_in(text, &sentence[..length]));
        }
    }
    kept.sort_by_key(|span| span.start);

    let (mut words, mut end) = (String::new(), 0);
    let between = |gap: &'_ str| {
        let is_left_out = gap.len() > 2 * GAP.len() || gap.contains(char::is_alphabetic);
        if is_left_out { GAP.to_owned() } else { gap.to_owned() }
    };
    for span in kept {
        words += &between(&text[end.min(span.start)..span.start]);
        words += &text[span.clone()];
        end = span.end;
    }
    (words + &between(&text[end..])).trim().to_owned()
}

/// The rules that these turns stated or ended, and as many earlier ones as there is room for, those
/// that share most with a turn first. They keep their order in time.
fn rules_to_show<'a>(turns: &[&Turn], rules: &'a [Rule]) -> Vec<&'a Rule> {
    let last = turns.iter().map(|turn| turn.at).max();
    let was_known = |rule: &&Rule| {
        let first_said = rule.sources.first().map(|source| source.at);
        !rule.dismissed
            && rule.scope.session.is_none()
            && (rule.file().is_some() || first_said <= last)
    };
    let known: Vec<&Rule> = rules.iter().filter(was_known).collect();
    let closeness = closeness(turns, &known);
    let replaced: HashSet<_> = known.iter().flat_map(|it| it.linked(Relation::Replaces)).collect();

    let mut ranked = Vec::new();
    for (index, rule) in known.iter().enumerate() {
        let is_touched = stated_in(rule, turns).or(ended_in(rule, turns)).is_some();
        let holds = rule.firm.is_some() && rule.file().is_none() && !had_ended(rule, turns);
        if is_touched || holds || closeness[index] > 0.0 || replaced.contains(&rule.id) {
            let weight = if holds { 1.0 } else { 0.5 };
            ranked.push((is_touched, closeness[index] * weight, index));
        }
    }
    ranked.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)).then(b.2.cmp(&a.2)));

    let mut room = EARLIER_RULES_BYTES + EARLIER_RULES_BYTES_A_TURN * turns.len();
    ranked.retain(|&(is_touched, _, index)| {
        const FIELDS_BYTES: usize = 30;
        let size = known[index].text.len().min(RULE_BYTES) + FIELDS_BYTES;
        is_touched || room.checked_sub(size).map(|left| room = left).is_some()
    });
    ranked.sort_by_key(|&(.., index)| index);
    ranked.into_iter().map(|(.., index)| known[index]).collect()
}

/// For each rule, how much it shares with the turn that is closest to it. Rare keys count for most.
fn closeness(turns: &[&Turn], rules: &[&Rule]) -> Vec<f32> {
    let keys: Vec<Vec<Key>> = rules.iter().map(|rule| index_keys(rule)).collect();
    let mut uses = HashMap::<Key, f32>::new();
    keys.iter().flatten().for_each(|key| *uses.entry(*key).or_default() += 1.0);
    let sought: Vec<HashSet<Key>> =
        turns.iter().map(|turn| lookup_keys(&turn.text, &[]).into_iter().collect()).collect();
    let shared = |keys: &[Key], sought: &HashSet<Key>| {
        keys.iter().filter(|key| sought.contains(key)).map(|key| uses[key].recip()).sum()
    };
    keys.iter().map(|keys| sought.iter().map(|it| shared(keys, it)).fold(0.0, f32::max)).collect()
}

/// A rule as it stood once these turns had been heard.
fn describe(
    rule: &Rule,
    turns: &[&Turn],
    checked: &dyn Fn(&Rule) -> bool,
    zone: &TimeZone,
) -> Value {
    let Scope { paths, languages, branch, environment, .. } = &rule.scope;
    let last_moment = rule.expires.map(|end| end - jiff::SignedDuration::from_secs(1));
    let ended = ended_in(rule, turns).map_or(json!(had_ended(rule, turns)), |turn| json!(turn));
    let turn = if rule.is_protected() { None } else { stated_in(rule, turns) };
    let mut described = json!({
        "id": rule.id,
        "text": clip(&squeeze(&rule.text), RULE_BYTES),
        "gloss": rule.gloss,
        "turn": turn,
        "tentative": rule.firm.is_none(),
        "locked": rule.is_protected(),
        "ended": ended,
        "check": checked(rule),
        "paths": paths,
        "languages": languages,
        "branch": branch,
        "environment": environment,
        "expires": last_moment.map(|moment| moment.to_zoned_datetime(zone.clone()).date()),
    });
    if let Some(fields) = described.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && *value != false && *value != json!([]));
    }
    described
}

/// The number of the turn that first stated a rule.
fn stated_in(rule: &Rule, turns: &[&Turn]) -> Option<usize> {
    let first = rule.sources.first()?;
    Some(turns.iter().position(|turn| turn.source() == *first)? + 1)
}

fn ended_in(rule: &Rule, turns: &[&Turn]) -> Option<usize> {
    let by = rule.ended.as_ref()?.by.as_ref()?;
    Some(turns.iter().position(|turn| turn.source() == *by)? + 1)
}

/// The grammar has heard later turns too, and what they ended still held at this point.
fn had_ended(rule: &Rule, turns: &[&Turn]) -> bool {
    let by_later_turn = rule
        .ended
        .as_ref()
        .is_some_and(|ending| ending.by.is_some() && turns.iter().all(|turn| turn.at < ending.at));
    rule.status != Status::Active && !by_later_turn
}
