-- What the proxy did to each request, by a hash of its history, and the cuts and briefs that those
-- records share, by a hash of their content. `body` is JSON, and `day` is the day of the last use.
CREATE TABLE proxy_records (key INTEGER PRIMARY KEY, day INTEGER NOT NULL, body TEXT NOT NULL);
