-- As in the first script, every statement can run twice.

-- Each client's latest run as a source of events, by topic.
CREATE TABLE IF NOT EXISTS source_run (
    client_name VARCHAR(64) NOT NULL REFERENCES client (name),
    audience    VARCHAR(64) NOT NULL,
    -- The SHA-256 of the topic, which can be too long for a key.
    topic_hash  BYTEA NOT NULL,
    topic       VARCHAR(65535) NOT NULL,
    run         BYTEA NOT NULL,
    -- The answer to its start, for a client that has to ask again.
    told        VARCHAR(1024) NOT NULL,
    -- Where it has stopped. Null while it runs, and after a crash.
    stopped_at  BYTEA,
    changed_at  TIMESTAMP(3) WITH TIME ZONE NOT NULL,
    -- Orders a client's rows, whatever the clock does.
    turn        BIGINT NOT NULL,
    PRIMARY KEY (client_name, audience, topic_hash)
);

-- The clients that may have sent events before their runs were recorded.
CREATE TABLE IF NOT EXISTS unrecorded_source (
    client_name VARCHAR(64) PRIMARY KEY REFERENCES client (name)
);
INSERT INTO unrecorded_source (client_name)
    SELECT name FROM client WHERE name NOT IN (SELECT client_name FROM unrecorded_source);
