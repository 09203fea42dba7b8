import numpy as np
import pandas as pd
import pytest

from tests.rules.test_rules import assert_sql_selects_each_leafs_rows
from tests.tables import PREDICTORS, UNPRUNED, credit, random_table
from treewidget import OptionError, TreeExplorer

METHODS = ["c45", "chaid", "quest", "oblique"]


@pytest.mark.parametrize("missing", [None, "side", "branch", "surrogate", "fractional"])
@pytest.mark.parametrize("method", METHODS)
def test_everything_downstream_works_for_every_method(method, missing):
    frame = random_table(0, n=700, n_classes=3, gaps=0.1)
    explorer = TreeExplorer(frame, "y", method=method, missing=missing, weights="w", cv=3)
    assert explorer.metrics().at["auc", "test"] > 0.55
    assert (
        explorer.lift_table()["cum_class_share"].iloc[-1]
        == explorer.importance()["importance"].sum().round(9)
        == 1
    )
    assert (
        explorer.scored_data()["predicted"].tolist()
        == explorer.tree.predict(explorer.rows(0)).tolist()
    )
    assert_sql_selects_each_leafs_rows(explorer.tree, random_table(1, n=500, gaps=0.3, n_levels=7))


@pytest.mark.parametrize("method", METHODS)
def test_any_node_can_be_split_or_grown_by_any_method(method):
    frame = credit()
    own = TreeExplorer(frame, "Status", method=method, max_depth=1, pruning="none")
    guest = TreeExplorer(frame, "Status")
    pd.testing.assert_frame_equal(
        guest.goodness_of_split(0, method=method), own.goodness_of_split(0)
    )
    children = guest.split(0, method=method)
    assert guest.rules()["sql"].equals(own.rules()["sql"]) and guest.nodes()["method"][0] == method
    guest.grow(children[0], method=method)
    assert guest.tree.n_leaves > len(children)


@pytest.mark.parametrize("method", ["c45", "chaid", "quest"])
def test_frequencies_equal_repeated_rows(method):
    frame = random_table(1, n=300, gaps=0.1)
    options = UNPRUNED | {"features": PREDICTORS, "method": method}
    repeated = TreeExplorer(frame.loc[frame.index.repeat(frame["f"])], "y", **options)
    assert TreeExplorer(frame, "y", frequency="f", **options).tree == repeated.tree


@pytest.mark.parametrize(
    "options",
    [
        {"method": "quest", "criterion": "gini"},
        {"method": "oblique", "criterion": "gain_ratio"},
        {"method": "chaid", "lookahead": 1},
        {"missing": "floating"},
        {"method": "c45", "confidence": 0.9},
    ],
)
def test_what_a_method_cannot_honour_is_refused(options):
    with pytest.raises(OptionError, match=list(options)[-1]):
        TreeExplorer(credit(), "Status", **options)


@pytest.mark.parametrize("n_classes", [0, 2, 4])
def test_stability_keeps_signal_and_drops_noise(n_classes):
    signal = TreeExplorer(random_table(0, n=4000, n_classes=n_classes), "y", pruning="stability")
    assert 5 < signal.tree.n_leaves < 45 and signal.importance()["importance"][:2].sum() > 0.97
    assert signal.nodes()["n_train"][0] == 3000
    sizes = []
    for seed in range(20):
        frame = random_table(seed, n=800, n_classes=n_classes)
        frame["y"] = np.random.default_rng(seed + 100).permutation(frame["y"])
        sizes.append(TreeExplorer(frame, "y", pruning="stability").tree.n_leaves)
    assert np.mean(sizes) < 1.5


def test_stability_never_looks_at_the_test_rows():
    frame, held = credit(), np.arange(4454) % 4 == 0
    before = TreeExplorer(frame, "Status", test=held, pruning="stability").rules()["sql"]
    frame.loc[held, "Status"] = "bad"
    assert (
        TreeExplorer(frame, "Status", test=held, pruning="stability").rules()["sql"].equals(before)
    )


@pytest.mark.parametrize(
    ("held", "kept"),
    [
        ([[90, 10], [50, 50]], True),
        ([[50, 50], [90, 10]], False),
        ([[99, 1], [10, 90]], False),
        ([[171, 19], [15, 15]], False),
    ],
    ids=["alike", "order", "rates", "shares"],
)
def test_what_makes_a_split_unstable(held, kept):
    from treewidget.learn.stability import stable_splits

    frame = pd.DataFrame({"x": [0, 0, 1, 1], "y": [0, 1, 0, 1], "f": [180, 20, 100, 100]})
    model = TreeExplorer(frame, "y", frequency="f", **UNPRUNED).tree._model
    classes = np.array([np.sum(held, axis=0), *held], float)
    totals = np.column_stack([classes.sum(axis=1), classes.sum(axis=1), classes])
    assert stable_splits(model, totals, 0.05)[0] == kept
