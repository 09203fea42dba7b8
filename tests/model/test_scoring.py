import pickle

import numpy as np
import pandas as pd
import pytest

from tests.mixed import mixed_explorer, mixed_table
from tests.tables import credit, random_table, tiny
from treewidget import DataError, OptionError, TreeExplorer


def test_predictions_probabilities_and_leaves_agree_with_the_rules():
    frame = pd.concat([credit()] * 30)  # Enough for several chunks and threads.
    tree = TreeExplorer(credit(), "Status").tree
    leaves = tree.rules().set_index("node").loc[tree.apply(frame)]
    assert tree.predict(frame).tolist() == leaves["prediction"].tolist()
    assert np.array_equal(tree.predict_proba(frame), leaves[["p_bad", "p_good"]])
    assert tree.predict(frame[:0]).shape == (0,) and tree.predict_proba(frame[:0]).shape == (0, 2)


def test_columns_are_matched_by_name_and_only_used_ones_are_needed():
    frame = credit()
    tree = TreeExplorer(frame, "Status", max_depth=1).tree
    assert np.array_equal(tree.apply(frame[["Age", "Seniority"]]), tree.apply(frame))
    with pytest.raises(DataError, match="'Seniority'"):
        tree.predict(frame.drop(columns="Seniority"))
    with pytest.raises(DataError, match="'Seniority' must hold numbers"):
        tree.predict(frame.assign(Seniority="long"))


def test_every_spelling_of_a_gap_and_an_unseen_level_take_the_heaviest_branch():
    for x, unknown in (([1, 2, 2], []), (["N", "S", "S"], ["W"])):
        tree = tiny([0, 1, 1], x=x).tree
        for value in [None, np.nan, pd.NA, *unknown]:
            assert tree.predict(pd.DataFrame({"x": [value]})).tolist() == [1]


def test_codes_given_as_another_type_are_refused_rather_than_scored_as_missing():
    with pytest.raises(DataError, match="another type"):
        tiny([0, 1], {"categorical": ["x"]}, x=["1", "2"]).tree.predict(pd.DataFrame({"x": [1]}))


def test_regression_predicts_the_weighted_mean_or_median():
    y, w = [1.5, 2.0, 4.0, 10.0], [1, 1, 1, 3]
    for criterion, expected in (("squared_error", 6.25), ("absolute_error", 7.0)):
        tree = tiny(y, {"criterion": criterion, "weights": "w"}, x=[0] * 4, w=w).tree
        assert tree.predict(pd.DataFrame({"x": [0]})).tolist() == [expected]
    with pytest.raises(OptionError, match="regression"):
        tree.predict_proba(pd.DataFrame({"x": [0]}))


def test_a_tree_pickles_whole_and_without_rows():
    frame = credit()
    tree = TreeExplorer(frame, "Status").tree
    copy = pickle.loads(pickle.dumps(tree))
    assert copy == tree and hash(copy) == hash(tree) and len(pickle.dumps(tree)) < 10_000
    assert np.array_equal(copy.predict_proba(frame), tree.predict_proba(frame))
    assert tree != TreeExplorer(frame, "Status", random_state=1).tree


def test_what_a_tree_returns_is_not_its_own_memory():
    frame = credit()
    tree = TreeExplorer(frame, "Price").tree
    before = tree.predict(frame).copy()
    tree.predict(frame)[:] = 0
    nodes = tree.nodes()
    nodes.loc[:, "node"], nodes.loc[:, "prediction"] = 0, 0.0
    assert np.array_equal(tree.predict(frame), before) and tree.nodes()["node"].is_unique


def test_a_fractional_split_blends_its_leaves_and_divides_its_counts():
    explorer, frame = mixed_explorer(test=None), mixed_table()
    tree, rules = explorer.tree, explorer.rules()
    blended = frame[frame["a"].isna() & frame['b "in"'].isna()]
    expected = [0.4, 0.6] @ rules[["p_maybe", "p_no", "p_yes"]].to_numpy()[-2:]
    assert tree.predict_proba(blended) == pytest.approx(np.tile(expected, (len(blended), 1)))
    assert set(tree.apply(blended)) == {rules["node"].iloc[-1]}
    below = (frame["a"].isna() & (frame['b "in"'] < -0.3)).sum()
    assert rules["n_train"].iloc[-2] == pytest.approx(below + 0.4 * len(blended))
    assert explorer.metrics().at["accuracy", "train"] == pytest.approx(
        (tree.predict(frame) == frame["y"]).mean()
    )


@pytest.mark.parametrize("n_levels", [5, 63, 64, 70])
@pytest.mark.parametrize("missing", ["side", "branch", "surrogate"])
def test_groups_of_levels_route_as_the_exported_python_does(n_levels, missing):
    frame = random_table(0, 3000, gaps=0.1, n_levels=n_levels)
    explorer = TreeExplorer(frame, "y", missing=missing, grow=False)
    levels = sorted(frame["text"].dropna().unique())
    for child in explorer.split(0, "text", groups=[levels[0::3], levels[1::3], levels[2::3]]):
        explorer.grow(child, depth=5)
    new, exported = random_table(1, 3000, gaps=0.1, n_levels=n_levels + 3), {}
    exec(explorer.tree.to_python(), exported)
    assert np.array_equal(explorer.tree.apply(new), exported["score"](new)["node"])
