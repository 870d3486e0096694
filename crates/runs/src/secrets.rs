//! A job's own secrets, which no pattern may know.

use std::cmp::Reverse;
use std::env;
use std::ffi::OsString;

use anyhow::{Result, anyhow};
use throughline_base::{Hint, REDACTED, Redactor};

use crate::process::command_line;

/// The last words of the names of environment variables that hold secrets.
const SECRET_NAMES: [&str; 6] = ["KEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASS"];
/// A shorter value is more likely a setting, and would be found in ordinary words.
const MIN_SECRET_BYTES: usize = 8;
/// From this length on, letters alone are no ordinary word.
const MIN_TOKEN_BYTES: usize = 14;
/// The ledger's password is known to be one. A shorter one is still taken out of a URL.
const MIN_PASSWORD_BYTES: usize = 4;

/// Longest first, since one may hold another.
#[derive(Clone)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub(crate) fn from_environment() -> Self {
        let variables = env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        let secrets = variables.filter(|(name, value)| {
            value.len() >= MIN_SECRET_BYTES
                && SECRET_NAMES.iter().any(|ending| name.ends_with(ending))
        });
        Self::sorted(secrets.map(|(_, value)| value).collect())
    }

    pub(crate) fn with_password(mut self, password: Option<&str>) -> Self {
        self.0.extend(
            password.filter(|password| password.len() >= MIN_PASSWORD_BYTES).map(str::to_owned),
        );
        Self::sorted(self.0)
    }

    fn sorted(mut secrets: Vec<String>) -> Self {
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        Self(secrets)
    }

    /// Refuses a name that holds a secret. It is kept for good, and redacted it could equal another.
    pub(crate) fn refuse_in(&self, what: &str, name: &str, redactor: &Redactor) -> Result<()> {
        // A password that is a plain word may well be the name of what a job works on.
        let is_word = |secret: &str| {
            secret.len() < MIN_TOKEN_BYTES && secret.chars().all(char::is_alphabetic)
        };
        let holds_own = self.0.iter().any(|secret| {
            secret.len() >= MIN_SECRET_BYTES && !is_word(secret) && name.contains(secret)
        });
        // Patterns look for the start of a word, which a prefix hides.
        let starts = name.match_indices(|c: char| c.is_ascii_punctuation()).map(|(at, _)| at + 1);
        let mut endings = starts.chain([0]).map(|at| &name[at..]);
        if holds_own || endings.any(|ending| redactor.finds_marked(ending)) {
            return Err(anyhow!("{what} looks like a secret, and would be stored for good")
                .hint("use a plain name, or a hash"));
        }
        Ok(())
    }

    pub(crate) fn remove_from(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, REDACTED))
    }

    /// They are taken out of each word first, because quoting would disguise them.
    pub(crate) fn command_line(&self, words: &[OsString]) -> String {
        command_line(
            &words.iter().map(|word| self.remove_from(&word.to_string_lossy())).collect::<Vec<_>>(),
        )
    }
}
