"""The options of a tree, with their defaults and checks."""

import copy
import math
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import pandas as pd

from ..data.dataset import DataOptions
from ..errors import OptionError, some, suggest
from ..kernels.records import CRITERIA, POLICIES, Limits

KINDS = ("probability", "classification", "regression")
METHODS = ("cart",)
PRUNERS = ("cost_complexity", "none")
REGRESSION_CRITERIA = ("squared_error", "absolute_error")
CLASS_CRITERIA = tuple(name for name in CRITERIA if name not in REGRESSION_CRITERIA)
NO_DEPTH_LIMIT = 1 << 30


@dataclass(frozen=True)
class Options(DataOptions):
    kind: str | None = None
    method: str = "cart"
    criterion: str | None = None
    priors: Any = "data"
    costs: Any = None
    missing: str | None = None
    pruning: str | None = None
    se_rule: float = 0.0
    min_samples_split: int = 20
    min_samples_leaf: int = 7
    max_depth: int | None = 30
    max_purity: float = 1.0
    lookahead: int = 0
    grow: bool = True
    n_jobs: int = -1

    def __post_init__(self) -> None:
        for name, choices in (
            ("kind", KINDS),
            ("method", METHODS),
            ("criterion", CRITERIA),
            ("missing", POLICIES),
            ("pruning", PRUNERS),
        ):
            if getattr(self, name) is not None:
                check_choice(name, getattr(self, name), choices)
        check_number("min_samples_split", self.min_samples_split, 2, whole=True)
        check_number("min_samples_leaf", self.min_samples_leaf, 1, whole=True)
        check_number("lookahead", self.lookahead, 0, 2, whole=True)
        check_number("se_rule", self.se_rule, 0)
        check_number("max_purity", self.max_purity, 0, 1)
        for name in ("max_depth", "random_state"):
            if getattr(self, name) is not None:
                check_number(name, getattr(self, name), 0, whole=True)
        if not isinstance(self.n_jobs, numbers.Integral) or self.n_jobs == 0:
            raise OptionError(f"n_jobs must be a number of threads, or -1, not {self.n_jobs!r}.")
        if self.grow not in (True, False):
            raise OptionError(f"grow must be True or False, not {self.grow!r}.")

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """New options, safe from whatever the caller later does to the values."""
        known = [field.name for field in fields(self)]
        kept: dict[str, Any] = {}
        for name, value in changes.items():
            if name not in known:
                raise OptionError(f"There is no option {name!r}. {suggest(name, known)}")
            if name in ("features", "exclude", "categorical") and value is not None:
                single = isinstance(value, str) or not isinstance(value, Iterable)
                value = (value,) if single else tuple(value)
            if name == "n_jobs" and value is None:
                value = 1  # As in scikit-learn.
            kept[name] = value.copy() if isinstance(value, pd.DataFrame) else _copied(name, value)
        return replace(self, **kept)

    @property
    def has_classes(self) -> bool | None:
        """What the options say of the target, if anything."""
        if self.kind is not None:
            return self.kind != "regression"
        return False if self.criterion in REGRESSION_CRITERIA else None

    @property
    def limits(self) -> Limits:
        depth = NO_DEPTH_LIMIT if self.max_depth is None else min(self.max_depth, NO_DEPTH_LIMIT)
        return Limits(
            min_split=float(min(self.min_samples_split, 10**15)),
            min_leaf=float(min(self.min_samples_leaf, 10**15)),
            missing=POLICIES.index(self.missing or "side"),
            max_purity=float(self.max_purity),
            max_depth=int(depth),
            last_depth=int(depth),
            lookahead=int(self.lookahead),
        )


def _copied(name: str, value: Any) -> Any:
    try:
        return copy.deepcopy(value)
    except TypeError:
        raise OptionError(f"{name} cannot be a {type(value).__name__}.") from None


def check_choice(name: str, value: Any, choices: Iterable[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise OptionError(f"{name} must be one of {some(choices)}, not {value!r}.")


def check_number(
    name: str, value: Any, least: float, most: float = math.inf, whole: bool = False
) -> None:
    wanted = numbers.Integral if whole else numbers.Real
    fits = isinstance(value, wanted) and not isinstance(value, bool)
    if not fits or not (least <= value <= most and value < math.inf):
        span = f"of {least} or more" if most == math.inf else f"from {least} to {most}"
        raise OptionError(f"{name} must be a {'whole ' * whole}number {span}, not {value!r}.")


def criteria_for(has_classes: bool) -> tuple[str, ...]:
    return CLASS_CRITERIA if has_classes else REGRESSION_CRITERIA


def criterion_number(name: Any, has_classes: bool) -> int:
    """None stands for the usual criterion."""
    choices = criteria_for(has_classes)
    if name is not None:
        subject = "classes" if has_classes else "regression"
        check_choice(f"For {subject}, criterion", name, choices)
    return CRITERIA.index(name or choices[0])
