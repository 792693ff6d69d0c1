-- For H2 and PostgreSQL alike.
--
-- H2 commits each DDL statement by itself. Every statement here can run twice, so that a first
-- start that is killed half way is finished by the next.

-- Every change locks this one row first.
CREATE TABLE IF NOT EXISTS ledger_lock (
    id              INTEGER PRIMARY KEY,
    -- The latest revision. No two changes or tokens have the same one. 0 means "from the start".
    revision        BIGINT NOT NULL DEFAULT 1,
    -- Of the latest change that brokers must hear of. Replicas watch it.
    announced_revision BIGINT NOT NULL DEFAULT 0,
    -- Of the latest change to the tables protection and kept_retained.
    topics_revision BIGINT NOT NULL DEFAULT 0
);
INSERT INTO ledger_lock (id) SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM ledger_lock);

-- Revisions that were skipped at a start. A broker that names one is ahead of a restored backup.
CREATE TABLE IF NOT EXISTS revision_gap (
    last_before BIGINT PRIMARY KEY,
    first_after BIGINT NOT NULL
);

-- key_format 1: AES-256-GCM under the master key. secret_format 1: SHA-256 of the secret's text.

CREATE TABLE IF NOT EXISTS signing_key (
    purpose      VARCHAR(16) NOT NULL,
    generation   INTEGER NOT NULL,
    key_state    VARCHAR(16) NOT NULL,
    public_key   BYTEA NOT NULL,
    key_format   INTEGER NOT NULL,
    -- NULL once the key is retired.
    key_material BYTEA,
    created_at   TIMESTAMP(3) WITH TIME ZONE NOT NULL,
    -- The latest expiry of a token that the key has signed.
    needed_until TIMESTAMP(3) WITH TIME ZONE,
    PRIMARY KEY (purpose, generation)
);

CREATE TABLE IF NOT EXISTS broker (
    audience      VARCHAR(64) PRIMARY KEY,
    secret_format INTEGER NOT NULL,
    secret_hash   BYTEA NOT NULL,
    -- The token key, which encrypts symmetric confirmation keys for this broker.
    key_format    INTEGER NOT NULL,
    key_material  BYTEA NOT NULL,
    created_at    TIMESTAMP(3) WITH TIME ZONE NOT NULL,
    -- The public key of the broker's TLS certificate, as a JWK.
    tls_key       VARCHAR(8192),
    -- What the broker last said of its queries, as JSON.
    reports       VARCHAR,
    reported_at   TIMESTAMP(3) WITH TIME ZONE
);

CREATE TABLE IF NOT EXISTS relay (
    audience    VARCHAR(64) PRIMARY KEY REFERENCES broker (audience),
    back_end    VARCHAR(32) NOT NULL,
    public_key  BYTEA NOT NULL,
    -- The Ed25519 key of the stream TA in the same TEE. It goes with the row when the relay is replaced.
    stream_key  BYTEA,
    enrolled_at TIMESTAMP(3) WITH TIME ZONE NOT NULL
);

