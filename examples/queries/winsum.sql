-- WinSum: the sum of all temperatures in each ten minutes.
CREATE STREAM temperatures (ts TIMESTAMP, mote INT, celsius DECIMAL(9,6) NOT NULL)
  WITH (topic = 'lab/+/temperatures', time = 'ts', lateness = '30s');

SELECT COUNT(*) AS readings, SUM(celsius) AS total
FROM temperatures
GROUP BY TUMBLINGWINDOW(mi, 10);
