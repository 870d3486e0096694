//! What only the shared ledger does.

mod postgres {
    use std::time::Duration;

    use throughline_runs::ledger::{Claim, Lapsed, Outcome, Tenure};

    use crate::site::{Site, finish, intent, is_granted, new_run};

    #[test]
    #[ignore = "needs PostgreSQL: run `cargo xtask postgres`"]
    fn a_lease_that_ran_out_is_gone_for_good() {
        let site = Site::shared();
        let (frozen, next, new) = (site.reader(), site.runner(), new_run(Some("monday")));
        assert_eq!(frozen.hold(Duration::from_secs(4)).unwrap(), Tenure::WhileRenewed);
        assert!(is_granted(&frozen, &new));
        frozen.renew().unwrap();
        assert!(matches!(frozen.claim_effect(&intent("pay", None)).unwrap(), Claim::Granted));

        std::thread::sleep(Duration::from_millis(4100));
        assert!(frozen.renew().unwrap_err().is::<Lapsed>());
        assert!(finish(&frozen, &new, Outcome::Succeeded).unwrap_err().is::<Lapsed>());
        assert!(frozen.claim_effect(&intent("other", None)).unwrap_err().is::<Lapsed>());
        assert!(is_granted(&next, &new_run(Some("monday"))));
        assert!(matches!(next.claim_effect(&intent("pay", None)).unwrap(), Claim::Frozen(_)));
    }
}
