import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import sqlglot
from psycopg import sql

from tests.export.cases import NAMES, assert_same_answers, case
from tests.tables import TINY, credit, tiny
from treewidget import OptionError, TreeExplorer
from treewidget.export.dialects import DIALECTS


def numbered(rows):
    texts = dict.fromkeys(rows.select_dtypes("category"), object)
    return rows.astype(texts).assign(row=range(len(rows)))


def in_duckdb(query, rows):
    """With NaN kept as a value in every other gap, and text that ignores letter case."""
    table = pa.Table.from_pandas(numbered(rows), preserve_index=False)
    for name in rows.select_dtypes(float):
        nulls = rows[name].isna().to_numpy() & (np.arange(len(rows)) % 2 == 0)
        table = table.set_column(
            table.column_names.index(name), name, pa.array(rows[name].to_numpy(), mask=nulls)
        )
    database = duckdb.connect()
    database.execute("SET default_collation = 'nocase'; SET TimeZone = 'Asia/Tokyo'")
    database.register("data", table)
    return (
        database.sql(query).select("* EXCLUDE (row), row").order("row").to_arrow_table().to_pandas()
    )


@pytest.mark.parametrize("name", NAMES)
def test_duckdb(name):
    tree, rows = case(name)
    found = in_duckdb(tree.to_sql(), rows)
    assert_same_answers(found, tree, rows)
    assert list(found)[: rows.shape[1]] == list(rows) and found.shape[1] == rows.shape[1] + 3 + len(
        tree.classes
    )


@pytest.mark.filterwarnings("ignore:the 'timedelta' type is not supported")
@pytest.mark.parametrize("name", NAMES)
def test_sqlite(name):
    tree, rows = case(name)
    database = sqlite3.connect(":memory:")
    types = dict.fromkeys(rows.select_dtypes(object), "TEXT COLLATE NOCASE")
    counts = {each: rows[each].dt.total_seconds() * 1e6 for each in rows.select_dtypes("timedelta")}
    numbered(rows).assign(**counts).to_sql("data", database, index=False, dtype=types)
    found = pd.read_sql(tree.to_sql(dialect="sqlite"), database).sort_values("row")
    database.close()
    assert_same_answers(found, tree, rows)


@pytest.mark.parametrize("name", NAMES)
def test_postgresql(name, postgres):
    tree, rows = case(name)
    table = numbered(rows)
    kinds = {
        "f": "float8",
        "i": "bigint",
        "b": "boolean",
        "M": "timestamp",
        "m": "interval",
        "O": "text",
    }
    special = {"single": "real", "zoned": "timestamptz"}
    columns = [
        sql.Identifier(n) + sql.SQL(" " + special.get(n, kinds[c.dtype.kind]))
        for n, c in table.items()
    ]
    postgres.execute(
        sql.SQL("DROP TABLE IF EXISTS data; CREATE TABLE data ({})").format(
            sql.SQL(", ").join(columns)
        )
    )
    with postgres.cursor().copy("COPY data FROM STDIN") as copy:
        for i, row in enumerate(table.astype(object).itertuples(index=False)):
            floats = table.dtypes.map(lambda dtype: dtype.kind == "f")
            copy.write_row(
                [
                    ("NaN" if f and i % 2 else None) if pd.isna(v) else v
                    for v, f in zip(row, floats, strict=True)
                ]
            )
    result = postgres.execute(tree.to_sql(dialect="postgresql"))
    found = pd.DataFrame(result.fetchall(), columns=[each.name for each in result.description])
    assert_same_answers(found.sort_values("row"), tree, rows)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_parses(dialect):
    for name in ("side", "mixed", "chaid"):
        (parsed,) = sqlglot.parse(case(name)[0].to_sql("sales.data", dialect), read=dialect)
        assert parsed.find(sqlglot.exp.Table).db.lower() == "sales"
    texts = {
        each.this.removesuffix("|")
        for each in parsed.find_all(sqlglot.exp.Literal, sqlglot.exp.National)
    }
    assert {"O'Neil", "<18"} <= texts


def test_a_large_balanced_tree_nests_within_sql_servers_limit():
    rows = pd.DataFrame({"x": np.arange(4096.0), "y": np.arange(4096) + 0.5})
    tree = TreeExplorer(rows, "y", **TINY).tree
    steps = [
        {"CASE": 1, "END": -1}.get(word.strip(","), 0)
        for word in tree.to_sql(dialect="tsql").split()
    ]
    assert tree.n_leaves == 4096 and np.cumsum(steps).max() <= 10
    assert_same_answers(in_duckdb(tree.to_sql(), rows), tree, rows)


def test_numbers_that_came_as_text():
    rows = pd.DataFrame({"x": pd.Series(["9", " 10", "", "100.5"], dtype=object)})
    tree = tiny([0, 1, 1, 1], x=rows["x"]).tree
    assert tree.rules()["rule"][0] == "x < 9.5"
    assert_same_answers(in_duckdb(tree.to_sql(), rows), tree, rows)


def test_new_columns_never_clash():
    frame = credit().assign(NODE=1)
    explorer = TreeExplorer(frame, "Status")
    for export in (
        explorer.tree.to_sql,
        explorer.tree.to_python,
        lambda **prefix: explorer.tree.score(frame, **prefix),
    ):
        with pytest.raises(OptionError, match=r"'node'.*prefix"):
            export()
        assert "tree_node" in export(prefix="tree_")
    assert "node" in explorer.scored_data()
    with pytest.raises(OptionError, match="dialect"):
        explorer.tree.to_sql(dialect="excel", prefix="t")


def test_a_blend_of_many_classes_leaves_out_its_zeros_and_has_a_limit(monkeypatch):
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.normal(size=(200, 2)), columns=["a", "b"])
    frame = rows.assign(y=pd.qcut(rows["a"] + rows["b"], 20, labels=False).map("k{}".format))
    tree = TreeExplorer(frame, "y", method="c45").tree
    query, rows = tree.to_sql(), rows.mask(random.random(rows.shape) < 0.3)
    assert_same_answers(in_duckdb(query, rows), tree, rows)
    assert query.count(" ELSE 0 END") < 20 * tree.n_leaves / 2
    monkeypatch.setattr("treewidget.export.blending._MOST_CHARACTERS", 1000)
    with pytest.raises(OptionError, match='missing="side"'):
        tree.to_sql()
