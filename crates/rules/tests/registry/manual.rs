use throughline_rules::{
    ChangeKind, Edit, Firmness, NewRule, Place, Registry, Review, Rule, RuleError, Settlement,
    Status,
};

use crate::support::{
    active, add, add_with, day, delivered, firm, place, source, task, team_rule, tentative, turn,
    utc,
};

fn reword(registry: &mut Registry, rule: &Rule, number: i64, text: &str) -> Rule {
    let edit = Edit { text: Some(text.to_owned()), ..Edit::default() };
    let changes = registry.edit(&rule.id, edit, &Place::at(day(number)), &utc);
    changes.expect("the words are valid").remove(0).rule
}

#[test]
fn rewording_a_rule_reads_its_scope_and_dates_again() {
    let mut registry = Registry::default();
    let rule = add(&mut registry, 0, "In scripts/, no deploys until Friday.");
    assert_eq!(
        reword(&mut registry, &rule, 9, "In scripts/, no releases until Friday.").expires,
        rule.expires
    );
    let text = "In tools/, no releases until 1 April.";
    let (moved, fresh) = (reword(&mut registry, &rule, 9, text), firm(9, text));
    assert_eq!((moved.scope, moved.expires), (fresh.scope, fresh.expires));
    let plain = reword(&mut registry, &rule, 9, "No releases.");
    assert_eq!((plain.scope.to_string().as_str(), plain.expires), ("project", None));
}

#[test]
fn rewording_a_rule_keeps_what_flags_set() {
    let mut registry = Registry::default();
    let changes = add_with(&mut registry, 0, "No panics.", |new| {
        new.scope.paths = vec!["lib/**".to_owned()];
        new.expires = Some(day(9));
    });
    let rule = reword(&mut registry, &changes[0].rule, 1, "No unwraps.");
    assert_eq!((rule.scope, rule.expires), (changes[0].rule.scope.clone(), Some(day(9))));
}

#[test]
fn rewording_a_rule_raises_and_closes_conflicts() {
    let mut registry = Registry::default();
    let rule = add(&mut registry, 0, "Be brief.");
    add(&mut registry, 1, "Use pnpm.");
    reword(&mut registry, &rule, 2, "Use npm.");
    assert!(matches!(registry.review_queue(day(3))[..], [Review::Conflict { .. }]));
    reword(&mut registry, &rule, 3, "Be terse.");
    assert_eq!(registry.review_queue(day(4)), []);
}

#[test]
fn an_upgrade_leaves_firm_only_what_still_qualifies() {
    let reread = |firmness, text: &str, turn| {
        Rule { firm: Some(firmness), is_current: false, ..firm(0, text) }.reread(turn).firm
    };
    let (ban, limit) = ("Never force-push.", "Do not touch anything else.");
    assert_eq!(reread(Firmness::Wording, ban, None), Some(Firmness::Wording));
    assert_eq!(reread(Firmness::Wording, limit, None), None);
    assert_eq!(reread(Firmness::Repeated, "merge into main and push", None), None);
    assert_eq!(
        reread(Firmness::Wording, ban, Some("Translate this into French:\n\nNever force-push.")),
        None
    );
    assert_eq!(reread(Firmness::User, limit, None), Some(Firmness::User));
    assert_eq!(
        reread(Firmness::Wording, limit, Some("words since edited")),
        Some(Firmness::Wording)
    );
}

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
    reword(&mut registry, &rule, 0, "Use npm.");
    add(&mut registry, 1, "Use pnpm.");
    assert_eq!(active(&registry), ["Use pnpm."]);
}

#[test]
fn rules_cannot_depend_on_each_other() {
    let mut registry = Registry::default();
    let (one, other) = (add(&mut registry, 0, "Be brief."), add(&mut registry, 1, "Sign commits."));
    let on = |premise| Edit { depends_on: Some(premise), ..Edit::default() };
    registry.edit(&one.id, on(other.id.clone()), &place(&[]), &utc).unwrap();
    assert_eq!(
        registry.edit(&other.id, on(one.id), &place(&[]), &utc),
        Err(RuleError::Cycle(other.id))
    );
}

#[test]
fn a_teams_rule_is_changed_only_in_its_file() {
    let rule = team_rule(1, "Use npm.");
    let mut registry = Registry::new(vec![rule.clone()]);
    let error = registry.retire(&rule.id, day(30)).unwrap_err();
    assert_eq!(error, RuleError::InFile { id: rule.id, path: "AGENTS.md".to_owned() });
}
