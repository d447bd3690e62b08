-- The maximum of an array, and where it is.
CREATE TEMP VIEW sales AS SELECT * FROM VALUES
  (1, array(10, 25, 7, 32, 18), array('mon', 'tue', 'wed', 'thu', 'fri')),
  (2, array(7, 3, 7), array('mon', 'tue', 'wed')),
  (3, array(NULL, -2), array('mon', 'tue')),
  (4, array(), array())
AS t(id, values, days);

-- The first maximum. array_position counts from 1.
SELECT id,
       array_max(values) AS best,
       array_position(values, best) - 1 AS idx,
       element_at(days, idx + 1) AS day
FROM sales;

-- Every maximum. array_max(values) is computed once a row, not once an element.
SELECT id, filter(transform(values, (x, i) -> struct(i as idx, x as val)), s -> s.val = array_max(values)) AS best
FROM sales;
