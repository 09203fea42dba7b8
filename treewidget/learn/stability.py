"""Stability pruning: keep the splits that held-out rows bear out."""

from statistics import NormalDist

import numpy as np

from ..kernels.records import CASES, Bools, Floats
from ..model.model import Model

HELD_OUT = 1 / 3
# Every split is tested and a false alarm costs a whole subtree, so drift must be clear.
_DRIFT = 0.001


def stable_splits(model: Model, held: Floats, alpha: float) -> Bools:
    """The splits to keep, given each node's totals on rows that growth did not see."""
    structure, grown = model.structure, model.evidence
    children, parents = np.arange(1, len(structure)), structure.parents[1:]

    def by_split(figures: Floats) -> Floats:
        return np.asarray(np.bincount(parents, np.nan_to_num(figures), len(structure)), np.float64)

    with np.errstate(divide="ignore", invalid="ignore"):
        rates, variances = model.objective.rates_and_variances(grown, model.train[0])
        held_rates, held_variances = model.objective.rates_and_variances(held, model.train[0])
        n, m = model.train[:, CASES], held[:, CASES]
        # Each child's cases divide between the two samples as the parent's do.
        expected = (n + m)[children] * (m / (n + m))[parents]
        shares = by_split((m[children] - expected) ** 2 / expected / (n / (n + m))[parents])
        # Each child has the same rates in both. The parent's variance is steadier than its own.
        spread = np.maximum(variances[children], variances[parents] / 4)
        distance = ((rates - held_rates)[children] ** 2 / spread).sum(axis=1)
        n_rates = rates.shape[1]
        drift = by_split(distance / (1 / n + 1 / m)[children]) * max(n_rates - 1, 1) / n_rates
        # The held-out rows put the children in the same order: they correlate with the contrast.
        contrast = rates[children] - rates[parents]
        centre = np.column_stack([by_split(m[children] * each) for each in contrast.T]) / m[:, None]
        contrast = contrast - centre[parents]
        agreement = by_split(m[children] * (contrast * held_rates[children]).sum(axis=1))
        means = (contrast * held_rates[parents]).sum(axis=1) * (n_rates > 1)
        second = held_rates[parents] if n_rates > 1 else held_variances[parents]
        noise = by_split(m[children] * ((contrast**2 * second).sum(axis=1) - means**2))
        confirmed = agreement > NormalDist().inv_cdf(1 - alpha) * np.sqrt(noise)

    n_branches = structure.nodes["n_branches"]
    stable = confirmed & (noise > 0) & (shares <= _chi_square_limit(n_branches - 1))
    stable &= drift <= _chi_square_limit(n_branches * max(n_rates - 1, 1))
    return structure.with_ancestors(stable & ~structure.is_leaf)


def _chi_square_limit(degrees: Floats) -> Floats:
    from scipy.special import chdtri  # Slow to import, and the first tree does without.

    return np.asarray(chdtri(np.maximum(degrees, 1), _DRIFT))
