"""The lift table."""

import numpy as np
import pandas as pd

from ..kernels.records import CASES, CLASSES, MEAN, SQUARES, WEIGHT, Bools, Floats, Ints
from ..model.model import Model
from .price import Z_95


def _hits(model: Model, totals: Floats, k: int) -> Floats:
    """The weight of the class, or in regression the weighted sum of the target."""
    return totals[:, CLASSES + k] if model.outcome.classes else totals[:, MEAN] * totals[:, WEIGHT]


def baseline(model: Model) -> float:
    """What shares of a total are measured from: 0, or the lowest leaf's mean if that is negative.

    Shares of a total with losses in it would run backwards.
    """
    if model.outcome.classes:
        return 0.0
    leaves = model.structure.leaves
    return float(min(model.train[leaves, MEAN].min(), model.test[leaves, MEAN].min(), 0.0))


def lift_table(model: Model, k: int, on: str) -> pd.DataFrame:
    """Leaves come in order of their training rate for the test rows too, or they would flatter."""
    leaves = model.structure.leaves
    evidence = model.evidence[leaves]
    rates = _hits(model, evidence, k) / evidence[:, WEIGHT]
    leaves = leaves[np.argsort(-rates, kind="stable")]
    totals = model.totals(on)[leaves]
    hits, cases = _hits(model, totals, k), totals[:, WEIGHT]
    with np.errstate(divide="ignore", invalid="ignore"):
        gains = hits - baseline(model) * cases
        running_hits, running_cases = np.cumsum(gains), np.cumsum(cases)
        all_hits = running_hits[-1] or np.nan
        class_share, population_share = gains / all_hits, cases / running_cases[-1]
        cum_class, cum_population = running_hits / all_hits, running_cases / running_cases[-1]
        return pd.DataFrame(
            {
                "node": model.structure.ids[leaves],
                "class_cases": hits,
                "class_rate": hits / cases,
                "class_share": class_share,
                "cum_class_share": cum_class,
                "cases": cases,
                "population_share": population_share,
                "cum_population_share": cum_population,
                "lift": class_share / population_share,
                "cum_lift": cum_class / cum_population,
                **_interval(model, totals, hits / cases),
                "out_of_order": _out_of_order(model, leaves, k),
            }
        )


def _interval(model: Model, totals: Floats, rates: Floats) -> dict[str, Floats]:
    """95%: Wilson's for a rate, and for a mean Student's, by a series for its quantile."""
    n, z = totals[:, CASES], Z_95
    if model.outcome.classes:
        middle = (rates + z * z / 2 / n) / (1 + z * z / n)
        reach = z * np.sqrt(rates * (1 - rates) / n + (z / 2 / n) ** 2) / (1 + z * z / n)
    else:
        degrees = np.where(n > 1, n - 1, np.nan)
        t = z + (z**3 + z) / 4 / degrees + (5 * z**5 + 16 * z**3 + 3 * z) / 96 / degrees**2
        middle, reach = rates, t * np.sqrt(totals[:, SQUARES] / totals[:, WEIGHT] / degrees)
    return {"rate_low": middle - reach, "rate_high": middle + reach}


def _out_of_order(model: Model, leaves: Ints, k: int) -> Bools:
    """Whether a leaf's test rate is above that of the leaf before it, which training put higher."""
    flags, tested = np.zeros(len(leaves), np.bool_), np.flatnonzero(model.test[leaves, WEIGHT])
    trained, rates = (
        _hits(model, each[leaves[tested]], k) / each[leaves[tested], WEIGHT]
        for each in (model.evidence, model.test)
    )
    flags[tested[1:]] = (np.diff(rates) > 0) & (np.diff(trained) < 0)
    return flags
