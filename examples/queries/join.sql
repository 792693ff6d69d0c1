-- Join: the pairs of events from two streams that share a key and a second.
CREATE STREAM commands (ts TIMESTAMP, key INT NOT NULL, value INT NOT NULL)
  WITH (topic = 'sensors/+/commands', time = 'ts', lateness = '1s');
CREATE STREAM readings (ts TIMESTAMP, key INT NOT NULL, value INT NOT NULL)
  WITH (topic = 'sensors/+/readings', time = 'ts', lateness = '1s');

SELECT c.key, c.value AS commanded, r.value AS measured
FROM commands c JOIN readings r ON c.key = r.key
GROUP BY TUMBLINGWINDOW(ss, 1);
