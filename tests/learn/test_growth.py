import numpy as np
import pandas as pd
import pytest

from tests.tables import PREDICTORS, TINY, UNPRUNED, credit, partition, random_table, tiny
from treewidget import TreeExplorer

TARGETS = [(2, "gini"), (2, "entropy"), (3, "twoing"), (0, "squared_error"), (0, "absolute_error")]
POLICIES = ["side", "branch", "surrogate"]


@pytest.mark.parametrize(("n_classes", "cv"), [(2, None), (0, None), (3, 3)])
def test_the_same_tree_at_any_thread_count(n_classes, cv, monkeypatch):
    monkeypatch.setattr("treewidget.learn.growth._ENTRIES_PER_CALL", 20_000)
    frame = random_table(0, n=40_000, n_classes=n_classes, gaps=0.05)
    first, *others = (TreeExplorer(frame, "y", weights="w", cv=cv, n_jobs=n) for n in (1, 2, 7))
    for other in others:
        assert other.tree == first.tree
        pd.testing.assert_frame_equal(
            other.pruning_sequence(), first.pruning_sequence(), check_exact=True
        )


@pytest.mark.parametrize("missing", POLICIES)
@pytest.mark.parametrize(("n_classes", "criterion"), TARGETS)
def test_frequencies_equal_repeated_rows(n_classes, criterion, missing):
    frame = random_table(1, n=200, n_classes=n_classes, gaps=0.1, n_levels=40)
    options = UNPRUNED | {"features": PREDICTORS, "criterion": criterion, "missing": missing}
    repeated = TreeExplorer(frame.loc[frame.index.repeat(frame["f"])], "y", **options)
    assert TreeExplorer(frame, "y", frequency="f", **options).tree == repeated.tree


@pytest.mark.parametrize(("n_classes", "criterion"), TARGETS)
def test_whole_weights_equal_repeated_rows_without_size_limits(n_classes, criterion):
    frame = random_table(2, n=120, n_classes=n_classes, gaps=0.1)
    frame.loc[::7, "f"] = 0
    options = TINY | {"features": PREDICTORS, "criterion": criterion}
    repeated = TreeExplorer(frame.loc[frame.index.repeat(frame["f"])], "y", **options)
    weighted = TreeExplorer(frame, "y", weights="f", **options)
    assert weighted.rules()["sql"].equals(repeated.rules()["sql"])
    pd.testing.assert_frame_equal(weighted.metrics(), repeated.metrics())


@pytest.mark.parametrize("scale", [1e-90, 1e90])
def test_the_scale_of_the_weights_does_not_matter(scale):
    frame = random_table(3, n=400, n_classes=0)
    usual, scaled = (
        TreeExplorer(frame.assign(w=frame["w"] * s), "y", weights="w") for s in (1, scale)
    )
    pd.testing.assert_frame_equal(usual.pruning_sequence(), scaled.pruning_sequence())


@pytest.mark.parametrize("missing", POLICIES)
@pytest.mark.parametrize(("n_classes", "criterion"), TARGETS)
def test_row_order_and_monotone_transforms_leave_the_partition_alone(n_classes, criterion, missing):
    frame = random_table(4, n=300, n_classes=n_classes, gaps=0.1)
    options = UNPRUNED | {"weights": "w", "criterion": criterion, "missing": missing}
    tree = TreeExplorer(frame, "y", **options).tree
    assert TreeExplorer(frame.sample(frac=1, random_state=0), "y", **options).tree == tree
    bent = frame.assign(smooth=np.exp(3 * frame["smooth"]), tied=frame["tied"] ** 3 - 1e9)
    assert partition(TreeExplorer(bent, "y", **options).tree, bent) == partition(tree, frame)


def test_a_target_far_from_zero_keeps_its_precision():
    frame = random_table(5, n=500, n_classes=0)
    frame["y"] = (frame["y"] * 8).round()
    near, far = (
        TreeExplorer(frame.assign(y=frame["y"] + shift), "y", **UNPRUNED) for shift in (0, 1e12)
    )
    assert near.rules()["sql"].equals(far.rules()["sql"])


@pytest.mark.parametrize("missing", ["side", "branch"])
def test_the_stopping_rules_hold(missing):
    limits = {"min_samples_split": 90, "min_samples_leaf": 25, "max_depth": 6, "max_purity": 0.9}
    explorer = TreeExplorer(credit(), "Status", **UNPRUNED, **limits, missing=missing)
    nodes = explorer.nodes()
    splits = nodes[~nodes["is_leaf"]]
    assert (nodes["depth"].max(), nodes["n_train"].min() >= 25, splits["n_train"].min() >= 90) == (
        6,
        True,
        True,
    )
    purities = [
        explorer.rows(node)["Status"].value_counts(normalize=True).max() for node in splits["node"]
    ]
    assert 0.85 < max(purities) < 0.9


def test_a_tree_1500_levels_deep():
    explorer = tiny(np.arange(1501) % 2, {"max_depth": None}, x=np.arange(1501))
    assert explorer.nodes()["depth"].max() == 1500
    assert explorer.metrics().at["accuracy", "train"] == 1
    assert explorer.rules()["rule"][700] == "699.5 ≤ x < 700.5"
