"""Keeping the edits on disk, so that they outlive a cell or a kernel.

Each explorer writes a file of its own, named for its data's shape and its options. The data's
digest is inside, and is worked out only when there is a file to match or to write.
"""

import contextlib
import hashlib
import json
import os
import secrets
import zlib
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import platformdirs

from ..export import schema
from ..export.files import write_atomically
from ..export.values import from_json, to_json
from ..model.structure import Structure
from .script import Call
from .study import Study

VERSION = 1
_MOST_FILES, _MOST_BYTES, _LARGEST_FILE = 200, 20 << 20, 2 << 20
# A journal's name covers these options, in this order. The digest of the samples and values covers
# the others that change a tree.
_OPTIONS_IN_NAME = (
    *("target", "features", "exclude", "categorical", "weights", "frequency", "positive"),
    *("special", "random_state", "sample", "kind", "method", "criterion", "missing", "pruning"),
    *("se_rule", "confidence", "alpha", "exhaustive", "min_samples_split", "min_samples_leaf"),
    *("max_depth", "max_purity", "lookahead", "monotone", "min_positives", "grow"),
)
_VARIABLE_KEYS = {key: field for key, field in schema.VARIABLE.items() if key != "single"}
_UNREADABLE = (
    OSError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    RecursionError,
)


class Earlier(NamedTuple):
    time: float
    calls: tuple[Call, ...]


class _Described(NamedTuple):
    """A record as the digest spells it, which must not change when a field is added or renamed."""

    title: str
    record: object
    fields: dict[str, str]

    def __repr__(self) -> str:
        parts = (f"{key}={getattr(self.record, field)!r}" for key, field in self.fields.items())
        return f"{self.title}({', '.join(parts)})"


def state_folder() -> Path:
    return Path(os.environ.get("TREEWIDGET_STATE_DIR") or platformdirs.user_state_dir("treewidget"))


class Journal:
    """Trouble with the disk is never an error: the work goes on without it."""

    def __init__(self, study: Study, first_tree: Structure) -> None:
        self._study, self._first_tree = study, first_tree
        options = [getattr(study.options, name) for name in _OPTIONS_IN_NAME]
        shape = study.data.values.shape, [each.name for each in study.data.variables], options
        self._kind = hashlib.sha256(repr(shape).encode()).hexdigest()[:16]
        self._path = state_folder() / f"edits-{self._kind}-{secrets.token_hex(8)}.json"

    @cached_property
    def _digest(self) -> str:
        data, objective = self._study.data, self._study.problem.objective
        samples = [
            part
            for each in (data.train, data.test, *data.folds)
            for part in (each.rows, each.weights)
        ]
        arrays = *data.values, data.responses, objective.multipliers, objective.costs, *samples
        sums = [zlib.crc32(np.ascontiguousarray(array).data) for array in arrays]
        variables = tuple(_Described("Variable", each, _VARIABLE_KEYS) for each in data.variables)
        target = _Described("Outcome", data.outcome, schema.TARGET)
        whole = sums, variables, target, self._first_tree.signature()
        return hashlib.sha256(repr(whole).encode()).hexdigest()

    def write(self, calls: tuple[Call, ...]) -> bool:
        """Keep the edits up to the first that cannot be written, and say whether that is all."""
        written, size = [], 0
        for call in takewhile(lambda call: call.is_whole, calls):
            entry = [call.name, to_json(call.arguments)]
            if (size := size + len(json.dumps(entry))) > _LARGEST_FILE * 0.9:
                break
            written.append(entry)
        with contextlib.suppress(OSError, ValueError):
            if not written:
                self._path.unlink(missing_ok=True)
            else:
                self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                is_new = not self._path.exists()
                whole = {"version": VERSION, "digest": self._digest}
                write_atomically(self._path, json.dumps(whole | {"calls": written}), mode=0o600)
                if is_new:
                    self._forget_the_oldest()
        return len(written) == len(calls)

    def _newest_first(self, pattern: str) -> list[tuple[os.stat_result, Path]]:
        found = []
        with contextlib.suppress(OSError):
            for path in self._path.parent.glob(pattern):
                with contextlib.suppress(OSError):
                    found.append((path.stat(), path))
        return sorted(found, key=lambda each: -each[0].st_mtime_ns)

    def _forget_the_oldest(self) -> None:
        size = 0
        for number, (status, path) in enumerate(self._newest_first("edits-*-*.json")):
            size += status.st_size
            if number >= _MOST_FILES or size > _MOST_BYTES:
                path.unlink(missing_ok=True)

    def earlier(self) -> list[Earlier]:
        """What others did with the same data and options, newest first, without repeats."""
        found: dict[str, Earlier] = {}
        for status, path in self._newest_first(f"edits-{self._kind}-*.json"):
            with contextlib.suppress(*_UNREADABLE):
                if path != self._path and status.st_size <= _LARGEST_FILE:
                    kept = json.loads(path.read_bytes())
                    if kept["version"] == VERSION and kept["digest"] == self._digest:
                        calls = tuple(
                            Call(name, dict(from_json(given))) for name, given in kept["calls"]
                        )
                        found.setdefault(json.dumps(kept["calls"]), Earlier(status.st_mtime, calls))
        return list(found.values())
