-- The rules whose checks are lifted for a while.
CREATE TABLE waivers (
    project TEXT,
    rule TEXT,
    until INTEGER NOT NULL,
    PRIMARY KEY (project, rule)
) WITHOUT ROWID;
INSERT INTO waivers
SELECT project, waiver.key, round(unixepoch(waiver.value, 'subsec') * 1000) * 1000
FROM facts, json_each(facts.value) waiver WHERE name = 'waivers';

-- The required commands that have passed in a worktree since its last edit.
CREATE TABLE passed_commands (
    project TEXT,
    worktree TEXT,
    command TEXT,
    PRIMARY KEY (project, worktree, command)
) WITHOUT ROWID;
INSERT INTO passed_commands
SELECT project, substr(name, length('passed in ') + 1), command.value
FROM facts, json_each(facts.value) command WHERE name GLOB 'passed in *';

-- The turn in which a rule or a hold last stopped a call of a conversation. `call` is a digest.
CREATE TABLE blocks (
    project TEXT,
    session TEXT,
    rule TEXT,
    turn_number INTEGER NOT NULL,
    touched INTEGER NOT NULL,
    call INTEGER NOT NULL,
    PRIMARY KEY (project, session, rule, call)
) WITHOUT ROWID;
INSERT INTO blocks
SELECT project, substr(name, 14, length(name) - length('conversation  blocks')), block.key, block.value, touched, 0
FROM facts, json_each(facts.value) block WHERE name GLOB 'conversation * blocks';
