-- Counts that outlast what they count.
CREATE TABLE totals (
    project TEXT PRIMARY KEY,
    brief_tokens INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
INSERT INTO totals
SELECT project, value FROM facts WHERE name = 'brief tokens';

-- When each host last called us for a prompt, and for a handoff.
CREATE TABLE firings (
    project TEXT,
    host TEXT,
    event TEXT,
    at INTEGER NOT NULL,
    PRIMARY KEY (project, host, event)
) WITHOUT ROWID;
WITH events (event) AS (VALUES ('prompt'), ('handoff'))
INSERT INTO firings
SELECT project, substr(name, 7, length(name) - length('fired  ' || event)), event, touched
FROM facts JOIN events ON name GLOB 'fired * ' || event;

-- Which version of the code built what is derived from the rules. `after` is the last rule that was
-- done, while others remain. What has no row is built anew.
CREATE TABLE rebuilds (derived TEXT PRIMARY KEY, version INTEGER NOT NULL, after INTEGER) WITHOUT ROWID;

-- The last time that old rows were removed, and whether the files have since been cleared of them.
CREATE TABLE pruning (
    single INTEGER PRIMARY KEY CHECK (single = 1),
    at INTEGER NOT NULL,
    is_cleared INTEGER NOT NULL
);
INSERT INTO pruning SELECT 1, touched, 1 FROM facts WHERE name = 'last pruned' ORDER BY touched DESC LIMIT 1;
