import datetime
import decimal

import numpy as np
import pandas as pd
import pytest

from tests.tables import TINY, UNPRUNED, credit, random_table, tiny
from treewidget import DataError, TreeExplorer

DAYS = pd.date_range("2024-02-28", periods=4)
COLUMNS = {
    "nullable integers": pd.array([1, 2, 30, None], "Int64"),
    "nullable floats": pd.array([1.5, 2, 30, None], "Float32"),
    "arrow integers": pd.array([1, 2, 30, None], "int64[pyarrow]"),
    "object numbers": pd.Series([1, 2.5, 30, None], dtype=object),
    "decimals": [decimal.Decimal(1), decimal.Decimal(2), decimal.Decimal("3.5"), None],
    "booleans": [False, False, True, True],
    "nullable booleans": pd.array([False, False, True, None], "boolean"),
    "object booleans": [False, False, True, None],
    "strings": pd.array(["a", "b", "c", None], "string"),
    "arrow strings": pd.array(["a", "b", "c", None], "string[pyarrow]"),
    "mixed objects": ["a", 1, (1, 2), None],
    "categories": pd.Categorical(["z", "y", "x", None], ["z", "unused", "y", "x"]),
    "intervals": pd.cut([1, 2, 8, np.nan], [0, 5, 10]),
    "dates": DAYS.where([True, True, True, False]),
    "seconds": DAYS.as_unit("s"),
    "nanoseconds": DAYS.as_unit("ns"),
    "zoned": DAYS.tz_localize("Asia/Kolkata"),
    "offset": DAYS.tz_localize(datetime.timezone(datetime.timedelta(hours=-3))),
    "arrow dates": pd.array([*DAYS.date[:3], None], "date32[pyarrow]"),
    "object dates": [*DAYS.date[:3], None],
    "periods": pd.period_range("2024-01", periods=4, freq="M"),
    "durations": pd.to_timedelta([1, 2, 50, None], "h"),
    "large integers": [1, 2, 2**60, 2**61],
    "unsigned": np.array([1, 2, 200, 250], np.uint8),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_a_column_is_taken_as_it_is(name):
    frame = pd.DataFrame({"x": COLUMNS[name], "y": [0, 0, 1, 1]})
    explorer = TreeExplorer(frame, "y", **TINY)
    assert explorer.tree.n_leaves == 2
    assert explorer.tree.predict(frame).tolist() == [0, 0, 1, 1]
    assert explorer.rules()["rule"].str.contains("x").all()
    pd.testing.assert_frame_equal(explorer.rows(0), frame)


@pytest.mark.parametrize(
    ("y", "kind", "noticed"),
    [
        (list("abab"), "probability", False),
        ([True, False] * 2, "probability", False),
        ([0.5, 1.5] * 2, "probability", False),
        ([1, 2, 3, 3], "probability", True),
        ([1, 2, 3.5, 3], "regression", False),
        (list(range(11)), "regression", False),
    ],
)
def test_the_target_decides_the_kind(y, kind, noticed):
    explorer = tiny(y, x=range(len(y)))
    assert explorer.tree.kind == kind
    assert any('kind="regression"' in notice for notice in explorer.notices) == noticed


@pytest.mark.parametrize(
    ("y", "hits"), [([1, 1, 0], 2), ([True, True, False], 2), (list("aab"), 1)]
)
def test_the_class_of_interest_is_true_or_the_rarest(y, hits):
    assert tiny(y, x=[0, 0, 0]).lift_table()["class_cases"].item() == hits


def test_labels_keep_their_type_and_order():
    assert tiny([9, 2, 5, 9], x=range(4)).tree.predict(pd.DataFrame({"x": [1]})).dtype.kind == "i"
    order = ["low", "medium", "high"]
    explorer = tiny(pd.Categorical(order[::-1], order, ordered=True), x=range(3))
    assert explorer.tree.classes == list(explorer.confusion_matrix()) == order


@pytest.mark.parametrize(
    ("change", "options", "named"),
    [
        (lambda frame: frame[:0], {}, "no rows"),
        (lambda frame: frame.rename(columns={"Status": "status"}), {}, "'status'"),
        (lambda frame: frame.rename(columns={"Age": "Time"}), {}, "duplicate.*'Time'"),
        (lambda frame: frame.assign(w=-1), {"weights": "w"}, "'w'.*negative"),
        (lambda frame: frame, {"weights": "Income"}, "'Income'.*missing"),
        (lambda frame: frame.assign(f=1.5), {"frequency": "f"}, "'f'.*fractional"),
        (lambda frame: frame.assign(Status=None), {}, "no values"),
        (lambda frame: frame, {"kind": "regression"}, "needs numbers"),
        (lambda frame: frame.assign(Status=np.r_[np.inf, np.arange(4453)]), {}, "infinite"),
        (lambda frame: frame.assign(Status=frame.index.map("c{}".format)), {}, "4,454 classes"),
        (lambda frame: frame.assign(Status=["good", "Good "] * 2227), {}, "'Good ', 'good'"),
        (lambda frame: frame.assign(big=2**60 + frame.index), {}, "'big'.*2\\^53"),
        (lambda frame: frame.assign(tags=[[1]] * 4454), {}, "'tags'"),
        (lambda frame: frame, {"test": credit().drop(columns="Age")}, "'Age'"),
        (lambda frame: frame, {"test": np.ones(4454, bool)}, "training"),
        (lambda frame: frame.to_numpy(), {}, "DataFrame"),
    ],
)
def test_bad_data_is_named(change, options, named):
    with pytest.raises(DataError, match=named):
        TreeExplorer(change(credit()), "Status", **options)


def test_what_is_left_out_is_noticed():
    frame = credit().assign(id=lambda table: table.index.map("r{}".format))
    frame.loc[:9, "Status"] = None
    explorer = TreeExplorer(frame, "Status", test=None)
    assert explorer.nodes()["n_train"][0] == 4444
    assert "10 rows" in explorer.notices[0] and "'id'" in explorer.notices[1]
    explorer.configure(features=["id", "Age"])
    assert set(explorer.goodness_of_split(0)["variable"]) == {"id", "Age"}


def test_features_exclude_and_categorical():
    explorer = TreeExplorer(
        credit(), "Status", features=["Age", "Time", "Job"], exclude="Age", categorical=["Time"]
    )
    listed = explorer.goodness_of_split(0).set_index("variable")["split"]
    assert set(listed.index) == {"Time", "Job"} and listed["Time"].startswith("Time in")


def test_the_callers_frame_is_neither_changed_nor_followed():
    frame = credit()
    explorer = TreeExplorer(frame, "Status", test=None)
    pd.testing.assert_frame_equal(frame, credit())
    frame.loc[:, "Income"], frame.loc[:, "Job"], frame.loc[:, "Age"] = 0.0, "none", 1
    explorer.configure(random_state=1)
    pd.testing.assert_frame_equal(explorer.rows(0), credit())


def test_integer_column_names():
    frame = credit().set_axis(range(14), axis=1)
    explorer = TreeExplorer(frame, 0)
    explorer.split(0, 9, at=100)
    assert explorer.nodes()["variable"].tolist() == [9, None, None]
    assert len(explorer.tree.predict(frame)) == len(frame)


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"x": [1], "y": ["a"]}),
        pd.DataFrame({"x": range(40), "y": "a"}),
        pd.DataFrame({"x": range(40), "y": 2.5}),
        pd.DataFrame({"x": 1, "z": None, "y": [0, 1] * 20}),
        pd.DataFrame({"y": [0, 1] * 20}),
        pd.DataFrame({"x": [1, 2, 3], "y": [0, 1, 1]}),
    ],
)
def test_a_tree_that_can_only_be_a_root_does_everything(frame):
    explorer = TreeExplorer(frame, "y")
    assert explorer.rules()["rule"].tolist() == ["All cases"]
    assert explorer.tree.apply(frame).tolist() == [0] * len(frame)
    assert explorer.pruning_sequence()["leaves"].tolist() == [1]
    assert len(explorer.goodness_of_split(0)) == len(explorer.importance()) == frame.shape[1] - 1
    assert len(explorer.metrics()) and len(explorer.gain_chart().data)
    assert "only a root" in explorer.view["why_root"]


