-- As in the first script, every statement can run twice.

-- What a client's properties file says of a broker. The CAs are in PEM.
CREATE TABLE IF NOT EXISTS broker_address (
    audience               VARCHAR(64) PRIMARY KEY REFERENCES broker (audience) ON DELETE CASCADE,
    host                   VARCHAR NOT NULL,
    port                   INTEGER NOT NULL,
    broker_ca              VARCHAR NOT NULL,
    server_ca              VARCHAR NOT NULL,
    accept_development_tee BOOLEAN NOT NULL
);

-- The broker that was the only one while this client existed. NULL until there is a second.
ALTER TABLE client ADD COLUMN IF NOT EXISTS default_audience VARCHAR(64);
-- The TEEs that it said it accepts, with its last token. NULL if it did not say.
ALTER TABLE client ADD COLUMN IF NOT EXISTS last_sealing VARCHAR(16);

-- As JSON: a form that came after this session had ended, and one from the session before it.
ALTER TABLE console_session ADD COLUMN IF NOT EXISTS late_form VARCHAR;
ALTER TABLE console_session ADD COLUMN IF NOT EXISTS restored_form VARCHAR;

-- The forms that have made a secret, so that none acts twice.
CREATE TABLE IF NOT EXISTS console_receipt (
    form_hash    BYTEA PRIMARY KEY,
    session_hash BYTEA NOT NULL REFERENCES console_session (secret_hash) ON DELETE CASCADE,
    created_at   TIMESTAMP(3) WITH TIME ZONE NOT NULL,
    -- Encrypted under a key that needs the session's cookie, which is not stored.
    answer       BYTEA NOT NULL
);
