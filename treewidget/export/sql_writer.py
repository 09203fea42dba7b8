"""Conditions and literals in SQL."""

import datetime
import math
import numbers
from collections.abc import Hashable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from ..data.variables import Variable, format_number
from ..errors import OptionError
from ..rules.conditions import Condition, Levels
from .dialects import DIALECTS, dialect_named
from .writer import ConditionWriter

MOST_NESTED = 8  # SQL Server stops at 10 CASEs, and an older SQLite's parser soon after.
FAN_OUT = 16
_READABLE = DIALECTS["duckdb"]._replace(number="{}", text="{}")


class Sql(ConditionWriter):
    """With no dialect it writes for people: standard SQL, without the guards."""

    both, either, always, never = " AND ", " OR ", "1 = 1", "1 = 0"

    def __init__(self, variables: Sequence[Variable], dialect: str | None = None) -> None:
        from sqlglot import Dialect as Grammar  # Slow to import, and most sessions do without.
        from sqlglot import exp

        super().__init__(variables)
        self.dialect = own = _READABLE if dialect is None else dialect_named(dialect)
        self.prepared: dict[Hashable, str] | None = None  # Columns that hold what `name` gives.
        generate = partial(Grammar.get_or_raise(own.sqlglot).generator().generate, copy=False)

        def string(text: str) -> str:
            written = generate(exp.Literal.string(_checked(text)))
            return own.string_prefix + written.replace("${", own.dollar_brace)

        self.string = cache(string)
        self.quote = cache(lambda name: generate(exp.to_identifier(_checked(name), quoted=True)))

    def write(self, condition: Condition, nested: bool = True) -> str:
        """Always bracketed, so that a condition can be joined to another with AND."""
        return super().write(condition, nested=True)

    def name(self, variable: Variable) -> str:
        if self.prepared and variable.name in self.prepared:
            return self.prepared[variable.name]
        column: str = self.quote(str(variable.name))
        if variable.from_text:
            trimmed = f"TRIM(CAST({column} AS {self.dialect.text_type}))"
            column = f"CAST(NULLIF({trimmed}, '') AS {self.dialect.double_type})"
        if variable.kind == "number":
            return self.dialect.number.format(column)
        if not self.dialect.has_dates:
            if variable.timezone or any(getattr(v, "tzinfo", None) for v in variable.levels[:1]):
                return self.dialect.zoned.format(column)
            if variable.kind == "date":
                return f"REPLACE({column}, 'T', ' ')"
        return self.dialect.text.format(column) if _is_text(variable) else column

    def cutoff(self, variable: Variable, value: float) -> str:
        if variable.kind == "number":
            return self.literal(value)
        if not self.dialect.has_dates and variable.kind == "date" and not variable.timezone:
            text = str(variable.decode(np.array([value]))[0])  # A prefix sorts first.
            return f"'{text.rstrip('0') if '.' in text else text.removesuffix(' 00:00:00')}'"
        if variable.kind == "duration" and not self.dialect.interval:
            return self.literal(
                math.ceil(int(value) * 1000 / pd.Timedelta(f"1{variable.unit}").value)
            )
        return self.literal(variable.decode(np.array([value]))[0])

    def between(self, subject: str, low: str | None, high: str | None) -> str:
        bounds = [f"{subject} {sign} {at}" for sign, at in ((">=", low), ("<", high)) if at]
        return " AND ".join(bounds) or f"{subject} IS NOT NULL"

    def among(self, variable: Variable, levels: Levels) -> str:
        # Unknown levels go with the missing values, and only a list of the others can say that.
        codes = (
            [c for c in range(len(variable.levels)) if c not in levels.codes]
            if levels.missing
            else sorted(levels.codes)
        )
        if not codes:
            return f"{self.name(variable)} IS NOT NULL"
        values = [variable.levels[code] for code in codes]
        if self.dialect is not _READABLE and isinstance(values[0], bytes):
            raise OptionError(f"{variable.name!r} holds bytes, which SQL cannot list. Decode them.")
        if _is_text(variable):
            values = [f"{value}{self.dialect.text_end}" for value in values]
        listed = ", ".join(map(self.literal, values))
        return f"{self.name(variable)} {'NOT IN' if levels.missing else 'IN'} ({listed})"

    def coded(self, variable: Variable, codes: Sequence[float], among: bool) -> str:
        listed = ", ".join(map(self.literal, codes))
        return f"{self.name(variable)} {'IN' if among else 'NOT IN'} ({listed})"

    def undefined(self, subject: str) -> str:
        return f"{subject} IS NULL"

    def sum(self, terms: Sequence[tuple[float, int]]) -> str:
        total = " + ".join(f"{self.double(c)} * {self.name(self.variables[at])}" for c, at in terms)
        # Infinities that cancel make a NaN.
        return (
            f"NULLIF({total}, 'NaN')"
            if self.dialect is _READABLE
            else self.dialect.number.format(f"({total})")
        )

    def double(self, value: float) -> str:
        """A plain decimal would be compared at a column's precision, which may be single."""
        text = format_number(value)
        if math.isinf(value):
            sign, template = "-" if value < 0 else "", self.dialect.infinity
            return template.format(f"'{sign}Infinity'") if template else f"{sign}9e999"
        if self.dialect.double:
            return self.dialect.double.format(text)
        return text if "e" in text else f"{text}e0"

    def literal(self, value: Any) -> str:
        if isinstance(value, bool | np.bool_):
            return str(value).upper() if self.dialect.has_booleans else str(int(value))
        if isinstance(value, numbers.Integral):
            return str(value)
        if isinstance(value, float):
            short = abs(value) < 2**16 and (value * 256).is_integer()
            return format_number(value) if short else self.double(value)
        if isinstance(value, datetime.date):
            time = pd.Timestamp(value)
            text = str(time.tz_convert("UTC") if time.tz else time)
            if not self.dialect.has_dates and not isinstance(value, datetime.datetime):
                text = str(value)
            return (self.dialect.zoned if time.tz else self.dialect.timestamp).format(f"'{text}'")
        if isinstance(value, datetime.timedelta) and self.dialect.interval:
            return self.dialect.interval.format(value // pd.Timedelta(microseconds=1))
        return str(self.string(str(value)))


def _is_text(variable: Variable) -> bool:
    """Levels that are not all of one type that SQL has are compared as text."""
    native = numbers.Real, datetime.date, datetime.timedelta
    ends = variable.levels[:1] + variable.levels[-1:]  # Sorting puts different types apart.
    return variable.has_levels and not all(isinstance(level, native) for level in ends)


def _checked(text: str) -> str:
    if "\0" in text:
        raise OptionError(f"{text!r} has a NUL character, which SQL cannot hold.")
    return text
