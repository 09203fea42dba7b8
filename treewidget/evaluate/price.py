"""What one tree gains or loses against another on the same test rows."""

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.sampling import Sample, groups_in
from ..kernels.records import Floats
from ..model.model import Model
from ..model.objective import Objective

# A figure, and each row's part in its error. Parts of the same rows subtract, which pairs them.
Figure = tuple[float, Floats]


def price_table(mine: Model, other: Model, data: Dataset, judge: Objective) -> pd.DataFrame:
    """`mine` less `other`, with 95% intervals. Cost is the pruner's, relative to the root's."""
    test, rows = data.sample("test"), {}
    first, second = (_figures(model, data, test, judge) for model in (mine, other))
    for name in first:
        change = first[name][0] - second[name][0]
        half_width = _half_width(first[name][1] - second[name][1], data, test)
        rows[name] = change, change - half_width, change + half_width
    return pd.DataFrame.from_dict(rows, orient="index", columns=["change", "low", "high"])


def _half_width(parts: Floats, data: Dataset, test: Sample) -> float:
    """Half of the interval. The rows of a group err together, so their parts add up first."""
    from scipy.special import stdtrit  # Slow to import, and the first tree does without.

    squares, n_units = (parts**2 / test.cases).sum(), test.cases.sum()
    if data.groups is not None:
        by_group = np.bincount(groups_in(test, data.groups), parts)
        squares, n_units = (by_group**2).sum(), len(by_group)
    if n_units < 2:
        return np.nan
    return float(stdtrit(n_units - 1, 0.975) * np.sqrt(squares * n_units / (n_units - 1)))


def _figures(model: Model, data: Dataset, test: Sample, judge: Objective) -> dict[str, Figure]:
    estimates = model.estimate(data.values, test.rows)
    labels = data.labels[test.rows]
    responses, objective = data.responses[test.rows], model.objective

    def losses(guesses: Floats) -> Floats:
        if not objective.n_classes:
            return np.asarray(abs(responses - guesses[:, 0]) ** (1 if objective.by_median else 2))
        table = np.broadcast_to(objective.losses_of(guesses), (len(labels), objective.n_classes))
        return np.asarray(table[np.arange(len(labels)), labels] * judge.multipliers[labels])

    figures = {"cost": _ratio(losses(estimates), losses(model.estimates[:1]), test.weights)}
    if not objective.n_classes:
        spread = (responses - np.average(responses, weights=test.weights)) ** 2
        unexplained, parts = _ratio((responses - estimates[:, 0]) ** 2, spread, test.weights)
        return figures | {"r2": (1 - unexplained, -parts)}
    areas = [
        _auc(estimates[:, k], labels == k, test.weights)
        for k in model.outcome.judged
        if 0 < (labels == k).sum() < len(labels)
    ]
    values, influences = zip(*areas or [(np.nan, np.full(len(labels), np.nan))], strict=True)
    return figures | {"auc": (float(np.mean(values)), np.mean(influences, axis=0))}


def _ratio(above: Floats, below: Floats, weights: Floats) -> Figure:
    whole = float((below * weights).sum()) or np.nan
    ratio = float((above * weights).sum()) / whole
    return ratio, weights * (above - ratio * below) / whole


def _auc(scores: Floats, hits: Floats, weights: Floats) -> Figure:
    """By DeLong's placements: the share of the other class that a row is ranked right against."""
    ranks = np.unique(scores.round(12), return_inverse=True)[1]
    own = np.where(hits, weights / weights[hits == 1].sum(), weights / weights[hits == 0].sum())
    positives, negatives = np.bincount(ranks, own * hits), np.bincount(ranks, own * (1 - hits))
    beaten, beating = np.cumsum(negatives) - negatives / 2, 1 - np.cumsum(positives) + positives / 2
    area = float((positives * beaten).sum())
    return area, own * (np.where(hits, beaten[ranks], beating[ranks]) - area)
