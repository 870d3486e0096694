CREATE TABLE projects (id TEXT PRIMARY KEY, name TEXT UNIQUE) WITHOUT ROWID;

-- `identity` names the folder on its file system, so it outlasts a move.
CREATE TABLE checkouts (path TEXT PRIMARY KEY, project TEXT NOT NULL, identity TEXT) WITHOUT ROWID;

-- What clones of a repository have in common (`remote:…`, `root:…`), and the projects that the user
-- has declared to be different ones (`apart:…`).
CREATE TABLE project_marks (project TEXT, mark TEXT, PRIMARY KEY (project, mark)) WITHOUT ROWID;
