"""Users' values (names, levels, classes, arguments) as JSON and as Python, with their types."""

import datetime
import decimal
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..errors import DataError


class Form(NamedTuple):
    """A type, as the arguments that rebuild it."""

    kind: type
    parts: Callable[[Any], list[Any]]
    build: Callable[..., Any]
    source: str  # With a {} for the arguments.


def _timestamp(value: Any) -> list[Any]:
    zone = getattr(value.tzinfo, "key", None) or getattr(value.tzinfo, "zone", None)
    return [value.isoformat(), zone]


_FORMS = {  # Subclasses come before their bases.
    "timestamp": Form(
        datetime.datetime, _timestamp, lambda a, b: pd.Timestamp(a, tz=b), "pd.Timestamp({}, tz={})"
    ),
    "date": Form(
        datetime.date,
        lambda v: [v.isoformat()],
        datetime.date.fromisoformat,
        "datetime.date.fromisoformat({})",
    ),
    "time": Form(
        datetime.time,
        lambda v: [v.isoformat()],
        datetime.time.fromisoformat,
        "datetime.time.fromisoformat({})",
    ),
    "duration": Form(
        datetime.timedelta, lambda v: [str(pd.Timedelta(v))], pd.Timedelta, "pd.Timedelta({})"
    ),
    "period": Form(
        pd.Period, lambda v: [str(v.start_time), v.freqstr], pd.Period, "pd.Period({}, {})"
    ),
    "interval": Form(
        pd.Interval, lambda v: [v.left, v.right, v.closed], pd.Interval, "pd.Interval({}, {}, {})"
    ),
    "decimal": Form(decimal.Decimal, lambda v: [str(v)], decimal.Decimal, "decimal.Decimal({})"),
    "bytes": Form(bytes, lambda v: [v.hex()], bytes.fromhex, "bytes.fromhex({})"),
    "float": Form(float, lambda v: [str(v)], float, "float({})"),
}
_IMPORTS = {
    "datetime.": "import datetime",
    "decimal.": "import decimal",
    "pd.": "import pandas as pd",
}


def _native(value: Any) -> Any:
    if isinstance(value, np.datetime64 | np.timedelta64):
        return pd.Series([value])[0]
    return value.item() if isinstance(value, np.generic) else value


def _is_json(value: Any) -> bool:
    return (
        value is None
        or isinstance(value, int | str)
        or (isinstance(value, float) and math.isfinite(value))
    )


def _form_of(value: Any) -> tuple[str, Form]:
    for tag, form in _FORMS.items():
        if isinstance(value, form.kind):
            return tag, form
    raise DataError(f"{value!r} is a {type(value).__name__}, which cannot be written. Use text.")


def to_json(value: Any) -> Any:
    value = _native(value)
    if _is_json(value):
        return value
    if isinstance(value, list):
        return [to_json(each) for each in value]
    if isinstance(value, tuple | dict):
        tag, parts = (
            ("tuple", value) if isinstance(value, tuple) else ("dict", map(list, value.items()))
        )
        return {tag: to_json(list(parts))}
    tag, form = _form_of(value)
    return {tag: to_json(form.parts(value))}


def from_json(value: Any) -> Any:
    if isinstance(value, list):
        return [from_json(each) for each in value]
    if not isinstance(value, dict):
        return value
    ((tag, parts),) = value.items()
    if tag in ("tuple", "dict"):
        return (tuple if tag == "tuple" else dict)(from_json(parts))
    return _FORMS[tag].build(*from_json(parts))


def to_source(value: Any, imports: set[str]) -> str:
    """A Python expression. What it needs is added to `imports`."""
    value = _native(value)
    if _is_json(value):
        plain = next((kind for kind in (bool, int, float) if isinstance(value, kind)), None)
        return (
            str.__repr__(value) if isinstance(value, str) else repr(plain(value) if plain else None)
        )
    if isinstance(value, dict):
        items = (
            f"{to_source(key, imports)}: {to_source(each, imports)}" for key, each in value.items()
        )
        return f"{{{', '.join(items)}}}"
    if isinstance(value, list | tuple):
        parts = ", ".join(to_source(each, imports) for each in value)
        return (
            f"[{parts}]"
            if isinstance(value, list)
            else f"({parts}{',' if len(value) == 1 else ''})"
        )
    _, form = _form_of(value)
    imports.update(line for start, line in _IMPORTS.items() if form.source.startswith(start))
    return form.source.format(*(to_source(each, imports) for each in form.parts(value)))
