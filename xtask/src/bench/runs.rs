//! The wrapper's cost, its ledgers at scale, and kills at random moments.

#[path = "../../../crates/cli/tests/cli/runs/storm.rs"]
mod storm;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use tempfile::TempDir;

use super::measure::{median_ms, peak_mb, time};
use crate::postgres::Server;
use crate::workspace::{self, Profile, sealed};

const SAMPLES: usize = 100;
const CLAIMERS: usize = 8;
const CLAIMS_EACH: usize = 100;
const KILLS: usize = 1_000;
const OUTPUT_MB: usize = 1_000;
const PAST_RUNS_LOCAL: usize = 100_000;
const PAST_RUNS_SHARED: usize = 1_000_000;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What to measure [default: all]
    parts: Vec<Part>,
    /// Divide every size and count by this, for a quick look
    #[arg(long, default_value = "1")]
    shrink: NonZeroUsize,
    /// Picks the moments and the victims of the kills
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

impl Args {
    fn sized(&self, full: usize) -> usize {
        full.div_ceil(self.shrink.get())
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Wrapper,
    Postgres,
    Kills,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let binary = workspace::binary(Profile::Release)?;
    let wants = |part| args.parts.is_empty() || args.parts.contains(&part);
    if wants(Part::Wrapper) {
        wrapper(&binary, &args)?;
    }
    if wants(Part::Postgres) {
        postgres(&binary, &args)?;
    }
    if wants(Part::Kills) {
        let machine = Machine::new(&binary, None)?;
        let folder = machine.scratch.path();
        let tally = storm::run(
            &|| machine.command(&[]),
            &folder.join("state"),
            folder,
            args.sized(KILLS),
            args.seed,
        )?;
        println!("{tally}");
        println!("no effect happened twice, no run went unrecorded, and no process was left");
    }
    Ok(())
}

fn wrapper(binary: &Path, args: &Args) -> Result<()> {
    let (past, megabytes) = (args.sized(PAST_RUNS_LOCAL), args.sized(OUTPUT_MB));
    let (fresh, old) = (Machine::new(binary, None)?, Machine::new(binary, None)?);
    old.run(0).status()?;
    rusqlite::Connection::open(old.scratch.path().join("state/ledger.db"))?
        .execute_batch(&past_runs(past))?;

    let bare = |_| sealed("true", fresh.scratch.path());
    let [bare, young, aged] =
        side_by_side(args.sized(SAMPLES), [&bare, &|slot| fresh.run(slot), &|slot| old.run(slot)])?;
    println!("`true` by itself                   {bare:6.1} ms");
    println!("`run -- true`, new ledger          {young:6.1} ms  (adds {:.1} ms)", young - bare);
    println!("`run -- true`, {past:>7} past runs   {aged:6.1} ms");

    for (what, line) in [
        ("text", "an ordinary line of a job's log"),
        (
            "JSON",
            r#"{"type":"item.started","item":{"id":"item_0","type":"command_execution","command":"ls"}}"#,
        ),
    ] {
        let flood = fresh.command(&[
            "run",
            "--job",
            "flood",
            "--",
            "sh",
            "-c",
            &format!(r#"yes "$0" | head -c {megabytes}000000"#),
            line,
        ]);
        let started = Instant::now();
        let peak = peak_mb(&flood, no_input())?;
        println!(
            "{megabytes} MB of {what}: {:.1} s, at most {peak:.1} MB of memory",
            started.elapsed().as_secs_f64()
        );
    }
    Ok(())
}

fn postgres(binary: &Path, args: &Args) -> Result<()> {
    let (past, claims) = (args.sized(PAST_RUNS_SHARED), args.sized(CLAIMS_EACH));
    let (small, large) = (Server::start()?, Server::start()?);
    let (fresh, old) = (Machine::new(binary, Some(&small))?, Machine::new(binary, Some(&large))?);
    old.run(0).status()?;
    large.execute(&format!("SET search_path = throughline; {}", past_runs(past)))?;
    large.execute("VACUUM ANALYZE")?;

    let brief = |machine: &Machine| machine.command(&["brief", "--job", "nightly"]);
    let [run, old_run, brief, old_brief] = side_by_side(
        args.sized(SAMPLES),
        [&|slot| fresh.run(slot), &|slot| old.run(slot), &|_| brief(&fresh), &|_| brief(&old)],
    )?;
    println!("PostgreSQL over TLS   new ledger   {past} past runs");
    println!("`run -- true`         {run:7.1} ms   {old_run:7.1} ms");
    println!("`brief`               {brief:7.1} ms   {old_brief:7.1} ms");

    let claim = |claimer: usize| -> Result<()> {
        let machine = Machine::new(binary, Some(&large))?;
        let once =
            |number| machine.command(&["once", &format!("{claimer}-{number}"), "--", "true"]);
        (0..claims).try_for_each(|number| time(&mut once(number), no_input()).map(drop))
    };
    let started = Instant::now();
    thread::scope(|scope| {
        let claimers: Vec<_> =
            (0..CLAIMERS).map(|claimer| scope.spawn(move || claim(claimer))).collect();
        claimers
            .into_iter()
            .try_for_each(|claimer| claimer.join().map_err(|_| anyhow!("a claimer panicked"))?)
    })?;
    let rate = (CLAIMERS * claims) as f64 / started.elapsed().as_secs_f64();
    println!(
        "{rate:.0} claims a second from {CLAIMERS} runners, each a whole `once -- true` with its own connection"
    );
    Ok(())
}

/// Median milliseconds. The commands take turns, so that other load falls on all alike.
fn side_by_side<const COUNT: usize>(
    samples: usize,
    commands: [&dyn Fn(usize) -> Command; COUNT],
) -> Result<[f64; COUNT]> {
    let mut times = [const { Vec::new() }; COUNT];
    for sample in 1..=samples {
        for (command, times) in commands.iter().zip(&mut times) {
            times.push(time(&mut command(sample), no_input())?);
        }
    }
    Ok(times.map(median_ms))
}

/// Puts `count` runs, each with a slot, a checkpoint, an effect and output, before the ledger's only one.
fn past_runs(count: usize) -> String {
    format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})
         INSERT INTO runs (project, id, sequence, job, slot, attempt, machine, command, outcome, exit_code, started_at, ended_at)
         SELECT project, 'past' || n, sequence - n, job, 'past' || n, 1, machine, command,
                CASE n % 10 WHEN 0 THEN 'failed' ELSE 'succeeded' END, 0, started_at - n, started_at - n
         FROM numbers, runs;
         INSERT INTO checkpoints SELECT project, id, 1, started_at, 'sent the report' FROM runs;
         INSERT INTO outputs SELECT project, id, job, started_at, 'brief', 'output' FROM runs WHERE id LIKE 'past%';
         INSERT INTO effects (project, slot_job, slot, key, attempt, state, job, run, command, started_at)
         SELECT project, job, slot, 'publish', id, 'done', job, id, command, started_at FROM runs;"
    )
}

fn no_input() -> &'static Path {
    Path::new("/dev/null")
}

/// A home of its own.
struct Machine {
    binary: PathBuf,
    scratch: TempDir,
    ledger: Option<String>,
}

impl Machine {
    fn new(binary: &Path, server: Option<&Server>) -> Result<Self> {
        let machine = Self {
            binary: binary.to_owned(),
            scratch: tempfile::tempdir()?,
            ledger: server.map(Server::url),
        };
        fs_err::os::unix::fs::symlink(binary, machine.scratch.path().join("throughline"))
            .context("cannot put the binary on the PATH")?;
        Ok(machine)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = sealed(&self.binary, self.scratch.path());
        command
            .args(arguments)
            .env("PATH", format!("{}:/usr/bin:/bin", self.scratch.path().display()));
        if let Some(url) = &self.ledger {
            command.env("THROUGHLINE_LEDGER", url).env("THROUGHLINE_PROJECT", "bench");
        }
        command
    }

    fn run(&self, slot: usize) -> Command {
        self.command(&["run", "--job", "nightly", "--slot", &slot.to_string(), "--", "true"])
    }
}
