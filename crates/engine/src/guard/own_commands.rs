//! Which `throughline` commands an agent may run. What is not listed here is the user's to run, so
//! a new command or flag is refused until it is added.

/// They change no rule, check or setting, and nothing that was recorded.
const HARMLESS: &str = "brief check checkpoint completions context curve doctor effects expand \
    handoff help log man mcp recall remember rules runs search simulate status";

/// The subcommands of `rule` that are harmless if the rule that they name has no check.
const RULE_CHANGES: &str = "confirm demote edit replace restore retire undo waive";

/// The flags of those, and of `rule add` and `feedback`, that set no check.
const PLAIN_FLAGS: &str = "-- --always --branch --depends-on --end --env --everywhere --expires \
    --for --job --json --language --path --priority --session --starts --topic --until --user --yes \
    -y";

#[derive(Debug, PartialEq, Eq)]
pub(super) enum OwnCommand<'a> {
    Harmless,
    /// Adds a rule. Its text is among the words.
    States(Vec<&'a str>),
    /// Changes a rule. Its id, and any new text, are among the words.
    Changes(Vec<&'a str>),
    UsersOnly,
}

impl<'a> OwnCommand<'a> {
    pub(super) fn of(arguments: &'a [String]) -> Self {
        let mut flags = arguments.iter().filter(|word| is_flag(word));
        let are_flags_plain =
            flags.all(|flag| lists(PLAIN_FLAGS, flag.split('=').next().unwrap_or(flag)));
        let is_own_program = |word: &String| word.rsplit('/').next() == Some("throughline");
        match operands(arguments).collect::<Vec<_>>()[..] {
            ["run" | "once", ..] => match arguments.iter().rposition(is_own_program) {
                Some(wrapped) => Self::of(&arguments[wrapped + 1..]),
                None => Self::Harmless,
            },
            // With no file, `learn` reads what hosts recorded. A file could be the agent's own.
            [] | ["learn" | "project" | "rule"] | ["project", "list"] => Self::Harmless,
            ["rule", "promote", ..] if arguments.iter().any(|word| word.starts_with("--as")) => {
                Self::UsersOnly
            }
            ["rule", "show" | "promote" | "help", ..] => Self::Harmless,
            ["pause"] if arguments.iter().any(|word| word == "--end") => Self::Harmless,
            [command, ..] if lists(HARMLESS, command) => Self::Harmless,
            _ if !are_flags_plain => Self::UsersOnly,
            ["rule", "add", ref words @ ..] | ["feedback", ref words @ ..] => {
                Self::States(words.to_vec())
            }
            ["rule", change, ref words @ ..] if lists(RULE_CHANGES, change) => {
                Self::Changes(words.to_vec())
            }
            _ => Self::UsersOnly,
        }
    }
}

pub(super) fn operands(arguments: &[String]) -> impl Iterator<Item = &str> {
    arguments.iter().map(String::as_str).filter(|word| !is_flag(word))
}

fn is_flag(word: &str) -> bool {
    word.starts_with('-') && word != "-" && word.parse::<i64>().is_err()
}

fn lists(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}
