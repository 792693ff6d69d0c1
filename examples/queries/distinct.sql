-- Distinct: how many different taxis ended a trip in each minute.
-- The columns are those of the DEBS 2015 Grand Challenge.
CREATE STREAM trips (
    medallion VARCHAR(32) NOT NULL, hack_license VARCHAR(32),
    pickup_datetime TIMESTAMP, dropoff_datetime TIMESTAMP,
    trip_time_in_secs INT, trip_distance DECIMAL(6,2),
    pickup_longitude DECIMAL(10,6), pickup_latitude DECIMAL(10,6),
    dropoff_longitude DECIMAL(10,6), dropoff_latitude DECIMAL(10,6),
    payment_type VARCHAR(3), fare_amount DECIMAL(7,2), surcharge DECIMAL(7,2),
    mta_tax DECIMAL(7,2), tip_amount DECIMAL(7,2), tolls_amount DECIMAL(7,2),
    total_amount DECIMAL(7,2))
  WITH (topic = 'taxis/+/trips', time = 'dropoff_datetime', lateness = '1m');

SELECT COUNT(DISTINCT medallion) AS taxis
FROM trips
GROUP BY TUMBLINGWINDOW(mi, 1);
