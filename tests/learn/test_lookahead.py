import numpy as np
import pandas as pd
import pytest

from tests.tables import TINY, UNPRUNED, random_table
from treewidget import TreeExplorer


def parity(n_signal, n_noise, binary, seed=0, n=5000):
    x = np.random.default_rng(seed).random((n, n_noise + n_signal))
    frame = pd.DataFrame(x > 0.5 if binary else x)
    return frame.assign(y=(x[:, n_noise:] > 0.5).sum(axis=1) % 2)


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize(("lookahead", "n_noise"), [(1, 8), (2, 4)])
def test_it_finds_parity(lookahead, n_noise, binary):
    frame = parity(lookahead + 1, n_noise, binary)
    options = {"max_depth": lookahead + 1, "cv": None}
    assert TreeExplorer(frame, "y", **options).metrics().at["accuracy", "test"] < 0.7
    explorer = TreeExplorer(frame, "y", lookahead=lookahead, **options)
    assert explorer.metrics().at["accuracy", "test"] > 0.98
    assert set(explorer.nodes()["variable"].dropna()) == set(
        range(n_noise, n_noise + lookahead + 1)
    )


def test_a_split_with_no_gain_of_its_own_is_made_and_survives_pruning():
    frame = pd.DataFrame({"a": list("ppqq") * 10, "b": [0, 1] * 20, "y": [0, 1, 1, 0] * 10})
    assert TreeExplorer(frame, "y", **TINY).tree.n_leaves == 1
    explorer = TreeExplorer(frame, "y", **TINY, lookahead=1)
    assert explorer.pruning_sequence()["leaves"].tolist() == [1, 4]
    explorer.prune(0)
    assert len(explorer.split(0)) == 2


@pytest.mark.parametrize("lookahead", [1, 2])
@pytest.mark.parametrize("missing", ["side", "branch"])
def test_it_never_ends_worse_than_greed_within_its_horizon(lookahead, missing):
    for seed in range(4):
        frame = random_table(seed, n=300, n_classes=0, gaps=0.1)
        options = UNPRUNED | {"max_depth": lookahead + 1, "missing": missing}
        greedy, ahead = (TreeExplorer(frame, "y", **options, lookahead=n) for n in (0, lookahead))
        assert ahead.metrics().at["r2", "train"] >= greedy.metrics().at["r2", "train"] - 1e-12
        counted = pd.Series(ahead.tree.apply(frame)).value_counts()
        assert counted.to_dict() == ahead.rules().set_index("node")["n_train"].to_dict()
