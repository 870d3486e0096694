-- PostgreSQL only. The holders behind a connection pooler, whose connections the server cannot see.
-- A row outlasts its lease, and goes when the holder gives up its hold.
CREATE TABLE pooled_holders (
    holder TEXT PRIMARY KEY
);
