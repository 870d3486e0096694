use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use throughline_base::Origin;
use throughline_base::tokens::estimate;
use throughline_rules::{
    Act, Change, Details, Edge, Force, Judgement, Link, NewRule, Place, Reader, Registry, Relation,
    Rule, RuleId, Scope, Settlement, Status, Task, Turn, index_keys, lookup_keys, parse_date,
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

fn act(kind: u8, rule: RuleId) -> Act {
    let linked = |relation| vec![Link { relation, rule: rule.clone() }];
    let in_web = Some(Scope { paths: vec!["web/**".to_owned()], ..Scope::default() });
    let narrow = Details { scope: in_web, ..Details::default() };
    match kind {
        0 => Act::State { details: Details::default(), links: Vec::new() },
        1 => Act::State { details: Details::default(), links: linked(Relation::Replaces) },
        2 => Act::State { details: narrow, links: linked(Relation::Excepts) },
        3 => Act::State { details: Details::default(), links: linked(Relation::DependsOn) },
        4 => Act::Amend { rule, details: narrow },
        5 => Act::Amend { rule, details: Details { for_this_task: true, ..Details::default() } },
        6 => Act::Restate { rule },
        7 => Act::End { rule },
        8 => Act::Revive { rule },
        _ => Act::Dismiss { rule },
    }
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
    fn no_judgement_lifts_a_check_or_touches_what_the_user_set(
        turns in history(),
        by_hand in prop::collection::vec(0..12_usize, 0..3),
        acts in prop::collection::vec((0..10_u8, 0..12_usize, 0..12_usize), 1..10),
    ) {
        let mut registry = Registry::default();
        for turn in &turns {
            registry.hear(turn, &utc);
        }
        let pick = |registry: &Registry, index| registry.rules().iter().cycle().nth(index).map(|rule| rule.id.clone());
        for id in by_hand.into_iter().filter_map(|index| pick(&registry, index)).collect::<Vec<_>>() {
            _ = registry.confirm(&id, throughline_rules::Firmness::User);
        }
        let places = ["web/a.js", "src/a.js"].map(|path| Place { paths: vec![path.to_owned()], ..Place::at(day(30)) });
        let start = Registry::new(registry.rules().to_vec());
        for (kind, rule, turn) in acts {
            let Some(rule) = pick(&registry, rule) else { continue };
            let turn = &turns[turn % turns.len()];
            let judgement = Judgement { reader: Reader::Judge, quote: turn.text.clone(), act: act(kind, rule) };
            let before = registry.rules().to_vec();
            if registry.apply(&judgement, turn, &utc).is_err() {
                prop_assert_eq!(registry.rules(), before);
            }
        }
        for (old, place) in start.rules().iter().flat_map(|rule| places.iter().map(move |place| (rule, place))) {
            if old.firm.is_some() && start.force(old, place) == Force::Binds {
                let least = if old.is_protected() { Force::Binds } else { Force::Asks };
                let force = registry.force(registry.get(&old.id).unwrap(), place);
                prop_assert!(force >= least, "{} is {force:?}", old.text);
            }
        }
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
