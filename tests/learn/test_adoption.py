import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from tests.mixed import mixed_explorer, mixed_table
from tests.tables import credit
from treewidget import DataError, OptionError, TreeClassifier, TreeExplorer


def test_a_saved_tree_keeps_its_splits_and_is_recounted(tmp_path):
    old = mixed_explorer().tree
    old.save(tmp_path / "tree.json")
    new = (
        mixed_table(5)
        .iloc[:, ::-1]
        .assign(colour=lambda rows: rows["colour"].replace("blue", "amber"))
    )
    for tree in (old, tmp_path / "tree.json", str(tmp_path / "tree.json")):
        explorer = TreeExplorer(new, "y", tree=tree, test=None)
        assert np.array_equal(explorer.tree.apply(mixed_table()), old.apply(mixed_table()))
        assert explorer.nodes()["n_train"][0] == 600
    explorer.split(2, "colour")
    assert "amber" in " ".join(explorer.rules()["rule"])


def test_our_own_estimator_gives_its_tree():
    fitted = TreeClassifier(max_depth=2).fit(credit().drop(columns="Status"), credit()["Status"])
    explorer = TreeExplorer(credit(), "Status", tree=fitted)
    assert np.array_equal(explorer.tree.apply(credit()), fitted.tree_.apply(credit()))


def test_a_tree_on_its_own_data_is_the_same_tree():
    tree = TreeExplorer(credit(), "Status").tree
    explorer = TreeExplorer(credit(), "Status", tree=tree)
    assert explorer.tree == tree
    with pytest.raises(DataError, match="'Seniority'"):
        TreeExplorer(credit().drop(columns="Seniority"), "Status", tree=tree)
    with pytest.raises(OptionError, match="fitted"):
        explorer.configure(tree=DecisionTreeClassifier())


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize(
    "peer", [DecisionTreeClassifier(max_leaf_nodes=60), DecisionTreeRegressor(max_depth=9)]
)
def test_a_scikit_learn_tree_has_the_same_leaves_even_beside_its_thresholds(peer, named):
    frame = credit()
    x = (
        frame.select_dtypes("number")
        .astype(float)
        .assign(Price=frame["Price"] / 7, flag=frame["Records"] == "yes")
    )
    y = frame["Status"] == "bad"
    as_given = (lambda rows: rows) if named else (lambda rows: rows.to_numpy(float))
    peer.fit(as_given(x), y)
    tree = TreeExplorer(x.assign(y=y), "y", tree=peer).tree
    probes = [x, x.mask(np.random.default_rng(0).random(x.shape) < 0.2).assign(flag=x["flag"])]
    for feature, threshold in zip(peer.tree_.feature, peer.tree_.threshold, strict=True):
        if 0 <= feature < 9 and np.isfinite(threshold):
            probes += [
                x[::40].assign(**{x.columns[feature]: threshold * (1 + step)})
                for step in (0, 2e-8, -2e-8, 5e-8, 1e-7)
            ]
    probes = pd.concat(probes)
    assert np.array_equal(tree.apply(probes), peer.apply(as_given(probes)))


def test_a_tree_brings_its_priors_and_costs():
    tree = TreeExplorer(credit(), "Status", priors="equal", costs={"bad": 2}).tree
    assert TreeExplorer(credit(), "Status", tree=tree).tree == tree
    assert TreeExplorer(credit(), "Status", tree=tree, priors="data").tree != tree


@pytest.mark.parametrize("class_weight", ["balanced", {"bad": 5, "good": 1}])
def test_a_scikit_learn_tree_brings_its_class_weights(class_weight):
    frame = credit()[["Status", "Seniority", "Age", "Amount", "Price"]]
    x = frame.drop(columns="Status")
    peer = DecisionTreeClassifier(max_depth=4, class_weight=class_weight).fit(x, frame["Status"])
    tree = TreeExplorer(frame, "Status", tree=peer, test=None).tree
    np.testing.assert_allclose(tree.predict_proba(x), peer.predict_proba(x))


def test_a_tree_with_no_names_is_refused_unless_its_columns_are_evidently_in_order():
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 3)), columns=list("abc"))
    frame = x.assign(y=x["a"] + x["b"] / 2 > 0)
    member = RandomForestClassifier(2, random_state=0).fit(x, frame["y"]).estimators_[0]
    lone = DecisionTreeClassifier(max_depth=4).fit(x.to_numpy(), frame["y"])
    for peer in (member, lone):
        with pytest.raises(DataError, match=r"another order.*features="):
            TreeExplorer(frame[list("cbay")], "y", tree=peer)
        tree = TreeExplorer(frame[list("cbay")], "y", tree=peer, features=list("abc")).tree
        assert np.array_equal(tree.apply(x), peer.apply(x.to_numpy()))
    assert TreeExplorer(frame[:400], "y", tree=lone).tree.n_leaves == lone.get_n_leaves()
