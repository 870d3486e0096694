-- `body` is JSON: the host, model, window and latest figures.
CREATE TABLE conversations (
    number INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    touched INTEGER NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (project, id)
);

-- One row for each reply whose usage was seen. `faults` is a set of bits.
CREATE TABLE steps (
    conversation INTEGER REFERENCES conversations ON DELETE CASCADE,
    number INTEGER,
    at INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    window INTEGER NOT NULL,
    model TEXT,
    faults INTEGER NOT NULL,
    PRIMARY KEY (conversation, number)
) WITHOUT ROWID;

-- `body` is JSON: the tokens before and after, and what was kept.
CREATE TABLE handoffs (
    conversation INTEGER REFERENCES conversations ON DELETE CASCADE,
    number INTEGER,
    body TEXT NOT NULL,
    PRIMARY KEY (conversation, number)
) WITHOUT ROWID;

-- What handoffs left out, by a hash of its content. An agent may ask for it from any folder.
CREATE TABLE dropped (reference TEXT PRIMARY KEY, day INTEGER NOT NULL, body TEXT NOT NULL);
CREATE INDEX dropped_by_day ON dropped (day);
