"""No figure is called a test if the given tree was fitted on those rows."""

import duckdb
import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from tests.tables import credit
from treewidget import TreeExplorer

COLUMNS = ["Seniority", "Time", "Age", "Expenses", "Amount"]


def fitters(target):
    peer = DecisionTreeClassifier if target == "Status" else DecisionTreeRegressor
    return [
        lambda rows: TreeExplorer(rows, target, test=None, cv=None).tree,
        lambda rows: TreeExplorer(rows, target, test=None, cv=None, max_depth=4).tree,
        lambda rows: peer(min_samples_leaf=10, random_state=0).fit(rows[COLUMNS], rows[target]),
    ]


def has_test(data, target, tree, **options):
    explorer = TreeExplorer(data, target, tree=tree, **options)
    found = bool(explorer.metrics()["test"].notna().any())
    assert found == explorer.view["has_test"] != ("no test figures" in " ".join(explorer.notices))
    return found


@pytest.mark.parametrize("target", ["Status", "Price"])
def test_its_own_rows_are_no_test_and_fresh_rows_are(target):
    frame = credit().sample(frac=1, random_state=0)
    old, new = frame[:3300], frame[3300:]
    for fit in fitters(target):
        assert not has_test(frame, target, fit(frame))
        tree = fit(old)
        assert not has_test(frame, target, tree)
        assert not has_test(old, target, tree, test=np.arange(3300) % 4 == 0)
        assert not has_test(new, target, tree, test=old)
        assert has_test(new, target, tree)
        assert has_test(old, target, tree, test=new)
        assert has_test(frame, target, tree, test=np.arange(4454) >= 3300)


def test_the_same_test_rows_stay_a_test_and_others_do_not():
    tree = TreeExplorer(credit(), "Status", max_depth=1).tree
    assert has_test(credit(), "Status", tree)
    assert not has_test(credit(), "Status", tree, random_state=1)


def test_a_tree_that_is_grown_afterwards_has_its_test_again():
    explorer = TreeExplorer(credit(), "Status", tree=fitters("Status")[0](credit()))
    assert explorer.nodes()["n_train"][0] == 4454
    explorer.configure(tree=None)
    assert explorer.tree == TreeExplorer(credit(), "Status").tree


def test_in_an_engine():
    tree = fitters("Status")[1](credit())
    assert not has_test(duckdb.from_df(credit()), "Status", tree, sample=500)
