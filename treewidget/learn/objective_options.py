"""Reading the `priors` and `costs` options into an Objective."""

import math
import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.outcome import Outcome
from ..errors import OptionError, some
from ..kernels.records import Floats
from ..model.predictor import Predictor
from ..targets.classes import Classes
from ..targets.objective import Objective
from ..targets.regression import Regression
from .options import Options, check_choice

PRIORS = ("data", "equal", "test", "all", "mix")


def read_objective(data: Dataset, options: Options, criterion: int) -> Objective:
    outcome = data.outcome
    if not outcome.classes:
        objective = Regression(outcome=outcome, criterion=criterion)
        for name, is_given in (
            ("costs", options.costs is not None),
            ("priors", not isinstance(options.priors, str) or options.priors != "data"),
            ("max_purity", options.max_purity != 1),
            ('pruning="error_based"', options.pruning == "error_based"),
        ):
            if is_given:
                objective.require_classes(name)
        return objective
    kind = options.kind or ("probability" if options.costs is None else "classification")
    costs = _read_costs(options.costs, outcome)
    fixed, data_share = _read_priors(options.priors, data)
    classes = Classes(
        outcome=outcome,
        kind=kind,
        criterion=criterion,
        costs=costs,
        fixed_priors=fixed,
        data_share=data_share,
        multipliers=np.ones(len(outcome.classes)),
    )
    return classes.fitted_to(data.class_weights(data.train)) if classes.adjusted else classes


def options_of(model: Predictor) -> dict[str, Any]:
    """The options under which a tree's counts become its predictions."""
    objective, classes = model.objective, model.outcome.classes
    options: dict[str, Any] = {"kind": objective.kind}
    if objective.by_median:
        options["criterion"] = "absolute_error"
    if objective.adjusted:
        fixed = dict(zip(classes, objective.fixed_priors.tolist(), strict=True))
        options["priors"] = "mix" if objective.data_share else fixed
    unusual = np.argwhere(objective.costs != 1 - np.eye(len(classes)))
    if len(unusual):
        options["costs"] = {(classes[a], classes[p]): objective.costs[a, p] for a, p in unusual}
    return options


def _read_priors(priors: Any, data: Dataset) -> tuple[Floats, float]:
    outcome = data.outcome
    fixed = np.ones(len(outcome.classes))
    if isinstance(priors, Mapping | pd.Series):
        fixed[:] = 0
        for label, prior in priors.items():
            fixed[outcome.index_of(label, "priors")] = _read_number(
                prior, f"The prior of {label!r}"
            )
    else:
        check_choice("priors, unless it maps classes to numbers,", priors, PRIORS)
        if priors == "test" and not len(data.test):
            raise OptionError('priors="test" needs test rows, and there are none.')
        if priors in ("test", "all"):
            fixed = data.class_weights(data.test)
            fixed += data.class_weights(data.train) if priors == "all" else 0
    data_share = {"data": 1.0, "mix": 0.5}.get(priors, 0.0) if isinstance(priors, str) else 0.0
    if data_share == 0:
        lacking = np.flatnonzero((fixed == 0) & (data.class_weights(data.train) > 0))
        if len(lacking):
            names = some(outcome.classes[k] for k in lacking)
            raise OptionError(f"priors must be above zero for every class, but leaves out {names}.")
    return fixed / fixed.sum(), data_share


def _read_costs(given: Any, outcome: Outcome) -> Floats:
    n_classes = len(outcome.classes)
    costs = 1 - np.eye(n_classes)
    if isinstance(given, pd.DataFrame):
        rows = zip(given.index, given.to_numpy(object), strict=True)
        given = {(a, p): c for a, row in rows for p, c in zip(given.columns, row, strict=True)}
    elif given is not None and not isinstance(given, Mapping | pd.Series):
        raise OptionError(
            "costs must be {actual: cost}, {(actual, predicted): cost} or a DataFrame, "
            f"not a {type(given).__name__}."
        )

    def is_pair(key: Any) -> bool:
        return isinstance(key, tuple) and len(key) == 2 and key not in outcome.classes

    entries = [] if given is None else list(given.items())
    for key, cost in sorted(
        entries, key=lambda entry: is_pair(entry[0])
    ):  # Pairs have the last word.
        number = _read_number(cost, f"The cost of {key!r}")
        if is_pair(key):
            actual, predicted = (outcome.index_of(label, "costs") for label in key)
            if actual == predicted and number:
                raise OptionError(f"costs must be 0 for a right answer, but {key!r} is {cost}.")
            costs[actual, predicted] = number
        else:
            actual = outcome.index_of(key, "costs")
            costs[actual] = number * (np.arange(n_classes) != actual)
    free = np.flatnonzero(costs.sum(axis=1) == 0)
    if len(free) and n_classes > 1:
        raise OptionError(
            f"costs must give some error on class {outcome.classes[free[0]]!r} a cost."
        )
    return costs


def _read_number(value: Any, subject: str) -> float:
    if not isinstance(value, numbers.Real) or not 0 <= float(value) < math.inf:
        raise OptionError(f"{subject} must be a finite number of 0 or more, not {value!r}.")
    return float(value)
