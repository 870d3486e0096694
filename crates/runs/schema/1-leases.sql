-- PostgreSQL only. On one machine a file lock says who is present.
CREATE TABLE leases (
    holder     TEXT PRIMARY KEY,
    expires_at TIMESTAMPTZ NOT NULL
);
