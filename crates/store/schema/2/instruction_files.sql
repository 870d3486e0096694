-- The files that a worktree's cached rules were read from. `elsewhere` is the place of one outside the
-- worktree. `stamp` changes whenever the file must be read again, and is null for a missing import.
CREATE TABLE followed_files (
    project TEXT,
    worktree TEXT,
    is_import INTEGER,
    name TEXT,
    elsewhere TEXT,
    stamp INTEGER,
    PRIMARY KEY (project, worktree, is_import, name)
) WITHOUT ROWID;
INSERT INTO followed_files
SELECT project, substr(name, length('instruction files in ') + 1), 0, file.key, file.value ->> 'elsewhere', 0
FROM facts, json_each(facts.value, '$.files') file WHERE name GLOB 'instruction files in *';

-- How many of those files' rules are saved, while a hook has had no time for the rest.
CREATE TABLE partly_followed (
    project TEXT,
    worktree TEXT,
    saved INTEGER NOT NULL,
    PRIMARY KEY (project, worktree)
) WITHOUT ROWID;

-- Rules of the user's that stand in instruction files. `project` is empty for one that holds in all
-- projects, `files` is a JSON array, and `digest` is of the line as it was written.
CREATE TABLE promotions (
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    at INTEGER NOT NULL,
    files TEXT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (project, id)
);
INSERT OR REPLACE INTO promotions
SELECT project, it.value ->> 'rule', round(unixepoch(it.value ->> 'at', 'subsec') * 1000) * 1000,
    it.value -> 'files', it.value ->> 'digest'
FROM facts, json_each(facts.value) it WHERE name = 'promotions';

-- The file that holds a job's prompt, which is where the job's rules are promoted to.
CREATE TABLE job_files (
    project TEXT,
    job TEXT,
    path TEXT NOT NULL,
    PRIMARY KEY (project, job)
) WITHOUT ROWID;
INSERT INTO job_files
SELECT project, substr(name, length('instruction file of job ') + 1), value ->> '$'
FROM facts WHERE name GLOB 'instruction file of job *';
