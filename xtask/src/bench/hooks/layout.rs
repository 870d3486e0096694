//! Writes `crates/cli/hooks.ld` from what Valgrind sees the benchmark's hooks run.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};

use super::CASES;
use super::project::Project;
use crate::bench::history::History;
use crate::workspace::{self, Profile, sealed};

/// Enough for each kind of generated prompt, and for a write-ahead log to fill.
const ROUNDS: usize = 6;
/// A library that takes a hook's deadline away, for which Valgrind is too slow.
const NO_TIMER: &str = "no-timer.so";

/// Crates that no hook runs. Their copies of generic functions would match the patterns too.
const STRANGERS: &str = "aho_corasick axum clap_builder clap_complete clap_mangen console globset h2 http \
    hyper hyper_util ignore indicatif jsonc_parser postgres_protocol prometheus_client regex_automata \
    regex_syntax reqwest rmcp rustls schemars similar throughline_ledger throughline_serve tokio \
    tokio_postgres toml_edit tracing_core url";

pub(crate) fn write() -> Result<()> {
    let binary = workspace::binary(Profile::Symbols)?;
    let scratch = tempfile::tempdir()?;
    let project = Project::generate(&binary, scratch.path().join("project"), 1)?;
    fs_err::write(project.folder.join("timer.c"), "int setitimer() { return 0; }")?;
    workspace::run(sealed("cc", &project.folder).args(["-shared", "-o", NO_TIMER, "timer.c"]))?;
    let (mut history, mut functions) = (History::new(2), BTreeSet::new());
    for (name, payload) in CASES {
        for round in 0..ROUNDS {
            let input = project.write(&payload(&mut history, round), name)?;
            functions.extend(functions_run(&binary, &project.folder, &input)?);
        }
    }
    ensure!(functions.iter().any(|name| name.contains("run_if_hook")), "the binary has no symbols");
    let patterns: String = functions.iter().map(|name| format!("    .text*.{name}\n")).collect();
    let strangers: Vec<_> = STRANGERS.split(' ').map(|name| format!("*.{name}.*")).collect();
    let excluded = format!("EXCLUDE_FILE({})", strangers.join(" "));
    let script = format!(
        "/* Written by `cargo xtask layout`. See build.rs. */\n\
         SECTIONS {{\n  .text.hooks : {{ *({excluded}\n{patterns}  ) }}\n}}\nINSERT BEFORE .text;\n"
    );
    Ok(fs_err::write(workspace::root().join("crates/cli/hooks.ld"), script)?)
}

/// As patterns that outlast a rebuild.
fn functions_run(binary: &Path, folder: &Path, input: &Path) -> Result<Vec<String>> {
    let mut valgrind = sealed("valgrind", folder);
    valgrind.env("LD_PRELOAD", folder.join(NO_TIMER)).args(["--quiet", "--tool=callgrind"]);
    valgrind.args(["--demangle=no", "--compress-strings=no", "--callgrind-out-file=calls"]);
    valgrind.arg(binary).args(["hook", "claude-code"]).stdout(Stdio::null());
    workspace::run(valgrind.stdin(fs_err::File::open(input)?.into_file()))
        .context("this task needs Valgrind")?;

    let (mut functions, mut is_ours) = (Vec::new(), false);
    for line in fs_err::read_to_string(folder.join("calls"))?.lines() {
        match line.split_once('=') {
            // Valgrind knows no object for the functions that the last list moved out of `.text`.
            Some(("ob", object)) => is_ours = object == "???" || Path::new(object) == binary,
            Some(("fn", symbol)) if is_ours => functions.extend(pattern(symbol)),
            _ => {}
        }
    }
    Ok(functions)
}

/// Leaves out the hash of a Rust symbol, and what optimisers and Valgrind append.
fn pattern(symbol: &str) -> Option<String> {
    const HASH: usize = "17h0123456789abcdefE".len();
    let name = symbol.split('\'').next()?.split(".llvm.").next()?;
    match name.rfind("17h").filter(|at| name.starts_with("_ZN") && at + HASH <= name.len()) {
        Some(hash) => Some(format!("{}17h*", &name[..hash])),
        None if name.starts_with(['(', '0']) => None,
        None => Some(format!("{name}*")),
    }
}
