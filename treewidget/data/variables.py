"""What a predictor is, and how its values and cutoffs map to float64."""

import datetime
import math
import numbers
import uuid
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api import types

from ..errors import DataError, OptionError, some, suggest
from ..kernels.records import Floats, Ints
from .text import holds_numbers, is_plainly_text, plain_numbers, sample_of

Kind = Literal["number", "date", "duration", "category", "ordered"]

_KIND_OF_OBJECTS: dict[str, Kind] = {
    **dict.fromkeys(["integer", "floating", "mixed-integer-float", "decimal", "empty"], "number"),
    **dict.fromkeys(["date", "datetime", "datetime64", "period"], "date"),
    **dict.fromkeys(["timedelta", "timedelta64"], "duration"),
}
_TEXTS = ("string", "mixed", "mixed-integer")
_HOLDS = {"number": "numbers", "date": "dates", "duration": "durations"}
_EXACT_INTEGERS = 2**53
_LAST_SECOND = 253_402_300_799 * 10**6  # Of the year 9999: as a float, datetime.max is past it.


@dataclass(frozen=True)
class Variable:
    """Levels are encoded by position, and dates and durations in microseconds. Missing is NaN."""

    name: Hashable
    kind: Kind
    levels: tuple[Any, ...] = ()
    timezone: str | None = None
    has_missing: bool = False
    special: tuple[float, ...] = ()  # Numbers that are labels, in rising order.
    from_text: bool = False  # Its numbers came as text.
    unit: str = "us"  # That of its durations as they came, for engines that store them as counts.

    @property
    def nominal(self) -> bool:
        return self.kind == "category"

    @property
    def has_levels(self) -> bool:
        return self.kind in ("category", "ordered")

    @cached_property
    def _codes(self) -> dict[Any, int]:
        return {level: code for code, level in enumerate(self.levels)}

    def encode(self, column: pd.Series) -> Floats:
        """The column's values. The result may be a view of it."""
        if self.has_levels:
            return self._encode_levels(*factorize(column))
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = column.astype(object)
        if kind_of(column) != self.kind:
            if column.isna().all():
                return np.full(len(column), np.nan)
            if self.kind == "number" and types.infer_dtype(column, skipna=True) in _TEXTS:
                return plain_numbers(column)
            if not (self.kind == "number" and types.infer_dtype(column, skipna=True) == "boolean"):
                raise DataError(
                    f"Column {self.name!r} must hold {_HOLDS[self.kind]}, "
                    f"but it holds values such as {some(column.dropna().head(3))}."
                )
        return as_numbers(column) if self.kind == "number" else self._encode_times(column)

    def _encode_levels(self, codes: Ints, found: list[Any]) -> Floats:
        known = [self._codes.get(level, np.nan) for level in found]
        texts = [{isinstance(level, str) for level in each} for each in (found, self.levels)]
        if found and self.levels and texts[0].isdisjoint(texts[1]):
            raise DataError(
                f"Column {self.name!r} must hold levels such as {some(self.levels[:3])}, "
                f"but it holds another type: {some(found[:3])}. Give it that type."
            )
        return np.array([*known, np.nan], np.float64)[codes]

    def _encode_times(self, column: pd.Series) -> Floats:
        times = as_times(column, self.kind)
        if (getattr(times, "tz", None) is None) != (self.timezone is None):
            having = "have a" if self.timezone else "have no"
            raise DataError(f"The dates in column {self.name!r} must {having} time zone.")
        plain = (
            times.tz_convert(None) if isinstance(times, pd.DatetimeIndex) and times.tz else times
        )
        unit = "M8[us]" if self.kind == "date" else "m8[us]"
        counts = np.minimum(plain.to_numpy().astype(unit).view(np.int64), _LAST_SECOND)
        return np.where(times.isna(), np.nan, counts)

    def code_of(self, level: Any) -> int:
        if not isinstance(level, Hashable) or level not in self._codes:
            raise OptionError(
                f"{self.name!r} has no level {level!r}. {suggest(level, self.levels)}"
            )
        return self._codes[level]

    def parse_cutoff(self, cutoff: Any) -> float:
        """Encode a user's cutoff: a number, a date, a duration or a level, or its text."""
        if self.kind == "ordered":
            by_text = {str(level): level for level in self.levels}
            known = isinstance(cutoff, str) and cutoff not in self._codes
            return float(self.code_of(by_text.get(cutoff, cutoff) if known else cutoff))
        try:
            value = float(cutoff) if self.kind == "number" else self._parse_time(cutoff)
        except (TypeError, ValueError, OverflowError):
            value = math.nan
        if not math.isfinite(value) or isinstance(cutoff, bool):
            wanted = {"number": "a finite number", "date": "a date such as 2024-03-01"}
            raise OptionError(
                f"A cutoff for {self.name!r} must be "
                f"{wanted.get(self.kind, 'a duration such as 2 days')}, not {cutoff!r}."
            )
        return value + 0.0

    def _parse_time(self, cutoff: Any) -> float:
        if isinstance(cutoff, numbers.Real) and not isinstance(cutoff, np.timedelta64):
            return math.nan  # It has no unit.
        if self.kind == "duration":
            bare = isinstance(cutoff, str) and cutoff.strip().lstrip("-").isdigit()
            time: Any = pd.NaT if bare else pd.Timedelta(cutoff)
        else:
            # Only ISO text: 01/02/2024 is two different days.
            time = pd.to_datetime(cutoff, format="ISO8601" if isinstance(cutoff, str) else None)
            if self.timezone and time.tz is None:
                time = time.tz_localize(self.timezone)
        return float(self.encode(pd.Series([time]))[0])

    def decode(self, cutoffs: Floats) -> pd.Index:
        """Cutoffs in the variable's own type. An ordered one is the first level above it."""
        if self.kind == "number":
            return pd.Index(cutoffs)
        whole = np.ceil(cutoffs).astype(np.int64)
        if self.has_levels:
            return pd.Index(self.levels, dtype=object, tupleize_cols=False)[whole]
        if self.kind == "duration":
            return pd.TimedeltaIndex(whole.view("m8[us]"))
        dates = pd.DatetimeIndex(whole.view("M8[us]"))
        return dates.tz_localize("UTC").tz_convert(self.timezone) if self.timezone else dates

    def format_cutoff(self, cutoff: float) -> str:
        """Text that `parse_cutoff` turns back into exactly this cutoff."""
        if self.kind == "number":
            return format_number(cutoff)
        value = self.decode(np.array([cutoff]))[0]
        if self.kind == "date" and value.time() == datetime.time():
            return str(value.date())
        return str(value).removesuffix(" 00:00:00")


