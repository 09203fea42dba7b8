"""What a tree has in common with the other models."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from ..data.outcome import Outcome
from ..data.variables import Variable
from ..kernels.records import Floats, Ints
from .objective import Objective


@dataclass(frozen=True, eq=False)
class Predictor(ABC):
    variables: tuple[Variable, ...]
    outcome: Outcome
    objective: Objective

    @abstractmethod
    def estimate(self, values: Floats, rows: Ints) -> Floats:
        """Each row's class probabilities, or one column with its amount."""

    def predict_from(self, estimates: Floats) -> NDArray[Any]:
        if not self.outcome.classes:
            return estimates[:, 0]
        return self.outcome.labels()[self.objective.decide(estimates)]