-- Rows are never deleted, so that a name is never reused.
CREATE TABLE IF NOT EXISTS client (
    name                  VARCHAR(64) PRIMARY KEY,
    -- A client has a secret, or an Ed25519 key for private_key_jwt.
    secret_format         INTEGER,
    secret_hash           BYTEA,
    secret_expires_at     TIMESTAMP(3) WITH TIME ZONE,
    public_key            BYTEA,
    -- A secret that the client has asked for. Its first use makes it the only one.
    next_format           INTEGER,
    next_hash             BYTEA,
    next_expires_at       TIMESTAMP(3) WITH TIME ZONE,
    created_at            TIMESTAMP(3) WITH TIME ZONE NOT NULL,
    revoked_at            TIMESTAMP(3) WITH TIME ZONE,
    -- The latest expiry of any token or grant, written before that one is handed out.
    credentials_expire_at TIMESTAMP(3) WITH TIME ZONE,
    -- The broker that its last token was for, and whether a grant went with it.
    last_audience         VARCHAR(64),
    last_had_grant        BOOLEAN,
    -- Of the latest change to what the feed says of this client.
    revision              BIGINT NOT NULL UNIQUE,
    -- Tokens of a lower revision are dead.
    tokens_from           BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE IF NOT EXISTS client_attribute (
    client_name VARCHAR(64) NOT NULL REFERENCES client (name),
    name        VARCHAR(64) NOT NULL,
    level_text  VARCHAR(128) NOT NULL,
    PRIMARY KEY (client_name, name)
);

CREATE TABLE IF NOT EXISTS policy_role (
    name VARCHAR(64) PRIMARY KEY
);

CREATE TABLE IF NOT EXISTS policy_group (
    name VARCHAR(64) PRIMARY KEY
);

CREATE TABLE IF NOT EXISTS role_client (
    holder_name VARCHAR(64) NOT NULL REFERENCES policy_role (name),
    member_name VARCHAR(64) NOT NULL REFERENCES client (name),
    PRIMARY KEY (holder_name, member_name)
);

CREATE TABLE IF NOT EXISTS group_client (
    holder_name VARCHAR(64) NOT NULL REFERENCES policy_group (name),
    member_name VARCHAR(64) NOT NULL REFERENCES client (name),
    PRIMARY KEY (holder_name, member_name)
);

CREATE TABLE IF NOT EXISTS group_role (
    holder_name VARCHAR(64) NOT NULL REFERENCES policy_group (name),
    member_name VARCHAR(64) NOT NULL REFERENCES policy_role (name),
    PRIMARY KEY (holder_name, member_name)
);

CREATE TABLE IF NOT EXISTS resource_owner (
    name          VARCHAR(64) PRIMARY KEY,
    secret_format INTEGER NOT NULL,
    secret_hash   BYTEA NOT NULL UNIQUE,
    subtrees      VARCHAR(1024) ARRAY NOT NULL
);

-- Rules as the operator writes them, placeholders included.
CREATE TABLE IF NOT EXISTS policy_rule (
    id           BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    client_name  VARCHAR(64) REFERENCES client (name),
    role_name    VARCHAR(64) REFERENCES policy_role (name) ON DELETE CASCADE,
    effect       VARCHAR(8) NOT NULL,
    permission   VARCHAR(8) NOT NULL,
    topic_filter VARCHAR(1024) NOT NULL,
    expires_at   TIMESTAMP(3) WITH TIME ZONE,
    max_qos      INTEGER NOT NULL,
    may_retain   BOOLEAN NOT NULL,
    -- NULL means any group.
    share_groups VARCHAR(256) ARRAY,
    -- NULL means the administrator, who also inherits a removed owner's rules.
    added_by     VARCHAR(64) REFERENCES resource_owner (name) ON DELETE SET NULL,
    CHECK ((client_name IS NULL) <> (role_name IS NULL))
);

-- What each client held after the last change that reached it, with placeholders filled.
-- It gives start times, and shows whether a change has altered anything for the client.
CREATE TABLE IF NOT EXISTS held_rule (
    client_name  VARCHAR(64) NOT NULL REFERENCES client (name),
    ordinal      INTEGER NOT NULL,
    effect       VARCHAR(8) NOT NULL,
    permission   VARCHAR(8) NOT NULL,
    topic_filter VARCHAR(65535) NOT NULL,
    starts_at    TIMESTAMP(3) WITH TIME ZONE NOT NULL,
    expires_at   TIMESTAMP(3) WITH TIME ZONE,
    max_qos      INTEGER NOT NULL,
    may_retain   BOOLEAN NOT NULL,
    share_groups VARCHAR(256) ARRAY,
    PRIMARY KEY (client_name, ordinal)
);

-- A filter without a row is plain.
CREATE TABLE IF NOT EXISTS protection (
    topic_filter     VARCHAR(1024) PRIMARY KEY,
    protection_level VARCHAR(16) NOT NULL,
    set_at           TIMESTAMP(3) WITH TIME ZONE NOT NULL
);

-- Where a retained message outlives its publisher's token.
CREATE TABLE IF NOT EXISTS kept_retained (
    topic_filter VARCHAR(1024) PRIMARY KEY
);

-- A row is of no use once its token has expired.
CREATE TABLE IF NOT EXISTS revoked_token (
    token_id    VARCHAR(64) PRIMARY KEY,
    client_name VARCHAR(64) NOT NULL REFERENCES client (name),
    audience    VARCHAR(64) NOT NULL REFERENCES broker (audience),
    expires_at  TIMESTAMP(3) WITH TIME ZONE NOT NULL,
    revision    BIGINT NOT NULL UNIQUE
);
CREATE INDEX IF NOT EXISTS revoked_token_expiry ON revoked_token (expires_at);

-- What each opaque token stands for: a JWT that is never handed out.
CREATE TABLE IF NOT EXISTS opaque_token (
    secret_hash   BYTEA PRIMARY KEY,
    secret_format INTEGER NOT NULL,
    client_name   VARCHAR(64) NOT NULL REFERENCES client (name),
    expires_at    TIMESTAMP(3) WITH TIME ZONE NOT NULL,
    jwt           VARCHAR(65535) NOT NULL
);
CREATE INDEX IF NOT EXISTS opaque_token_expiry ON opaque_token (expires_at);

-- The SHA-256 of the jti of each client assertion that is spent and has not expired.
CREATE TABLE IF NOT EXISTS spent_assertion (
    client_name VARCHAR(64) NOT NULL REFERENCES client (name),
    id_hash     BYTEA NOT NULL,
    expires_at  TIMESTAMP(3) WITH TIME ZONE NOT NULL,
    PRIMARY KEY (client_name, id_hash)
);
CREATE INDEX IF NOT EXISTS spent_assertion_expiry ON spent_assertion (expires_at);

-- H2 makes such an index for each foreign key, and PostgreSQL does not. Each token request uses them.
CREATE INDEX IF NOT EXISTS role_client_member ON role_client (member_name);
CREATE INDEX IF NOT EXISTS group_client_member ON group_client (member_name);
CREATE INDEX IF NOT EXISTS policy_rule_client ON policy_rule (client_name);
CREATE INDEX IF NOT EXISTS policy_rule_role ON policy_rule (role_name);
CREATE INDEX IF NOT EXISTS revoked_token_client ON revoked_token (client_name);
CREATE INDEX IF NOT EXISTS opaque_token_client ON opaque_token (client_name);

-- Enrolment codes that are not yet used.
CREATE TABLE IF NOT EXISTS enrolment (
    id            BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    secret_format INTEGER NOT NULL,
    secret_hash   BYTEA NOT NULL UNIQUE,
    client_name   VARCHAR(64),
    role_names    VARCHAR(64) ARRAY NOT NULL,
    expires_at    TIMESTAMP(3) WITH TIME ZONE NOT NULL
);

-- The clients that registered without a code.
CREATE TABLE IF NOT EXISTS open_registration (
    client_name VARCHAR(64) PRIMARY KEY REFERENCES client (name)
);

CREATE TABLE IF NOT EXISTS stream_query (
    id           BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    audience     VARCHAR(64) NOT NULL REFERENCES broker (audience),
    name         VARCHAR(64) NOT NULL,
    output_topic VARCHAR(1024) NOT NULL,
    -- For each of the query's streams, in their order, the role whose clients are its sources.
    role_names   VARCHAR(64) ARRAY NOT NULL,
    manifest     BYTEA NOT NULL,
    deployed_at  TIMESTAMP(3) WITH TIME ZONE NOT NULL,
    -- The start of the last window shortly before which no change of sources was left unsigned.
    settled_for  BIGINT NOT NULL DEFAULT 0,
    UNIQUE (audience, name),
    UNIQUE (audience, output_topic)
);

CREATE TABLE IF NOT EXISTS query_membership (
    query_id     BIGINT NOT NULL REFERENCES stream_query (id) ON DELETE CASCADE,
    version      INTEGER NOT NULL,
    -- Event time, in milliseconds.
    applies_from BIGINT NOT NULL,
    signed       BYTEA NOT NULL,
    PRIMARY KEY (query_id, version)
);

-- Each row is written in the transaction of the change that it records.
CREATE TABLE IF NOT EXISTS audit_event (
    id          BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    happened_at TIMESTAMP(3) WITH TIME ZONE NOT NULL,
    actor       VARCHAR NOT NULL,
    event       VARCHAR(64) NOT NULL,
    subject     VARCHAR NOT NULL,
    detail      VARCHAR NOT NULL
);
