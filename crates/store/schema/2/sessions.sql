-- In these tables a subagent's `session` is its parent's, a slash and its own id.

-- What one model has in context. `shown`, `lapsed` and `paths` are JSON, since every prompt reads and
-- writes them whole.
CREATE TABLE memories (
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    touched INTEGER NOT NULL,
    prompts INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    knows_of_unread INTEGER NOT NULL,
    shown TEXT NOT NULL,
    lapsed TEXT NOT NULL,
    paths TEXT NOT NULL,
    PRIMARY KEY (project, session)
);
-- Format 1 names it `conversation SESSION AGENT rules`, and only the session may hold a space.
WITH named AS (
    SELECT *, substr(name, 14, length(name) - length('conversation  rules')) pair
    FROM facts WHERE name GLOB 'conversation * rules'
), split AS (SELECT *, length(rtrim(pair, replace(pair, ' ', ''))) space FROM named)
INSERT OR REPLACE INTO memories
SELECT project, substr(pair, 1, space - 1) || iif(pair GLOB '* main', '', '/' || substr(pair, space + 1)),
    touched, value ->> '$.position.prompts', value ->> '$.position.tokens',
    coalesce(value ->> 'knows_of_unread', 0), value -> 'shown', value -> 'lapsed', value -> 'paths'
FROM split;

-- Where a conversation stands with the host's compaction.
CREATE TABLE compactions (
    project TEXT,
    session TEXT,
    touched INTEGER NOT NULL,
    owes_brief INTEGER NOT NULL,
    handed_off INTEGER NOT NULL,
    summary TEXT,
    PRIMARY KEY (project, session)
) WITHOUT ROWID;
INSERT INTO compactions
SELECT project, substr(name, 14, length(name) - length('conversation  hooks')), touched,
    value ->> 'owes_brief', value ->> 'handed_off', value ->> 'summary'
FROM facts WHERE name GLOB 'conversation * hooks';

-- A handoff that a later hook applies.
CREATE TABLE pending_handoffs (
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    touched INTEGER NOT NULL,
    through TEXT,
    text TEXT NOT NULL,
    PRIMARY KEY (project, session)
);
INSERT INTO pending_handoffs
SELECT project, substr(name, 14, length(name) - length('conversation  handoff')), touched,
    value ->> 'through', value ->> 'text'
FROM facts WHERE name GLOB 'conversation * handoff';

-- `session` is empty if the host does not name its conversation.
CREATE TABLE checkpoints (
    number INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    at INTEGER NOT NULL,
    text TEXT NOT NULL
);
INSERT INTO checkpoints
SELECT NULL, project, substr(name, 14, length(name) - length('conversation  checkpoints')),
    round(unixepoch(it.value ->> 'at', 'subsec') * 1000) * 1000, it.value ->> 'text'
FROM facts, json_each(facts.value) it WHERE name GLOB 'conversation * checkpoints' ORDER BY it.key;
