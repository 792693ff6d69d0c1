-- As in the first script, every statement can run twice.

-- The clients that each broker hears of. Rows are never deleted: what a client has retained
-- outlasts its tokens. After a restore a row can name a client or broker that is yet to be
-- registered again, so there are no foreign keys.
CREATE TABLE IF NOT EXISTS broker_client (
    audience    VARCHAR(64) NOT NULL,
    client_name VARCHAR(64) NOT NULL,
    PRIMARY KEY (audience, client_name)
);

-- Nothing says which brokers the earlier clients have had tokens for.
INSERT INTO broker_client (audience, client_name)
    SELECT broker.audience, client.name FROM broker CROSS JOIN client
    WHERE NOT EXISTS (SELECT 1 FROM broker_client known
        WHERE known.audience = broker.audience AND known.client_name = client.name);