SUM = Variable("the sum", "number")
"""What the cutoffs of a linear test are values of."""


def format_number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def kind_of(column: pd.Series) -> Kind:
    dtype: Any = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return "ordered" if dtype.ordered else "category"
    if dtype.kind == "c":
        raise DataError(f"Column {column.name!r} holds complex numbers, which have no order.")
    if dtype.kind in "iuf":
        return "number"
    if dtype.kind in "Mm":
        return "date" if dtype.kind == "M" else "duration"
    if len(column) and isinstance(column.iloc[0], str):  # No need to read the rest.
        return "category"
    return _KIND_OF_OBJECTS.get(types.infer_dtype(column, skipna=True), "category")


def read_variable(column: pd.Series, as_category: bool) -> tuple[Variable, Floats]:
    """Decide what a column is, and encode it."""
    kind, name = kind_of(column), column.name
    if kind == "ordered":
        variable = Variable(name, kind, tuple(column.cat.categories.tolist()))
    elif not as_category and is_numbers_as_text(column):
        variable = Variable(name, "number", from_text=True)
    elif kind == "category" or as_category:
        codes, found = factorize(column)
        refuse_lookalikes(found, name)
        variable = Variable(name, "category", tuple(in_order(found, column)))
        return variable, variable._encode_levels(codes, found)
    else:
        times = as_times(column, kind) if kind != "number" else None
        zone, unit = getattr(times, "tz", None), getattr(times, "unit", "us")
        variable = Variable(name, kind, timezone=zone and _zone_name(zone), unit=unit)
    values = variable.encode(column)
    if variable.kind == "number" and column.dtype.kind != "f":
        _refuse_merged_integers(column, values)
    return variable, values


def _zone_name(zone: Any) -> str:
    """Some zones, such as dateutil's, have no name that finds them again."""
    name = str(getattr(zone, "key", zone))
    try:
        pd.Timestamp(0, tz=name)
    except (ValueError, LookupError):
        return "UTC"
    return name


def is_numbers_as_text(column: pd.Series) -> bool:
    if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind not in "OU":
        return False
    if is_plainly_text(column):
        return False
    return kind_of(column) == "category" and holds_numbers(sample_of(column))


def refuse_lookalikes(levels: list[Any], name: Hashable) -> None:
    """Rules, columns of probabilities and SQL could not tell 1 from "1"."""
    if len(set(map(type, levels))) > 1:
        texts = [str(level) for level in levels]
        if len(set(texts)) < len(texts):
            twins = [level for level in levels if texts.count(str(level)) > 1]
            raise DataError(
                f"Column {name!r} mixes values that read alike: {some(twins)}. Give it one type."
            )


def factorize(column: pd.Series) -> tuple[Ints, list[Any]]:
    """The distinct values, and each row's position among them: -1 if it is missing."""
    try:
        codes, found = pd.factorize(column)
    except (TypeError, NotImplementedError):
        raise DataError(
            f"Column {column.name!r} holds lists or other values that cannot be levels. "
            "Leave it out with exclude=."
        ) from None
    levels = [each.item() if isinstance(each, np.generic) else each for each in found.tolist()]
    return codes, [str(each) if isinstance(each, uuid.UUID) else each for each in levels]


def in_order(levels: list[Any], column: pd.Series) -> list[Any]:
    """The order of a Categorical, else sorted: never the order of the rows."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        found = set(levels)
        return [level for level in column.cat.categories.tolist() if level in found]
    try:
        return sorted(levels)
    except TypeError:
        return sorted(levels, key=lambda level: (type(level).__name__, str(level)))


def as_numbers(column: pd.Series) -> Floats:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iufb":
        return column.to_numpy(np.float64)
    return column.to_numpy(np.float64, na_value=np.nan)


def as_times(column: pd.Series, kind: Kind) -> pd.DatetimeIndex | pd.TimedeltaIndex:
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    try:
        return pd.DatetimeIndex(column) if kind == "date" else pd.TimedeltaIndex(column)
    except (TypeError, ValueError) as error:
        raise DataError(f"Column {column.name!r} cannot be read as {kind}s: {error}") from None


def _refuse_merged_integers(column: pd.Series, values: Floats) -> None:
    if not len(values) or not np.fmax.reduce(np.abs(values)) >= _EXACT_INTEGERS:
        return
    if column.nunique() > pd.Series(values).nunique():
        raise DataError(
            f"Column {column.name!r} holds integers beyond 2^53 that float64 cannot tell apart. "
            "Subtract an offset, or name it in categorical= or exclude=."
        )
