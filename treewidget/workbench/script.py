"""Edits as data, and as the Python that repeats them."""

import copy
import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import pandas as pd

from ..data.frames import is_table
from ..data.partitions import aligned
from ..errors import DataError
from ..export.values import to_source

_LONGEST_LIST = 100_000
_POSITIONAL = ("node", "variable", "leaves", "text")


class Call(NamedTuple):
    """The name of one of the explorer's methods, and its arguments."""

    name: str
    arguments: dict[str, Any]

    @staticmethod
    def of(name: str, **arguments: Any) -> "Call":
        """None means the default, so it is left out."""
        return Call(
            name, {key: _listed(value) for key, value in arguments.items() if value is not None}
        )

    def recorded(self, index: pd.Index | None = None) -> "Call":
        """A copy in plain values. What holds rows, or is too long to write, becomes `OUTSIDE`."""
        return Call(
            self.name, {key: _recorded(key, value, index) for key, value in self.arguments.items()}
        )

    @property
    def is_whole(self) -> bool:
        return all(value is not OUTSIDE for value in self.arguments.values())


OUTSIDE = object()
"""Stands for an argument that the script's reader must supply, under its own name."""


def _listed(value: Any) -> Any:
    """An iterator is read once, but an edit is both made and recorded."""
    is_sequence = isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0
    if not is_sequence or isinstance(value, str | bytes | tuple | Mapping):
        return value
    return [_listed(each) for each in value]


def _recorded(name: str, value: Any, index: pd.Index | None) -> Any:
    if name == "costs" and isinstance(value, pd.DataFrame):
        return {(a, p): value.at[a, p] for a in value.index for p in value.columns}
    if name in ("priors", "costs") and isinstance(value, pd.Series):
        return value.to_dict()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if name in ("test", "cv") and isinstance(value, pd.Series) and index is not None:
        value = aligned(value, index, name)
    if is_table(value) or (hasattr(value, "__len__") and len(value) > _LONGEST_LIST):
        return OUTSIDE
    try:
        to_source(plain := _listed(value), set())
    except DataError:
        return OUTSIDE
    return copy.deepcopy(plain)


def script_of(calls: Iterable[Call]) -> str:
    imports: set[str] = set()
    lines = []
    for name, arguments in calls:
        outside = [key for key, value in arguments.items() if value is OUTSIDE]
        lines += [f"# Set `{key}` to what it was: it cannot be written here." for key in outside]
        texts = {k: k if k in outside else to_source(v, imports) for k, v in arguments.items()}
        parts = [text if key in _POSITIONAL else f"{key}={text}" for key, text in texts.items()]
        lines.append(f"explorer.{name}({', '.join(parts)})")
    return "".join(f"{line}\n" for line in (*sorted(imports), *lines))
