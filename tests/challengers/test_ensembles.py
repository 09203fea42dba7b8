import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble
from sklearn.datasets import make_classification, make_friedman1
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

from tests.tables import credit, shared
from treewidget import (
    EnsembleClassifier,
    EnsembleRegressor,
    HybridClassifier,
    TreeClassifier,
    TreeExplorer,
)

X, Y = make_classification(
    4000, 10, n_informative=4, n_redundant=0, n_classes=3, shuffle=False, random_state=0
)
TRAIN = np.arange(4000) % 4 == 0


@pytest.mark.parametrize("rate", [1.0, 0.3])
def test_samme_gives_scikit_learns_weights_and_classes(rate):
    x = X.astype(np.float32).astype(float)[TRAIN]
    ours = EnsembleClassifier("boosting", n_estimators=20, max_depth=1, learning_rate=rate)
    theirs = ensemble.AdaBoostClassifier(
        DecisionTreeClassifier(max_depth=1), n_estimators=20, learning_rate=rate
    )
    ours, theirs = (each.fit(x, Y[TRAIN]) for each in (ours, theirs))
    assert ours.estimator_weights_ == pytest.approx(theirs.estimator_weights_)
    assert np.array_equal(ours.predict(x), theirs.predict(x))


def test_a_forest_is_as_good_as_scikit_learns_and_knows_it():
    ours = EnsembleClassifier().fit(X[TRAIN], Y[TRAIN])
    theirs = ensemble.RandomForestClassifier(random_state=0).fit(X[TRAIN], Y[TRAIN])
    accuracy = ours.score(X[~TRAIN], Y[~TRAIN])
    assert accuracy > theirs.score(X[~TRAIN], Y[~TRAIN]) - 0.01
    assert ours.oob_score_ == pytest.approx(accuracy, abs=0.03) == 1 - ours.oob_error_
    assert np.allclose(ours.predict_proba(X), np.mean([t.predict_proba(X) for t in ours.trees_], 0))
    table = ours.importance(X[~TRAIN], Y[~TRAIN], n_repeats=1)
    assert set(table["variable"][:4]) == {0, 1, 2, 3}
    assert table["permutation"][:4].min() > 10 * table["permutation"][4:].abs().max()
    assert [len(bars.y) for bars in ours.importance_chart(X[:50], Y[:50]).data] == [10, 10]


def test_threads_do_not_change_a_forest_and_seeds_do():
    one, two, other = (
        EnsembleClassifier(n_estimators=30, **options).fit(X, Y).trees_
        for options in ({"n_jobs": 1}, {"n_jobs": 2}, {"random_state": 1})
    )
    assert one == two != other
    assert len({tree.nodes()["variable"][0] for tree in one[:10]}) > 2


@pytest.mark.parametrize("method", ["forest", "bagging", "boosting"])
def test_regression(method):
    x, y = make_friedman1(2000, noise=1, random_state=0)
    fitted = EnsembleRegressor(method, n_estimators=50).fit(x[:1000], y[:1000])
    assert fitted.score(x[1000:], y[1000:]) > 0.7
    if method == "boosting":  # A weighted median: half of the say is on each side.
        answers, says = np.array([t.predict(x) for t in fitted.trees_]), fitted.estimator_weights_
        for side in (answers <= fitted.predict(x), answers >= fitted.predict(x)):
            assert np.all(says @ side >= says.sum() / 2 - 1e-9)
        assert not hasattr(fitted, "oob_error_")
    else:
        assert fitted.oob_score_ == pytest.approx(fitted.score(x[1000:], y[1000:]), abs=0.05)


def test_a_member_opens_in_the_explorer():
    frame = credit()
    forest = EnsembleClassifier(n_estimators=2).fit(frame.drop(columns="Status"), frame["Status"])
    explorer = TreeExplorer(frame, "Status", tree=forest.trees_[1])
    assert np.array_equal(explorer.tree.apply(frame), forest.trees_[1].apply(frame))


def test_the_heart_table_has_the_known_leaders():
    frame = shared("cleveland")
    forest = EnsembleClassifier().fit(frame.iloc[:, :-1], frame.iloc[:, -1])
    assert set(forest.importance()["variable"][:3]) == {"ca", "cp", "thal"}


@pytest.mark.parametrize("method", ["logit", "neural"])
def test_a_hybrid_beats_both_of_its_parts(method):
    random = np.random.default_rng(0)
    x = pd.DataFrame(random.normal(size=(9000, 5)))
    y = 1.5 * x[0] + x[1] + 3 * ((x[2] > 0) & (x[3] < 0)) - 1 > random.logistic(size=len(x))
    hybrid = HybridClassifier(method)
    tree, logit, both = (
        roc_auc_score(y[3000:], each.fit(x[:3000], y[:3000]).predict_proba(x[3000:])[:, 1])
        for each in (TreeClassifier(), LogisticRegression(), hybrid)
    )
    assert both > max(tree, logit) + 0.015


def test_a_hybrids_coefficients_give_its_probabilities():
    frame = credit()[["Seniority", "Records", "Status"]]
    tree = TreeExplorer(frame, "Status", max_depth=2).tree
    hybrid = HybridClassifier(tree=tree).fit(frame.iloc[:, :2], frame["Status"])
    terms, years = hybrid.coefficients()["good"], frame["Seniority"]
    by_leaf = {int(n.split()[1][:-1]): c for n, c in terms.items() if n.startswith("leaf")}
    logits = terms["Seniority, standardised"] * (years - years.mean()) / years.std(ddof=0)
    logits += (
        terms["intercept"] + terms[[f"Records is {each}" for each in frame["Records"]]].to_numpy()
    )
    logits += [by_leaf[leaf] for leaf in tree.apply(frame)]
    assert np.allclose(hybrid.predict_proba(frame)[:, 1], 1 / (1 + np.exp(-logits)))
