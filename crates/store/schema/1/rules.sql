CREATE TABLE turns (
    number INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    id TEXT NOT NULL,
    at INTEGER NOT NULL,
    origin TEXT NOT NULL,
    -- Of the session and the text. A turn that a hook saw has another id in the transcript.
    digest INTEGER NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX turns_by_digest ON turns (digest);

-- `project` is empty for a rule that holds in all projects. `worktree` is set only for a rule from an
-- instruction file; those rows are rebuilt when the file changes.
CREATE TABLE rules (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    id TEXT NOT NULL,
    -- How much the rule deserves a place in a brief whatever the task. Null unless it is active.
    standing REAL,
    body TEXT NOT NULL,
    UNIQUE (project, worktree, id)
);
