-- As in the first script, every statement can run twice.

-- Since when a client has held the topics of a filter, where held_rule says a later time.
-- The first row that matches a topic counts.
CREATE TABLE IF NOT EXISTS topic_start (
    client_name  VARCHAR(64) NOT NULL,
    ordinal      INTEGER NOT NULL,
    topic_filter VARCHAR(65535) NOT NULL,
    starts_at    TIMESTAMP(3) WITH TIME ZONE NOT NULL,
    -- Beside other rules than it was made for, a list could open what they keep closed.
    -- So it hangs on the first of them, and goes whenever they are replaced.
    first_rule   INTEGER DEFAULT 0 NOT NULL,
    PRIMARY KEY (client_name, ordinal),
    FOREIGN KEY (client_name, first_rule) REFERENCES held_rule (client_name, ordinal) ON DELETE CASCADE
);
