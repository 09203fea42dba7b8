"""Priors, costs and risk: how raw totals become classes, probabilities and losses."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..data.sampling import Sample
from ..kernels import records
from ..kernels.criteria import cost_factors
from ..kernels.records import CLASSES, DISTANCES, MEAN, MEDIAN, SQUARES, TIE, Floats, Ints


@dataclass(frozen=True, eq=False)
class Objective:
    """The priors are `data_share` parts the data's own, and the rest `fixed_priors`."""

    kind: str
    criterion: int
    costs: Floats  # Actual by predicted. Empty in regression.
    fixed_priors: Floats
    data_share: float
    multipliers: Floats  # What a unit of each class's weight counts for: its prior over its share.

    @property
    def n_classes(self) -> int:
        return len(self.costs)

    @property
    def by_median(self) -> bool:
        return self.criterion == records.ABSOLUTE_ERROR

    @property
    def n_totals(self) -> int:
        """How many figures a node's totals have."""
        if self.n_classes:
            return CLASSES + self.n_classes
        return (DISTANCES if self.by_median else SQUARES) + 1

    @property
    def adjusted(self) -> bool:
        """Whether probabilities differ from the shares that the data shows."""
        return self.data_share < 1

    @cached_property
    def symmetric_costs(self) -> Floats:
        return (self.costs + self.costs.T) / 2

    @cached_property
    def cost_factors(self) -> Floats:
        return cost_factors(self.symmetric_costs)

    @property
    def neutral(self) -> "Objective":
        """With the data's priors and equal costs."""
        n = self.n_classes
        kind = "probability" if n else self.kind
        return replace(self, kind=kind, costs=1 - np.eye(n), data_share=1.0, multipliers=np.ones(n))

    def fitted_to(self, class_weights: Floats) -> "Objective":
        """The same priors, for a sample with these classes. Absent classes give theirs up."""
        if not self.adjusted:
            return self
        present = class_weights > 0
        fixed = self.fixed_priors[present] / self.fixed_priors[present].sum()
        shares = class_weights[present] / class_weights.sum()
        multipliers = np.ones(self.n_classes)
        multipliers[present] = self.data_share + (1 - self.data_share) * fixed / shares
        return replace(self, multipliers=multipliers)

    def search_multipliers(self, criterion: int) -> Floats:
        """Costs enter the search as altered priors, unless the criterion holds them itself."""
        if criterion == records.SYMMETRIC_GINI or self.n_classes < 2:
            return self.multipliers
        stakes = self.costs.sum(axis=1)
        return np.asarray(self.multipliers * (stakes / stakes.max()))

    def evidence_weights(self, sample: Sample, labels: Ints) -> Floats:
        """Weights, priors and costs say how rows compare, and cases how much evidence there is."""
        masses = sample.weights * self.search_multipliers(self.criterion)[labels[sample.rows]]
        return np.asarray(masses * (sample.cases.sum() / masses.sum()))

    def masses(self, totals: Floats) -> Floats:
        weights = totals[:, CLASSES:]
        return weights if np.all(self.multipliers == 1) else weights * self.multipliers

    def probabilities(self, totals: Floats) -> Floats:
        masses = self.masses(totals)
        return np.asarray(masses / np.einsum("nk->n", masses)[:, None])

    def decide(self, probabilities: Floats) -> Ints:
        """The cheapest class. A tie goes to the first."""
        # By class, then node: NumPy reduces a short last axis slowly. And einsum, since a threaded
        # BLAS would fight our own threads for the cores.
        expected = np.einsum("ji,jn->in", self.costs, np.ascontiguousarray(probabilities.T))
        return np.asarray(np.argmax(expected <= expected.min(axis=0) * (1 + TIE), axis=0))

    def centres(self, totals: Floats) -> Floats:
        return totals[:, MEDIAN if self.by_median else MEAN]

    def class_losses(self, totals: Floats) -> Floats:
        """By node and actual class: the loss of a case, if the node were its leaf."""
        return self.losses_of(self.probabilities(totals))

    def losses_of(self, probabilities: Floats) -> Floats:
        if self.kind == "classification":
            return np.ascontiguousarray(self.costs.T[self.decide(probabilities)])
        squares = np.einsum("nk,nk->n", probabilities, probabilities)
        return np.asarray(1 - 2 * probabilities + squares[:, None])

    def risks(self, totals: Floats) -> Floats:
        """Each node's summed training loss, as a leaf."""
        if not self.n_classes:
            return totals[:, DISTANCES if self.by_median else SQUARES].copy()
        return np.asarray(np.einsum("nk,nk->n", self.class_losses(totals), self.masses(totals)))
