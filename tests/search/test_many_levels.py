import numpy as np
import pandas as pd
import pytest

from tests.oracles import Judge
from tests.tables import TINY, UNPRUNED, credit, random_table
from treewidget import TreeExplorer


def codes(random, n_levels, n):
    return pd.Series(random.integers(n_levels, size=n)).map("z{}".format)


def test_a_random_column_of_500_levels_costs_next_to_nothing():
    plain, noisy = [], []
    for seed in range(5):
        frame = credit()
        plain.append(TreeExplorer(frame, "Status", random_state=seed).metrics().at["auc", "test"])
        frame["zip"] = codes(np.random.default_rng(seed), 500, len(frame))
        explorer = TreeExplorer(frame, "Status", random_state=seed)
        noisy.append(explorer.metrics().at["auc", "test"])
        assert "zip" not in explorer.goodness_of_split(0)["variable"][:8].tolist()
    assert np.mean(plain) - np.mean(noisy) < 0.005


@pytest.mark.parametrize(
    ("n_classes", "options"),
    [
        (2, {}),
        (2, {"priors": "equal", "weights": "w"}),
        (5, {}),
        (0, {}),
        (0, {"criterion": "absolute_error"}),
    ],
)
def test_500_levels_win_by_signal_and_not_by_chance(n_classes, options):
    frame = random_table(0, n=6000, n_classes=n_classes, n_levels=500)
    frame["zip"] = codes(np.random.default_rng(1), 500, len(frame))
    explorer = TreeExplorer(frame, "y", **options, max_depth=3, missing="surrogate")
    listed = explorer.goodness_of_split(0).set_index("variable")
    assert set(listed.index[:2]) == {"text", "smooth"}
    assert listed.at["zip", "goodness"] < listed.at["text", "goodness"] / 20
    assert listed.at["text", "approximate"] == (n_classes > 2 or "criterion" in options)
    importance = explorer.importance().set_index("variable")["importance"]
    assert importance["text"] > 0.05 and importance["zip"] < 0.02
    assert len(explorer.split(0, "zip")) == 2


def test_32_levels_are_not_corrected():
    frame = random_table(0, n=300, n_levels=32)
    explorer = TreeExplorer(frame, "y", features=["text"], **TINY, max_depth=1)
    left = explorer.tree.apply(frame) == 1
    expected = Judge(frame["y"].to_numpy(), np.ones(300), None, "gini").goodness(left, ~left)
    assert explorer.goodness_of_split(0)["goodness"][0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("n_classes", "criterion"), [(3, "gini"), (12, "entropy"), (0, "absolute_error")]
)
def test_the_heuristic_reports_what_its_grouping_gains(n_classes, criterion):
    frame = random_table(2, n=400, n_classes=n_classes, n_levels=24, gaps=0.1)
    explorer = TreeExplorer(
        frame, "y", features=["text"], **UNPRUNED, criterion=criterion, max_depth=1
    )
    left = explorer.tree.apply(frame) == 1
    judge = Judge(frame["y"].to_numpy(), np.ones(400), None, criterion)
    found = explorer.goodness_of_split(0)["goodness"][0]
    assert found == pytest.approx(judge.goodness(left, ~left))
    random = np.random.default_rng(0)
    for _ in range(30):
        other = (
            frame["text"].isin([f"L{i:02}" for i in range(24) if random.random() < 0.5]).to_numpy()
        )
        assert judge.goodness(other, ~other) <= found
