use throughline_runs::ledger::EffectState::{Done, NotDone, Unknown};
use throughline_runs::ledger::Outcome::{Failed, Interrupted, Succeeded};
use throughline_runs::ledger::{Imported, ProjectRecords};

use crate::site::{Site, finish, intent, is_granted, new_run, note, result};

crate::on_both_ledgers!(
    an_export_is_imported_whole_and_only_once,
    a_merge_keeps_the_more_cautious_state_of_an_effect,
    a_project_is_absorbed_only_when_idle,
    job_rules_are_saved_and_replaced,
);

fn an_export_is_imported_whole_and_only_once(site: &Site) {
    let source = Site::local();
    source.complete(&new_run(None), Failed);
    let (runner, new, effect) =
        (source.runner(), new_run(Some("monday")), intent("pay", Some("monday")));
    assert!(is_granted(&runner, &new));
    runner.add_checkpoint(&new, 1, &note("halfway")).unwrap();
    runner.claim_effect(&effect).unwrap();

    let target = site.runner();
    target.import(&runner.export().unwrap()).unwrap();
    assert_eq!(site.outcomes(), [Interrupted, Failed]);
    assert_eq!(target.export().unwrap().effects[0].state, Unknown);

    runner.finish_effect(&result(&effect, Done)).unwrap();
    finish(&runner, &new, Succeeded).unwrap();
    let records = runner.export().unwrap();
    assert_eq!(target.import(&records).unwrap(), Imported { runs: 1, effects: 1 });
    assert!(!is_granted(&target, &new_run(Some("monday"))));

    let fresh = target.for_project(&format!("{}-fresh", site.project));
    let reread: ProjectRecords =
        serde_json::from_str(&serde_json::to_string(&records).unwrap()).unwrap();
    assert_eq!(fresh.import(&reread).unwrap(), Imported { runs: 2, effects: 1 });
    assert_eq!(fresh.import(&reread).unwrap(), Imported::default());
    assert_eq!(fresh.export().unwrap(), records);
}

fn a_merge_keeps_the_more_cautious_state_of_an_effect(site: &Site) {
    let ledger = site.reader();
    for (incoming, kept) in
        [(NotDone, NotDone), (Unknown, Unknown), (NotDone, Unknown), (Done, Done), (Unknown, Done)]
    {
        let effects = vec![result(&intent("pay", None), incoming)];
        ledger.import(&ProjectRecords { effects, ..Default::default() }).unwrap();
        assert_eq!(ledger.export().unwrap().effects[0].state, kept);
    }
}

fn a_project_is_absorbed_only_when_idle(site: &Site) {
    let old = format!("{}-old", site.project);
    let (runner, new) = (site.runner().for_project(&old), new_run(Some("monday")));
    assert!(is_granted(&runner, &new));
    finish(&runner, &new, Succeeded).unwrap();
    assert!(site.reader().absorb(&old).is_err());

    runner.release();
    assert_eq!(site.reader().absorb(&old).unwrap().runs, 1);
    assert_eq!(runner.export().unwrap(), ProjectRecords::default());
    assert!(!is_granted(&site.runner(), &new_run(Some("monday"))));
}

fn job_rules_are_saved_and_replaced(site: &Site) {
    let rule = |id: &str, body: &str| (id.to_owned(), body.to_owned());
    site.reader().save_job_rules(&[rule("a", "old"), rule("b", "kept")].into()).unwrap();
    site.reader().save_job_rules(&[rule("a", "new")].into()).unwrap();
    assert_eq!(site.reader().job_rules().unwrap(), [rule("a", "new"), rule("b", "kept")].into());
}
