-- The conversations that dropped each text. Where format 1 does not tell, `project` is empty.
CREATE TABLE dropped_by (
    project TEXT,
    reference TEXT,
    session TEXT,
    PRIMARY KEY (project, reference, session)
) WITHOUT ROWID;
CREATE INDEX dropped_by_reference ON dropped_by (reference);

-- A handoff's text names the list of its steps.
WITH texts AS (
    SELECT project, id AS session, dropped.reference,
        substr(dropped.body, instr(dropped.body, 'dropped steps is ') + 17, 8) AS list
    FROM conversations
    JOIN handoffs ON conversation = conversations.number
    JOIN dropped ON dropped.reference = handoffs.body ->> 'reference'
), lists AS (
    SELECT project, session, dropped.reference, body
    FROM texts JOIN dropped ON dropped.reference = list WHERE json_valid(body)
)
INSERT INTO dropped_by
SELECT project, reference, session FROM texts
UNION SELECT project, reference, session FROM lists
UNION SELECT project, step.value ->> 0, session FROM lists, json_each(body, '$.index') step;

INSERT INTO dropped_by
SELECT '', reference, '' FROM dropped WHERE reference NOT IN (SELECT reference FROM dropped_by);

-- A text goes with the last conversation that dropped it.
CREATE TRIGGER dropped_is_disowned AFTER DELETE ON dropped_by BEGIN
    DELETE FROM dropped WHERE reference = old.reference
    AND NOT EXISTS (SELECT 1 FROM dropped_by WHERE reference = old.reference);
END;

-- The index is a cache, which a search brings up to date. A row of `search_words` has the number
-- of its passage. Part -1 marks a text as indexed.
CREATE TABLE search_passages (
    number INTEGER PRIMARY KEY,
    reference TEXT NOT NULL,
    part INTEGER NOT NULL,
    UNIQUE (reference, part)
);
CREATE VIRTUAL TABLE search_words USING fts5 (words, content = '', tokenize = 'porter unicode61');

-- FTS5 keeps the words of a deleted row until it next merges, so the whole index goes instead.
CREATE TRIGGER dropped_is_deleted AFTER DELETE ON dropped BEGIN
    DELETE FROM dropped_by WHERE reference = old.reference;
    INSERT INTO search_words (search_words) SELECT 'delete-all' FROM search_passages LIMIT 1;
    DELETE FROM search_passages;
END;
CREATE TRIGGER dropped_is_blanked AFTER UPDATE OF body ON dropped BEGIN
    INSERT INTO search_words (search_words) SELECT 'delete-all' FROM search_passages LIMIT 1;
    DELETE FROM search_passages;
END;
