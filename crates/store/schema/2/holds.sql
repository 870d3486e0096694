-- What the user has held back in a conversation, with the checks that ask before it.
CREATE TABLE holds (
    project TEXT,
    session TEXT,
    position INTEGER,
    text TEXT NOT NULL,
    checks TEXT NOT NULL,
    touched INTEGER NOT NULL,
    PRIMARY KEY (project, session, position)
) WITHOUT ROWID;

-- The end of the agent's latest message that asked for leave, and the turn that it answered.
CREATE TABLE questions (
    project TEXT,
    session TEXT,
    turn_number INTEGER NOT NULL,
    text TEXT NOT NULL,
    touched INTEGER NOT NULL,
    PRIMARY KEY (project, session)
) WITHOUT ROWID;

-- The protected files that a conversation has created, each as a digest of its path.
CREATE TABLE new_files (
    project TEXT,
    session TEXT,
    file INTEGER,
    touched INTEGER NOT NULL,
    PRIMARY KEY (project, session, file)
) WITHOUT ROWID;

-- When each script that has not been seen to end was started, by the clock of the file system.
CREATE TABLE running_scripts (
    project TEXT,
    session TEXT,
    call INTEGER,
    started INTEGER NOT NULL,
    PRIMARY KEY (project, session, call)
) WITHOUT ROWID;
