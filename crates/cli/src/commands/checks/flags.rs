use throughline_checks::Check;
use throughline_engine::rulebook::CheckChoice;

/// A check set by hand, in place of what the rule's wording gives.
#[derive(clap::Args)]
#[command(next_help_heading = "Check")]
pub(crate) struct CheckFlags {
    /// Block this, as in `command:git push --force` or `write:dist/`
    ///
    /// KIND is command or sql; push, force-push, commit, merge or delete-branch with a branch; write,
    /// edit, change, create, delete, read or stage with a path; text, code or import for what is added
    /// to files; or message, pull-request or output for text in those.
    #[arg(long, value_name = "KIND:PATTERN")]
    deny: Vec<Check>,
    /// Only in these files, or for a command in these folders
    #[arg(long = "in", value_name = "GLOB", requires = "deny")]
    within: Vec<String>,
    /// But not this command, branch or path
    #[arg(long, value_name = "PATTERN", requires = "deny")]
    except: Vec<String>,
    /// But not once this command has passed since the last edit
    #[arg(long, value_name = "CMD", requires = "deny")]
    unless_passed: Option<String>,
    /// What the agent is told to use in its place
    #[arg(long, value_name = "TEXT", requires = "deny", allow_hyphen_values = true)]
    instead: Option<String>,
    /// Ask you, instead of blocking
    #[arg(long, requires = "deny")]
    ask: bool,
    /// Stop added text when it is committed, and not when it is written
    #[arg(long, requires = "deny")]
    at_commit: bool,
    /// Block nothing, whatever the wording
    #[arg(long, conflicts_with_all = ["deny", "auto_check"])]
    no_check: bool,
    /// Go back to the checks that the wording gives
    #[arg(long, conflicts_with = "deny")]
    auto_check: bool,
}

impl CheckFlags {
    /// What the flags ask for, if any was given.
    pub(crate) fn choice(&self) -> Option<CheckChoice> {
        let complete = |check: &Check| Check {
            within: self.within.clone(),
            except: self.except.clone(),
            unless_passed: self.unless_passed.clone(),
            instead: self.instead.clone(),
            asks: self.ask,
            at_commit: self.at_commit && check.deny.reads_edits(),
            ..check.clone()
        };
        let is_by_hand = self.no_check || !self.deny.is_empty();
        let by_hand =
            is_by_hand.then(|| CheckChoice::Hand(self.deny.iter().map(complete).collect()));
        by_hand.or(self.auto_check.then_some(CheckChoice::Wording))
    }
}
