//! Kills wrappers and their processes at random moments. `cargo xtask bench runs` uses this file too.

use std::collections::HashSet;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fmt, fs, thread};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

/// One effect can be verified, so it must happen exactly once; the other, at most once.
const AGENT: &str = r#"
    echo "$THROUGHLINE_RUN" >> started
    setsid sleep 600 & helper=$!
    throughline checkpoint begun && echo "$THROUGHLINE_RUN" >> noted
    throughline once pay --verify 'grep -qx "$THROUGHLINE_SLOT" paid' \
        -- sh -c 'sleep 0.01; echo "$THROUGHLINE_SLOT" >> paid; sleep 0.01' || exit
    throughline once mail -- sh -c 'sleep 0.005; echo "$THROUGHLINE_SLOT" >> mailed'
    kill $helper; true"#;

pub(crate) struct Tally {
    kills: usize,
    slots: usize,
    pub(crate) interrupted_runs: usize,
    settled_by_verify: usize,
    left_unknown: usize,
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kills, slots, interrupted_runs, settled_by_verify, left_unknown } = self;
        write!(
            formatter,
            "{kills} kills in {slots} slots: {interrupted_runs} runs interrupted, {settled_by_verify} effects found done by --verify, {left_unknown} left unknown"
        )
    }
}

/// The living processes whose state folder is `state`, each with its command line.
pub(crate) fn processes_of(state: &Path) -> Vec<(Pid, String)> {
    let wanted = [b"THROUGHLINE_HOME=", state.as_os_str().as_bytes()].concat();
    let read = |entry: fs::DirEntry| {
        let id = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        fs::read(entry.path().join("environ"))
            .ok()?
            .split(|byte| *byte == 0)
            .find(|variable| *variable == wanted)?;
        Some((
            id,
            String::from_utf8_lossy(&fs::read(entry.path().join("cmdline")).ok()?)
                .replace('\0', " "),
        ))
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
}

/// Fails if an effect happens twice, a run or a checkpoint goes unrecorded, or a process is left.
pub(crate) fn run(
    throughline: &dyn Fn() -> Command,
    state: &Path,
    folder: &Path,
    kills: usize,
    seed: u64,
) -> Result<Tally> {
    let mut random = fastrand::Rng::with_seed(seed);
    fs_err::write(folder.join("paid"), "")?;
    let start = |slot: usize| {
        let mut command = throughline();
        command.args([
            "run",
            "--job",
            "storm",
            "--slot",
            &slot.to_string(),
            "--",
            "sh",
            "-c",
            AGENT,
        ]);
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()
    };
    let (mut killed, mut slots, mut usual) = (0, 0, Duration::from_millis(100));
    while killed < kills {
        slots += 1;
        let mut wrapper = start(slots)?;
        thread::sleep(usual.mul_f64(random.f64()));
        let mut victims = processes_of(state);
        match random.u8(..5) {
            0 => victims.retain(|(id, _)| *id == Pid::from_child(&wrapper)),
            1 => victims.retain(|(_, command)| command.starts_with("sh -c")),
            2 => victims.retain(|(_, command)| {
                command.split(' ').next().is_some_and(|program| program.ends_with("throughline"))
                    || command.contains("throughline run")
            }),
            3 => victims.retain(|_| random.bool()),
            _ => {}
        }
        let hits = victims.iter().filter(|(id, _)| kill_process(*id, Signal::KILL).is_ok()).count();
        killed += usize::from(hits > 0);
        // The moments follow the speed of the machine, so that they cover the whole run.
        usual = usual.mul_f64(if wrapper.try_wait()?.is_some_and(|status| status.success()) {
            0.8
        } else {
            1.05
        });
        wrapper.wait()?;

        // The retry starts at once, while the remains of the first may still be about.
        let deadline = Instant::now() + Duration::from_secs(60);
        loop {
            let code = start(slots)?.wait()?.code();
            ensure!(matches!(code, Some(0 | 75)), "the retry of slot {slots} exited {code:?}");
            if lines(folder, "paid").contains(&slots.to_string()) && processes_of(state).is_empty()
            {
                break;
            }
            ensure!(
                Instant::now() < deadline,
                "slot {slots} is not paid, or left {:?}",
                processes_of(state)
            );
            thread::sleep(Duration::from_millis(50));
        }
    }
    audit(throughline, folder, killed, slots)
}

fn audit(
    throughline: &dyn Fn() -> Command,
    folder: &Path,
    kills: usize,
    slots: usize,
) -> Result<Tally> {
    let list = |what: &str| -> Result<Vec<Value>> {
        Ok(serde_json::from_slice(&throughline().args([what, "--json"]).output()?.stdout)?)
    };
    let (runs, effects) = (list("runs")?, list("effects")?);
    for (key, file) in [("pay", "paid"), ("mail", "mailed")] {
        let done = lines(folder, file);
        ensure!(
            done.iter().collect::<HashSet<_>>().len() == done.len(),
            "`{key}` happened twice in a slot"
        );
        for slot in (1..=slots).map(|slot| slot.to_string()) {
            let effect =
                effects.iter().find(|effect| effect["key"] == key && effect["slot"] == slot);
            let state =
                effect.map_or("not-done", |effect| effect["state"].as_str().unwrap_or_default());
            ensure!(
                state == "unknown"
                    || state == if done.contains(&slot) { "done" } else { "not-done" },
                "`{key}` is wrongly {state} in slot {slot}"
            );
        }
    }
    let find = |id: &String| {
        runs.iter()
            .find(|run| run["id"] == *id)
            .with_context(|| format!("run {id} is not recorded"))
    };
    for id in lines(folder, "started") {
        ensure!(find(&id)?["outcome"] != "running", "run {id} is still shown as running");
    }
    for id in lines(folder, "noted") {
        ensure!(find(&id)?["checkpoints"][0]["text"] == "begun", "run {id} lost its checkpoint");
    }
    let count = |records: &[Value], field: &str, value: &str| {
        records.iter().filter(|record| record[field] == value).count()
    };
    Ok(Tally {
        kills,
        slots,
        interrupted_runs: count(&runs, "outcome", "interrupted"),
        settled_by_verify: count(&effects, "settled_by", "verify"),
        left_unknown: count(&effects, "state", "unknown"),
    })
}

fn lines(folder: &Path, file: &str) -> Vec<String> {
    fs::read_to_string(folder.join(file)).unwrap_or_default().lines().map(str::to_owned).collect()
}
