//! Completions, man pages and the command reference, all made from the definitions of the commands.

use std::path::PathBuf;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use crate::terminal::{note, say};

/// Print a shell's completion script
#[derive(clap::Args)]
pub(crate) struct CompletionsArgs {
    shell: Shell,
}

/// Write the man pages
#[derive(clap::Args)]
pub(crate) struct ManArgs {
    /// Where to put them, such as ~/.local/share/man/man1
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub(super) fn completions(args: &CompletionsArgs) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "throughline", &mut script);
    Ok(say!("{}", String::from_utf8(script)?.trim_end())?)
}

pub(super) fn man(args: &ManArgs) -> Result<()> {
    fs_err::create_dir_all(&args.folder)?;
    clap_mangen::generate_to(Cli::command(), &args.folder)?;
    note(format_args!("wrote the man pages to {}", args.folder.display()));
    Ok(())
}

#[cfg(test)]
#[cfg(feature = "serve")]
mod tests {
    use clap::{Arg, Command};

    use super::*;

    const REFERENCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/commands.md");

    fn describe(command: &Command, page: &mut String) {
        for command in command.get_subcommands().filter(|command| !command.is_hide_set()) {
            let (name, usage) =
                (command.get_bin_name().unwrap(), command.clone().render_usage().to_string());
            let (title, usage) = (
                name.trim_start_matches("throughline "),
                usage.replace("Usage: ", "").replace("\n       ", "\n"),
            );
            let about = command
                .get_long_about()
                .or(command.get_about())
                .unwrap_or_else(|| panic!("`{name}` has no help"));
            page.push_str(&format!(
                "\n## {title}\n\n{}.\n\n```text\n{usage}\n```\n",
                about.to_string().trim_end_matches('.')
            ));
            let is_listed = |arg: &&Arg| !arg.is_hide_set() && arg.get_id() != "help";
            let rows: String = command.get_arguments().filter(is_listed).map(row).collect();
            if !rows.is_empty() {
                page.push_str(&format!("\n| Argument | Meaning |\n|---|---|\n{rows}"));
            }
            describe(command, page);
        }
    }

    fn row(arg: &Arg) -> String {
        let mut meaning = arg.get_help().map(ToString::to_string).unwrap_or_default();
        if arg.get_action().takes_values() {
            let values: Vec<_> =
                arg.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
            meaning
                .extend((!values.is_empty()).then(|| format!(" [one of: {}]", values.join(", "))));
            meaning.extend(
                arg.get_default_values()
                    .first()
                    .map(|value| format!(" [default: {}]", value.display())),
            );
        }
        format!(
            "| `{}` | {} |\n",
            arg.to_string().replace('|', "\\|"),
            meaning.trim().replace('|', "\\|")
        )
    }

    #[test]
    fn the_command_reference_is_current() {
        let mut root = Cli::command().disable_help_subcommand(true);
        root.build();
        let mut page = "# Commands\n\nGenerated from the code by `UPDATE_DOCS=1 cargo test -p throughline reference`.\n".to_owned();
        describe(&root, &mut page);
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs_err::write(REFERENCE, &page).unwrap();
        }
        assert!(
            fs_err::read_to_string(REFERENCE).unwrap() == page,
            "run this test with UPDATE_DOCS=1"
        );
    }
}
