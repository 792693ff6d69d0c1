-- As in the first script, every statement can run twice.

-- The grants that were issued to lasting sessions with e2e topics. An offer can be renewed beyond
-- its grant only while that grant has a row here.
CREATE TABLE IF NOT EXISTS session_grant (
  -- That of the token which the grant went with.
  revision         BIGINT PRIMARY KEY,
  token_id         VARCHAR(64) NOT NULL,
  client_name      VARCHAR(64) NOT NULL REFERENCES client (name),
  audience         VARCHAR(64) NOT NULL REFERENCES broker (audience),
  -- The MQTT Client Identifier.
  client_id        VARCHAR(256) NOT NULL,
  public_key       BYTEA NOT NULL,
  grant_expires_at TIMESTAMP(3) WITH TIME ZONE NOT NULL,
  ends_at          TIMESTAMP(3) WITH TIME ZONE NOT NULL,
  -- The latest offer that has been seen under it, if any. The session's earlier rows went then.
    offer            BYTEA
);
CREATE INDEX IF NOT EXISTS session_grant_client ON session_grant (client_name, client_id);
CREATE INDEX IF NOT EXISTS session_grant_end ON session_grant (ends_at);
