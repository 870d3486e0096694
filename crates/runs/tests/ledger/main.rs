//! One suite, run on both ledgers. `cargo xtask postgres` runs the ignored half.

#![allow(clippy::unwrap_used, reason = "the helpers of tests may panic too")]

mod effects;
mod leases;
mod runs;
mod site;
mod transfer;

/// Makes two tests of each function that takes a [`site::Site`].
macro_rules! on_both_ledgers {
    ($($case:ident),* $(,)?) => {
        mod sqlite {
            $(#[test]
            fn $case() {
                super::$case(&crate::site::Site::local());
            })*
        }

        mod postgres {
            $(#[test]
            #[ignore = "needs PostgreSQL: run `cargo xtask postgres`"]
            fn $case() {
                super::$case(&crate::site::Site::shared());
            })*
        }
    };
}
pub(crate) use on_both_ledgers;
