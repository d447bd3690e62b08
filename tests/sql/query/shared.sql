-- Equal parts are computed once, but raise no error that the original would not reach.
CREATE TEMP VIEW t AS SELECT * FROM VALUES (0, '7'), (2, 'x'), (NULL, NULL), (5, '11') AS t(n, s);
SELECT n, if(n = 0, -1, 10 div n), CASE WHEN n > 0 THEN 10 div n + 10 div n END FROM t;
SELECT n, n != 0 AND 10 div n > 2, n = 0 OR 10 div n > 2, coalesce(nullif(n, 2), 10 div n) FROM t;
SELECT if(s rlike '^[0-9]+$', int(s) * int(s), 0), try_cast(s AS INT), if(n = 5, int(s), NULL) FROM t;
SELECT if(n = 0, 0, 10 div n), 10 div n FROM t;
SELECT transform(array(0, 1, 2), x -> if(x = 0, 0, 6 div x + 6 div x)), if(n > 0, 6 div n, 0) FROM t;
SELECT transform(array(1, 2), x -> upper(s) || x || upper(s)), upper(s), length(upper(s)) FROM t;
SELECT transform(array(n), x -> x * x + 1), transform(array(n, 1), x -> x * x + 1) FROM t;
SELECT 1.0 * n + 1, 1.00 * n + 1, string(0.0D * -n), string(-0.0D * -n) FROM t;
SELECT count_if(uuid() = uuid()), count_if(rand() = rand()) FROM range(100);

-- A long array or map that a lambda captures is searched through an index.
CREATE TEMP VIEW long AS
SELECT id, transform(sequence(0, 599), x -> if(id = 1 AND x % 100 = 3, NULL, x * (id + 1) % 500)) AS a FROM range(3);
SELECT id, hash(transform(sequence(-5, 600), x -> array_position(a, x))) FROM long;
SELECT id, hash(transform(sequence(-5, 600), x -> string(array_contains(a, nullif(x, 9))))) FROM long;
SELECT id, hash(transform(sequence(-5, 600), x -> string(arrays_overlap(array(x, x + 250), a)))) FROM long;
SELECT id, md5(to_json(transform(sequence(-5, 600), x -> array_intersect(array(x, nullif(x % 7, 0), x + 250, x), a)))) FROM long;
SELECT id, md5(to_json(transform(sequence(-5, 600), x -> array_except(array(x, nullif(x % 7, 0), x + 250, x), a)))) FROM long;
SELECT id, md5(to_json(transform(sequence(-5, 600), x -> array_intersect(a, array(x + 250, nullif(x % 7, 0), x, 0, x))))) FROM long;
SELECT id, array_intersect(array_append(sequence(99L, 1L), NULL), array(NULL, id, 70)) FROM range(3);
SELECT id, array_except(array(id, NULL, 70), sequence(1L, 99L)), array_intersect(array(id, NULL), array_append(sequence(1L, 99L), NULL))
FROM range(3);
SELECT id, size(filter(sequence(0, 600), x -> array_contains(b, 'a text of some length ' || x)))
FROM (SELECT id, transform(a, x -> 'a text of some length ' || x) AS b FROM long);
SELECT id, size(filter(sequence(0, 600), x -> array_contains(b, struct(x AS k))))
FROM (SELECT id, transform(a, x -> struct(int(x) AS k)) AS b FROM long);
SELECT id, array_distinct(transform(sequence(0, 299), x -> array_position(b, array(double('NaN'), 0D, -0D, 0.5D)[x % 4])))
FROM (SELECT id, concat(transform(a, x -> x + 1D), array(-0D, double('NaN'))) AS b FROM long);
SELECT id, aggregate(sequence(0, 900), 0L, (sum, x) -> sum + coalesce(m[x], -1))
FROM (SELECT id, map_from_arrays(sequence(0, 1198, 2), a) AS m FROM long);
SELECT id, aggregate(sequence(0, 900), 0L, (at, x) -> (at + array_position(a, at) + x) % 700) FROM long;
SELECT count_if(array_contains(sequence(0, 3000, 3), id)), sum(array_position(sequence(0L, 300L), id)) FROM range(1000);

-- These numbers have the same prints as a NULL, and as a number of the row before.
SELECT array_distinct(a) FROM VALUES (array(NULL, -1513906665, NULL)), (array(5)), (array(1640531540, 5, 5)) AS t(a);

-- Long sums of integers: small ones, large ones that cancel, and ones that overflow only on the way.
SELECT id, aggregate(a, int(id) - 7, (sum, x) -> sum + int(coalesce(x, 0)) * -3), aggregate(a, 0L, (sum, x) -> sum + x) FROM long;
SELECT aggregate(sequence(1, int(id)), 0, (sum, x) -> sum + if(x % 2 = 0, 2000000000, -2000000000)) FROM range(99, 101);
SELECT aggregate(sequence(1, int(id)), 0, (sum, x) -> sum + if(x <= 50, 50000000, -50000000)) FROM range(100, 101);

-- Dates over whole cycles of leap years.
SELECT sum(hash(dayofyear(d), weekofyear(d), trunc(d, 'year'), trunc(d, 'quarter'), trunc(d, 'mm'), trunc(d, 'week')))
FROM (SELECT date_add(DATE '1599-01-01', int(id)) AS d FROM range(-700000, 300000, 3));
SELECT sum(hash(string(n), string(-n), string(n / 1000D))) FROM (SELECT id * id * id * id AS n FROM range(50000));

-- A row's value is computed before its generator.
SELECT upper(s), 10 div int(s), e FROM t LATERAL VIEW explode(array_repeat(n, if(s = 'x', 0, 2))) AS e;

-- Percentiles and the mode count equal values.
SELECT id % 2, percentile(id % 7, array(0, 0.33, 0.5, 1)), median(id % 10), mode(least(id % 9, 5)) FROM range(20000) GROUP BY 1;
SELECT percentile(id % 5, 0.7, id % 3), percentile_disc(0.25) WITHIN GROUP (ORDER BY id % 13 DESC) FROM range(9000);
SELECT approx_percentile(id % 1000, array(0.1, 0.5), 100) FROM range(0, 120000, 1, 1);
SELECT id, median(id % 3) OVER (ORDER BY id), percentile(id % 3, 0.2) OVER (ORDER BY id ROWS 2 PRECEDING) FROM range(6);
SELECT id, percentile(id % 3, 0.2) OVER (ORDER BY id), percentile(id % 3, 0.2) OVER (ORDER BY id ROWS 2 PRECEDING) FROM range(6);
SELECT DISTINCT uuid() = uuid(), rand() = rand() FROM range(100);
