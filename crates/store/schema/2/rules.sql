-- The active rules that only format 1's grammar has read, from its store or from an export.
CREATE INDEX rules_to_reread ON rules (project)
WHERE worktree = '' AND body ->> 'is_current' IS NULL AND body ->> 'status' = 'active';
