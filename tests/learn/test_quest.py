import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from tests.tables import UNPRUNED, random_table
from treewidget import TreeExplorer

QUEST = UNPRUNED | {"method": "quest"}


def test_goodness_is_the_p_value_of_anova_or_chi_square():
    frame = random_table(0, n=300, n_classes=3, gaps=0.1)
    found = TreeExplorer(frame, "y", **QUEST).goodness_of_split(0).set_index("variable")["goodness"]
    for name in ("smooth", "tied"):
        p = stats.f_oneway(*(part.dropna() for _, part in frame.groupby("y")[name])).pvalue
        assert found[name] == pytest.approx(-np.log10(p))
    p = stats.chi2_contingency(pd.crosstab(frame["text"], frame["y"])).pvalue
    assert found["text"] == pytest.approx(-np.log10(p))


def test_levene_finds_a_difference_in_spread_alone():
    random = np.random.default_rng(1)
    half = random.normal(size=(2, 100)) * [[1], [3]]
    frame = pd.DataFrame(
        {
            "noise": random.random(400),
            "x": np.hstack([half, -half]).ravel(),
            "y": np.repeat([0, 1], 200),
        }
    )
    explorer = TreeExplorer(frame, "y", **QUEST)
    p = stats.levene(frame["x"][:200], frame["x"][200:], center="mean").pvalue
    assert explorer.nodes()["variable"][0] == "x"
    assert explorer.goodness_of_split(0)["goodness"][0] == pytest.approx(-np.log10(p))


@pytest.mark.parametrize("priors", ["data", "equal"])
def test_the_cutoff_is_where_the_two_superclasses_densities_meet(priors):
    random = np.random.default_rng(2)
    x = np.concatenate([random.normal(*each) for each in ((0, 1, 300), (0.5, 1, 200), (5, 2, 150))])
    frame = pd.DataFrame({"x": x, "y": np.repeat(list("abc"), [300, 200, 150])})
    low, high, odds = x[:500], x[500:], 500 / 150 if priors == "data" else 2
    densities = [stats.norm(part.mean(), part.std(ddof=1)).pdf for part in (low, high)]
    meeting = optimize.brentq(lambda at: odds * densities[0](at) - densities[1](at), 0.3, 5)
    explorer = TreeExplorer(frame, "y", **QUEST, max_depth=1, priors=priors)
    assert explorer.rules()["n_train"][0] == (x <= meeting).sum()


def test_levels_are_grouped_by_their_discriminant_coordinate():
    level = np.repeat(np.arange(6), 60)
    y = np.where(np.arange(360) % 10 == 0, 2 - level % 3, np.array([0, 2, 1, 2, 0, 2])[level])
    y = np.where((y < 2) & (np.arange(360) % 3 == 0), 1 - y, y)
    explorer = TreeExplorer(
        pd.DataFrame({"x": pd.Categorical(level), "y": y}), "y", **QUEST, max_depth=1
    )
    assert explorer.rules()["rule"].tolist() == ["x in {0, 2, 4}", "x in {1, 3, 5}"]


def test_without_signal_each_kind_of_variable_is_picked_alike_and_by_cart_not():
    picks = {"quest": [], "cart": []}
    for seed in range(300):
        random = np.random.default_rng(seed)
        columns = {"binary": random.random(300) < 0.5, "continuous": random.normal(size=300)}
        frame = pd.DataFrame(
            columns
            | {
                "levels": pd.Categorical(random.integers(20, size=300)),
                "y": random.random(300) < 0.5,
            }
        )
        for method, picked in picks.items():
            picked.append(
                TreeExplorer(frame, "y", method=method, **UNPRUNED, max_depth=1).nodes()[
                    "variable"
                ][0]
            )
    quest, cart = (pd.Series(picked).value_counts(normalize=True) for picked in picks.values())
    assert quest.min() > 0.26 and len(quest) == 3 and cart["levels"] > 0.8
