import numpy as np
import pandas as pd
import pytest

from tests.export.cases import assert_same_answers
from tests.export.test_sql import in_duckdb
from tests.rules.test_rules import assert_sql_selects_each_leafs_rows
from tests.tables import UNPRUNED, credit, partition, random_table
from treewidget import OptionError, Tree, TreeExplorer

DIRECTIONS = {"Income": -1, "Amount": +1, "Seniority": -1}
MONOTONE = {"monotone": DIRECTIONS, "positive": "bad"}


def assert_monotone(tree, frame, directions):
    rows = frame[::15]
    for name, direction in directions.items():
        grid = np.unique(frame[name].dropna().quantile(np.linspace(0, 1, 30)))
        probes = pd.concat([rows.assign(**{name: value}) for value in grid])
        values = tree.predict_proba(probes)[:, 0] if tree.classes else tree.predict(probes)
        assert (np.diff(values.reshape(len(grid), -1), axis=0) * direction >= -1e-9).all()


@pytest.mark.parametrize(
    "options",
    [
        {},
        UNPRUNED | {"priors": "equal", "criterion": "entropy"},
        *(
            UNPRUNED | {"missing": missing}
            for missing in ("side", "branch", "surrogate", "fractional")
        ),
        *({"method": method} for method in ("c45", "chaid", "quest", "oblique")),
        {"pruning": "stability"},
    ],
    ids=str,
)
def test_monotone_holds_for_the_whole_tree(options):
    explorer = TreeExplorer(credit(), "Status", **MONOTONE, **options)
    # C4.5 and CHAID meet the constraint partly by pruning, which leaves less.
    least_auc = 0.6 if options.get("method") in ("c45", "chaid") else 0.7
    assert explorer.metrics().at["auc", "train"] > least_auc
    assert_monotone(explorer.tree, credit(), DIRECTIONS)
    assert_monotone(explorer.refit(), credit(), DIRECTIONS)


@pytest.mark.parametrize("criterion", ["squared_error", "absolute_error"])
def test_monotone_in_regression_and_through_edits(criterion):
    frame = random_table(0, n=800, n_classes=0, gaps=0.05)
    directions = {"smooth": 1, "tied": -1}
    random = np.random.default_rng(0)
    explorer = TreeExplorer(frame, "y", monotone=directions, criterion=criterion, cv=3)
    n_refused = 0
    for _ in range(30):
        node = random.choice(explorer.nodes().query("n_train > 30")["node"])
        edits = [
            explorer.grow,
            explorer.split,
            lambda n: explorer.grow(n, depth=3),
            lambda n: explorer.split(n, "tied", at=3),
        ]
        try:
            random.choice(edits)(node)
        except OptionError:
            n_refused += 1
        assert_monotone(explorer.tree, frame, directions)
    assert 0 < n_refused < 25


def test_monotone_refuses_what_it_cannot_honour():
    explorer = TreeExplorer(credit(), "Status", monotone={"Income": 1}, positive="bad")
    with pytest.raises(OptionError, match="monotone: along 'Income'"):
        explorer.split(0, "Income", at=100)
    for options, named in (
        ({"monotone": DIRECTIONS}, "positive"),
        (MONOTONE | {"monotone": {"Job": 1}}, "order"),
    ):
        with pytest.raises(OptionError, match=named):
            TreeExplorer(credit(), "Status", **options)


@pytest.mark.parametrize(
    "options", [{}, {"priors": "equal", "missing": "branch"}, {"method": "chaid"}]
)
def test_every_leaf_has_its_positives(options):
    explorer = TreeExplorer(credit(), "Status", min_positives=25, **UNPRUNED, **options)
    assert explorer.lift_table()["class_cases"].min() >= 25 and explorer.tree.n_leaves > 3


@pytest.mark.parametrize(
    "regrow",
    [lambda e: e.grow(0, depth=3), lambda e: e.grow(0), lambda e: e.configure(grow=True)],
)
def test_each_leaf_under_a_lock_grows_within_what_its_neighbours_have_grown(regrow):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(2000, 2)), columns=["a", "b"])
    frame["y"] = frame["a"] / 2 + 2 * frame["b"] + random.normal(0, 0.3, 2000)
    explorer = TreeExplorer(frame, "y", monotone={"a": 1}, grow=False, cv=None)
    explorer.split(0, "a", at=0)
    explorer.lock(0)
    regrow(explorer)
    assert explorer.tree.n_leaves > 2
    assert_monotone(explorer.tree, frame, {"a": 1})


def coded(codes, seed=0, n=3000):
    random = np.random.default_rng(seed)
    amount = random.integers(100, size=n).astype(float)
    kind = random.choice(4, n, p=[0.7, 0.1, 0.1, 0.1])
    chance = np.choose(kind, [0.1 + 0.5 * (amount >= 60), 0.95, 0.02, 0.35])
    x = np.choose(kind, [amount, *codes, np.nan])
    return pd.DataFrame(
        {
            "x": x,
            "z": random.random(n) + (kind == 1) / 2,
            "y": np.where(random.random(n) < chance, "b", "a"),
        }
    )


@pytest.mark.parametrize(
    "options",
    [{"missing": m} for m in ("side", "branch", "surrogate", "fractional")]
    + [{"method": m} for m in ("c45", "chaid", "quest")],
    ids=str,
)
def test_special_codes_are_labels_and_never_amounts(options, tmp_path):
    frames = [coded(codes) for codes in ((-999, -888), (50.5, 9999))]
    low, high = (
        TreeExplorer(f, "y", special={"x": c}, cv=3, **options)
        for f, c in zip(frames, ([-999, -888], [50.5, 9999]), strict=True)
    )
    assert partition(low.tree, frames[0]) == partition(high.tree, frames[1])
    chances = high.tree.predict_proba(pd.DataFrame({"x": [50.5, 9999, 10, 90], "z": 0.7}))[:, 1]
    assert chances[0] > 0.75 and chances[1] < 0.25
    high.tree.save(tmp_path / "tree.json")
    tree = Tree.load(tmp_path / "tree.json")
    rows = coded((50.5, 9999), seed=1).drop(columns="y")
    names = {}
    exec(tree.to_python(), names)
    assert_same_answers(names["score"](rows), high.tree, rows)
    assert_same_answers(in_duckdb(tree.to_sql(), rows), high.tree, rows)
    assert_sql_selects_each_leafs_rows(tree, rows)


def test_a_code_can_be_sent_to_any_branch():
    explorer = TreeExplorer(coded((-999, -888)), "y", special={"x": [-999, -888]}, grow=False)
    assert (
        explorer.cutoff_curve(0, "x")["cutoff"].min() == 0.5
        and len(explorer.goodness_of_split(0)) == 2
    )
    low, high, own = explorer.split(0, "x", at=60, special={-999: 1, -888: "branch"}, missing=0)
    assert explorer.tree.apply(pd.DataFrame({"x": [-999, -888, -900, None]})).tolist() == [
        high,
        own,
        low,
        low,
    ]
    assert explorer.rules()["rule"].tolist() == [
        "(x < 60 and x is none of {-999, -888}) or x is missing",
        "x ≥ 60 or x is -999",
        "x is -888",
    ]
    with pytest.raises(OptionError, match="-1"):
        explorer.split(0, "x", at=60, special={-1: 0})
