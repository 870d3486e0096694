use throughline_runs::ledger::EffectState::{Done, NotDone, Unknown};
use throughline_runs::ledger::{Claim, Effect, EffectFilter, Lapsed, Ledger, SettledBy};

use crate::site::{Site, intent, job, race, result};

crate::on_both_ledgers!(
    an_effect_is_granted_once,
    a_key_belongs_to_its_slot_or_else_to_the_project,
    one_of_many_simultaneous_claims_is_granted,
    an_abandoned_effect_is_unknown_until_settled,
    a_verdict_on_an_earlier_attempt_is_ignored,
);

fn is_granted(ledger: &Ledger, intent: &Effect) -> bool {
    matches!(ledger.claim_effect(intent).unwrap(), Claim::Granted)
}

fn an_effect_is_granted_once(site: &Site) {
    let (runner, other, first) = (site.runner(), site.runner(), intent("pay", None));
    assert!(is_granted(&runner, &first));
    assert!(is_granted(&runner, &first), "the same attempt may ask again");
    assert!(matches!(runner.claim_effect(&intent("pay", None)).unwrap(), Claim::UnderWay(_)));

    for _ in 0..2 {
        runner.finish_effect(&result(&first, Done)).unwrap();
    }
    let Claim::Done(done) = other.claim_effect(&intent("pay", None)).unwrap() else { panic!() };
    assert_eq!(done, result(&first, Done));
}

fn a_key_belongs_to_its_slot_or_else_to_the_project(site: &Site) {
    let runner = site.runner();
    let of_other_job =
        |slot| Effect { job: Some("other".parse().unwrap()), ..intent("publish", slot) };
    for slot in [Some("monday"), Some("tuesday"), None] {
        assert!(is_granted(&runner, &intent("publish", slot)));
        assert!(!is_granted(&runner, &intent("publish", slot)));
    }
    assert!(is_granted(&runner, &of_other_job(Some("monday"))));
    assert!(!is_granted(&runner, &of_other_job(None)));
}

fn one_of_many_simultaneous_claims_is_granted(site: &Site) {
    assert_eq!(race(12, site, |runner| is_granted(runner, &intent("pay", None))), 1);
}

fn an_abandoned_effect_is_unknown_until_settled(site: &Site) {
    let (runner, other, first) = (site.runner(), site.runner(), intent("pay", None));
    assert!(is_granted(&runner, &first));
    runner.release();
    assert!(runner.finish_effect(&result(&first, Done)).unwrap_err().is::<Lapsed>());
    assert!(runner.claim_effect(&intent("late", None)).unwrap_err().is::<Lapsed>());
    assert!(!is_granted(&other, &intent("pay", None)));

    let filter = EffectFilter { state: Some(Unknown), ..Default::default() };
    let unknown = other.effects(&filter, 10).unwrap();
    assert_eq!(other.history(&job(), None).unwrap().effects, unknown);
    assert!(site.reader().settle_effect(&unknown[0], NotDone, SettledBy::Person).unwrap());
    assert!(is_granted(&other, &intent("pay", None)));
}

fn a_verdict_on_an_earlier_attempt_is_ignored(site: &Site) {
    let (runner, first, second) = (site.runner(), intent("pay", None), intent("pay", None));
    for attempt in [&first, &second] {
        assert!(is_granted(&runner, attempt));
        runner.finish_effect(&result(attempt, Unknown)).unwrap();
        let accepted =
            runner.settle_effect(&result(&first, Unknown), NotDone, SettledBy::Verify).unwrap();
        assert_eq!(accepted, attempt == &first);
    }
    assert!(matches!(runner.claim_effect(&intent("pay", None)).unwrap(), Claim::Unknown(_)));
}
