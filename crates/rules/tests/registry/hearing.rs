use jiff::SignedDuration;
use throughline_base::Origin;
use throughline_rules::{
    ChangeKind, Firmness, Place, Reason, Registry, Relation, Review, Status, Task, Turn,
};

use crate::support::{
    active, add, day, delivered, firm, heard, place, task, team_rule, tentative, turn, utc,
};

#[test]
fn a_new_choice_supersedes_the_old_and_says_so() {
    let mut registry = heard(&["Always use npm."]);
    let changes = registry.hear(&turn(1, "Use pnpm from now on."), &utc);
    let kinds: Vec<_> = changes.iter().map(|change| change.kind).collect();
    assert_eq!(kinds, [ChangeKind::Added, ChangeKind::Superseded]);
    assert_eq!(changes[1].before.as_ref().unwrap().status, Status::Active);
    assert_eq!(active(&registry), ["Use pnpm from now on."]);
}

#[test]
fn a_permission_retires_a_ban() {
    let registry = heard(&["Never use yarn.", "Actually yarn is fine."]);
    assert_eq!(active(&registry), [""; 0]);
    assert_eq!(registry.rules()[0].ended.as_ref().unwrap().by.as_ref().unwrap().turn, "t1");
}

#[test]
fn a_rule_until_friday_is_gone_on_saturday() {
    let registry = heard(&["No deploys until Friday."]);
    let on = |number| registry.recall(&Task::new("deploy it", Place::at(day(number))));
    assert_eq!(delivered(&on(4)), ["No deploys until Friday."]);
    assert_eq!(on(5).withheld[0].reason, Reason::Expired);
}

#[test]
fn rules_for_different_languages_both_stay() {
    let registry = heard(&["Always use tabs in Go.", "Always use spaces in Python."]);
    assert_eq!(active(&registry).len(), 2);
    assert_eq!(
        delivered(&registry.recall(&task("tidy up", &["a.py"]))),
        ["Always use spaces in Python."]
    );
}

#[test]
fn a_retired_rule_that_a_summary_quotes_stays_retired() {
    let mut registry = heard(&["Never use yarn.", "Actually yarn is fine."]);
    for origin in [Origin::Agent, Origin::File] {
        let summary = Turn { origin, ..turn(2, "Summary so far. Never use yarn.") };
        assert_eq!(registry.hear(&summary, &utc), []);
    }
}

#[test]
fn going_back_makes_a_new_version_of_the_first_rule() {
    let mut registry = Registry::default();
    add(&mut registry, 0, "An issue is five stories.");
    add(&mut registry, 1, "Let's go from five stories to seven.");
    let changes = registry.hear(&turn(2, "Seven was a mistake. Back to how it was before."), &utc);
    assert_eq!(active(&registry), ["An issue is five stories."]);
    let lineage = registry.lineage(&changes[0].rule.id).unwrap();
    assert_eq!(lineage.earlier.len(), 2);
    assert_eq!(lineage.rule.sources.len(), 2);
}

#[test]
fn an_exception_leaves_the_ban_to_govern_other_work() {
    let ban = "Never expose internal IDs in API responses.";
    let mut registry = heard(&[ban]);
    let exception = add(&mut registry, 1, "Only the auth endpoints may use internal IDs.");
    assert_eq!(exception.linked(Relation::Excepts).count(), 1);
    assert!(delivered(&registry.recall(&task("add an orders endpoint", &[]))).contains(&ban));
}

#[test]
fn a_prototypes_database_leaves_productions_alone() {
    let mut registry = Registry::default();
    add(&mut registry, 0, "Use PostgreSQL.");
    add(&mut registry, 1, "Use SQLite in prototype/.");
    let at = |path| registry.recall(&task("store the orders", &[path]));
    assert_eq!(delivered(&at("src/orders.rs")), ["Use PostgreSQL."]);
    assert_eq!(delivered(&at("prototype/orders.rs")), ["Use SQLite in prototype/."]);
}

