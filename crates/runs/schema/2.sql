-- Read by both SQLite and PostgreSQL.

-- 1 or 0. It is null for an attempt from before this format.
ALTER TABLE effects ADD COLUMN has_verify BIGINT;

-- What a project was seen with, such as a remote or a folder. By these it is found again when its
-- key has changed.
CREATE TABLE project_traits (
    project TEXT NOT NULL,
    trait   TEXT NOT NULL,
    PRIMARY KEY (project, trait)
);

-- A later key of a project whose records stay under an earlier one.
CREATE TABLE project_aliases (
    alias   TEXT PRIMARY KEY,
    project TEXT NOT NULL
);

-- What the user has declared to be something else, however alike. Either may stand first.
CREATE TABLE projects_apart (
    project TEXT NOT NULL,
    other   TEXT NOT NULL,
    PRIMARY KEY (project, other)
);

-- In a local ledger: the shared one that a project last ran with, and its key there.
CREATE TABLE moved_projects (
    project TEXT PRIMARY KEY,
    address TEXT NOT NULL,
    key     TEXT NOT NULL
);
