-- As in the first script, every statement can run twice.

-- The device that a broker's TEE is pinned to. Unlike its relay, it outlasts a root key.
CREATE TABLE IF NOT EXISTS tee_device (
    audience       VARCHAR(64) PRIMARY KEY REFERENCES broker (audience),
    device_key     BYTEA NOT NULL,
    back_end       VARCHAR(32) NOT NULL,
    -- The highest that it has endorsed, or 0.
    relay_version  INTEGER NOT NULL,
    stream_version INTEGER NOT NULL
);

-- Each broker's latest endorsement, by whatever device. A row here gives no trust.
CREATE TABLE IF NOT EXISTS tee_report (
    audience       VARCHAR(64) PRIMARY KEY REFERENCES broker (audience),
    -- Counts the broker's endorsements, so that a challenge serves for one.
    turn           BIGINT NOT NULL,
    device_key     BYTEA NOT NULL,
    back_end       VARCHAR(32) NOT NULL,
    relay_key      BYTEA NOT NULL,
    relay_version  INTEGER NOT NULL,
    stream_key     BYTEA,
    stream_version INTEGER NOT NULL
);