def test_the_test_share_is_stratified_and_seeded():
    first, again, other = (
        TreeExplorer(credit(), "Status", random_state=s, grow=False) for s in (1, 1, 2)
    )
    assert first.rows(0, "test")["Status"].value_counts().to_dict() == {"good": 800, "bad": 314}
    assert first.rows(0).index.equals(again.rows(0).index)
    assert not first.rows(0).index.equals(other.rows(0).index)


def test_a_mask_a_column_and_a_second_table_are_the_same_test():
    frame, held = credit(), np.arange(4454) % 3 == 0
    shuffled = pd.Series(held).sample(frac=1, random_state=0)
    ways = [
        (frame, held),
        (frame, shuffled),
        (frame.assign(held=held), "held"),
        (frame[~held], frame[held]),
    ]
    first, *others = (TreeExplorer(data, "Status", test=test, cv=None) for data, test in ways)
    for other in others:
        pd.testing.assert_frame_equal(other.metrics(), first.metrics())
        pd.testing.assert_frame_equal(other.scored_data("test"), first.scored_data("test"))


def test_folds_are_even_stratified_and_cover_the_training_cases():
    frame = random_table(0, n=503, n_classes=3)
    for options in ({}, {"frequency": "f"}):
        data = TreeExplorer(frame, "y", **options, grow=False)._state.study.data
        sizes = np.array([data.class_weights(fold) for fold in data.folds])
        assert np.ptp(sizes, axis=0).max() <= 1 and np.ptp(sizes.sum(axis=1)) <= 1
        held = sum(np.bincount(fold.rows, fold.cases, 503) for fold in data.folds)
        assert held.tolist() == np.bincount(data.train.rows, data.train.cases, 503).tolist()


def test_four_rows_of_frequencies_are_divided_case_by_case():
    frame = pd.DataFrame({"x": [0, 0, 1, 1], "y": [0, 1, 0, 1], "f": [160, 40, 40, 160]})
    explorer = TreeExplorer(frame, "y", frequency="f")
    assert explorer.nodes()[["n_train", "n_test"]].iloc[0].tolist() == [300, 100]
    assert explorer.tree.n_leaves == 2
    assert (explorer.rows(0)["f"] + explorer.rows(0, "test")["f"]).equals(frame["f"])
    assert TreeExplorer(frame, "y", frequency="f", **UNPRUNED).rules()["p_1"].tolist() == [0.2, 0.8]


def test_notices_name_every_respelling_and_the_cure_for_dates_as_text():
    days = pd.date_range("2024-01-01", periods=60).strftime("%Y-%m-%d")
    frame = pd.DataFrame({"day": days, "k": ["Ab", "ab ", "St.", "St"] * 15, "y": [0, 1] * 30})
    left_out, respelled, *_ = TreeExplorer(frame, "y", grow=False).notices
    assert "'day'" in left_out and "pd.to_datetime" in left_out
    assert "'Ab', 'ab ', 'St', 'St.'" in respelled