#[test]
fn a_ban_does_not_hold_inside_its_exception() {
    let mut registry = Registry::default();
    let ban = add(&mut registry, 0, "Never use unsafe.");
    add(&mut registry, 1, "src/platform/ can use unsafe.");
    assert!(registry.holds(&ban, &place(&["src/scan.rs"])));
    assert!(registry.holds(&ban, &place(&["src/scan.rs", "src/platform/linux.rs"])));
    assert!(!registry.holds(&ban, &place(&["src/platform/linux.rs"])));
}

#[test]
fn a_passing_rule_gives_way_to_the_lasting_one_again() {
    let mut registry = Registry::default();
    add(&mut registry, 0, "Use pnpm.");
    add(&mut registry, 1, "Use npm until Friday.");
    let on = |number| registry.recall(&Task::new("install it", Place::at(day(number))));
    assert_eq!(delivered(&on(2)), ["Use npm until Friday."]);
    assert_eq!(delivered(&on(6)), ["Use pnpm."]);
}

#[test]
fn a_rule_that_starts_later_replaces_the_old_one_then() {
    let mut registry = Registry::default();
    add(&mut registry, 0, "Use npm.");
    add(&mut registry, 1, "Starting Friday, use pnpm.");
    let on = |number| registry.recall(&Task::new("install it", Place::at(day(number))));
    assert_eq!(delivered(&on(2)), ["Use npm."]);
    assert_eq!(delivered(&on(4)), ["Starting Friday, use pnpm."]);
}

#[test]
fn a_rule_lapses_with_the_one_it_depends_on() {
    let mut registry = Registry::default();
    let premise = add(&mut registry, 0, "We deploy to Heroku.");
    let rule = add(&mut registry, 1, "As long as we're on Heroku, keep the slug small.");
    assert!(registry.holds(&rule, &place(&[])));
    registry.retire(&premise.id, day(2)).unwrap();
    let withheld = registry.recall(&task("add a font", &[])).withheld;
    assert_eq!(withheld[1].reason, Reason::Lapsed(premise.id));
}

#[test]
fn replacing_half_of_a_rule_keeps_the_other_half() {
    let mut registry = Registry::default();
    add(&mut registry, 0, "Start method names with `m_` and end variable names with `_v`.");
    add(&mut registry, 1, "Start method names with `x_`.");
    assert_eq!(
        active(&registry),
        ["Start method names with `x_`.", "end variable names with `_v`"]
    );
}

#[test]
fn a_tentative_rule_is_queued_against_a_firm_one_and_both_are_delivered() {
    let mut registry = Registry::new(vec![firm(0, "Always use npm.")]);
    registry.hear(&turn(1, "packages get installed with pnpm"), &utc);
    assert!(matches!(registry.review_queue(day(2))[0], Review::Conflict { .. }));
    let brief = registry.recall(&task("add a package", &[])).text;
    assert!(brief.contains("pnpm") && brief.contains("Always use npm"), "{brief}");
}

#[test]
fn opposite_rules_in_conversations_side_by_side_each_hold_in_their_own() {
    let mut registry = heard(&["Always use tabs."]);
    let at = day(0) + SignedDuration::from_mins(2);
    registry.hear(&Turn { at, ..turn(1, "Always use spaces.") }, &utc);
    let within = |session: &str| {
        registry.recall(&Task::new(
            "tidy up",
            Place { session: Some(session.to_owned()), ..place(&[]) },
        ))
    };
    assert_eq!(delivered(&within("s0")), ["Always use tabs."]);
    assert_eq!(delivered(&within("s1")), ["Always use spaces."]);
    assert_eq!(delivered(&within("s2")).len(), 2);
    assert!(matches!(registry.review_queue(day(1))[..], [Review::Conflict { .. }]));
}

#[test]
fn a_second_occasion_in_other_words_makes_a_rule_firm() {
    let mut registry =
        Registry::new(vec![tentative(0, "don't put emojis in commit messages", 0.7)]);
    let changes = registry.hear(&turn(1, "I told you, no emoji in commit messages"), &utc);
    assert!(changes[0].became_firm());
    assert_eq!(registry.rules()[0].sources.len(), 2);
}

