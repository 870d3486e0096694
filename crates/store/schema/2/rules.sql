-- The active rules that only format 1's grammar has read, from its store or from an export.
CREATE INDEX rules_to_reread ON rules (project)
WHERE worktree = '' AND body ->> 'is_current' IS NULL AND body ->> 'status' = 'active';

-- A prompt hook asks this of each rule that its conversation was shown, which may be hundreds.
CREATE INDEX rules_that_may_lapse ON rules (id)
WHERE standing IS NULL OR expires NOT NULL OR instr(body, '"depends-on"');
