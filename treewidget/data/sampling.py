"""Samples of a table's cases, and dealing them out at random."""

from dataclasses import dataclass
from typing import Any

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
        return self.taken(np.flatnonzero(chosen))

    def taken(self, at: Ints) -> "Sample":
        return Sample(self.rows[at], self.cases[at], self.weights[at])

    def with_cases(self, cases: Floats) -> "Sample":
        return Sample(self.rows, cases, self.weights / self.cases * cases).where(cases > 0)

    def without(self, part: "Sample") -> "Sample":
        cases, at = self.cases.copy(), np.searchsorted(self.rows, part.rows)
        left = cases[at] - part.cases
        cases[at] = left * (left > 1e-12 * cases[at])  # Fractions leave dust.
        return self.with_cases(cases)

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
    urns = _Urns(sample, labels, random)
    quotas = np.diff(np.floor(np.cumsum(urns.sizes) * share + 0.5), prepend=0).astype(np.int64)
    return urns.draw(np.minimum(quotas, urns.sizes - 1))


def deal_folds(
    sample: Sample, labels: Ints, n_folds: int, random: np.random.Generator
) -> list[Sample]:
    """The held-out part of each fold, with the classes dealt round as evenly as cards."""
    urns = _Urns(sample, labels, random)
    n_folds, ends = min(n_folds, int(urns.sizes.sum())), np.cumsum(urns.sizes)
    return [
        urns.draw(np.diff((ends + n_folds - 1 - fold) // n_folds, prepend=0))
        for fold in range(n_folds if n_folds > 1 else 0)
    ]


class _Urns:
    """One for each class, with the cases that are still to be drawn."""

    def __init__(self, sample: Sample, labels: Ints, random: np.random.Generator) -> None:
        if sample.cases.sum() >= _MAX_CASES:
            raise DataError(
                "The frequencies add up to a billion or more, which is too many to divide at "
                "random. Use them as weights=, or pass test=None and cv=None."
            )
        own = labels[sample.rows].astype(np.int16)  # Small integers sort in linear time.
        order = np.argsort(own, kind="stable")
        self._places = [part for part in np.split(order, np.cumsum(np.bincount(own))) if len(part)]
        self._urns = [sample.cases[part].astype(np.int64) for part in self._places]
        self._sample, self._random = sample, random
        self.sizes: Ints = np.array([urn.sum() for urn in self._urns], np.int64)

    def draw(self, quotas: Ints) -> Sample:
        places, cases = [], []
        for part, urn, quota in zip(self._places, self._urns, quotas, strict=True):
            method: Any = "count" if urn.sum() <= 8 * len(urn) else "marginals"
            drawn = self._random.multivariate_hypergeometric(urn, quota, method=method)
            urn -= drawn
            hit = np.flatnonzero(drawn > 0)
            places.append(part[hit])
            cases.append(drawn[hit])
        order = np.argsort(at := np.concatenate(places), kind="stable")
        return self._sample.taken(at[order]).with_cases(
            np.concatenate(cases)[order].astype(np.float64)
        )