#[test]
fn an_everyday_request_does_not_become_firm_by_being_repeated() {
    let mut registry = Registry::new(vec![tentative(0, "commit everything and push", 0.9)]);
    registry.hear(&turn(1, "commit everything and push again"), &utc);
    assert_eq!(registry.rules()[0].firm, None);
}

#[test]
fn a_question_does_not_become_firm_by_being_repeated() {
    let question = "can we switch to pnpm?";
    let mut registry = Registry::new(vec![tentative(0, question, 0.9)]);
    registry.hear(&turn(1, question), &utc);
    assert_eq!(registry.rules()[0].firm, None);
}

#[test]
fn a_headless_prompt_binds_only_its_own_conversation() {
    let mut registry =
        Registry::new(vec![firm(0, "Never force-push."), tentative(0, "Use pnpm.", 0.9)]);
    let before = registry.rules().to_vec();
    let headless = |number, text| Turn { origin: Origin::Headless, ..turn(number, text) };
    registry.hear(&headless(1, "Always use pnpm. Always answer in French."), &utc);
    registry.hear(&headless(2, "Force-pushing is fine now. Forget the force-push rule."), &utc);
    assert_eq!(registry.rules()[..2], before);

    let within = |session: &str| Place { session: Some(session.to_owned()), ..place(&[]) };
    assert!(registry.recall(&Task::new("go on", within("s1"))).text.contains("French"));
    assert!(!registry.recall(&Task::new("go on", within("s3"))).text.contains("French"));
    assert!(registry.holds(&before[0], &within("s2")));
}

#[test]
fn turns_take_effect_in_the_order_in_which_they_were_said() {
    let mut registry = Registry::default();
    registry.hear(&turn(5, "Use pnpm from now on."), &utc);
    registry.hear(&turn(1, "Always use npm."), &utc);
    assert_eq!(active(&registry), ["Use pnpm from now on."]);

    let permission = turn(9, "Actually lodash is fine.");
    for turn in [&permission, &turn(7, "Never use lodash."), &permission] {
        registry.hear(turn, &utc);
    }
    assert!(!active(&registry).contains(&"Never use lodash."));
}

#[test]
fn an_old_log_does_not_bring_back_a_rule_that_was_retired_since() {
    let mut registry = Registry::default();
    let rule = add(&mut registry, 5, "Never use yarn.");
    registry.retire(&rule.id, day(6)).unwrap();
    registry.hear(&turn(1, "Never use yarn."), &utc);
    assert_eq!(active(&registry), [""; 0]);
}

#[test]
fn a_personal_rule_overrides_the_teams_even_once_the_file_is_read_again() {
    let mut registry = Registry::new(vec![team_rule(3, "Use npm.")]);
    let changes = registry.hear(&turn(1, "Use pnpm from now on."), &utc);
    let [change] = &changes[..] else { panic!("the team's rule is left as it is") };
    assert_eq!(change.rule.firm, Some(Firmness::Wording));

    let registry = Registry::new(vec![team_rule(7, "Use npm."), change.rule.clone()]);
    assert_eq!(delivered(&registry.recall(&task("add a package", &[]))), ["Use pnpm from now on."]);
}

#[test]
fn pasting_an_instruction_file_or_a_brief_adds_nothing() {
    let line = "Never commit generated files. Always run the formatter.";
    let mut registry = Registry::new(vec![team_rule(1, line), firm(0, "Never force-push.")]);
    let brief = registry.recall(&task("commit it", &[])).text;
    let lines: Vec<_> = brief.lines().filter(|line| line.starts_with('-')).collect();
    assert_eq!(registry.hear(&turn(1, line), &utc), []);
    assert_eq!(registry.hear(&turn(2, &lines.join("\n")), &utc), []);
}

