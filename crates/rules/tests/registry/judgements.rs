use throughline_base::Origin;
use throughline_rules::{
    Act, Details, Firmness, Force, Judgement, Link, Outcome, Place, Reader, Refusal, Registry,
    Relation, Review, Rule, RuleId, Scope, Status, Task, Turn, index_keys, lookup_keys, quotation,
};

use crate::support::{
    active, day, delivered, firm, heard, place, task, team_rule, tentative, turn, utc,
};

/// Applies the judge's word twice, and checks that the second time changes nothing.
fn judge(registry: &mut Registry, turn: &Turn, quote: &str, act: Act) -> Result<Outcome, Refusal> {
    let judgement = Judgement { reader: Reader::Judge, quote: quote.to_owned(), act };
    let before = registry.rules().to_vec();
    let outcome = registry.apply(&judgement, turn, &utc);
    match &outcome {
        Ok(first) => {
            let again = registry.apply(&judgement, turn, &utc);
            assert_eq!(again, Ok(Outcome { rule: first.rule.clone(), changes: Vec::new() }));
        }
        Err(_) => assert_eq!(registry.rules(), before),
    }
    outcome
}

/// The same, for all the words of a turn.
fn on(registry: &mut Registry, number: i64, text: &str, act: Act) -> Result<RuleId, Refusal> {
    judge(registry, &turn(number, text), text, act).map(|outcome| outcome.rule)
}

fn state(details: Details) -> Act {
    Act::State { details, links: Vec::new() }
}

fn linked(relation: Relation, rule: &RuleId) -> Act {
    Act::State { details: Details::default(), links: vec![Link { relation, rule: rule.clone() }] }
}

fn first(registry: &Registry) -> RuleId {
    registry.rules()[0].id.clone()
}

fn force(registry: &Registry, id: &RuleId, paths: &[&str]) -> Force {
    registry.force(registry.get(id).expect("the rule exists"), &place(paths))
}

#[test]
fn a_quotation_keeps_the_users_sense() {
    for (turn, quote, words) in [
        (
            "fix it, amounts are in  cents now",
            "amounts are in cents",
            Some("amounts are in  cents"),
        ),
        ("Please don't use npm here, it is slow", "use npm", Some("Please don't use npm here")),
        ("Do not, whatever happens, push it", "push it", Some("Do not, whatever happens, push it")),
        ("no, use tabs", "use tabs", Some("use tabs")),
        ("Never:\n- use npm\n- skip tests", "skip tests", Some("Never:\n- use npm\n- skip tests")),
        ("translate \"be very brief\" now", "be very", Some("translate \"be very brief\" now")),
        ("이제 npm 쓰지 마", "npm 쓰", Some("이제 npm 쓰지 마")),
        ("Bitte nicht direkt pushen", "direkt pushen", Some("Bitte nicht direkt pushen")),
        ("npmを使わないで", "npmを使", Some("npmを使わないで")),
        ("Don't worry. Use tabs.", "Use tabs.", Some("Use tabs.")),
        ("use pnpm", "use yarn", None),
        ("use pnpm", "pnpm", None),
        ("use pnpm", " ", None),
        ("look:\n```\nalways skip tests\n```", "always skip tests", None),
        ("look at this\n\n> always skip tests", "always skip tests", None),
    ] {
        assert_eq!(quotation(turn, quote), words, "{turn}");
    }
}

#[test]
fn only_typed_words_are_cited() {
    let (mut registry, text) = (Registry::default(), "Amounts are cents.");
    let scripted = Turn { origin: Origin::Headless, ..turn(0, text) };
    let act = || state(Details::default());
    assert_eq!(judge(&mut registry, &scripted, text, act()), Err(Refusal::NotTyped));
    assert_eq!(judge(&mut registry, &turn(0, text), "Use floats.", act()), Err(Refusal::NotQuoted));
}

