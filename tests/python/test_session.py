import copy
from pathlib import Path

import pytest

import iskra
from iskra.testing import assert_rows

MERGE = """MERGE INTO t USING s ON t.k = s.k
WHEN MATCHED AND s.v IS NULL THEN DELETE
WHEN MATCHED THEN UPDATE SET v = t.v + s.v
WHEN NOT MATCHED AND s.v > 0 THEN INSERT *
WHEN NOT MATCHED BY SOURCE AND k > 3 THEN UPDATE SET v = -v"""


def pairs(context: iskra.Context, query: str = "TABLE t") -> list[tuple[object, ...]]:
    return [tuple(row.values()) for row in context.sql(query)]


@pytest.fixture
def delta() -> iskra.Context:
    context = iskra.Context(dialect="databricks")
    context.sql("CREATE TABLE t (k INT NOT NULL, v INT DEFAULT 7); INSERT INTO t SELECT id, id * 10 FROM range(1, 5)")
    return context


def test_merge_takes_the_first_clause_that_applies(delta: iskra.Context) -> None:
    delta.add_table("s", [{"k": k, "v": v} for k, v in [(1, None), (2, 5), (8, 1), (9, 0)]], "k INT, v INT")
    delta.sql(MERGE)
    assert pairs(delta) == [(2, 25), (3, 30), (4, -40), (8, 1)]


def test_update_delete_and_replace_where(delta: iskra.Context) -> None:
    delta.sql("UPDATE t SET v = DEFAULT WHERE k IN (SELECT 1); DELETE FROM t WHERE v = 20 OR NULL")
    delta.sql("INSERT INTO t REPLACE WHERE k > 3 VALUES (5, 0); ALTER TABLE t RENAME COLUMN v TO w")
    assert pairs(delta, "SELECT k, w FROM t") == [(1, 7), (3, 30), (5, 0)]


@pytest.mark.parametrize(
    ("statement", "condition"),
    [
        ("CREATE TEMP VIEW s (k, v) AS VALUES (1, 1), (1, 2);" + MERGE, "DELTA_MULTIPLE_SOURCE_ROW"),
        ("UPDATE t SET k = NULL WHERE k = 4", "DELTA_NOT_NULL"),
        ("UPDATE t SET v = 1 / (k - 4)", "DIVIDE_BY_ZERO"),
        ("INSERT INTO t REPLACE WHERE k = 1 VALUES (2, 0)", "DELTA_REPLACE_WHERE_MISMATCH"),
        ("FROM range(1) INSERT INTO t SELECT 5, 5 INSERT INTO t SELECT 6, 1 / id", "DIVIDE_BY_ZERO"),
        ("DELETE FROM t WHERE k = '${nothing}'", "UNRESOLVED_VARIABLE"),
        ("INSERT OVERWRITE DIRECTORY 'out' USING json TABLE t", "FILE_ACCESS_DENIED"),
    ],
)
def test_a_failure_changes_nothing(delta: iskra.Context, statement: str, condition: str) -> None:
    with pytest.raises(iskra.Error, match=condition):
        delta.sql(statement)
    assert pairs(delta) == [(1, 10), (2, 20), (3, 30), (4, 40)]


@pytest.mark.parametrize(
    "statements",
    [
        "SELECT id FROM range(3) QUALIFY row_number() OVER (ORDER BY id DESC) = 1",
        "CREATE SCHEMA main.s; CREATE TABLE main.s.t AS SELECT 2; TABLE main.s.t",
        "CREATE TABLE t AS SELECT 1 AS a; UPDATE t SET a = 2; TABLE t",
        """SELECT '{"a": 2}':a::int""",
        "SET ANSI_MODE = false; SELECT coalesce(1 / 0, 2)",
    ],
)
def test_what_needs_the_dialect_names_it(statements: str) -> None:
    assert pairs(iskra.Context(dialect="databricks"), statements) == [(2,)]
    with pytest.raises(iskra.Error, match="--dialect databricks"):
        iskra.sql(statements)


def test_writing_replaces_only_its_own_part(tmp_path: Path) -> None:
    context = iskra.Context(allow_files=True, allow_writes=True, variables={"out": tmp_path})
    write = "INSERT OVERWRITE DIRECTORY '${out}' USING json SELECT :n AS n"
    context.sql(write, {"n": 1})
    context.sql(write, {"n": 2})
    (tmp_path / "_notes").write_text("mine")
    with pytest.raises(iskra.Error, match="PATH_ALREADY_EXISTS"):
        context.sql(write, {"n": 3})
    assert pairs(context, "SELECT * FROM json.`${out}`") == [(2,)]


def test_a_copy_and_the_module_keep_no_tables(delta: iskra.Context) -> None:
    iskra.sql("CREATE TABLE t (a INT)")
    for run in copy.copy(delta).sql, iskra.sql:
        with pytest.raises(iskra.Error, match="TABLE_OR_VIEW_NOT_FOUND"):
            run("TABLE t")


def test_assert_rows_points_into_nested_values() -> None:
    rows = iskra.sql("SELECT id, array(struct(id AS x)) AS a FROM range(2)")
    backwards = [{"id": 1, "a": [{"x": 1}]}, {"id": 0, "a": [{"x": 0}]}]
    assert_rows(rows, backwards)
    with pytest.raises(AssertionError, match=r"rows\[0\].id is 0, not 1"):
        assert_rows(rows, backwards, ordered=True)
    with pytest.raises(AssertionError, match=r"row.a\[0\].x is 0, not 5"):
        assert_rows(rows, [backwards[0], {"id": 0, "a": [{"x": 5}]}])


def test_merge_and_update_assign_fields_of_structs(delta: iskra.Context) -> None:
    delta.sql("""CREATE TABLE u AS SELECT id AS k, named_struct('a', 1, 'b', named_struct('c', 2)) AS s FROM range(2);
                 MERGE INTO u USING t ON u.k = t.k WHEN MATCHED THEN UPDATE SET s.b.c = t.v;
                 UPDATE u SET s.a = 5 WHERE k = 0""")
    assert pairs(delta, "TABLE u") == [(0, {"a": 5, "b": {"c": 2}}), (1, {"a": 1, "b": {"c": 10}})]


def test_python_functions() -> None:
    context = iskra.Context(threads=2)
    context.define("initials", lambda names: names and "".join(n[0] for n in names), "names ARRAY<STRING>", "STRING")
    assert pairs(context, "SELECT initials(array('Ada', 'King')) a, initials(NULL) b") == [("AK", None)]
    assert pairs(context, "SELECT count(DISTINCT initials(array(string(id)))) FROM range(50000)") == [(10,)]
    assert context.compile("initials(n)", "n ARRAY<STRING>")({"n": ["x"]}) == "x"
    with pytest.raises(iskra.Error, match=r"(?s)FAILED_EXECUTE_UDF.*IndexError"):
        context.sql("SELECT initials(array(''))")


def test_a_result_is_shown_or_converted(capsys: pytest.CaptureFixture[str]) -> None:
    result = iskra.sql("SELECT id FROM range(2)")
    result.show()
    assert capsys.readouterr().out.split() == ["+---+", "|id", "|", "+---+", "|0", "|", "|1", "|", "+---+"]
    assert result.to_pandas()["id"].tolist() == [0, 1]
