//! Names and ids, checked once where they come in.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use throughline_base::{Digest, text};

use crate::ledger::sql::column_as;

const MAX_NAME_BYTES: usize = 300;

macro_rules! name {
    ($(#[$doc:meta])* $type:ident, $what:literal) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(try_from = "String")]
        pub struct $type(String);

        impl $type {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl FromStr for $type {
            type Err = anyhow::Error;

            fn from_str(name: &str) -> Result<Self> {
                checked(name, $what).map(Self)
            }
        }

        impl TryFrom<String> for $type {
            type Error = anyhow::Error;

            fn try_from(name: String) -> Result<Self> {
                name.parse()
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(&self.0)
            }
        }

        column_as!($type, String, |name| name.0.clone(), |name| Ok(Self(name)));
    };
}

name! { JobName, "a job's name" }
name! {
    /// The period that a run is for.
    Slot, "a slot"
}
name! { EffectKey, "a key" }
name! {
    /// Names a run, an attempt at an effect, or a process's hold.
    Id, "an id"
}

/// Two spellings that look the same are the same name, or a duplicate could slip through.
fn checked(name: &str, what: &str) -> Result<String> {
    let name = text::normalize(name.trim());
    ensure!(!name.is_empty(), "{what} cannot be empty");
    ensure!(name.len() <= MAX_NAME_BYTES, "{what} is limited to {MAX_NAME_BYTES} bytes");
    ensure!(
        text::printable(&name) == name && !name.contains(['\n', '\t']),
        "{what} cannot hold control characters"
    );
    Ok(name.into_owned())
}

impl Id {
    pub fn random() -> Result<Self> {
        let mut seed = [0; 16];
        getrandom::fill(&mut seed)
            .map_err(|error| anyhow!("cannot get random numbers: {error}"))?;
        Ok(Self(Digest::of([seed]).id(12)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_that_look_alike_are_one_name() {
        let name = |text: &str| text.parse::<EffectKey>().unwrap();
        assert_eq!(name("\u{1107}\u{1162}\u{1111}\u{1169}\r"), name("배포"));
    }

    #[test]
    fn empty_long_and_steering_names_are_refused() {
        for name in [" ", "a\nb", "a\x1b[2J", "a\u{202e}", &"x".repeat(301)] {
            assert!(name.parse::<JobName>().is_err(), "{name:?}");
        }
    }
}
