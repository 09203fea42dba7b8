import numpy as np
import pandas as pd
import pytest

from tests.tables import PREDICTORS, UNPRUNED, random_table, real, shared
from treewidget import TreeExplorer

OPTIONS = UNPRUNED | {"missing": "surrogate"}


def test_stagec_as_in_rpart():
    features = ["age", "eet", "g2", "grade", "gleason", "ploidy"]
    explorer = TreeExplorer(real("rpart/stagec"), "pgstat", features=features, **OPTIONS)
    found = explorer.surrogates(0)
    assert explorer.nodes()["condition"][1] == "grade < 2.5"
    assert found["variable"].tolist() == ["gleason", "ploidy", "g2", "age"]
    assert found["condition"][0] == "gleason < 5.5"
    assert found["agreement"].round(4).tolist() == [0.8630, 0.6438, 0.6301, 0.5890]


def test_cleveland_as_in_rpart():
    frame = shared("cleveland")
    explorer = TreeExplorer(frame, frame.columns[-1], **OPTIONS)
    nodes, found = explorer.nodes(), explorer.surrogates(0)[:3]
    assert nodes["variable"][0] == "thal"
    assert sorted(nodes["n_train"][nodes["parent"] == 0]) == [136, 167]
    assert found["variable"].tolist() == ["thalach", "cp", "exang"]
    assert "150.5" in found["condition"][0]
    assert found["agreement"].round(4).tolist() == [0.6844, 0.6744, 0.6711]


@pytest.mark.parametrize("seed", range(5))
def test_growth_sends_rows_with_gaps_where_scoring_does(seed):
    frame = random_table(seed, n=500, gaps=0.3, n_levels=9)
    explorer = TreeExplorer(frame, "y", features=PREDICTORS, weights="w", **OPTIONS)
    counted = pd.Series(explorer.tree.apply(frame)).value_counts()
    assert counted.to_dict() == explorer.rules().set_index("node")["n_train"].to_dict()


def test_a_twin_stands_in_for_a_split_of_three_branches_and_earns_importance():
    x = np.arange(90.0)
    frame = pd.DataFrame({"x": x, "twin": pd.Categorical(x // 30), "half": -x, "y": x // 30})
    explorer = TreeExplorer(frame, "y", grow=False, **OPTIONS)
    children = explorer.split(0, "x", at=[30, 60])
    assert explorer.surrogates(0)["agreement"].tolist() == pytest.approx([1, 2 / 3])
    assert explorer.tree.apply(frame.assign(x=np.nan)).tolist() == np.repeat(children, 30).tolist()
    assert explorer.importance()["importance"].tolist() == pytest.approx([0.4, 0.4, 0.2])
