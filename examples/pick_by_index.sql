-- Picks elements of one array by the indices in another.
CREATE TEMP VIEW picks AS SELECT * FROM VALUES
  (array('a', 'b', 'c', 'd', 'e'), array(0, 2, 4)),
  (array('x', 'y'), array(1, 1, 5))
AS t(text, indices);

-- element_at counts from 1. In the default mode an index with no element gives NULL.
SELECT text, indices, transform(indices, i -> element_at(text, i + 1)) AS picked FROM picks;

-- get counts from 0, and gives NULL in Spark's own modes too.
SELECT filter(transform(indices, i -> get(text, i)), s -> s IS NOT NULL) AS present FROM picks;
