-- What is going on now. No decision rests on it, and brokers and strangers cause its writes. So it
-- is kept out of PostgreSQL's write-ahead log, and with the embedded database it is in memory: there
-- ActivityDatabase runs this script at each start, and Flyway never sees it.

-- Each write locks the row of whoever has reported it.
CREATE UNLOGGED TABLE IF NOT EXISTS reporter (
    -- A broker's audience. The server and the clients have a row each, with a space in its name.
    name        VARCHAR(64) PRIMARY KEY,
    -- The series that a broker's connections are from, and its latest report. NULL if there is none.
    run         BIGINT,
    last_report BIGINT NOT NULL DEFAULT 0,
    reported_at TIMESTAMP(3) WITH TIME ZONE,
    -- How many connections the broker says that it has, and the number and weight of its rows.
    connected   INTEGER NOT NULL DEFAULT 0,
    listed      INTEGER NOT NULL DEFAULT 0,
    weight      BIGINT NOT NULL DEFAULT 0,
    -- One a line: the end in milliseconds, a space, and the subject.
    certificates VARCHAR NOT NULL DEFAULT ''
);

-- In this table and the next, a text that does not apply is empty.
CREATE UNLOGGED TABLE IF NOT EXISTS live_connection (
    audience           VARCHAR(64) NOT NULL,
    id                 BIGINT NOT NULL,
    client_name        VARCHAR(64) NOT NULL,
    client_id          VARCHAR NOT NULL,
    address            VARCHAR NOT NULL,
    since              TIMESTAMP(3) WITH TIME ZONE NOT NULL,
    proof              VARCHAR NOT NULL,
    -- One a line.
    subscriptions      VARCHAR NOT NULL,
    subscription_count INTEGER NOT NULL,
    queued             INTEGER NOT NULL,
    -- The characters of its texts.
    weight             INTEGER NOT NULL,
    PRIMARY KEY (audience, id)
);
CREATE INDEX IF NOT EXISTS live_connection_order ON live_connection (client_name, audience, id);

CREATE UNLOGGED TABLE IF NOT EXISTS recent_refusal (
    -- A hash of what makes two refusals the same.
    id          VARCHAR(32) PRIMARY KEY,
    reporter    VARCHAR(64) NOT NULL,
    source      VARCHAR(16) NOT NULL,
    audience    VARCHAR(64) NOT NULL,
    client_name VARCHAR(64) NOT NULL,
    client_id   VARCHAR NOT NULL,
    event       VARCHAR NOT NULL,
    topic       VARCHAR NOT NULL,
    reason      VARCHAR NOT NULL,
    -- Of the latest.
    cause       VARCHAR NOT NULL,
    address     VARCHAR NOT NULL,
    times       BIGINT NOT NULL,
    first_at    TIMESTAMP(3) WITH TIME ZONE NOT NULL,
    last_at     TIMESTAMP(3) WITH TIME ZONE NOT NULL
);
CREATE INDEX IF NOT EXISTS recent_refusal_order ON recent_refusal (last_at DESC, id DESC);
CREATE INDEX IF NOT EXISTS recent_refusal_client ON recent_refusal (client_name, reporter);
CREATE INDEX IF NOT EXISTS recent_refusal_reporter ON recent_refusal (reporter);
