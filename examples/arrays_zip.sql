-- Joins arrays position by position. A shorter array is padded with NULL.
CREATE TEMP VIEW orders AS SELECT * FROM VALUES
  (array('apple', 'pear'), array(3, 1)),
  (array('fig'), array(2, 6)),
  (NULL, array(4))
AS t(fruits, counts);

-- A NULL array makes the whole result NULL.
SELECT arrays_zip(fruits, counts) AS zipped FROM orders;

-- To pad instead, turn it into an empty array first.
SELECT arrays_zip(fruits, counts) AS zipped
FROM (SELECT coalesce(fruits, array()) AS fruits, counts FROM orders);
