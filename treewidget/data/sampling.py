"""Samples of a table's cases, and dealing them out at random."""

from dataclasses import dataclass

import numpy as np

from ..errors import DataError
from ..kernels.records import Bools, Floats, Ints

_MAX_CASES = 10**9  # NumPy's limit for drawing without replacement.


@dataclass(frozen=True)
class Sample:
    """Rows in rising order. A row with a frequency may have some of its cases in each sample."""

    rows: Ints
    cases: Floats
    weights: Floats  # Of all the row's cases together.

    def __len__(self) -> int:
        return len(self.rows)

    def where(self, chosen: Bools) -> "Sample":
        at = np.flatnonzero(chosen)
        return Sample(self.rows[at], self.cases[at], self.weights[at])

    def with_cases(self, cases: Floats) -> "Sample":
        return Sample(self.rows, cases, self.weights / self.cases * cases).where(cases > 0)

    def without(self, part: "Sample") -> "Sample":
        cases = self.cases.copy()
        cases[np.searchsorted(self.rows, part.rows)] -= part.cases
        return self.with_cases(cases * (cases > 1e-12 * self.cases))  # Fractions leave dust.

    def joined(self, other: "Sample") -> "Sample":
        rows, places = np.unique(np.append(self.rows, other.rows), return_inverse=True)
        cases = np.bincount(places, np.append(self.cases, other.cases))
        weights = np.bincount(places, np.append(self.weights, other.weights))
        return Sample(rows, np.asarray(cases, np.float64), np.asarray(weights, np.float64))

    def mask(self, n_rows: int) -> Bools:
        mask = np.zeros(n_rows, np.bool_)
        mask[self.rows] = True
        return mask


NO_ROWS = Sample(np.zeros(0, np.int64), np.zeros(0), np.zeros(0))


def hold_out(sample: Sample, labels: Ints, share: float, random: np.random.Generator) -> Sample:
    """A share of each class. Every class keeps a case for training."""
    strata, sizes = _strata(sample, labels)
    quotas = np.diff(np.floor(np.cumsum(sizes) * share + 0.5), prepend=0).astype(np.int64)
    return sample.with_cases(_draw(sample.cases, strata, np.minimum(quotas, sizes - 1), random))


def deal_folds(
    sample: Sample, labels: Ints, n_folds: int, random: np.random.Generator
) -> list[Sample]:
    """The held-out part of each fold, with the classes dealt round as evenly as cards."""
    strata, sizes = _strata(sample, labels)
    n_folds = min(n_folds, int(sizes.sum()))
    folds, left = [], sample.cases.copy()
    for fold in range(n_folds if n_folds > 1 else 0):
        quotas = np.diff((np.cumsum(sizes) + n_folds - 1 - fold) // n_folds, prepend=0)
        drawn = _draw(left, strata, quotas, random)
        left -= drawn
        folds.append(sample.with_cases(drawn))
    return folds


def _strata(sample: Sample, labels: Ints) -> tuple[list[Ints], Ints]:
    if sample.cases.sum() >= _MAX_CASES:
        raise DataError(
            "The frequencies add up to a billion or more, which is too many to divide at random. "
            "Use them as weights=, or pass test=None and cv=None."
        )
    own = labels[sample.rows].astype(np.int16)  # Small integers sort in linear time.
    order = np.argsort(own, kind="stable")
    strata = [part for part in np.split(order, np.cumsum(np.bincount(own))) if len(part)]
    return strata, np.array([sample.cases[part].sum() for part in strata], np.int64)


def _draw(cases: Floats, strata: list[Ints], quotas: Ints, random: np.random.Generator) -> Floats:
    drawn = np.zeros(len(cases))
    for part, quota in zip(strata, quotas, strict=True):
        urn = cases[part].astype(np.int64)
        few = urn.sum() <= 8 * len(urn)
        drawn[part] = random.multivariate_hypergeometric(
            urn, quota, method="count" if few else "marginals"
        )
    return drawn
