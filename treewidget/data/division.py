"""Dividing the rows into training rows, test rows and folds, so that the test is honest."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..kernels.records import Floats, Ints
from .dataset import DataOptions, Grouping, Safeguard
from .expecting import refuse_unread
from .grouping import given_grouping, identifiers_grouping, overlaps, with_copies, with_test_table
from .identifiers import Identifier
from .partitions import is_share, latest_rows, read_partitions
from .sampling import Sample

Partitions = tuple[Sample, Sample, tuple[Sample, ...]]


class Division(NamedTuple):
    partitions: Partitions
    grouping: Grouping | None
    safeguards: list[Safeguard]
    notices: list[str]


class Divider:
    """`n_whole` is the number of rows of the engine's table that these are from, if any."""

    def __init__(
        self,
        tables: list[pd.DataFrame],
        options: DataOptions,
        roles: Mapping[Hashable, str],
        identifiers: list[Identifier],
        everything: Sample,
        labels: Ints,
        n_whole: float | None,
    ) -> None:
        frame = tables[0]
        self._tables, self._options = tables, options
        self._everything, self._labels = everything, labels
        self._sampled_share = len(frame) / (n_whole or len(frame))
        self._notices: list[str] = []

        self._grouping = given_grouping(frame, options)
        if self._grouping is None and options.groups is None:
            self._grouping = identifiers_grouping(identifiers)

        # Taking a column out of a frame is not safe on threads, so that is done here.
        columns = {role: frame[name] for name, role in roles.items()}
        self._test: Any = columns.get("test", options.test)
        self._cv = columns.get("cv", options.cv)
        # An engine has chosen its test rows already, and they come here as a mask.
        is_chosen = n_whole is not None and isinstance(self._test, np.ndarray)
        self._is_drawn = options.time is None and (is_chosen or is_share(self._test))
        if options.time is not None and n_whole is None:
            refuse_unread(tables, options.time)
            if latest := latest_rows(columns["time"], self._test, everything):
                self._test = latest.mask
                self._notices.append(latest.notice)

    def partitions(self) -> Partitions:
        index, seed = self._tables[0].index, self._options.random_state
        groups = None if self._grouping is None else self._grouping.codes
        return read_partitions(
            index, self._test, self._cv, seed, self._everything, self._labels, groups
        )

    def finished(self, partitions: Partitions, encoded: Mapping[Hashable, Floats]) -> Division:
        """Divided again if the `encoded` predictors and target show copies."""
        n = len(self._tables[0])
        if self._options.groups is not False:
            own = {name: column[:n] for name, column in encoded.items()}
            found = with_copies(self._grouping, own, self._labels[:n], self._sampled_share)
            if found is not self._grouping:
                self._grouping = found
                partitions = self.partitions()

        grouping, (train, test, folds) = self._grouping, partitions
        if grouping is not None and self._tables[1:]:
            grouping = with_test_table(grouping, self._tables)
        has_effect = bool(folds) or self._is_drawn
        safeguards = [grouping.safeguard] if grouping and grouping.safeguard and has_effect else []
        notices = [*self._notices, *(each.notice for each in safeguards)]
        if len(test) and not self._is_drawn:
            notices += overlaps(grouping, list(encoded.values()), train, test)
        return Division(partitions, grouping, safeguards, notices)
