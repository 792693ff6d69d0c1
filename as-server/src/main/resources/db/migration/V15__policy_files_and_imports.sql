-- As in the first script, every statement can run twice.

-- For each base of policy files, the last apply of such a file. All three are hashes in hex.
CREATE TABLE IF NOT EXISTS applied_policy_file (
    -- Empty for files that name none.
    base   VARCHAR(32) PRIMARY KEY,
    -- Which file it was. Empty if the caller did not say.
    source VARCHAR(32) NOT NULL,
    -- The policy that it left.
    result VARCHAR(32) NOT NULL
);

-- What the import that added it calls itself. NULL for any other client.
ALTER TABLE client ADD COLUMN IF NOT EXISTS import_id VARCHAR(64);
