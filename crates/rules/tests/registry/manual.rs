use throughline_rules::{
    ChangeKind, Edit, Firmness, NewRule, Registry, Review, RuleError, Settlement, Status,
};

use crate::support::{
    active, add, add_with, day, delivered, source, task, team_rule, tentative, turn, utc,
};

#[test]
fn flags_take_the_place_of_what_the_wording_says() {
    let mut registry = Registry::default();
    let changes = add_with(&mut registry, 0, "In src/, no panics until Friday.", |new| {
        new.scope.paths = vec!["lib/**".to_owned()];
        new.expires = Some(day(9));
    });
    assert_eq!(changes[0].rule.scope.paths, ["lib/**"]);
    assert_eq!(changes[0].rule.expires, Some(day(9)));
}

#[test]
fn bad_rules_are_refused_and_change_nothing() {
    let mut registry = Registry::default();
    let mut refusal = |new| registry.add(new, &utc).unwrap_err();
    assert_eq!(refusal(NewRule::new(" \n", source(0))), RuleError::Empty);
    assert_eq!(refusal(NewRule::new("가".repeat(2_001), source(0))), RuleError::TooLong(2_001));
    assert_eq!(
        refusal(NewRule { expires: Some(day(-1)), ..NewRule::new("Be brief.", source(0)) }),
        RuleError::NeverHolds
    );
    assert_eq!(registry.rules(), []);
}

#[test]
fn a_replacement_takes_the_scope_of_what_it_replaces() {
    let mut registry = Registry::default();
    let old = add(&mut registry, 0, "In docs/, be formal.");
    let changes = add_with(&mut registry, 1, "Write as you speak.", |new| {
        new.replaces = Some(old.id.clone());
    });
    assert_eq!(changes[0].rule.scope, old.scope);
    assert_eq!(registry.lineage(&old.id).unwrap().later, [&changes[0].rule]);
    assert_eq!(active(&registry), ["Write as you speak."]);
}

#[test]
fn a_restored_rule_is_in_conflict_with_its_successor_until_that_is_settled() {
    let mut registry = Registry::default();
    let (npm, pnpm) = (add(&mut registry, 0, "Use npm."), add(&mut registry, 1, "Use pnpm."));
    assert_eq!(registry.restore(&npm.id, day(2)).unwrap()[0].kind, ChangeKind::Restored);
    assert!(matches!(registry.review_queue(day(2))[..], [Review::Conflict { .. }]));

    registry.settle(&npm.id, &pnpm.id, Settlement::Replace, day(3)).unwrap();
    assert_eq!(active(&registry), ["Use npm."]);
    assert_eq!(registry.review_queue(day(3)), []);
}

#[test]
fn restoring_an_expired_rule_removes_its_end() {
    let mut registry = Registry::default();
    let rule = add(&mut registry, 0, "No deploys until Friday.");
    let changes = registry.restore(&rule.id, day(9)).unwrap();
    assert_eq!(changes[0].rule.status_at(day(99)), Status::Active);
}

#[test]
fn dismissing_a_guess_brings_back_what_it_replaced() {
    let mut registry = Registry::new(vec![tentative(0, "packages get installed with npm", 0.8)]);
    let changes = registry.hear(&turn(1, "packages get installed with pnpm"), &utc);
    assert_eq!(active(&registry), ["packages get installed with pnpm"]);
    registry.retire(&changes[0].rule.id, day(2)).unwrap();
    assert_eq!(active(&registry), ["packages get installed with npm"]);
}

#[test]
fn the_higher_priority_wins_over_the_newer() {
    let mut registry = Registry::default();
    add_with(&mut registry, 0, "Use npm.", |new| new.priority = 1);
    add(&mut registry, 1, "Use pnpm.");
    assert_eq!(delivered(&registry.recall(&task("add a package", &[]))), ["Use npm."]);
}

#[test]
fn the_likeliest_guess_is_reviewed_first_and_leaves_the_queue_once_confirmed() {
    let rules = vec![tentative(0, "Money is cents.", 0.9), tentative(1, "The logo is big.", 0.4)];
    let mut registry = Registry::new(rules.clone());
    assert_eq!(
        registry.review_queue(day(2)),
        [Review::Tentative(&rules[0]), Review::Tentative(&rules[1])]
    );
    assert!(registry.confirm(&rules[0].id, Firmness::User).unwrap()[0].became_firm());
    assert_eq!(registry.review_queue(day(2)), [Review::Tentative(&rules[1])]);
}

#[test]
fn an_edited_rule_is_compared_by_its_new_words() {
    let mut registry = Registry::default();
    let rule = add(&mut registry, 0, "Be brief.");
    registry.edit(&rule.id, Edit { text: Some("Use npm.".to_owned()), ..Edit::default() }).unwrap();
    add(&mut registry, 1, "Use pnpm.");
    assert_eq!(active(&registry), ["Use pnpm."]);
}

#[test]
fn rules_cannot_depend_on_each_other() {
    let mut registry = Registry::default();
    let (one, other) = (add(&mut registry, 0, "Be brief."), add(&mut registry, 1, "Sign commits."));
    let on = |premise| Edit { depends_on: Some(premise), ..Edit::default() };
    registry.edit(&one.id, on(other.id.clone())).unwrap();
    assert_eq!(registry.edit(&other.id, on(one.id)), Err(RuleError::Cycle(other.id)));
}

#[test]
fn a_teams_rule_is_changed_only_in_its_file() {
    let rule = team_rule(1, "Use npm.");
    let mut registry = Registry::new(vec![rule.clone()]);
    let error = registry.retire(&rule.id, day(30)).unwrap_err();
    assert_eq!(error, RuleError::InFile { id: rule.id, path: "AGENTS.md".to_owned() });
}