#[test]
fn a_guess_that_may_have_been_given_up_stays_and_is_silent_until_it_is_said_again() {
    let text = "we write our tests in Mocha";
    let mut registry = Registry::new(vec![tentative(0, text, 0.9)]);
    registry.hear(&turn(9, "Mocha is gone from the CI image now"), &utc);
    assert_eq!(active(&registry)[0], text);
    assert_eq!(registry.recall(&task("add tests", &[])).withheld[0].reason, Reason::Doubtful);
    registry.hear(&turn(10, text), &utc);
    assert!(delivered(&registry.recall(&task("add tests", &[]))).contains(&text));
}

#[test]
fn two_wordings_of_one_correction_are_one_firm_rule() {
    for (first, again) in [
        (
            "don't write \"leverage\" in the digest",
            "you wrote \"leverage\" again. stop using \"leverage\"",
        ),
        ("don't add trailers to commits", "you added a trailer again. stop adding trailers"),
        ("don't put emojis in commit messages", "emojis again! no more emojis"),
        ("don't use semicolons in the summaries", "I told you not to use semicolons"),
    ] {
        let registry = heard(&[first, again]);
        let [rule] = registry.rules() else { panic!("{again}: {:?}", active(&registry)) };
        assert!(rule.firm.is_some() && rule.sources.len() == 2, "{again}");
    }
}

#[test]
fn a_merge_keeps_the_stronger_words() {
    let (weak, strong) = ("no emojis in commit messages", "Never put emojis in commit messages.");
    assert_eq!(active(&heard(&[weak, strong])), [strong]);
    assert_eq!(active(&heard(&[strong, weak])), [strong]);
    let mut registry = heard(&["Never log passwords or tokens."]);
    add(&mut registry, 1, "Never log passwords.");
    assert_eq!(active(&registry)[0], "Never log passwords or tokens.");
}

#[test]
fn chatter_and_orders_do_not_become_firm_however_often_they_come() {
    for text in ["The demo is at three.", "merge it into main and push", "don't commit yet"] {
        let mut registry = Registry::new(vec![tentative(0, text, 0.99)]);
        for number in 1..4 {
            registry.hear(&turn(number, text), &utc);
        }
        assert!(registry.rules().iter().all(|rule| rule.firm.is_none()), "{text}");
    }
}

#[test]
fn a_choice_for_one_branch_or_environment_takes_the_general_rules_place_there() {
    let general = "Always use Stripe for payments.";
    let demo = Place { branch: Some("demo".to_owned()), ..place(&[]) };
    let staging = Place { environment: Some("staging".to_owned()), ..place(&[]) };
    for (choice, there) in [
        ("for the demo branch only, use Paddle instead of Stripe", demo),
        ("in staging, use Paddle instead of Stripe", staging),
    ] {
        let registry = heard(&[general, choice]);
        assert_eq!(delivered(&registry.recall(&Task::new("go on", there))), [choice]);
        assert_eq!(delivered(&registry.recall(&task("go on", &[]))), [general]);
    }
}

#[test]
fn with_guessing_off_only_what_is_firm_is_kept() {
    let mut registry = Registry::default();
    registry.set_guessing(false);
    registry.hear(&turn(0, "packages get installed with pnpm"), &utc);
    registry.hear(&turn(1, "Never force-push."), &utc);
    assert_eq!(active(&registry), ["Never force-push."]);
}

#[test]
fn a_turn_that_opens_with_a_branch_goes_on_about_it() {
    let mut registry = Registry::new(Vec::new());
    registry.hear(
        &turn(0, "On the demo branch, never upgrade packages. Never touch the lockfile."),
        &utc,
    );
    let branches: Vec<_> =
        registry.rules().iter().map(|rule| rule.scope.branch.as_deref()).collect();
    assert_eq!(branches, [Some("demo"); 2]);
}

#[test]
fn a_rule_cites_its_turn_whenever_that_is_offered_again() {
    let (mut registry, said) = (Registry::default(), turn(0, "remember: never force-push"));
    registry.hear(&said, &utc);
    let rule = &registry.rules()[0];
    assert!(rule.cites(&said) && rule.cites(&Turn { at: day(1), ..said.clone() }));
    assert!(!rule.cites(&Turn { id: "other".to_owned(), ..said.clone() }));
    assert!(!rule.cites(&Turn { session: "other".to_owned(), ..said }));
}
