-- What a model proposed and only the user can settle. `scope` and `topics` are JSON.
CREATE TABLE suggestions (
    number INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    at INTEGER NOT NULL,
    reason TEXT NOT NULL,
    quote TEXT NOT NULL,
    replaces TEXT,
    scope TEXT NOT NULL,
    starts INTEGER,
    expires INTEGER,
    topics TEXT NOT NULL
);
INSERT INTO suggestions
SELECT NULL, project, round(unixepoch(it.value ->> 'at', 'subsec') * 1000) * 1000, it.value ->> 'reason',
    it.value ->> 'quote', it.value ->> 'replaces', it.value -> 'scope',
    round(unixepoch(it.value ->> 'starts', 'subsec') * 1000) * 1000,
    round(unixepoch(it.value ->> 'expires', 'subsec') * 1000) * 1000, it.value -> 'topics'
FROM facts, json_each(facts.value) it WHERE name = 'suggestions' ORDER BY it.key DESC;

-- Changes to rules that the user has not been shown yet.
CREATE TABLE notices (
    number INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    rule TEXT NOT NULL,
    message TEXT NOT NULL,
    undo TEXT NOT NULL
);
INSERT INTO notices
SELECT NULL, project, it.value ->> 'rule', it.value ->> 'message', it.value ->> 'undo'
FROM facts, json_each(facts.value) it WHERE name = 'unseen notices' ORDER BY it.key;