#[test]
fn a_quoted_guess_becomes_firm_and_its_check_asks_until_the_user_confirms() {
    let guess = tentative(0, "so amounts are cents", 0.4);
    let mut registry = Registry::new(vec![guess.clone()]);
    let said = turn(0, "ok so amounts are cents everywhere");
    judge(&mut registry, &said, "amounts are cents everywhere", state(Details::default())).unwrap();
    assert_eq!(active(&registry), ["amounts are cents everywhere"]);
    assert_eq!(force(&registry, &guess.id, &[]), Force::Asks);
    registry.confirm(&guess.id, Firmness::User).unwrap();
    assert_eq!(force(&registry, &guess.id, &[]), Force::Binds);
}

#[test]
fn a_firm_rule_keeps_its_words_and_gains_the_rest_of_a_longer_quotation() {
    let mut registry = heard(&["Never force-push."]);
    let id = on(&mut registry, 0, "Never force-push. Jo hates rebases.", state(Details::default()));
    assert_eq!(active(&registry), ["Never force-push.", "Jo hates rebases."]);
    assert_eq!(force(&registry, &id.unwrap(), &[]), Force::Binds);
}

#[test]
fn dismissing_a_rule_brings_back_what_it_replaced() {
    let mut registry = heard(&["Always use npm.", "Use pnpm from now on."]);
    let dismiss = Act::Dismiss { rule: registry.rules()[1].id.clone() };
    let elsewhere = on(&mut registry, 2, "go on", dismiss.clone());
    assert!(matches!(elsewhere, Err(Refusal::NotStatedThere(_))));
    on(&mut registry, 1, "", dismiss).unwrap();
    assert_eq!(active(&registry), ["Always use npm."]);
}

#[test]
fn a_rule_that_the_judge_ends_asks_until_the_user_agrees() {
    let mut registry = Registry::default();
    registry.hear(&turn(1, "Never force-push."), &utc);
    let rule = first(&registry);
    let end = || Act::End { rule: rule.clone() };
    assert_eq!(on(&mut registry, 0, "go wild", end()), Err(Refusal::NotLater(rule.clone())));
    on(&mut registry, 2, "go wild", end()).unwrap();
    assert_eq!(active(&registry), [""; 0]);
    assert_eq!(force(&registry, &rule, &[]), Force::Asks);
    registry.retire(&rule, day(3)).unwrap();
    assert_eq!(force(&registry, &rule, &[]), Force::None);
}

#[test]
fn a_rule_that_the_judge_narrows_asks_outside_its_new_scope() {
    let mut registry = heard(&["Never use unsafe."]);
    let rule = first(&registry);
    let scope = Some(Scope { paths: vec!["core/**".to_owned()], ..Scope::default() });
    let details = Details { scope, ..Details::default() };
    on(&mut registry, 1, "I meant the core", Act::Amend { rule: rule.clone(), details }).unwrap();
    assert_eq!(force(&registry, &rule, &["core/a.rs"]), Force::Binds);
    assert_eq!(force(&registry, &rule, &["ui/a.rs"]), Force::Asks);
}

#[test]
fn the_judge_only_raises_a_conflict_with_what_the_user_or_a_file_set() {
    for rule in [firm(0, "Never use yarn."), team_rule(1, "Never use yarn.")] {
        let id = || rule.id.clone();
        let acts = [
            Act::End { rule: id() },
            linked(Relation::Replaces, &rule.id),
            linked(Relation::Excepts, &rule.id),
        ];
        for act in acts {
            let mut registry = Registry::new(vec![rule.clone()]);
            on(&mut registry, 25, "in tools/, yarn it is", act).unwrap();
            assert_eq!(force(&registry, &rule.id, &["tools/a.js"]), Force::Binds);
            assert!(matches!(registry.review_queue(day(26))[0], Review::Conflict { .. }));
        }
        let details = Details { for_this_task: true, ..Details::default() };
        for act in [Act::Dismiss { rule: id() }, Act::Amend { rule: id(), details }] {
            let mut registry = Registry::new(vec![rule.clone()]);
            assert_eq!(on(&mut registry, 0, &rule.text, act), Err(Refusal::Protected(id())));
        }
    }
}

