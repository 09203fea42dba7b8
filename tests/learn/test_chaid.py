from math import comb, factorial, log

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.tables import UNPRUNED, credit, random_table
from treewidget import TreeExplorer
from treewidget.kernels.methods.chaid import FLOATS, NOMINAL, ORDINAL, log_multiplier
from treewidget.kernels.methods.p_values import log_chi_square_tail, log_f_tail

CHAID = UNPRUNED | {"method": "chaid"}


def kass(c, r, kind):
    if kind == NOMINAL:
        return sum((-1) ** i * comb(r, i) * (r - i) ** c for i in range(r)) // factorial(r)
    return comb(c - 1, r - 1) if kind == ORDINAL else comb(c - 2, r - 2) + r * comb(c - 2, r - 1)


def test_multipliers_are_those_of_kass():
    for kind in (ORDINAL, FLOATS, NOMINAL):
        for c in (2, 3, 7, 40):
            for r in range(2, c + 1):
                assert log_multiplier(c, r, kind, np.empty(70)) == pytest.approx(
                    log(kass(c, r, kind)), abs=1e-9
                )


def test_tails_match_scipy_and_never_saturate():
    for degrees in (1.0, 2.0, 9.0, 500.0):
        for x in (1e-6, 0.5, 3.0, 40.0, 520.0, 1200.0):
            assert log_chi_square_tail(x, degrees) == pytest.approx(
                stats.chi2.logsf(x, degrees), rel=1e-8, abs=1e-12
            )
            for within in (3.0, 200.0, 1e6):
                if (expected := stats.f.logsf(x / degrees, degrees, within)) > -600:
                    assert log_f_tail(x, within, degrees, within) == pytest.approx(
                        expected, rel=1e-6, abs=1e-9
                    )
    assert log_chi_square_tail(1e6, 2.0) == pytest.approx(-5e5)
    assert -np.inf < log_f_tail(1e6, 1.0, 1.0, 1e5) < -1e5


@pytest.mark.parametrize("exhaustive", [False, True])
@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize(
    ("name", "gaps"), [("text", 0), ("text", 0.1), ("band", 0), ("band", 0.1), ("smooth", 0.1)]
)
def test_goodness_is_the_adjusted_p_value_of_the_split_made(name, gaps, n_classes, exhaustive):
    frame = random_table(3, n=1000, n_classes=n_classes, gaps=gaps, n_levels=7)
    frame["band"] = frame["smooth"].clip(-2, 2).round()
    explorer = TreeExplorer(
        frame, "y", features=[name], **CHAID, max_depth=1, exhaustive=exhaustive
    )
    leaves = explorer.tree.apply(frame)
    if n_classes:
        p = stats.chi2_contingency(pd.crosstab(leaves, frame["y"]), correction=False).pvalue
    else:
        p = stats.f_oneway(*(part for _, part in frame["y"].groupby(leaves))).pvalue
    c = min(frame[name].nunique(), 10) + (gaps > 0)
    kind = NOMINAL if name == "text" else FLOATS if gaps else ORDINAL
    tries = kass(c, explorer.tree.n_leaves, kind)
    if exhaustive:
        tries = c * (c * c - 1) / 2 if kind == NOMINAL else c * (c - 1) / 2
    assert explorer.tree.n_leaves > 2
    assert explorer.goodness_of_split(0)["goodness"][0] == pytest.approx(-np.log10(p * tries))


def test_alike_levels_merge_only_with_neighbours_if_ordered_and_gaps_float():
    level = np.repeat([0, 1, 2, 3, 4, -1], 100)
    y = np.arange(600) % 100 < np.array([10, 12, 60, 62, 11, 61])[level]
    for ordered, expected in (
        (True, ["x in {a, b}", "x in {c, d} or x is missing", "x is e"]),
        (False, ["x in {a, b, e}", "x in {c, d} or x is missing"]),
    ):
        frame = pd.DataFrame(
            {"x": pd.Categorical.from_codes(level, list("abcde"), ordered), "y": y}
        )
        assert TreeExplorer(frame, "y", **CHAID).rules()["rule"].tolist() == expected


@pytest.mark.parametrize("exhaustive", [False, True])
def test_fewer_than_half_of_the_runs_on_noise_split(exhaustive):
    n_split = 0
    for seed in range(60):
        random = np.random.default_rng(seed)
        frame = pd.DataFrame(random.random((500, 10)))
        for column, n_levels in enumerate([2, 3, 5, 8, 100]):
            frame[column] = (frame[column] * n_levels).astype(int).astype("category")
        explorer = TreeExplorer(
            frame.assign(y=random.random(500) < 0.4), "y", **CHAID, exhaustive=exhaustive
        )
        n_split += explorer.tree.n_leaves > 1
    assert n_split < 30


def test_leaves_keep_their_least_size_and_alpha_stops_growth():
    loose, strict = (
        TreeExplorer(credit(), "Status", **CHAID, min_samples_leaf=40, alpha=a)
        for a in (0.05, 1e-9)
    )
    assert loose.rules()["n_train"].min() >= 40 and loose.tree.n_leaves > strict.tree.n_leaves > 1
