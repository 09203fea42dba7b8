import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from sklearn import metrics

from tests.mixed import mixed_explorer
from tests.tables import credit, random_table, tiny
from treewidget import OptionError, TreeExplorer


@pytest.mark.parametrize("on", ["train", "test"])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_class_metrics_match_scikit_learn(n_classes, on):
    explorer = TreeExplorer(random_table(0, n=900, n_classes=n_classes), "y", weights="w")
    rows, tree = explorer.rows(0, on), explorer.tree
    y, predicted, p = rows["y"], tree.predict(rows), tree.predict_proba(rows)
    weighted, found = {"sample_weight": rows["w"]}, explorer.metrics()[on]
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(y, predicted, **weighted))
    assert found["cost"] == pytest.approx(1 - found["accuracy"])
    assert found["brier"] == pytest.approx(metrics.brier_score_loss(y, p, **weighted))
    curves = [
        metrics.roc_curve(y == c, p[:, k].round(12), **weighted) for k, c in enumerate(tree.classes)
    ]
    assert found["auc"] == pytest.approx(np.mean([metrics.auc(f, t) for f, t, _ in curves]))
    assert found["ks"] == pytest.approx(np.mean([abs(t - f).max() for f, t, _ in curves]))
    for normalize in (False, True):
        expected = metrics.confusion_matrix(
            y, predicted, **weighted, normalize="true" if normalize else None
        )
        assert explorer.confusion_matrix(on, normalize).to_numpy() == pytest.approx(expected)
    assert explorer.view[f"{on}_score"] == pytest.approx(found["auc"])


@pytest.mark.parametrize("criterion", ["squared_error", "absolute_error"])
def test_regression_metrics_match_scikit_learn(criterion):
    explorer = TreeExplorer(
        random_table(1, n=900, n_classes=0), "y", weights="w", criterion=criterion
    )
    for on in ("train", "test"):
        rows = explorer.rows(0, on)
        measures = metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score
        expected = [
            each(rows["y"], explorer.tree.predict(rows), sample_weight=rows["w"])
            for each in measures
        ]
        assert explorer.metrics()[on].tolist() == pytest.approx(expected)
        assert explorer.view[f"{on}_score"] == pytest.approx(expected[2])


def test_cost_uses_the_priors_and_the_costs():
    explorer = TreeExplorer(credit(), "Status", priors={"bad": 0.1, "good": 0.9}, costs={"bad": 5})
    for on in ("train", "test"):
        rates = explorer.confusion_matrix(on, normalize=True)
        expected = 0.1 * 5 * rates.at["bad", "good"] + 0.9 * rates.at["good", "bad"]
        assert explorer.metrics().at["cost", on] == pytest.approx(expected)


def test_the_rows_of_a_leaf_are_tied():
    assert tiny([1, 0, 1, 1, 0, 0, 1, 0], x=[0] * 4 + [1] * 4).metrics().at["auc", "train"] == 0.75


@pytest.mark.parametrize("cls", [None, "good"])
def test_lift_is_counted_from_the_rows_in_the_training_order(cls):
    explorer = TreeExplorer(credit(), "Status")
    train = explorer.lift_table(cls)
    assert train["class_rate"].is_monotonic_decreasing
    for on in ("train", "test"):
        table, scored = explorer.lift_table(cls, on), explorer.scored_data(on)
        hits = (
            (scored["actual"] == (cls or "bad"))
            .groupby(scored["node"])
            .agg(["sum", "size"])
            .loc[train["node"]]
        )
        shares = hits / hits.sum()
        assert table[["class_cases", "cases"]].to_numpy().tolist() == hits.to_numpy().tolist()
        assert table["lift"].tolist() == pytest.approx((shares["sum"] / shares["size"]).tolist())
        assert table["cum_lift"].tolist() == pytest.approx(
            (shares["sum"].cumsum() / shares["size"].cumsum()).tolist()
        )


def test_the_charts_are_plotly_figures_of_the_lift_table():
    explorer = TreeExplorer(credit(), "Status")
    charts = {
        "cum_class_share": explorer.gain_chart,
        "lift": explorer.lift_chart,
        "cum_lift": explorer.cumulative_lift_chart,
    }
    for column, chart in charts.items():
        figure = chart("good")
        assert isinstance(figure, go.Figure) and [trace.name for trace in figure.data] == [
            "train",
            "test",
        ]
        for trace in figure.data:
            table = explorer.lift_table("good", trace.name)
            assert list(trace.y[-len(table) :]) == table[column].tolist()
    roc = explorer.roc_chart().data[1]
    assert np.trapezoid(roc.y, roc.x) == pytest.approx(explorer.metrics().at["auc", "test"])


def test_a_class_name_is_not_markup_in_a_chart():
    title = tiny(["<b>R&D</b>", "x"], x=[0, 1]).gain_chart("<b>R&D</b>").layout.title.text
    assert title == "Gain: &lt;b&gt;R&amp;D&lt;/b&gt;"


def test_importance_is_each_variables_share_of_the_gains():
    from sklearn.tree import DecisionTreeRegressor

    frame = random_table(2, n=500, n_classes=0)[["smooth", "tied", "w", "y"]]
    peer = DecisionTreeRegressor(max_depth=4, min_samples_leaf=25).fit(
        frame.iloc[:, :3], frame["y"]
    )
    found = TreeExplorer(
        frame, "y", test=None, cv=None, max_depth=4, min_samples_leaf=25
    ).importance()
    assert found["importance"].is_monotonic_decreasing
    assert found.set_index("variable")["importance"][frame.columns[:3]].tolist() == pytest.approx(
        peer.feature_importances_
    )


def test_scored_data_keeps_the_datas_index_and_agrees_with_predict():
    frame = credit().set_axis(pd.Index([f"r{i}" for i in range(4454)], name="id"))
    explorer = TreeExplorer(frame, "Status")
    scored = explorer.scored_data("test")
    assert list(scored) == ["actual", "predicted", "node", "p_bad", "p_good"]
    rows = frame.loc[scored.index]
    assert scored["actual"].tolist() == rows["Status"].tolist()
    assert scored["predicted"].tolist() == explorer.tree.predict(rows).tolist()
    leaf = scored["node"].iloc[0]
    pd.testing.assert_frame_equal(explorer.rows(leaf, "test"), rows[scored["node"] == leaf])


def test_the_mixed_tree_goes_through_every_table():
    explorer = mixed_explorer()
    assert explorer.lift_table(on="test")["cases"].sum() == pytest.approx(150)
    assert explorer.confusion_matrix().to_numpy().sum() == len(explorer.scored_data()) == 450
    assert explorer.importance()["importance"].gt(0).all()
    assert explorer.surrogates(2)["condition"].tolist() == ['b "in" ≥ 0.1', "grade is A"]


def test_asking_for_test_rows_that_are_not_there():
    with pytest.raises(OptionError, match="test rows"):
        tiny([0, 1], x=[0, 1]).lift_table(on="test")


def test_gains_of_a_target_with_losses_still_rise_from_0_to_1():
    explorer = TreeExplorer(credit().assign(Age=lambda rows: rows["Age"] - 40), "Age")
    gains = explorer.gain_chart().data[0].y
    assert np.diff(gains).min() >= -1e-12 and (gains[0], gains[-1]) == pytest.approx((0, 1))
