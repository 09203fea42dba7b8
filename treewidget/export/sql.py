"""Conditions as standard SQL."""

import datetime
import math
import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..data.variables import Variable, format_number
from ..rules.conditions import Levels
from .writer import ConditionWriter


class Sql(ConditionWriter):
    both, either, always, never = " AND ", " OR ", "1 = 1", "1 = 0"

    def name(self, variable: Variable) -> str:
        return '"' + str(variable.name).replace('"', '""') + '"'

    def cutoff(self, variable: Variable, value: float) -> str:
        return literal(
            value if variable.kind == "number" else variable.decode(np.array([value]))[0]
        )

    def between(self, subject: str, low: str | None, high: str | None) -> str:
        bounds = [f"{subject} {sign} {at}" for sign, at in ((">=", low), ("<", high)) if at]
        return " AND ".join(bounds) or f"{subject} IS NOT NULL"

    def among(self, variable: Variable, levels: Levels) -> str:
        # Unknown levels go with the missing values, and only a list of the others can say that.
        codes = [c for c in range(len(variable.levels)) if (c in levels.codes) != levels.missing]
        if not codes:
            return f"{self.name(variable)} IS NOT NULL"
        listed = ", ".join(literal(variable.levels[code]) for code in codes)
        return f"{self.name(variable)} {'NOT IN' if levels.missing else 'IN'} ({listed})"

    def lacking(self, variable: Variable) -> str:
        return f"{self.name(variable)} IS NULL"

    def sum(self, terms: Sequence[tuple[float, int]]) -> str:
        products = (f"{_double(factor)} * {self.name(self.variables[at])}" for factor, at in terms)
        return " + ".join(products)

    def write(self, condition: Any, nested: bool = True) -> str:
        """Always bracketed, so that a condition can be joined to another with AND."""
        return super().write(condition, nested=True)


def literal(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, numbers.Integral):
        return str(value)
    if isinstance(value, float):
        if math.isinf(value):
            return f"CAST('{'-' * (value < 0)}Infinity' AS DOUBLE PRECISION)"
        # A plain decimal would be compared at the column's precision, which may be single.
        short = abs(value) < 2**16 and (value * 256).is_integer()
        return format_number(value) if short else _double(value)
    if isinstance(value, datetime.datetime):
        return f"TIMESTAMP {'WITH TIME ZONE ' * (value.tzinfo is not None)}'{value}'"
    if isinstance(value, datetime.date):
        return f"DATE '{value}'"
    if isinstance(value, datetime.timedelta):
        return f"INTERVAL '{value // pd.Timedelta(microseconds=1)} microseconds'"
    return "'" + str(value).replace("'", "''") + "'"


def _double(value: float) -> str:
    text = format_number(value)
    return text if "e" in text else f"{text}e0"
