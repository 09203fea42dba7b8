"""What a tree has in common with the other models."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from ..data.outcome import Outcome
from ..data.variables import Variable
from ..kernels.records import Floats, Ints
from ..targets.objective import Objective


@dataclass(frozen=True, eq=False)
class Predictor(ABC):
    variables: tuple[Variable, ...]
    objective: Objective

    @property
    def outcome(self) -> Outcome:
        return self.objective.outcome

    @abstractmethod
    def estimate(self, values: Floats, rows: Ints) -> Floats:
        """Each row's class probabilities, or one column with its predicted value."""
