-- TopK: the three largest values of each key in each second.
CREATE STREAM readings (ts TIMESTAMP, key INT NOT NULL, value INT NOT NULL)
  WITH (topic = 'sensors/+/readings', time = 'ts', lateness = '1s');

SELECT key, value
FROM readings
GROUP BY TUMBLINGWINDOW(ss, 1)
QUALIFY ROW_NUMBER() OVER (PARTITION BY key ORDER BY value DESC) <= 3
ORDER BY key, value DESC;
