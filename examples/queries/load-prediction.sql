-- Load prediction: each house's load in a second, and from the recent seconds that of the next.
CREATE STREAM plugs (
    ts TIMESTAMP, value DECIMAL(9,3) NOT NULL, property INT NOT NULL,
    plug INT, household INT, house INT NOT NULL)
  WITH (topic = 'grid/+/plugs', time = 'ts', lateness = '2s');

SELECT house, SUM(value) AS load, EWMA(SUM(value), 0.25) AS predicted
FROM plugs
WHERE property = 1
GROUP BY house, TUMBLINGWINDOW(ss, 1)
ORDER BY house;
