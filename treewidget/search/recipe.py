"""How a node is searched."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

from ..kernels import records
from ..kernels.records import Limits

_MEASURES = {
    records.GAIN_RATIO: records.ENTROPY,
    records.CHI_SQUARE: records.GINI,
    records.F_TEST: records.SQUARED_ERROR,
}


@dataclass(frozen=True)
class Recipe:
    method: int  # Whose finder it takes. That follows the criterion, whatever the preset.
    criterion: int
    limits: Limits
    alpha: float = 0.05
    exhaustive: bool = False
    seed: int = 0
    low: float = -math.inf  # The bounds that `monotone` puts on the node's values.
    high: float = math.inf
    combining: tuple[int, ...] = ()  # The variables of an oblique split, if the user names them.
    n_tried: int = 0  # In a random forest, the variables that are drawn for each node.

    @property
    def measure(self) -> int:
        """The impurity that lies under the criterion."""
        return _MEASURES.get(self.criterion, self.criterion)

    @property
    def tests_significance(self) -> bool:
        """A p-value is about the cases as they were sampled, so priors and costs stay out."""
        return self.method in (records.CHAID, records.QUEST)

    @property
    def makes_offers(self) -> bool:
        """Whether a variable's split is the finder's own, rather than the best binary one."""
        return self.method not in (records.CART, records.OBLIQUE)

    def within(self, **limits: Any) -> Self:
        return replace(self, limits=self.limits._replace(**limits))
