-- Each call of the judge, in any project. `model` is a host's name or "command". `tokens` is what was
-- set aside for the call until it has ended, and `outcome` is null until then. A call that a host is
-- making for us has `lent_until`, and the numbers of its turns.
CREATE TABLE judge_calls (
    number INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    at INTEGER NOT NULL,
    model TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    outcome TEXT,
    fault TEXT,
    lent_until INTEGER,
    turns TEXT NOT NULL
);
CREATE INDEX judge_calls_by_time ON judge_calls (at);

-- The host of each conversation, and how the agent's latest reply ends until a turn follows it.
CREATE TABLE last_replies (
    project TEXT,
    session TEXT,
    at INTEGER NOT NULL,
    host TEXT NOT NULL,
    ending TEXT NOT NULL,
    PRIMARY KEY (project, session)
) WITHOUT ROWID;

-- Digests of the prompts that a model has scheduled for itself.
CREATE TABLE scheduled_prompts (
    project TEXT,
    digest INTEGER,
    at INTEGER NOT NULL,
    PRIMARY KEY (project, digest)
) WITHOUT ROWID;

-- News that someone who upgrades has yet to be told.
CREATE TABLE announcements (name TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO announcements SELECT 'judge' WHERE EXISTS (SELECT 1 FROM projects);
