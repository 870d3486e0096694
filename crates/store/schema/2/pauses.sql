-- Past pauses are kept, so that what was said in one is never learned from a transcript.
CREATE TABLE pauses (
    project TEXT,
    since INTEGER,
    until INTEGER NOT NULL,
    PRIMARY KEY (project, since)
) WITHOUT ROWID;
