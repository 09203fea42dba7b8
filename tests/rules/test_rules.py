import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pytest

from tests.mixed import mixed_explorer, mixed_table
from tests.tables import UNPRUNED, credit, random_table, tiny
from treewidget import TreeExplorer


def assert_sql_selects_each_leafs_rows(tree, frame):
    leaves, database = tree.apply(frame), duckdb.connect()
    texts = {name: object for name in frame if isinstance(frame[name].dtype, pd.CategoricalDtype)}
    database.register("data", frame.astype(texts).assign(row=range(len(frame))))
    for node, sql in tree.rules()[["node", "sql"]].to_numpy():
        chosen = database.sql(f"SELECT row FROM data WHERE {sql} ORDER BY row").fetchnumpy()["row"]
        assert chosen.tolist() == np.flatnonzero(leaves == node).tolist(), sql


@pytest.mark.parametrize("missing", ["side", "branch", "surrogate"])
@pytest.mark.parametrize("gaps", [0, 0.2])
def test_sql_agrees_with_apply_on_gaps_and_levels_that_training_never_saw(missing, gaps):
    frame = random_table(0, n=300, gaps=gaps, n_levels=8)
    tree = TreeExplorer(frame, "y", missing=missing, **UNPRUNED).tree
    assert_sql_selects_each_leafs_rows(tree, random_table(1, n=2000, gaps=0.3, n_levels=11))


def test_sql_agrees_with_apply_for_every_kind_of_split():
    frame = mixed_table(seed=1, n=3000)
    frame.loc[::9, "colour"] = "never seen"
    assert_sql_selects_each_leafs_rows(mixed_explorer().tree, frame)


@pytest.mark.parametrize(
    "x",
    [
        np.array([0.6, 0.7, 0.8, 0.9], np.float32),
        [False, False, True, True],
        pd.date_range("2024-02-28", periods=4),
        pd.date_range("2024-02-28", periods=4, tz="Asia/Tokyo"),
        pd.to_timedelta([1, 2, 3, 4], "h"),
        [-np.inf, 0, np.inf, np.inf],
        ["'; DROP TABLE data; --", "a\\", '"', "é"],
    ],
)
def test_sql_literals(x):
    frame = pd.DataFrame({"x": x})
    explorer = tiny([0, 0, 1, 1], x=x)
    assert_sql_selects_each_leafs_rows(explorer.tree, frame)
    if frame["x"].dtype == np.float32:
        explorer.split(0, "x", at=0.7)
        assert_sql_selects_each_leafs_rows(explorer.tree, frame)


def test_sql_runs_in_sqlite_too():
    frame, database = credit(), sqlite3.connect(":memory:")
    frame.to_sql("data", database)
    for rule in TreeExplorer(frame, "Status").rules().itertuples():
        (found,) = database.execute(f"SELECT count(*) FROM data WHERE {rule.sql}").fetchone()
        assert found == rule.n_train + rule.n_test
    database.close()


def test_english_merges_ranges_and_names_gaps_only_where_there_are_some():
    assert tiny([0, 1, 0], x=[1, 2, 3]).rules()["rule"].tolist() == [
        "x < 1.5",
        "1.5 ≤ x < 2.5",
        "x ≥ 2.5",
    ]
    rules = tiny([0, 0, 1, 1], x=[1, 2, None, None]).rules()
    assert rules["rule"].tolist() == ["x is not missing", "x is missing"]
    assert rules["sql"].tolist() == ['"x" IS NOT NULL', '"x" IS NULL']
    assert tiny([0, 1, 0], x=[1, 2, None]).rules()["rule"].tolist() == [
        "x < 1.5 or x is missing",
        "x ≥ 1.5",
    ]


def test_no_deeper_rule_mentions_a_grade_that_was_split_off():
    explorer = tiny([0, 1, 0, 1], {"grow": False}, x=pd.Categorical(list("ABCD"), ordered=True))
    rest, _ = explorer.split(0, "x", at="D")
    explorer.split(rest, "x", at="B")
    assert explorer.rules()["rule"].tolist() == ["x is A", "x in {B, C}", "x is D"]
    assert explorer.nodes()["condition"][3] == "x in {B, C}"


def test_linear_and_blended_rules_read_plainly():
    rule = mixed_explorer().rules()["rule"][1]
    assert rule.startswith('a < 10 and 0.8·a − b "in" ≥ 3') and "blended" in rule


@pytest.mark.parametrize("variable", ["k", "x"])
def test_rules_say_that_a_level_without_a_branch_is_blended(variable):
    frame = pd.DataFrame({"x": range(60), "k": list("ab" * 20 + "c" * 20), "y": [0, 1] * 30})
    explorer = TreeExplorer(frame, "y", missing="fractional", grow=False, test=None)
    low, _ = explorer.split(0, "x", at=40)
    explorer.split(low, variable, **({"groups": [["a"], ["b"]]} if variable == "k" else {"at": 9}))
    assert explorer.rules()["rule"].str.contains("blended").all() == (variable == "k")
