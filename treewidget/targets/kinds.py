"""Which kind a target is of."""

from ..data.outcome import Outcome
from .classes import Classes
from .objective import Objective
from .outcomes import ClassOutcome, NumericOutcome
from .regression import Regression

# By the values of the `kind` option.
KINDS: dict[str, type[Objective]] = {
    "probability": Classes,
    "classification": Classes,
    "regression": Regression,
}


def usual_kind(outcome: Outcome) -> str:
    return {ClassOutcome: "probability", NumericOutcome: "regression"}[type(outcome)]


def type_of(outcome: Outcome) -> type[Objective]:
    return KINDS[usual_kind(outcome)]
