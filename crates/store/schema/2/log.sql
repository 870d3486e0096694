-- What throughline did. `session` and `turn` name the prompt behind an entry, and `cause` is the tool
-- call or command.
CREATE TABLE log (
    number INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    at INTEGER NOT NULL,
    kind TEXT NOT NULL,
    summary TEXT NOT NULL,
    rule TEXT,
    session TEXT,
    turn TEXT,
    cause TEXT
);
