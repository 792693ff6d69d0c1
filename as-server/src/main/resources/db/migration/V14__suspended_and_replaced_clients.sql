-- As in the first script, every statement can run twice.

-- Set while the client gets no token.
ALTER TABLE client ADD COLUMN IF NOT EXISTS suspended_at TIMESTAMP(3) WITH TIME ZONE;
-- What it retained under tokens from this revision on stays, even if they are dead. NULL means tokens_from.
ALTER TABLE client ADD COLUMN IF NOT EXISTS retained_from BIGINT;
-- The revision at which its present device took the place of another. NULL for the first.
ALTER TABLE client ADD COLUMN IF NOT EXISTS replaced_revision BIGINT;
