use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use throughline_base::Origin;
use throughline_base::tokens::estimate;
use throughline_rules::{
    Change, Edge, NewRule, Place, Registry, Relation, Rule, RuleId, Settlement, Status, Task, Turn,
    index_keys, lookup_keys, parse_date,
};

use crate::support::{day, source, turn, utc};

const SENTENCES: [&str; 18] = [
    "Always use npm.",
    "Use pnpm from now on.",
    "We're moving from pnpm to yarn.",
    "Never use yarn.",
    "Actually yarn is fine.",
    "pnpm was a mistake. Back to how it was before.",
    "Use npm until Friday.",
    "Starting Friday, always use bun.",
    "In web/, always use yarn.",
    "As long as we use pnpm, always commit the lockfile.",
    "Forget the lockfile rule.",
    "Always keep logs for 30 days.",
    "We keep logs for 90 days now.",
    "Always start method names with `a_` and variable names with `v_`.",
    "From now on start method names with `b_`.",
    "npm 말고 항상 pnpm을 써.",
    "Scratch that.",
    "Fix the build.",
];

/// Fragments that reach the corners of the date, scope and word parsers.
const FRAGMENTS: &str = "until for the next from in on this end of rest after friday may 31 0 2w 13th 9999-12-31 1/2 \
    branch job folder src/ *.rs ** [ { ` ' ’ _ x_ _x - . , : ; $ 5% not and or stop instead to go İ ß 까지 부터 동안 12월 \
    말 99999999999999999999일 에서 로 안 도 대신 가 쪽 이번 주 \n";

fn history() -> impl Strategy<Value = Vec<Turn>> {
    let origin = prop_oneof![5 => Just(Origin::Typed), 1 => Just(Origin::Headless)];
    prop::collection::vec((select(&SENTENCES[..]), origin), 1..12).prop_map(|turns| {
        (0..)
            .zip(turns)
            .map(|(number, (text, origin))| Turn { origin, ..turn(number, text) })
            .collect()
    })
}

/// Hears the turns in the given order, with a command after each, and returns every change.
fn live(registry: &mut Registry, turns: &[Turn], commands: &[(u8, usize, usize)]) -> Vec<Change> {
    let mut changes = Vec::new();
    for (turn, &(command, first, second)) in turns.iter().zip(commands) {
        changes.extend(registry.hear(turn, &utc));
        let pick =
            |index: usize| registry.rules().iter().cycle().nth(index).map(|rule| rule.id.clone());
        let (Some(first), Some(second)) = (pick(first), pick(second)) else { continue };
        let replacement =
            NewRule { replaces: Some(first.clone()), ..NewRule::new(&turn.text, source(40)) };
        let result = match command {
            0 => registry.retire(&first, turn.at),
            1 | 2 => registry.restore(&first, turn.at),
            3 => registry.settle(&first, &second, Settlement::Replace, turn.at),
            4 => registry.add(replacement, &utc),
            _ => continue,
        };
        changes.extend(result.unwrap_or_default());
    }
    changes
}

fn commands() -> impl Strategy<Value = Vec<(u8, usize, usize)>> {
    prop::collection::vec((0..8_u8, 0..12_usize, 0..12_usize), 12)
}

fn by_id(rules: impl IntoIterator<Item = Rule>) -> BTreeMap<RuleId, Rule> {
    rules.into_iter().map(|rule| (rule.id.clone(), rule)).collect()
}

fn reaches(
    registry: &Registry,
    from: &Rule,
    relation: Relation,
    to: &RuleId,
    steps: usize,
) -> bool {
    let mut next = from.linked(relation).filter_map(|id| registry.get(id));
    steps > 0 && next.any(|rule| rule.id == *to || reaches(registry, rule, relation, to, steps - 1))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn learning_twice_changes_nothing(turns in history()) {
        let mut registry = Registry::default();
        for turn in &turns {
            registry.hear(turn, &utc);
        }
        let mut reloaded = Registry::new(registry.rules().to_vec());
        for turn in &turns {
            prop_assert_eq!(reloaded.hear(turn, &utc), []);
        }
    }

    #[test]
    fn lineage_has_no_cycles(turns in history().prop_shuffle(), commands in commands()) {
        let mut registry = Registry::default();
        live(&mut registry, &turns, &commands);
        for rule in registry.rules() {
            for relation in [Relation::Replaces, Relation::Excepts, Relation::DependsOn] {
                prop_assert!(!reaches(&registry, rule, relation, &rule.id, registry.rules().len()));
            }
        }
    }

    #[test]
    fn only_rules_in_force_are_delivered_and_within_the_budget(
        turns in history().prop_shuffle(),
        commands in commands(),
        now in (0..20_i64).prop_map(day),
        budget in 0..300_usize,
    ) {
        let mut registry = Registry::default();
        live(&mut registry, &turns, &commands);
        let recall = registry.recall(&Task { budget, ..Task::new(SENTENCES.concat(), Place::at(now)) });
        prop_assert!(recall.delivered.iter().all(|given| given.rule.status_at(now) == Status::Active));
        prop_assert_eq!(recall.delivered.len() + recall.withheld.len(), registry.rules().len());
        prop_assert!(estimate(&recall.text) <= budget);
    }

    #[test]
    fn saving_the_changes_saves_everything(turns in history().prop_shuffle(), commands in commands()) {
        let mut registry = Registry::default();
        let mut saved = BTreeMap::new();
        for change in live(&mut registry, &turns, &commands) {
            prop_assert_eq!(saved.insert(change.rule.id.clone(), change.rule), change.before);
        }
        prop_assert_eq!(saved, by_id(registry.rules().to_vec()));
    }

    #[test]
    fn any_text_can_be_read(
        pieces in prop::collection::vec((select(FRAGMENTS.split(' ').collect::<Vec<_>>()), select(&["", " ", " "][..])), 1..14),
    ) {
        let text: String = pieces.into_iter().flat_map(|(piece, gap)| [piece, gap]).collect();
        let mut registry = Registry::default();
        if let Ok(changes) = registry.add(NewRule::new(&text, source(0)), &utc) {
            let keys = lookup_keys(&text, &[]);
            prop_assert!(index_keys(&changes[0].rule).iter().any(|key| keys.contains(key)));
        }
        registry.hear(&turn(1, &text), &utc);
        registry.recall(&Task::new(&text, Place { paths: vec![text.clone()], ..Place::at(day(2)) }));
        if let Ok(end) = parse_date(&text, Edge::End, day(0), &utc) {
            prop_assert!(parse_date(&text, Edge::Start, day(0), &utc).is_ok_and(|start| start <= end));
        }
    }
}
