"""What the target is: classes, or a number."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import DataError, OptionError, some, suggest
from ..kernels.records import Floats, Ints
from .encoding import as_numbers, folded
from .text import plain_numbers
from .variables import (
    Variable,
    in_order,
    is_numbers_as_text,
    kind_of,
    levels_of,
    refuse_lookalikes,
)

MAX_CLASSES = 1000
_MAX_WHOLE_CLASSES = 10
_LARGEST_RESPONSE = 1e100  # Sums of squares stay finite.


@dataclass(frozen=True)
class Outcome:
    name: Hashable
    classes: tuple[Any, ...] = ()  # None in regression.
    positive: int = 0

    def index_of(self, label: Any, option: str = "cls") -> int:
        """The position of a class. None stands for the class of interest."""
        if label is None:
            return self.positive
        if not self.classes:
            raise OptionError(f"{option} needs classes, but this is a regression tree.")
        if not isinstance(label, Hashable) or label not in self.classes:
            raise OptionError(
                f"{option} names {label!r}, which is no class of {self.name!r}. "
                + suggest(label, self.classes)
            )
        return self.classes.index(label)

    def as_variable(self) -> Variable:
        return Variable(self.name, "category" if self.classes else "number", self.classes)

    def encode(self, column: pd.Series) -> Floats:
        """Each row's value or class position. It is NaN if missing, or if the class is unknown."""
        return self.as_variable().encode(column)

    def encode_known(self, column: pd.Series) -> Floats:
        """The same, but a class that is not known is refused."""
        responses, new_levels = self.as_variable().read(column)
        if new_levels:
            raise DataError(
                f"The target {self.name!r} has classes that the tree does not: {some(new_levels)}."
            )
        return responses

    def positions(self, responses: Floats) -> Ints:
        """The responses as class positions: 0 for a missing value, and in regression."""
        if not self.classes:
            return np.zeros(len(responses), np.int64)
        return np.fmax(responses, 0).astype(np.int64)

    def hits(self, responses: Floats) -> Floats:
        """What a rate is the mean of: 1 for the class of interest, or the value."""
        return 1.0 * (responses == self.positive) if self.classes else responses

    def decode(self, responses: Floats) -> NDArray[Any]:
        return self.labels()[self.positions(responses)] if self.classes else responses

    def labels(self) -> NDArray[Any]:
        """The classes as an array, in their own type."""
        return np.asarray(pd.Index(self.classes, tupleize_cols=False))


def read_outcome(
    column: pd.Series, has_classes: bool | None, positive: Any, notices: list[str]
) -> tuple[Outcome, Floats]:
    """The target, and each row's response: its value, or its class's position."""
    if not has_classes and is_numbers_as_text(column):
        numbers = plain_numbers(column)  # A few classes keep their labels, as text.
        if has_classes is False or not _looks_like_classes(numbers, column.name, []):
            notices.append(f"The target {column.name!r} holds numbers as text, read as numbers.")
            column = pd.Series(numbers, name=column.name)
    name, kind = column.name, kind_of(column)
    if column.isna().all():
        raise DataError(f"The target {name!r} has no values.")
    if kind in ("date", "duration") and not has_classes:
        raise DataError(f"The target {name!r} holds {kind}s. Turn them into numbers or classes.")
    if has_classes is None:
        has_classes = kind != "number" or _looks_like_classes(as_numbers(column), name, notices)
    if not has_classes:
        Outcome(name).index_of(positive, "positive")
        return Outcome(name), _numeric_responses(column)

    codes, found = levels_of(column)
    if len(found) > MAX_CLASSES:
        raise DataError(
            f"The target {name!r} has {len(found):,} classes, and the limit is {MAX_CLASSES:,}. "
            'If it is an amount, give it as numbers, with kind="regression".'
        )
    if not isinstance(column.dtype, pd.CategoricalDtype):
        _refuse_respellings(found, name)
    refuse_lookalikes(found, name)
    classes = tuple(in_order(found, column))
    positions = {label: position for position, label in enumerate(classes)}
    responses = np.array([*(positions[label] for label in found), np.nan])[codes]
    if positive is not None:
        chosen = Outcome(name, classes).index_of(positive, "positive")
    elif set(classes) == {0, 1}:
        chosen = classes.index(1)
    else:
        chosen = positions[found[0]] if len(found) == 1 else -1  # The rarest, once it is counted.
    return Outcome(name, classes, chosen), responses


def respellings(levels: list[Any] | tuple[Any, ...]) -> list[str]:
    """The levels that differ from another only in case, spacing, Unicode form or a full stop."""
    spellings: dict[str, list[str]] = {}
    for level in levels:
        if isinstance(level, str):
            spellings.setdefault(folded(level), []).append(level)
    return [level for group in spellings.values() if len(group) > 1 for level in sorted(group)]


def _refuse_respellings(found: list[Any], name: Hashable) -> None:
    if twins := respellings(found):
        raise DataError(
            f"The target {name!r} has classes that differ only in spelling: {some(twins)}. "
            'Spell them alike, or use astype("category") if they really differ.'
        )


def _looks_like_classes(numbers: Floats, name: Hashable, notices: list[str]) -> bool:
    for part in (numbers[:1000], numbers):  # Most numbers give themselves away at once.
        distinct = pd.unique(part[~np.isnan(part)])
        if len(distinct) > _MAX_WHOLE_CLASSES:
            return False
    whole = bool(np.all(np.isfinite(distinct) & (distinct == np.floor(distinct))))
    if whole and len(distinct) > 2:
        notices.append(
            f"The target {name!r} has {len(distinct)} whole values, which are treated as classes. "
            'Pass kind="regression" if they are amounts.'
        )
    return whole or len(distinct) == 2


def _numeric_responses(column: pd.Series) -> Floats:
    if kind_of(column) != "number" and pd.api.types.infer_dtype(column) != "boolean":
        raise DataError(
            f"Regression needs numbers, but the target {column.name!r} holds values such as "
            f"{some(column.dropna().head(3))}."
        )
    numbers = Variable(column.name, "number").encode(column).copy()
    if np.any(np.abs(numbers) > _LARGEST_RESPONSE):
        raise DataError(f"The target {column.name!r} has infinite values, or values beyond 1e100.")
    return numbers
