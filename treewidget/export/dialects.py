"""Conditions in SQL, and what each engine needs in order to compare as the kernels do."""

import datetime
import math
import numbers
from collections.abc import Hashable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..data.variables import Variable, format_number
from ..errors import OptionError
from ..learn.options import check_choice
from ..rules.conditions import Condition, Levels
from .writer import ConditionWriter


class Dialect(NamedTuple):
    """Templates, with a {} for a column or a literal."""

    sqlglot: str
    number: str = "{}"  # As a double, with NaN as NULL.
    text: str = "{}"  # Compared letter for letter.
    timestamp: str = "TIMESTAMP {}"
    zoned: str = "TIMESTAMP WITH TIME ZONE {}"
    interval: str | None = None  # From microseconds. Without the type, durations are counts.
    infinity: str | None = None  # From 'Infinity' or '-Infinity'.
    has_booleans: bool = True
    pick: str | None = None  # From a list of values, and a place in it from 0.
    long_case: str = "{0}"  # Around a CASE of many arms. The second {} is any column.
    fence: str = ""  # Keeps the engine from copying a subquery's CASE to each use of its column.


_NAN_IS_A_VALUE = "NULLIF(CAST({{}} AS {0}), CAST('NaN' AS {0}))"
DIALECTS = {
    "duckdb": Dialect(
        "duckdb",
        # It takes ISNAN, or a comparison with NaN, to be false if a Parquet file gives a range.
        "CASE WHEN ISFINITE({0}::DOUBLE) OR ISINF({0}::DOUBLE) THEN {0}::DOUBLE END",
        'CAST({} AS TEXT) COLLATE "C"',
        interval="INTERVAL '{} microseconds'",
        infinity="CAST({} AS DOUBLE)",
        pick="[{}][{} + 1]",
    ),
    "sqlite": Dialect(
        "sqlite",
        "CAST({} AS REAL)",
        "{} COLLATE BINARY",
        "{}",
        "JULIANDAY({})",
        has_booleans=False,
        fence="\nLIMIT -1 OFFSET 0",
    ),
    "postgres": Dialect(
        *("postgres", _NAN_IS_A_VALUE.format("DOUBLE PRECISION"), 'CAST({} AS TEXT) COLLATE "C"'),
        interval="INTERVAL '{} microseconds'",
        infinity="CAST({} AS DOUBLE PRECISION)",
        fence="\nOFFSET 0",
    ),
    "mysql": Dialect(
        "mysql",
        text="CAST(CONVERT({} USING utf8mb4) AS BINARY)",
        zoned="TIMESTAMP {}",
        fence="\nLIMIT 18446744073709551615",
    ),
    # Its = ignores trailing spaces in any collation, so both sides get a last character.
    "tsql": Dialect(
        *(
            "tsql",
            "CAST({} AS FLOAT)",
            "(CAST({} AS NVARCHAR(MAX)) + N'|') COLLATE Latin1_General_BIN2",
        ),
        *("CAST({} AS DATETIME2)", "CAST({} AS DATETIMEOFFSET)"),
        has_booleans=False,
    ),
    "snowflake": Dialect(
        *("snowflake", _NAN_IS_A_VALUE.format("DOUBLE"), "COLLATE({}, 'utf8')"),
        *("CAST({} AS TIMESTAMP_NTZ)", "CAST({} AS TIMESTAMP_TZ)"),
        infinity="CAST({} AS DOUBLE)",
    ),
    "bigquery": Dialect(
        *(
            "bigquery",
            "IF(IS_NAN({0}), NULL, {0})",
            "COLLATE({}, '')",
            "DATETIME {}",
            "TIMESTAMP {}",
        ),
        interval="INTERVAL {} MICROSECOND",
        infinity="CAST({} AS FLOAT64)",
    ),
    "spark": Dialect(
        *("spark", "NANVL(CAST({} AS DOUBLE), NULL)"),
        timestamp="TIMESTAMP_NTZ {}",
        pick="ARRAY({})[{}]",
        # The first arm is never taken. Spark cannot fuse ARRAY_SORT into a stage's one method, so
        # it compiles the CASE apart, in methods that are short enough for Java to optimise.
        long_case="IF(BIT_COUNT(HASH({1})) > 64, SIZE(ARRAY_SORT(ARRAY({1}))), {0})",
        zoned="TIMESTAMP {}",
        interval="INTERVAL {} MICROSECONDS",
        infinity="CAST({} AS DOUBLE)",
    ),
}
_ALIASES = {"postgresql": "postgres", "sqlserver": "tsql", "mssql": "tsql"}
_READABLE = DIALECTS["duckdb"]._replace(number="{}", text="{}")


