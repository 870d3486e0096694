use std::error::Error;
use std::fmt;

/// Attaches advice on what to do next, which the error printer shows after the causes.
pub trait Hint {
    type Output;

    fn hint(self, advice: impl Into<String>) -> Self::Output;
}

impl Hint for anyhow::Error {
    type Output = Self;

    fn hint(self, advice: impl Into<String>) -> Self {
        Hinted { error: self, advice: advice.into() }.into()
    }
}

impl<T, E: Into<anyhow::Error>> Hint for Result<T, E> {
    type Output = anyhow::Result<T>;

    fn hint(self, advice: impl Into<String>) -> anyhow::Result<T> {
        self.map_err(|error| error.into().hint(advice))
    }
}

/// The advice that was attached last.
pub fn hint_of(error: &anyhow::Error) -> Option<&str> {
    error.chain().find_map(|cause| cause.downcast_ref::<Hinted>()).map(|hinted| &*hinted.advice)
}

/// Takes the place of its error in the chain of causes.
#[derive(Debug)]
struct Hinted {
    error: anyhow::Error,
    advice: String,
}

impl fmt::Display for Hinted {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.error)
    }
}

impl Error for Hinted {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.error.source()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hint_survives_context_and_adds_no_cause() {
        let error = anyhow::anyhow!("inner").context("middle").hint("try this").context("outer");
        assert_eq!(hint_of(&error), Some("try this"));
        assert_eq!(format!("{error:#}"), "outer: middle: inner");
    }
}
