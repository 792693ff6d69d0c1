-- As in the first script, every statement can run twice.

-- What finds the names that look like a new one. The server fills in both where skeleton is NULL.
ALTER TABLE client ADD COLUMN IF NOT EXISTS skeleton VARCHAR(1024);
ALTER TABLE client ADD COLUMN IF NOT EXISTS folded_name VARCHAR(1024);
CREATE INDEX IF NOT EXISTS client_skeleton ON client (skeleton);
CREATE INDEX IF NOT EXISTS client_folded_name ON client (folded_name);
