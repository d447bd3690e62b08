-- max leaves out NULLs, and counts NaN as the greatest number.
SELECT sensor, max(reading), count(reading)
FROM VALUES
  ('north', 1.5D), ('north', NULL), ('north', 4D),
  ('south', 2D), ('south', double('NaN')),
  ('west', NULL)
AS t(sensor, reading)
GROUP BY sensor
ORDER BY sensor;
