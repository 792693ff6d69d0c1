-- For H2 and PostgreSQL alike. Every statement here can run twice.

-- Where a retained message ends with its publisher's token, unless kept_retained matches too.
CREATE TABLE IF NOT EXISTS ended_retained (
    topic_filter VARCHAR(1024) PRIMARY KEY
);

-- Set, with revoked_at, while what the client had sent is still delivered.
ALTER TABLE client ADD COLUMN IF NOT EXISTS retired_at TIMESTAMP(3) WITH TIME ZONE;

-- A row now outlasts its token, as what the token retained would, until the client's tokens_from
-- passes this revision. Where it is NULL, the token is only known to be older than its revocation.
ALTER TABLE revoked_token ADD COLUMN IF NOT EXISTS token_revision BIGINT;
