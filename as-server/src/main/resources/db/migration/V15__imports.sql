-- As in the first script, every statement can run twice.

-- What the import that added it calls itself. NULL for any other client.
ALTER TABLE client ADD COLUMN IF NOT EXISTS import_id VARCHAR(64);
