//! The shell command of a hook. None can fail, since hosts read some failures as "block".

use anyhow::Result;
use serde_json::json;

use super::NAME;
use crate::Host;

const NOT_STARTED: &str = "throughline could not start, so rules and checks are off. \
    Install it again, and run `throughline init`.";
const NOT_ON_PATH: &str = "The throughline plugin does nothing until the `throughline` command \
    is on PATH. Install it as docs/installing.md in the repository of the plugin says, and restart.";

/// How a hook came to be in a host. Where several are there, the first handles each event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Route {
    /// Through `init`, or by hand.
    #[default]
    Init,
    Plugin,
    /// Through the files that `init --team` writes.
    Team,
}

impl Route {
    /// The flag of `throughline hook` that names it.
    pub fn of_flag(flag: &str) -> Option<Self> {
        [Self::Plugin, Self::Team].into_iter().find(|route| route.flag() == flag)
    }

    fn flag(self) -> &'static str {
        match self {
            Self::Init => "",
            Self::Plugin => "--plugin",
            Self::Team => "--team",
        }
    }
}

/// A [`Route`], with the path of the program where that is known.
#[derive(Clone, Copy)]
pub(crate) enum Launcher<'a> {
    Init(&'a str),
    #[cfg_attr(not(test), expect(dead_code, reason = "a test writes the plugins' files"))]
    Plugin,
    Team,
}

impl Launcher<'_> {
    /// It names no version, so that trust in it outlasts an upgrade. The hook of a prompt also
    /// tells the user when the program is missing.
    pub(crate) fn command(self, host: Host, is_for_prompt: bool) -> Result<String> {
        let on_path = |route: Route| format!("{NAME} hook {host} {} 2>/dev/null", route.flag());
        let (start, notice) = match self {
            Self::Init(program) => {
                (format!("{} hook {host}", shlex::try_quote(program)?), NOT_STARTED)
            }
            Self::Plugin => (on_path(Route::Plugin), NOT_ON_PATH),
            // A teammate may have no throughline, and may have PowerShell, which has no `true`.
            Self::Team => return Ok(format!("{}; exit 0", on_path(Route::Team))),
        };
        if !is_for_prompt {
            return Ok(format!("{start} || true"));
        }
        let answer = host.adapter().notice_line(notice);
        let answer = answer.unwrap_or_else(|| json!({ "systemMessage": notice }));
        Ok(format!("{start} || echo {}", shlex::try_quote(&answer.to_string())?))
    }
}
