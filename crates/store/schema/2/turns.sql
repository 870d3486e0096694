CREATE INDEX turns_by_session ON turns (session);

-- The typed turns that the judge has yet to read.
CREATE TABLE unjudged_turns (
    turn_number INTEGER PRIMARY KEY REFERENCES turns ON DELETE CASCADE,
    -- The end of what the agent said before it.
    preceding TEXT NOT NULL DEFAULT '',
    -- 0 waits for the user to ask, 1 for the next batch, and 2 for nothing.
    urgency INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX queued_turns ON unjudged_turns (urgency);
INSERT INTO unjudged_turns (turn_number) SELECT number FROM turns WHERE origin = 'typed';
