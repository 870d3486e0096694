//! How a command ended.

use std::io;

const TIMED_OUT: u8 = 124;

/// Why we ended a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    Timeout,
    Signal(i32),
    LeaseLost,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Exit {
    pub(crate) code: Option<i32>,
    pub(crate) signal: Option<i32>,
    pub(crate) stop: Option<Stop>,
}

impl Exit {
    /// A command that we asked to stop may exit 0 without having finished.
    pub(crate) fn is_success(self) -> bool {
        self.code == Some(0) && self.stop.is_none()
    }

    /// The code to exit with in the command's place.
    pub(crate) fn shell_code(self) -> u8 {
        let code = match (self.stop, self.code, self.signal) {
            (Some(Stop::Timeout), ..) => return TIMED_OUT,
            (Some(Stop::LeaseLost), ..) => return crate::UNSETTLED,
            (Some(Stop::Signal(signal)), None | Some(0), _) | (_, None, Some(signal)) => {
                128 + signal
            }
            (_, code, _) => code.unwrap_or(1),
        };
        u8::try_from(code).unwrap_or(u8::MAX)
    }

    /// As a shell reports a command that it cannot start.
    pub(crate) fn unstarted(error: &io::Error) -> Self {
        Self {
            code: Some(if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 }),
            ..Self::default()
        }
    }
}

/// The name by which operators know a signal.
pub(crate) fn signal_name(signal: i32) -> String {
    signal_hook::low_level::signal_name(signal)
        .map_or_else(|| format!("signal {signal}"), str::to_owned)
}
