-- As in the first script, every statement can run twice.

-- People who log in to the console with a password.
CREATE TABLE IF NOT EXISTS console_account (
    name          VARCHAR(64) PRIMARY KEY,
    -- NULL means an administrator, so an owner's accounts must go with it.
    owner_name    VARCHAR(64) REFERENCES resource_owner (name) ON DELETE CASCADE,
    -- A PHC string, which names its own algorithm, version and costs.
    password_hash VARCHAR(256) NOT NULL
);

CREATE TABLE IF NOT EXISTS console_session (
    secret_hash   BYTEA PRIMARY KEY,
    secret_format INTEGER NOT NULL,
    -- Who this is, as the audit log says it.
    person        VARCHAR NOT NULL,
    display_name  VARCHAR NOT NULL,
    -- NULL for a login by OIDC.
    account_name  VARCHAR(64) REFERENCES console_account (name) ON DELETE CASCADE,
    -- NULL for a login by password.
  oidc_issuer   VARCHAR,
  -- Those of the person's groups that were mapped to a role at the login.
    oidc_groups   VARCHAR ARRAY NOT NULL,
    -- NULL means an administrator.
    owner_name    VARCHAR(64) REFERENCES resource_owner (name) ON DELETE CASCADE,
    created_at    TIMESTAMP(3) WITH TIME ZONE NOT NULL,
    used_at       TIMESTAMP(3) WITH TIME ZONE NOT NULL,
    -- What the next page is to say of the last change.
    notice        VARCHAR
);
