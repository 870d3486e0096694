-- Times are microseconds since 1970, UTC.

CREATE TABLE turns (
    number INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    id TEXT NOT NULL,
    at INTEGER NOT NULL,
    origin TEXT NOT NULL,
    text TEXT NOT NULL
);

-- Digests of the turns that were learned. They outlast the turns, so that reading a log again brings
-- back nothing that was pruned or forgotten. `live` counts the times that a hook saw a text whose
-- copy in the transcript is still to come.
CREATE TABLE heard (
    project TEXT,
    digest INTEGER,
    live INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (project, digest)
) WITHOUT ROWID;

-- `project` is empty for a rule that holds in all projects. `worktree` is set only for a rule from an
-- instruction file; those rows follow the file.
CREATE TABLE rules (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    id TEXT NOT NULL,
    -- How much the rule deserves a place in a brief whatever the task. Null unless it is active.
    standing REAL,
    expires INTEGER,
    body TEXT NOT NULL,
    UNIQUE (project, worktree, id)
);
CREATE INDEX rules_by_standing ON rules (project, worktree, standing, expires) WHERE standing NOT NULL;

-- Finds the rules that a text may concern. It is derived from `rules`, and built again when the
-- `rule index` entry of `facts` is not this release's.
CREATE TABLE rule_keys (key INTEGER, rule INTEGER, PRIMARY KEY (key, rule)) WITHOUT ROWID;

-- One `batch` holds all that one turn or command changed. `before` is null for a new rule.
CREATE TABLE rule_events (
    number INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    batch INTEGER NOT NULL,
    rule TEXT NOT NULL,
    at INTEGER NOT NULL,
    kind TEXT NOT NULL,
    before TEXT
);

-- Small JSON values that are read and written whole. `touched` is when one was last written.
CREATE TABLE facts (
    project TEXT,
    name TEXT,
    touched INTEGER NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (project, name)
);
