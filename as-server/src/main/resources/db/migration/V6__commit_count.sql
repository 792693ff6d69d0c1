-- As in the first script, every statement can run twice.

-- The embedded database counts its commits, so that a file beside it can show that some are lost.
CREATE TABLE IF NOT EXISTS commit_count (
    id      INTEGER PRIMARY KEY,
    commits BIGINT NOT NULL
);
INSERT INTO commit_count (id, commits) SELECT 1, 0 WHERE NOT EXISTS (SELECT 1 FROM commit_count);
