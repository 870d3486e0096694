-- Read by both SQLite and PostgreSQL. Times are microseconds since 1970.
--
-- A later migration may only add tables, indexes and optional columns: a wrapper that started
-- before it goes on writing with the statements that it knows.

CREATE TABLE jobs (
    project   TEXT NOT NULL,
    name      TEXT NOT NULL,
    folder    TEXT NOT NULL,
    every     TEXT,
    time_zone TEXT,
    -- Who started the latest run. The job is taken for as long as that process is present.
    holder    TEXT,
    PRIMARY KEY (project, name)
);

CREATE TABLE runs (
    project        TEXT NOT NULL,
    id             TEXT NOT NULL,
    -- The start time, raised where needed to keep runs in order when a clock goes back.
    sequence       BIGINT NOT NULL,
    job            TEXT NOT NULL,
    slot           TEXT,
    attempt        BIGINT NOT NULL,
    machine        TEXT NOT NULL,
    command        TEXT NOT NULL,
    outcome        TEXT NOT NULL,
    exit_code      BIGINT,
    signal         BIGINT,
    fault          TEXT,
    reason         TEXT,
    last_step      TEXT,
    cost_micro_usd BIGINT,
    -- One a line.
    broken_rules   TEXT,
    started_at     BIGINT NOT NULL,
    ended_at       BIGINT,
    seen_at        BIGINT,
    holder         TEXT,
    PRIMARY KEY (project, id)
);
CREATE INDEX runs_of_project ON runs (project, sequence);
CREATE INDEX runs_started ON runs (project, job, sequence) WHERE outcome <> 'skipped';
CREATE INDEX runs_skipped ON runs (project, job, sequence) WHERE outcome = 'skipped';
CREATE INDEX runs_under_way ON runs (project, job) WHERE outcome = 'running';
CREATE INDEX runs_succeeded ON runs (project, job, sequence) WHERE outcome = 'succeeded';
CREATE INDEX slots_done ON runs (project, job, slot) WHERE outcome = 'succeeded' AND slot IS NOT NULL;

-- The bulky part of a run, which is pruned.
CREATE TABLE outputs (
    project    TEXT NOT NULL,
    run        TEXT NOT NULL,
    job        TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    brief      TEXT NOT NULL,
    tail       TEXT NOT NULL,
    PRIMARY KEY (project, run)
);
CREATE INDEX outputs_by_age ON outputs (project, job, started_at);

CREATE TABLE checkpoints (
    project TEXT NOT NULL,
    run     TEXT NOT NULL,
    number  BIGINT NOT NULL,
    at      BIGINT NOT NULL,
    text    TEXT NOT NULL,
    PRIMARY KEY (project, run, number)
);

CREATE TABLE effects (
    project    TEXT NOT NULL,
    -- Both are empty for a key that belongs to the project.
    slot_job   TEXT NOT NULL,
    slot       TEXT NOT NULL,
    key        TEXT NOT NULL,
    -- The rest describes the latest attempt.
    attempt    TEXT NOT NULL,
    state      TEXT NOT NULL,
    job        TEXT,
    run        TEXT,
    command    TEXT NOT NULL,
    exit_code  BIGINT,
    settled_by TEXT,
    started_at BIGINT NOT NULL,
    ended_at   BIGINT,
    holder     TEXT,
    PRIMARY KEY (project, slot_job, slot, key)
);
CREATE INDEX effects_of_run ON effects (project, run);
CREATE INDEX effects_open ON effects (project, job) WHERE state IN ('running', 'unknown');

-- The rules of jobs, for machines that share a ledger.
CREATE TABLE job_rules (
    project TEXT NOT NULL,
    id      TEXT NOT NULL,
    body    TEXT NOT NULL,
    PRIMARY KEY (project, id)
);
