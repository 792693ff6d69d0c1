-- Power: the houses with the most plugs whose load is above the average of all plugs.
-- The columns are those of the DEBS 2014 Grand Challenge, where property 1 is a load.
CREATE STREAM plugs (
    ts TIMESTAMP, value DECIMAL(9,3) NOT NULL, property INT NOT NULL,
    plug INT NOT NULL, household INT NOT NULL, house INT NOT NULL)
  WITH (topic = 'grid/+/plugs', time = 'ts', lateness = '2s');

WITH per_plug AS (
    SELECT house, household, plug, AVG(value) AS load
    FROM plugs
    WHERE property = 1
    GROUP BY house, household, plug, TUMBLINGWINDOW(ss, 10)),
  overall AS (SELECT AVG(load) AS load FROM per_plug),
  per_house AS (
    SELECT house, COUNT(*) AS high_plugs
    FROM per_plug CROSS JOIN overall
    WHERE per_plug.load > overall.load
    GROUP BY house)
SELECT house, high_plugs
FROM per_house
QUALIFY RANK() OVER (ORDER BY high_plugs DESC) <= 1
ORDER BY house;
