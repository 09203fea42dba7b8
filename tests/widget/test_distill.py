import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from tests.mixed import mixed_table
from tests.tables import credit
from treewidget import EnsembleClassifier, OptionError, TreeExplorer, TreeRegressor, distill


@pytest.mark.parametrize("method", ["cart", "significance"])
def test_fidelity_is_measured_on_real_rows_that_training_never_saw(method):
    frame = credit()[:1200]
    forest = EnsembleClassifier(n_estimators=20, min_samples_leaf=20)
    forest.fit(frame.drop(columns="Status"), frame["Status"])
    explorer = distill(forest, frame, n_samples=4000, method=method)
    held = explorer.rows(0, "test").drop(columns="prediction")
    assert len(held) == 300 <= len(held.merge(frame.drop(columns="Status")))
    agreement = np.mean(explorer.tree.predict(held) == forest.predict(held))
    assert explorer.fidelity == pytest.approx(agreement) and agreement > 0.9
    assert explorer.nodes()["n_train"][0] == 4900 and "Status" not in explorer.rows(0)


def test_samples_keep_every_type_and_help_a_small_table():
    frame = mixed_table(n=200).drop(columns="y")

    def model(rows):
        assert rows.dtypes.equals(frame.dtypes)
        return rows["a"].fillna(0) + 10 * rows['b "in"'].fillna(0)

    assert distill(model, frame).fidelity > distill(model, frame, n_samples=0).fidelity + 0.02


def test_arrays_and_bad_models():
    x = np.random.default_rng(0).normal(size=(300, 3))
    assert distill(LinearRegression().fit(x, x[:, 1]), x, n_samples=2000).fidelity > 0.95
    for model, said in ((3, "predict"), (lambda rows: rows, "one answer per row")):
        with pytest.raises(OptionError, match=said):
            distill(model, x)


def test_significance_sees_an_effect_that_no_cutoff_shows():
    x = pd.DataFrame(np.random.default_rng(0).uniform(-1, 1, (4000, 5)), columns=list("abcde"))
    frame = x.assign(y=x.c * x.d + 0.08 * x.a)
    cart, by_pairs = (
        TreeExplorer(frame, "y", grow=False).goodness_of_split(0, method=method)["variable"]
        for method in ("cart", "significance")
    )
    assert cart[0] == "a" and set(by_pairs[:2]) == {"c", "d"}


def test_an_id_is_no_predictor_although_its_rows_are_copied():
    frame = pd.DataFrame({"x": np.arange(200), "id": [f"c{i}" for i in range(200)]})
    explorer = distill(lambda rows: rows["x"] % 50 > 20, frame, n_samples=2000)
    assert list(explorer.importance()["variable"]) == ["x"]


def test_our_own_model_of_an_array_reads_a_frame_by_position():
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 2)), columns=["a", "b"])
    model = TreeRegressor(max_depth=2).fit(rows.to_numpy(), rows["b"])
    assert distill(model, rows, n_samples=600).fidelity > 0.9
