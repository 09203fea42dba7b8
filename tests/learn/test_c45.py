import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy
from sklearn.datasets import load_iris

from tests.tables import PREDICTORS, UNPRUNED, credit, random_table
from tests.weka import weka_table
from treewidget import OptionError, TreeExplorer
from treewidget.kernels.pruning.error_based import expected_errors

C45 = UNPRUNED | {"method": "c45"}
# Weka 3.6.14's J48 with -C 0.25 -M 2: the root, the leaves with rows, and the training errors.
J48 = {
    "weather": ("outlook", 5, 0),
    "iris": ("petalwidth", 5, 3),
    "vote": ("physician-fee-freeze", 6, 12),
    "labor": ("wage-increase-first-year", 3, 7),
    "diabetes": ("plas", 20, 122),
}


def summary(frame):
    explorer = TreeExplorer(frame, frame.columns[-1], **C45)
    errors = (explorer.tree.predict(frame) != frame.iloc[:, -1]).sum()
    return explorer.nodes()["variable"][0], explorer.tree.n_leaves, errors


@pytest.mark.parametrize("name", J48)
def test_same_trees_as_j48(name):
    assert summary(weka_table(name)) == J48[name]


def test_iris_from_scikit_learn():
    assert summary(load_iris(as_frame=True).frame) == ("petal width (cm)", 5, 3)


def test_gain_ratios_follow_the_definition():
    frame = random_table(0, n=400, n_classes=3, gaps=0.1)
    found = (
        TreeExplorer(frame, "y", features=PREDICTORS, **C45)
        .goodness_of_split(0)
        .set_index("variable")
    )

    def gain(x, y):
        table = pd.crosstab(x, y)
        return (
            (
                entropy(table.sum(), base=2)
                - np.average(entropy(table, base=2, axis=1), weights=table.sum(axis=1))
            )
            * len(x)
            / 400
        )

    for name in ("text", "smooth"):
        known = frame.dropna(subset=name)
        parts, penalty = known[name], 0
        if name == "smooth":
            least = int(np.ceil(len(known) / 10 / 3))
            cuts = [
                known[name] < value
                for value in np.sort(known[name])[least : len(known) - least + 1]
            ]
            parts = max(cuts, key=lambda cut: gain(cut, known["y"]))
            penalty = np.log2(len(cuts)) / 400
        information = entropy([*parts.value_counts(), 400 - len(known)], base=2)
        assert found.at[name, "goodness"] == pytest.approx(
            (gain(parts, known["y"]) - penalty) / information
        )


def test_the_limit_on_errors_is_quinlans():
    limits = [expected_errors(n, 0, 0.25, 0.6745) / n for n in (6, 9, 1)]
    assert limits == pytest.approx([0.206, 0.143, 0.750], abs=1e-3)


@pytest.mark.parametrize(
    "options",
    [{"method": "c45"}, {"method": "c45", "pruning": "none"}, {"missing": "fractional", "cv": 3}],
)
def test_fractional_cases_add_up_and_follow_the_shares(options):
    frame = random_table(1, n=600, gaps=0.3)
    explorer = TreeExplorer(frame, "y", features=PREDICTORS, test=None, **options)
    nodes, model = explorer.nodes().set_index("node"), explorer.tree._model
    below = nodes.groupby("parent")["n_train"].sum()
    assert len(below) > 3 and below.tolist() == pytest.approx(
        nodes["n_train"][below.index].tolist()
    )
    shares = nodes["n_train"][1:] / nodes["n_train"][nodes["parent"][1:]].to_numpy()
    assert model.structure.nodes["share"][1:] == pytest.approx(shares.to_numpy())
    nothing = pd.DataFrame({name: [None] for name in PREDICTORS})
    assert explorer.tree.predict_proba(nothing)[0] == pytest.approx([0.5, 0.5])


def test_a_node_with_fractions_is_searched_and_grown_as_growth_did():
    frame = random_table(2, n=600, gaps=0.2)
    grown = TreeExplorer(frame, "y", **C45, pruning="none")
    edited = TreeExplorer(frame, "y", **C45, pruning="none", grow=False)
    first, *others = edited.split(0)
    for node in (*others, *edited.split(first)):
        edited.grow(node)
    same = ["rule", "n_train", "p_c0"]
    pd.testing.assert_frame_equal(edited.rules()[same], grown.rules()[same])


def test_less_confidence_prunes_more_and_regression_is_refused():
    sizes = [
        TreeExplorer(credit(), "Status", method="c45", confidence=c).tree.n_leaves
        for c in (0.01, 0.25, 0.5)
    ]
    assert sizes == sorted(set(sizes))
    with pytest.raises(OptionError, match="regression"):
        TreeExplorer(credit(), "Price", method="c45")


def test_more_levels_than_a_split_has_branches():
    frame = pd.DataFrame(
        {"x": pd.Categorical(np.repeat(np.arange(300), 9)), "y": np.repeat(np.arange(300) % 2, 9)}
    )
    explorer = TreeExplorer(frame, "y", **C45)
    assert explorer.tree.n_leaves > 250 and explorer.metrics().at["accuracy", "train"] == 1
