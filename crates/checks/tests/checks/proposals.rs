use throughline_checks::{Check, ProposedCheck, Unfit};

fn verified(check: &str, stops: &[&str], passes: &[&str]) -> Result<Vec<Check>, Unfit> {
    let owned = |calls: &[&str]| calls.iter().map(|call| (*call).to_owned()).collect();
    ProposedCheck { check: check.to_owned(), stops: owned(stops), passes: owned(passes) }.verified()
}

#[test]
fn flags_or_a_rewording_give_checks_that_ask() {
    for check in ["--deny command:kubectl --except='kubectl get'", "Never run `kubectl delete`."] {
        let checks = verified(check, &["kubectl delete pod a"], &["kubectl get pods"]).unwrap();
        assert!(checks.len() == 1 && checks[0].asks, "{checks:?}");
    }
    assert!(verified("--deny change:db/", &["echo a >> db/1.sql"], &["cat db/1.sql"]).is_ok());
}

#[test]
fn a_check_that_fails_an_example_or_stops_everyday_work_is_refused() {
    let kubectl = "--deny command:kubectl";
    assert_eq!(verified(kubectl, &["helm rm a"], &["ls"]), Err(Unfit::Misses("helm rm a".into())));
    assert_eq!(
        verified(kubectl, &["kubectl a"], &["kubectl b"]),
        Err(Unfit::Stops("kubectl b".into()))
    );
    assert_eq!(verified(kubectl, &["kubectl a"], &[]), Err(Unfit::Examples));
    assert_eq!(
        verified("--deny command:git", &["git push"], &["ls"]),
        Err(Unfit::Stops("git status".into()))
    );
    for unreadable in ["Be careful.", "--deny command:git push", "--deny nonsense:a", "--deny 'a"] {
        assert!(matches!(verified(unreadable, &["a"], &["b"]), Err(Unfit::Unreadable(_))));
    }
}