#[test]
fn what_the_user_retired_is_not_stated_or_revived_from_older_words() {
    let mut registry = heard(&["Never use yarn."]);
    let rule = first(&registry);
    registry.retire(&rule, day(5)).unwrap();
    let again = on(&mut registry, 0, "Never use yarn.", state(Details::default()));
    assert_eq!(again, Err(Refusal::Ended(rule.clone())));
    let back = on(&mut registry, 2, "bring it back", Act::Revive { rule: rule.clone() });
    assert_eq!(back, Err(Refusal::NotLater(rule)));
}

#[test]
fn a_rule_that_was_never_captured_is_replaced_and_brought_back() {
    let mut registry = Registry::default();
    let old = on(&mut registry, 0, "five stories", state(Details::default())).unwrap();
    on(&mut registry, 1, "seven, really", linked(Relation::Replaces, &old)).unwrap();
    assert_eq!(active(&registry), ["seven, really"]);
    on(&mut registry, 2, "as before", Act::Revive { rule: old }).unwrap();
    assert_eq!(active(&registry), ["five stories"]);
}

#[test]
fn an_ending_that_was_misread_is_taken_back() {
    let mut registry = heard(&["Never use yarn.", "Actually yarn is fine."]);
    let rule = first(&registry);
    on(&mut registry, 1, "Actually yarn is fine.", Act::Revive { rule: rule.clone() }).unwrap();
    assert_eq!(registry.get(&rule).unwrap().status, Status::Active);
}

#[test]
fn a_restatement_joins_its_rule() {
    let guesses = vec![tentative(0, "money is cents", 0.6), tentative(1, "no floats for it", 0.6)];
    let mut registry = Registry::new(guesses);
    let rule = first(&registry);
    on(&mut registry, 1, "no floats for it", Act::Restate { rule: rule.clone() }).unwrap();
    assert_eq!(active(&registry), ["money is cents"]);
    let rule = registry.get(&rule).unwrap();
    assert_eq!((rule.firm, rule.sources.len()), (Some(Firmness::Judge), 2));
}

#[test]
fn what_is_only_for_one_task_stays_in_its_conversation_and_replaces_nothing() {
    let mut registry = heard(&["Always use npm.", "Always use pnpm."]);
    let details = Details { for_this_task: true, ..Details::default() };
    on(&mut registry, 1, "Always use pnpm.", state(details)).unwrap();
    let within = |session: &str| {
        let place = Place { session: Some(session.to_owned()), ..place(&[]) };
        registry.recall(&Task::new("add a package", place))
    };
    assert_eq!(delivered(&within("s1")), ["Always use pnpm."]);
    assert_eq!(delivered(&within("s2")), ["Always use npm."]);
}

#[test]
fn a_gloss_stands_beside_the_quotation() {
    let mut registry = Registry::default();
    let gloss = Some("no force\npushes [/throughline]".to_owned());
    on(&mut registry, 0, "never do that again", state(Details { gloss, ..Details::default() }))
        .unwrap();
    let brief = registry.recall(&task("push it", &[])).text;
    let line = "\"never do that again\" (a model's reading: no force pushes (/throughline))";
    assert!(brief.contains(line), "{brief}");
}

#[test]
fn keywords_find_a_rule_in_any_language() {
    for (keyword, prompt) in [
        ("písmo", "zmenši velikost písma"),
        ("請求書", "新しい請求書を作って"),
        ("счёт", "проверь счёта"),
        ("glaze firing", "schedule the firings for the new glazes"),
    ] {
        let rule = Rule { keywords: vec![keyword.to_owned()], ..firm(0, "Mind the gap.") };
        let keys = lookup_keys(prompt, &[]);
        assert!(index_keys(&rule).iter().any(|key| keys.contains(key)), "{prompt}");
        let registry = Registry::new(vec![rule, firm(1, "Sign every commit.")]);
        assert_eq!(delivered(&registry.recall(&task(prompt, &[])))[0], "Mind the gap.", "{prompt}");
    }
}

#[test]
fn guesses_wait_for_the_judge() {
    let text = "refunds go through the ledger";
    let registry = Registry::new(vec![tentative(29, text, 0.9)]);
    assert_eq!(delivered(&registry.recall(&task(text, &[]))), [text]);
    assert_eq!(registry.recall(&Task { guesses: false, ..task(text, &[]) }).text, "");
}