class Sql(ConditionWriter):
    """With no dialect it writes for people: standard SQL, without the guards."""

    both, either, always, never = " AND ", " OR ", "1 = 1", "1 = 0"

    def __init__(self, variables: Sequence[Variable], dialect: str | None = None) -> None:
        from sqlglot import Dialect as Grammar  # Slow to import, and most sessions do without.
        from sqlglot import exp

        super().__init__(variables)
        self.dialect = _READABLE
        self.prepared: dict[Hashable, str] | None = (
            None  # Columns that hold variables as `name` has.
        )
        if dialect is not None:
            name = str(dialect).lower().replace(" ", "").replace("_", "")
            check_choice("dialect", _ALIASES.get(name, name), DIALECTS)
            self.dialect = DIALECTS[_ALIASES.get(name, name)]
        generate = partial(
            Grammar.get_or_raise(self.dialect.sqlglot).generator().generate, copy=False
        )
        self.quote = cache(lambda name: generate(exp.to_identifier(_checked(name), quoted=True)))
        national = "N" * (self.dialect.sqlglot == "tsql")
        # Spark puts a setting or an environment variable in place of ${name}, even in a string.
        dollar = "\\u0024{" if self.dialect.sqlglot == "spark" else "${"
        self.string = cache(
            lambda text: (
                national + generate(exp.Literal.string(_checked(text))).replace("${", dollar)
            )
        )

    def write(self, condition: Condition, nested: bool = True) -> str:
        """Always bracketed, so that a condition can be joined to another with AND."""
        return super().write(condition, nested=True)

    def name(self, variable: Variable) -> str:
        if self.prepared and variable.name in self.prepared:
            return self.prepared[variable.name]
        column: str = self.quote(str(variable.name))
        if variable.from_text:
            double = {"postgres": "DOUBLE PRECISION", "tsql": "FLOAT", "bigquery": "FLOAT64"}
            text = {
                "mysql": "CHAR",
                "tsql": "NVARCHAR(MAX)",
                "bigquery": "STRING",
                "spark": "STRING",
            }
            trimmed = f"TRIM(CAST({column} AS {text.get(self.dialect.sqlglot, 'TEXT')}))"
            column = f"CAST(NULLIF({trimmed}, '') AS {double.get(self.dialect.sqlglot, 'DOUBLE')})"
        if variable.kind == "number":
            return self.dialect.number.format(column)
        if self.dialect.sqlglot == "sqlite" and variable.kind == "date":  # It keeps dates as text.
            return f"JULIANDAY({column})" if variable.timezone else f"REPLACE({column}, 'T', ' ')"
        if self.dialect.sqlglot == "sqlite" and getattr(
            next(iter(variable.levels), None), "tzinfo", None
        ):
            return f"JULIANDAY({column})"
        return self.dialect.text.format(column) if _is_text(variable) else column

    def cutoff(self, variable: Variable, value: float) -> str:
        if variable.kind == "number":
            return self.literal(value)
        if self.dialect.sqlglot == "sqlite" and variable.kind == "date" and not variable.timezone:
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
            values = [f"{value}{'|' * (self.dialect.sqlglot == 'tsql')}" for value in values]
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
            sign, template = "-" * (value < 0), self.dialect.infinity
            return template.format(f"'{sign}Infinity'") if template else f"{sign}9e999"
        if self.dialect.sqlglot == "postgres":  # There even an exponent makes a decimal.
            return f"CAST({text} AS DOUBLE PRECISION)"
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
            if self.dialect.sqlglot == "sqlite" and not isinstance(value, datetime.datetime):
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
