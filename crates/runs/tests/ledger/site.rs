use std::time::Duration;

use jiff::Timestamp;
use throughline_runs::ledger::{
    Address, Checkpoint, Effect, EffectState, Ending, Id, Job, JobName, Ledger, NewRun, Outcome,
    Progress, Start,
};

/// An empty project in a ledger.
pub(crate) struct Site {
    home: tempfile::TempDir,
    address: Option<Address>,
    pub(crate) project: String,
}

impl Site {
    pub(crate) fn local() -> Self {
        Self {
            home: tempfile::tempdir().unwrap(),
            address: None,
            project: Id::random().unwrap().to_string(),
        }
    }

    pub(crate) fn shared() -> Self {
        let url = std::env::var("THROUGHLINE_TEST_POSTGRES").expect("run `cargo xtask postgres`");
        Self { address: Some(Address::parse(&url).unwrap()), ..Self::local() }
    }

    pub(crate) fn reader(&self) -> Ledger {
        match &self.address {
            Some(address) => Ledger::shared(address, &self.project).unwrap(),
            None => Ledger::local(self.home.path(), &self.project).unwrap(),
        }
    }

    /// What a new process has once it has taken its hold.
    pub(crate) fn runner(&self) -> Ledger {
        let ledger = self.reader();
        ledger.hold(Duration::from_secs(600)).unwrap();
        ledger
    }

    /// Runs the job to its end in a process of its own.
    pub(crate) fn complete(&self, new: &NewRun, outcome: Outcome) {
        let runner = self.runner();
        assert!(is_granted(&runner, new));
        finish(&runner, new, outcome).unwrap();
        runner.release();
    }

    pub(crate) fn outcomes(&self) -> Vec<Outcome> {
        self.reader().runs(None, 100).unwrap().iter().map(|run| run.ending.outcome).collect()
    }
}

pub(crate) fn day(number: i64) -> Timestamp {
    Timestamp::from_second(1_800_000_000 + number * 86_400).unwrap()
}

pub(crate) fn job() -> JobName {
    "nightly".parse().unwrap()
}

pub(crate) fn new_run(slot: Option<&str>) -> NewRun {
    NewRun {
        id: Id::random().unwrap(),
        job: Job { name: job(), folder: "/srv/app".into(), every: None, time_zone: None },
        slot: slot.map(|slot| slot.parse().unwrap()),
        force: false,
        attempt: 1,
        machine: "box".into(),
        command: "agent".into(),
        at: day(0),
    }
}

pub(crate) fn start(ledger: &Ledger, new: &NewRun) -> Start {
    ledger.start_run(new, |history| format!("{} before", history.runs.len())).unwrap()
}

pub(crate) fn is_granted(ledger: &Ledger, new: &NewRun) -> bool {
    matches!(start(ledger, new), Start::Granted { .. })
}

pub(crate) fn finish(ledger: &Ledger, new: &NewRun, outcome: Outcome) -> anyhow::Result<()> {
    let progress = Progress { last_step: None, output_tail: "output".into() };
    ledger.finish_run(
        new,
        &Ending::new(outcome),
        &progress,
        new.at,
        new.at - jiff::SignedDuration::from_hours(240),
    )
}

pub(crate) fn note(text: &str) -> Checkpoint {
    Checkpoint { at: day(0), text: text.into() }
}

pub(crate) fn intent(key: &str, slot: Option<&str>) -> Effect {
    Effect {
        key: key.parse().unwrap(),
        state: EffectState::Running,
        job: Some(job()),
        slot: slot.map(|slot| slot.parse().unwrap()),
        run: None,
        attempt: Id::random().unwrap(),
        command: "pay".into(),
        exit_code: None,
        settled_by: None,
        has_verify: Some(false),
        started_at: day(0),
        ended_at: None,
    }
}

pub(crate) fn result(intent: &Effect, state: EffectState) -> Effect {
    Effect { state, ended_at: Some(day(0)), ..intent.clone() }
}

/// How many of `count` simultaneous calls return true.
pub(crate) fn race(count: usize, site: &Site, call: impl Fn(&Ledger) -> bool + Sync) -> usize {
    let barrier = std::sync::Barrier::new(count);
    let runners: Vec<_> = (0..count).map(|_| site.runner()).collect();
    std::thread::scope(|scope| {
        let contend = |runner| {
            barrier.wait();
            call(runner)
        };
        let threads: Vec<_> =
            runners.iter().map(|runner| scope.spawn(move || contend(runner))).collect();
        threads.into_iter().map(|thread| usize::from(thread.join().unwrap())).sum()
    })
}
