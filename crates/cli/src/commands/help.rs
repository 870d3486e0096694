//! The list of commands in `--help`, by job. clap has only one heading for subcommands.

use clap::Command;

const GROUPS: [(&str, &str); 6] = [
    ("Every day", "status log rules rule review pause ui"),
    ("Setting up", "init learn doctor uninstall completions man"),
    ("Rules and checks", "recall remember check"),
    ("Long conversations", "context handoff resume search expand checkpoint simulate curve"),
    ("Scheduled jobs", "run runs job brief feedback once effects settle ledger"),
    ("Your data", "project forget export import"),
];
/// The heading of those in no group.
const REST: &str = "For hosts and programs";

pub(super) fn grouped(root: Command) -> Command {
    let shown = || root.get_subcommands().filter(|command| !command.is_hide_set());
    let is_grouped = |command: &&Command| {
        GROUPS.iter().flat_map(|(_, names)| names.split(' ')).any(|it| it == command.get_name())
    };
    let mut list = String::new();
    for (heading, names) in GROUPS {
        list += &section(heading, names.split(' ').filter_map(|name| root.find_subcommand(name)));
    }
    list += &section(REST, shown().filter(|command| !is_grouped(command)));
    root.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}Options:\n{{options}}\n\n\
         `throughline help COMMAND` says more about one."
    ))
}

fn section<'a>(heading: &str, commands: impl Iterator<Item = &'a Command>) -> String {
    let line = |command: &Command| {
        let about = command.get_about().map(ToString::to_string).unwrap_or_default();
        format!("  {:13}{}\n", command.get_name(), about.split(". ").next().unwrap_or_default())
    };
    format!("{heading}:\n{}\n", commands.map(line).collect::<String>())
}
