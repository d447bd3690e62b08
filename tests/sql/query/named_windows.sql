-- Only the innermost WINDOW clause is in reach.
SELECT sum(id) OVER a, sum(id) OVER b FROM range(2) WINDOW a AS (ORDER BY id) WINDOW b AS (ORDER BY id);
SELECT sum(id) OVER a AS s FROM range(3) WINDOW a AS (ORDER BY id) WINDOW a AS (ORDER BY id DESC);
FROM range(3) |> SELECT sum(id) OVER b AS s WINDOW a AS (ORDER BY id) WINDOW b AS (ORDER BY id);
FROM range(3) |> SELECT sum(id) OVER b AS s ORDER BY 1 WINDOW b AS (ORDER BY id);
SELECT max(s) OVER a AS m FROM (SELECT sum(id) OVER a AS s FROM range(3)) WINDOW a AS ();
SELECT max(s) OVER a AS m FROM (SELECT sum(id) OVER a AS s FROM range(3) WINDOW b AS ()) WINDOW a AS ();
SELECT max(s) OVER a AS m FROM (SELECT sum(id) OVER b AS s FROM range(3) WINDOW b AS (ORDER BY id)) WINDOW a AS ();
