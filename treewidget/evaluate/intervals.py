"""95% intervals for the leaves' rates and means. docs/methods.md gives the formulas.

The independent *units* of a leaf are its cases, or its groups if rows are grouped. Everything
follows from a few sums over those units, which an engine can give as well.
"""

from typing import NamedTuple

import numpy as np

from ..data.dataset import Dataset
from ..kernels.records import CASES, CLASSES, MEAN, SQUARES, WEIGHT, Floats
from ..model.model import Model
from ..model.routing import arrive
from ..parallel import Job

_CLEARLY = 3  # Standard errors, by which a class's mean weight must differ from the others'.


class UnitSums(NamedTuple):
    """By leaf. W is a unit's weight, and S its weighted sum of the class or the centred target."""

    n_units: Floats
    n_hits: Floats  # The cases of the class, without their weights.
    w: Floats
    ww: Floats
    www: Floats
    s: Floats
    sw: Floats
    ss: Floats


def centre_of(model: Model) -> float:
    """What is taken off the target, so that sums of its squares cancel little."""
    return 0.0 if model.outcome.classes else float(model.train[0, MEAN])


def sums_of_totals(model: Model, k: int, on: str) -> UnitSums:
    """Without weights and groups, the tree's own totals suffice."""
    totals = model.totals(on)[model.structure.leaves]
    n = totals[:, CASES]
    with np.errstate(divide="ignore", invalid="ignore"):
        if model.outcome.classes:
            hits = n * totals[:, CLASSES + k] / totals[:, WEIGHT]
            return UnitSums(n, hits, n, n, n, hits, hits, hits)
        return UnitSums(n, 0 * n, n, n, n, 0 * n, 0 * n, n * totals[:, SQUARES] / totals[:, WEIGHT])


def sums_of_rows(model: Model, data: Dataset, k: int, on: str) -> UnitSums:
    parts, leaves = arrive(model.structure, data.values, data.sample(on), Job())
    responses = data.responses[parts.rows]
    values = 1.0 * (responses == k) if model.outcome.classes else responses - centre_of(model)

    def by_leaf(figures: Floats) -> Floats:
        by_node = np.bincount(leaves, figures, len(model.structure))
        return by_node[model.structure.leaves].astype(np.float64)

    n_hits = by_leaf(parts.cases * values)
    if data.groups is None:  # A row with a frequency is so many units, and part of a row is one.
        copies = np.maximum(parts.cases, 1)
        weights = parts.weights / copies
        sums = weights * values
    else:
        n_nodes = len(model.structure)
        units, places = np.unique(data.groups[parts.rows] * n_nodes + leaves, return_inverse=True)
        leaves, copies = units % n_nodes, np.ones(len(units))
        weights = np.bincount(places, parts.weights).astype(np.float64)
        sums = 1.0 * np.bincount(places, parts.weights * values)
    terms = weights, weights**2, weights**3, sums, sums * weights, sums**2
    return UnitSums(by_leaf(copies), n_hits, *(by_leaf(copies * term) for term in terms))


def intervals(
    model: Model, sums: UnitSums, k: int, on: str, is_grouped: bool
) -> tuple[Floats, Floats]:
    """By leaf, in the tree's order: the lower and the upper ends."""
    from scipy.special import ndtri, stdtrit  # Slow to import, and the first tree does without.

    totals = model.totals(on)[model.structure.leaves]
    with np.errstate(divide="ignore", invalid="ignore"):
        effective, variance = sums.w**2 / sums.ww, _variance_of_mean(sums)
        if not model.outcome.classes:
            degrees = np.where(sums.n_units > 1, np.maximum(effective - 1, 1), np.nan)
            half_width = stdtrit(degrees, 0.975) * np.sqrt(variance)
            return totals[:, MEAN] - half_width, totals[:, MEAN] + half_width

        rates, quantile = totals[:, CLASSES + k] / totals[:, WEIGHT], ndtri(0.975)
        if is_grouped or _weights_go_with_class(sums):
            # The size of a simple sample that would vary as much. A pure leaf cannot show it.
            is_mixed = (rates > 0) & (rates < 1) & (sums.n_units > 1)
            matching = rates * (1 - rates) / variance * effective / (effective - 1)
            matching = np.fmin(matching, totals[:, CASES]) if is_grouped else matching
            effective = np.where(is_mixed, matching, effective)
            quantile = np.where(is_mixed, stdtrit(sums.n_units - 1, 0.975), quantile)
        return _wilson(rates, effective, quantile)


def _variance_of_mean(sums: UnitSums) -> Floats:
    """The sandwich estimate, scaled so that it is unbiased if the units vary alike."""
    mean = sums.s / sums.w
    squares = np.maximum(sums.ss - 2 * mean * sums.sw + mean**2 * sums.ww, 0) / sums.w**2
    second, third = sums.ww / sums.w**2, sums.www / sums.w**3
    return np.asarray(squares * second / (second - 2 * third + second**2))


def _weights_go_with_class(sums: UnitSums) -> bool:
    """As after sampling by class. Otherwise the weights alone give a steadier effective size."""
    n, n_hits, weight, squares, of_hits = (
        np.nansum(each) for each in (sums.n_units, sums.n_hits, sums.w, sums.ww, sums.s)
    )
    variance = (squares / n - (weight / n) ** 2) * n_hits * (1 - n_hits / n)
    excess = of_hits - n_hits * weight / n
    return bool(excess**2 > _CLEARLY**2 * variance and abs(excess) > 1e-9 * weight)


def _wilson(rates: Floats, n: Floats, z: Floats) -> tuple[Floats, Floats]:
    middle = (rates + z * z / 2 / n) / (1 + z * z / n)
    half_width = z * np.sqrt(rates * (1 - rates) / n + (z / 2 / n) ** 2) / (1 + z * z / n)
    return np.clip(middle - half_width, 0, rates), np.clip(middle + half_width, rates, 1)
