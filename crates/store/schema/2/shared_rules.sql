-- Digests of how each job's rule stood here and in a shared ledger at the last exchange. A row
-- outlasts a forgotten rule, so that the next exchange erases the rule there too.
CREATE TABLE shared_rules (
    project TEXT,
    ledger TEXT,
    id TEXT,
    here INTEGER NOT NULL,
    there INTEGER NOT NULL,
    PRIMARY KEY (project, ledger, id)
) WITHOUT ROWID;
INSERT INTO shared_rules
SELECT project, substr(name, length('job rules in ') + 1), it.key, it.value ->> 0, it.value ->> 1
FROM facts, json_each(facts.value) it WHERE name GLOB 'job rules in *';
