import numpy as np
import pandas as pd
import pytest

from tests.tables import UNPRUNED, credit
from treewidget import OptionError, TreeExplorer


def cube(seed, n, n_columns):
    return pd.DataFrame(np.random.default_rng(seed).random((n, n_columns))).add_prefix("x")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("weights", [np.ones(10), np.arange(1, 11) * (-1) ** np.arange(10)])
def test_a_diagonal_in_ten_dimensions(seed, weights):
    frame = cube(seed, 4000, 10)
    explorer = TreeExplorer(frame.assign(y=(frame - 0.5) @ weights > 0), "y", method="oblique")
    assert explorer.metrics().at["accuracy", "test"] >= 0.97 and explorer.tree.n_leaves <= 4


def test_the_rule_is_short_round_and_in_the_datas_units():
    frame = cube(0, 3000, 8).rename(columns={"x2": "Income", "x5": "Amount"}) * 1000
    explorer = TreeExplorer(
        frame.assign(y=0.8 * frame["Income"] - frame["Amount"] < 120), "y", method="oblique"
    )
    assert explorer.rules()["rule"][0].startswith(
        ("0.8·Income − Amount < 119", "0.8·Income − Amount < 120")
    )
    assert explorer.goodness_of_split(0)["variable"][0] == ("Income", "Amount")


def test_a_single_variable_is_kept_where_no_sum_beats_it():
    frame = cube(1, 2000, 6)
    noise = np.random.default_rng(9).random(2000) < 0.1
    explorer = TreeExplorer(frame.assign(y=(frame["x3"] > 0.4) ^ noise), "y", method="oblique")
    assert explorer.nodes()["variable"][0] == "x3"


def test_regression_and_three_classes():
    frame = cube(2, 3000, 5)
    score = frame["x0"] + 2 * frame["x1"] - frame["x4"]
    for y, metric in (
        (np.sign(score - 1) * 1.5 + frame["x2"] / 10, "r2"),
        (pd.qcut(score, 3), "accuracy"),
    ):
        explorer = TreeExplorer(frame.assign(y=y), "y", method="oblique", max_depth=2)
        assert explorer.metrics().at[metric, "test"] > 0.95


@pytest.mark.parametrize("missing", ["side", "branch", "surrogate"])
def test_growth_counts_rows_where_scoring_sends_them_on_any_threads(missing):
    frame = pd.concat([credit()] * 3)
    first, second = (
        TreeExplorer(frame, "Status", method="oblique", missing=missing, **UNPRUNED, n_jobs=n)
        for n in (1, 3)
    )
    assert first.tree == second.tree and first.rules()["rule"].str.contains("·").any()
    counted = pd.Series(first.tree.apply(frame)).value_counts()
    assert counted.to_dict() == first.rules().set_index("node")["n_train"].to_dict()


def test_the_user_picks_the_variables_or_the_whole_sum():
    explorer = TreeExplorer(credit(), "Status", grow=False)
    explorer.split(0, ["Amount", "Price"])
    assert (
        "Amount" in explorer.nodes()["variable"][0] and "Price" in explorer.nodes()["variable"][0]
    )
    low, _ = explorer.split(0, {"Amount": 1, "Price": -0.8}, at=0)
    rows = explorer.rows(0)
    assert explorer.rows(low).index.equals(rows.index[rows["Amount"] - 0.8 * rows["Price"] < 0])
    for variables, named in (
        (["Amount", "Job"], "'Job'"),
        (["Amount"], "2 to"),
        ({"Age": 1, "Time": 1}, "at="),
    ):
        with pytest.raises(OptionError, match=named):
            explorer.split(0, variables)
