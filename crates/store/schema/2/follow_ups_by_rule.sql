-- A prompt hook asks how often each tentative rule was delivered, which must not take longer as the
-- history grows.
CREATE INDEX follow_ups_by_rule ON follow_ups (project, rule, outcome, at);
