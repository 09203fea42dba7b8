import numpy as np
import pandas as pd
import pytest

from tests.oracles import Judge, best_goodness, lefts, rows_by_node
from tests.tables import PREDICTORS, TINY, UNPRUNED, random_table, tiny
from treewidget import TreeExplorer

CLASS_CRITERIA = ["gini", "entropy", "twoing", "symmetric_gini"]
TARGETS = [
    *((n_classes, criterion) for n_classes in (2, 4) for criterion in CLASS_CRITERIA),
    (0, "squared_error"),
    (0, "absolute_error"),
]


def set_up(seed, n_classes, criterion, **table):
    """A table, options that vary with the seed, and the oracle for both."""
    frame, random = random_table(seed, n_classes=n_classes, **table), np.random.default_rng(seed)
    options = UNPRUNED | {"criterion": criterion, "features": PREDICTORS, "min_samples_split": 2}
    cases, mass, costs = np.ones(len(frame)), np.ones(len(frame)), 1 - np.eye(n_classes)
    if seed % 2:
        options["weights"], mass = "w", mass * frame["w"].to_numpy()
    if seed % 4 == 3:
        options["frequency"], cases = "f", frame["f"].to_numpy()
        mass = mass * cases
    if n_classes and seed % 3:
        classes, labels = np.unique(frame["y"], return_inverse=True)
        priors = random.dirichlet(np.full(n_classes, 4.0))
        costs = costs * random.integers(1, 6, costs.shape)
        options["priors"] = dict(zip(classes, priors, strict=True))
        options["costs"] = pd.DataFrame(costs, classes, classes)
        priors = priors if criterion == "symmetric_gini" else priors * costs.sum(axis=1)
        mass = mass * (priors / np.bincount(labels, mass))[labels]
    return frame, options, Judge(frame["y"].to_numpy(), mass, cases, criterion, costs)


@pytest.mark.parametrize("missing", ["side", "branch", "surrogate"])
@pytest.mark.parametrize(("n_classes", "criterion"), TARGETS)
def test_goodness_list_is_the_best_of_all_divisions(n_classes, criterion, missing):
    for seed in range(4):
        frame, options, judge = set_up(seed, n_classes, criterion, gaps=0.15 * (seed > 0))
        min_leaf = [1, 1, 9, 12][seed]
        explorer = TreeExplorer(
            frame, "y", **options, missing=missing, min_samples_leaf=min_leaf, grow=False
        )
        found = explorer.goodness_of_split(0).set_index("variable")["goodness"]
        assert found.is_monotonic_decreasing or np.allclose(found, found.sort_values()[::-1])
        for name in PREDICTORS:
            expected = best_goodness(
                judge, frame[name], np.ones(len(frame), bool), min_leaf, missing
            )
            by_order = name == "text" and (n_classes == 2 or criterion == "squared_error")
            if by_order and min_leaf > 1:  # Only cuts of the ordered levels are tried.
                assert found[name] <= expected + 1e-9
            else:
                assert found[name] == pytest.approx(expected, abs=1e-10), (seed, name)


@pytest.mark.parametrize(("n_classes", "criterion"), TARGETS)
def test_every_grown_split_is_the_best_and_every_leaf_has_none(n_classes, criterion):
    for seed in (1, 3, 6):
        frame, options, judge = set_up(seed, n_classes, criterion, n=40, gaps=0.1, n_levels=4)
        explorer = TreeExplorer(frame, "y", **options, min_samples_leaf=1)
        nodes, rows = explorer.nodes(), rows_by_node(explorer, frame)
        for node in nodes.itertuples():
            assert node.n_train == judge.cases[rows[node.node]].sum()
            best = [
                best_goodness(judge, frame[name], rows[node.node], 1, "side") for name in PREDICTORS
            ]
            children = [rows[child] for child in nodes["node"][nodes["parent"] == node.node]]
            made = judge.goodness(*children) if children else 0.0
            assert made == pytest.approx(max(best), abs=1e-10)
            if children:
                assert node.variable == PREDICTORS[np.argmax(np.array(best) > max(best) - 1e-12)]


