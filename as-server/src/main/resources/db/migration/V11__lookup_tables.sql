-- A membership has these rows sealed to one stream TA, so they are kept for signing the query anew.
ALTER TABLE stream_query ADD COLUMN IF NOT EXISTS table_rows BYTEA;
