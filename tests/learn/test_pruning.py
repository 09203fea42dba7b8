import itertools

import numpy as np
import pandas as pd
import pytest

from tests.oracles import rows_by_node, weakest_link_sequence
from tests.tables import PREDICTORS, UNPRUNED, credit, random_table
from treewidget import TreeExplorer
from treewidget.learn.pruning import cut_down

SMALL = {"features": PREDICTORS, "min_samples_split": 6, "min_samples_leaf": 2, "weights": "w"}
COSTS = {"c0": 3.0, ("c1", "c2"): 0.5}
KINDS = {
    "probability": (3, {}),
    "classification": (3, {"kind": "classification"}),
    "priors and costs": (3, {"priors": "equal", "costs": COSTS}),
    "mixed priors": (3, {"priors": "mix", "missing": "surrogate"}),
    "squared": (0, {"missing": "branch"}),
    "absolute": (0, {"criterion": "absolute_error"}),
}


def masses(frame, options):
    shares = frame["y"].map(frame.groupby("y")["w"].sum() / frame["w"].sum())
    priors = {"equal": 1 / 3, "mix": (shares + 1 / 3) / 2}.get(options.get("priors"), shares)
    return (frame["w"] * priors / shares).to_numpy()


def losses(tree, frame, options):
    if tree.kind == "regression":
        return abs(frame["y"] - tree.predict(frame)).to_numpy() ** (
            1 if "criterion" in options else 2
        )
    if tree.kind == "probability":
        return ((tree.predict_proba(frame) - (frame[["y"]].to_numpy() == tree.classes)) ** 2).sum(
            axis=1
        )
    costs, pairs = options.get("costs", {}), zip(frame["y"], tree.predict(frame), strict=True)
    return np.array([(a != p) * costs.get((a, p), costs.get(a, 1.0)) for a, p in pairs])


def members(explorer):
    for leaves in explorer.pruning_sequence()["leaves"]:
        explorer.select_subtree(leaves)
        yield explorer.tree


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(2))
def test_the_sequence_is_the_weakest_link_one(kind, seed):
    n_classes, options = KINDS[kind]
    frame = random_table(seed, n=100, n_classes=n_classes, gaps=0.1)
    explorer = TreeExplorer(frame, "y", **SMALL, **UNPRUNED, **options)
    nodes, risks = explorer.nodes(), {}
    for node, rows in rows_by_node(explorer, frame).items():
        explorer.prune(node)
        risks[node] = (masses(frame, options) * losses(explorer.tree, frame, options))[rows].sum()
        explorer.undo()
    children = nodes.groupby("parent")["node"].apply(list).to_dict()
    expected = np.array(weakest_link_sequence(children, risks)) / [1, risks[0], risks[0]]
    found = explorer.pruning_sequence()[["leaves", "train_cost", "alpha"]].to_numpy()
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("kind", KINDS)
def test_cross_validation_equals_refitting_each_fold(kind):
    n_classes, options = KINDS[kind]
    frame, folds = random_table(3, n=150, n_classes=n_classes, gaps=0.1), np.arange(150) % 3
    frame["smooth"] = (frame["smooth"] * 3).round()  # Rounding such cutoffs moves no held-out row.
    explorer = TreeExplorer(frame, "y", **SMALL, test=None, cv=folds, **options)
    sequence, mass = explorer.pruning_sequence(), masses(frame, options)
    explorer.select_subtree(1)
    root = (mass * losses(explorer.tree, frame, options)).sum()
    alphas = sequence["alpha"].to_numpy() * root / mass.sum()
    prices = np.append(np.inf, np.sqrt(alphas[1:] * alphas[:-1]))
    lost = np.empty((len(prices), len(frame)))
    for fold in range(3):
        train, held = frame[folds != fold], frame[folds == fold]
        inner = TreeExplorer(train, "y", **SMALL, **UNPRUNED, **options)
        trees = list(members(inner))
        own = masses(train, options)
        own_alphas = inner.pruning_sequence()["alpha"] * np.average(
            losses(trees[0], train, options), weights=own
        )
        for i, price in enumerate(prices):
            lost[i, folds == fold] = losses(
                trees[(own_alphas > price * (1 + 1e-10)).sum()], held, options
            )
    lost *= mass
    assert sequence["cv_cost"].tolist() == pytest.approx(lost.sum(axis=1) / root)
    assert sequence["cv_se"].tolist() == pytest.approx(
        lost.std(axis=1) * np.sqrt(len(frame)) / root
    )


@pytest.mark.parametrize("kind", KINDS)
def test_without_folds_the_test_rows_choose(kind):
    n_classes, options = KINDS[kind]
    train, test = (
        random_table(4, n=400, n_classes=n_classes, gaps=0.1)[part::2] for part in (0, 1)
    )
    explorer = TreeExplorer(train, "y", **SMALL, test=test, cv=None, **options)
    sequence, shown = explorer.pruning_sequence(), explorer.tree.n_leaves
    costs = np.array(
        [masses(test, options) @ losses(tree, test, options) for tree in members(explorer)]
    )
    assert sequence["test_cost"].tolist() == pytest.approx(costs / costs[0])
    assert shown == sequence["leaves"][np.argmax(costs <= costs.min() * (1 + 1e-10))]
    assert sequence["cv_cost"].isna().all()


def test_folds_choose_and_the_test_rows_have_no_say():
    frame, held = credit(), np.arange(4454) % 4 == 0
    explorer = TreeExplorer(frame, "Status", test=held)
    sequence = explorer.pruning_sequence()
    assert (
        sequence["selected"].tolist() == (sequence.index == sequence["cv_cost"].idxmin()).tolist()
    )
    assert explorer.tree.n_leaves == sequence["leaves"][sequence["selected"]].item() > 4
    frame.loc[held, "Status"] = frame.loc[held, "Status"].to_numpy()[::-1]
    assert TreeExplorer(frame, "Status", test=held).rules()["sql"].equals(explorer.rules()["sql"])


def test_se_rule_takes_the_smallest_subtree_within_reach():
    explorer = TreeExplorer(credit(), "Status", se_rule=1)
    sequence = explorer.pruning_sequence()
    best = sequence.loc[sequence["cv_cost"].idxmin()]
    within = sequence["leaves"][sequence["cv_cost"] <= best["cv_cost"] + best["cv_se"]]
    assert explorer.tree.n_leaves == within.min() < best["leaves"]


def test_the_subtrees_are_nested():
    frame = random_table(0, n=300, gaps=0.1)
    for smaller, larger in itertools.pairwise(members(TreeExplorer(frame, "y", **SMALL))):
        assert pd.Series(smaller.apply(frame)).groupby(larger.apply(frame)).nunique().max() == 1
        assert set(smaller.nodes()["node"]) < set(larger.nodes()["node"])


def test_no_pruning_shows_the_maximal_tree():
    frame = credit()
    assert (
        TreeExplorer(frame, "Status", pruning="none", test=None).tree
        == TreeExplorer(frame, "Status", **UNPRUNED).tree
    )


def test_an_empty_node_does_not_upset_cutting_a_tree_down():
    explorer = TreeExplorer(credit(), "Status", **UNPRUNED)
    whole = cut_down(explorer.tree._model, 20)
    explorer.split(explorer.rules()["node"].iloc[0], "Age", at=-1)
    cut = cut_down(explorer.tree._model, 20)
    assert np.array_equal(cut.structure.ids, whole.structure.ids) and whole.n_leaves > 10
