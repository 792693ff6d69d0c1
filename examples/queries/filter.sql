-- Filter: the events whose value is in a range. Of random 32-bit values, it holds 1%.
CREATE STREAM readings (ts TIMESTAMP, key INT NOT NULL, value INT NOT NULL)
  WITH (topic = 'sensors/+/readings', time = 'ts', lateness = '1s');

SELECT key, value
FROM readings
WHERE value BETWEEN 0 AND 42949672
GROUP BY TUMBLINGWINDOW(ss, 1);
