use std::fmt;

use throughline_engine::advice;

/// The result of any call of this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call failed. Its causes are its [`source`](std::error::Error::source)s.
///
/// ```
/// # let project = tempfile::tempdir()?;
/// # let throughline = throughline_lib::Throughline::in_memory(&project)?;
/// let error = throughline.expand("nonesuch").unwrap_err();
/// assert_eq!(error.to_string(), "nothing is stored under `nonesuch`");
/// assert!(error.hint().is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Error(anyhow::Error);

impl Error {
    /// What the user can do about it, if that is known.
    pub fn hint(&self) -> Option<&str> {
        advice(&self.0)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source()
    }
}

/// A `From` conversion would make `anyhow` part of the public API.
pub(crate) fn attempt<T>(work: impl FnOnce() -> anyhow::Result<T>) -> Result<T> {
    work().map_err(Error)
}