@pytest.mark.parametrize(("n_classes", "criterion"), TARGETS)
def test_cutoff_curve_on_train_and_test(n_classes, criterion):
    frame = random_table(5, n=90, n_classes=n_classes, gaps=0.1)
    held = np.arange(len(frame)) % 3 == 0
    explorer = TreeExplorer(frame, "y", criterion=criterion, weights="w", test=held, grow=False)
    judge = Judge(
        frame["y"].to_numpy(), frame["w"].to_numpy(), None, criterion, 1 - np.eye(n_classes)
    )
    curve, gaps = explorer.cutoff_curve(0, "smooth"), frame["smooth"].isna().to_numpy()
    assert len(curve) == len(lefts(frame["smooth"], ~held))
    for row in curve.itertuples():
        below = (frame["smooth"] < row.cutoff).to_numpy()
        left = max(
            (below | gaps, below),
            key=lambda each: judge.goodness(each & ~held, ~each & ~held) + 1e-13 * each.sum(),
        )
        assert row.goodness == pytest.approx(judge.goodness(left & ~held, ~left & ~held), abs=1e-10)
        assert row.n_left == (left & ~held).sum()
        divided = (left & held).any() and (~left & held).any()
        expected = judge.goodness(left & held, ~left & held) if divided else 0
        assert row.test_goodness == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize("criterion", CLASS_CRITERIA)
@pytest.mark.parametrize("n_classes", [2, 5])
def test_skipping_cutoffs_in_a_long_list_never_loses_the_best(n_classes, criterion):
    for seed, priors in enumerate(["data", "equal", "equal"]):
        frame = random_table(seed, n=5000, n_classes=n_classes, gaps=0.05 * seed)
        frame["noise"] = np.random.default_rng(seed + 9).normal(size=len(frame)).round(seed + 1)
        frame = frame[(frame["y"] != "c0") | (frame.index % 9 < 9 - 4 * seed)]
        explorer = TreeExplorer(
            frame, "y", **UNPRUNED, criterion=criterion, priors=priors, grow=False
        )
        listed = explorer.goodness_of_split(0).set_index("variable")["goodness"]
        for name in ("smooth", "noise", "w"):
            assert listed[name] == pytest.approx(
                explorer.cutoff_curve(0, name).query("allowed")["goodness"].max()
            )


@pytest.mark.parametrize(("criterion", "expected"), [("gini", 0.32), ("entropy", 0.531)])
def test_worked_values(criterion, expected):
    explorer = tiny([0] * 9 + [1] + [0] + [1] * 9, x=[0] * 10 + [1] * 10)
    assert explorer.goodness_of_split(0, criterion)["goodness"][0] == pytest.approx(
        expected, abs=5e-4
    )


def test_ties_go_to_the_earlier_column_then_the_lower_cutoff():
    frame = pd.DataFrame({"b": [1, 2, 3, 4], "a": [1, 2, 3, 4], "y": [0, 1, 1, 0]})
    for seed in range(20):
        explorer = TreeExplorer(frame.sample(frac=1, random_state=seed), "y", **TINY)
        assert explorer.nodes()["condition"][1] == "b < 1.5"


@pytest.mark.parametrize("missing", ["side", "branch", "surrogate"])
@pytest.mark.parametrize(
    ("n_classes", "criterion"), [(2, "gini"), (4, "twoing"), (0, "absolute_error")]
)
def test_splitting_by_hand_makes_the_split_that_growth_makes(n_classes, criterion, missing):
    for seed in range(6):
        frame, options, _ = set_up(seed, n_classes, criterion, n=120, gaps=0.15)
        grown = TreeExplorer(frame, "y", **options, missing=missing, max_depth=1)
        by_hand = TreeExplorer(frame, "y", **options, missing=missing, grow=False)
        by_hand.split(0)
        assert by_hand.tree == grown.tree
        pd.testing.assert_frame_equal(by_hand.importance(), grown.importance())


def test_of_cutoffs_that_gain_nothing_the_lowest_is_taken():
    x = [*range(40), *[np.nan] * 4]
    explorer = tiny([0] * 40 + [1] * 4, {"missing": "branch"}, x=x)
    assert explorer.nodes()["condition"][1] == "x < 0.5"


def test_one_class_has_nothing_to_gain():
    assert tiny(["a"] * 40, x=range(40)).goodness_of_split(0)["goodness"].tolist() == [0]


def test_absolute_error_keeps_its_digits_beside_a_heavy_row():
    explorer = tiny(
        [0.0, 1.0], {"criterion": "absolute_error", "weights": "w"}, x=[0, 1], w=[1e12, 1.3]
    )
    assert explorer.goodness_of_split(0)["goodness"][0] == pytest.approx(1.3e-12, rel=1e-9, abs=0)
