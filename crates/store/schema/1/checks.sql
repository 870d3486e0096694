-- `key` is what a tool call must touch for the check to be loaded. A rule that was set to have no
-- check has one row whose `body` is `null`.
CREATE TABLE checks (
    rule INTEGER NOT NULL REFERENCES rules (number) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    key TEXT NOT NULL,
    source TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (rule, position)
) WITHOUT ROWID;
CREATE INDEX checks_by_key ON checks (key);

-- One row for each conversation, turn or run in which something happened to a rule. `rule` is its id,
-- which outlives the row of a rule from an instruction file. The key keeps the rules of one brief on
-- one page.
CREATE TABLE follow_ups (
    project TEXT NOT NULL,
    rule TEXT NOT NULL,
    outcome TEXT NOT NULL,
    occasion TEXT NOT NULL,
    at INTEGER NOT NULL,
    detail TEXT,
    PRIMARY KEY (project, outcome, occasion, rule)
) WITHOUT ROWID;
