CREATE INDEX turns_by_session ON turns (session);

-- The typed turns that the judge has yet to read.
CREATE TABLE unjudged_turns (turn_number INTEGER PRIMARY KEY REFERENCES turns ON DELETE CASCADE);
INSERT INTO unjudged_turns SELECT number FROM turns WHERE origin = 'typed';
