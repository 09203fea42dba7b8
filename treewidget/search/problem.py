"""Everything that the kernels need to search one dataset."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..data.dataset import Dataset
from ..data.sampling import Sample
from ..kernels import entries, records
from ..kernels.records import Bools, Ints, Limits, Records, Target
from ..model.objective import Objective
from ..parallel import Job
from .lists import rows_of, sort_into

MANY_LEVELS = 32


@dataclass(frozen=True, eq=False)
class Problem:
    data: Dataset
    lists: Ints  # The training rows, sorted by each variable.
    objective: Objective
    limits: Limits
    _targets: dict[tuple[bool, int], Target] = field(default_factory=dict, init=False)

    @cached_property
    def level_counts(self) -> Ints:
        """How many levels each nominal variable has in the training rows."""
        counts = np.zeros(len(self.lists), np.int64)
        for position, variable in enumerate(self.data.variables):
            if variable.nominal:
                listed = self.lists[position]
                n_present = np.searchsorted(listed, entries.MISSING_RANK << entries.RANK_SHIFT)
                counts[position] = (
                    (listed[n_present - 1] >> entries.RANK_SHIFT) + 1 if n_present else 0
                )
        return counts

    @cached_property
    def columns(self) -> Records:
        columns, counts = np.zeros(len(self.lists), records.COLUMN), self.level_counts
        columns["first_slot"] = np.cumsum(counts) - counts
        columns["nominal"] = [variable.nominal for variable in self.data.variables]
        columns["many_levels"] = counts > MANY_LEVELS
        columns["wants_surrogates"] = True
        return columns

    @cached_property
    def mass_per_weight(self) -> float:
        """A power of two that brings weights near 1, exactly, so that products stay in range."""
        return float(2.0 ** -np.round(np.log2(self.data.train.weights.mean())))

    @cached_property
    def _plain(self) -> bool:
        samples = self.data.train, self.data.test
        return all(np.all(each.weights == 1) and np.all(each.cases == 1) for each in samples)

    def training_target(self, criterion: int) -> Target:
        return self._kept_target(self.data.train, self.objective, criterion)

    def testing_target(self, criterion: int) -> Target:
        return self._kept_target(self.data.test, self.testing_objective, criterion)

    def _kept_target(self, sample: Sample, objective: Objective, criterion: int) -> Target:
        key = sample is self.data.train, criterion
        if key not in self._targets:
            self._targets[key] = self.target(sample, objective, criterion)
        return self._targets[key]

    @cached_property
    def testing_objective(self) -> Objective:
        return self.objective.fitted_to(self.data.class_weights(self.data.test))

    def target(self, sample: Sample, objective: Objective, criterion: int) -> Target:
        n_classes = objective.n_classes
        multipliers = objective.search_multipliers(criterion) if n_classes else np.ones(1)
        if self._plain and n_classes:
            table, key = np.ones(n_classes, records.CASE), (0, entries.CLASS_MASK)
            table["mass"], table["response"] = multipliers, np.arange(n_classes)
        else:
            table = np.zeros(self.data.n_rows, records.CASE)
            key, rows = (entries.ROW_SHIFT, entries.ROW_MASK), sample.rows
            masses = sample.weights * self.mass_per_weight * multipliers[self.data.labels[rows]]
            table["mass"][rows], table["response"] = masses, self.data.responses
            table["weight"][rows], table["cases"][rows] = sample.weights, sample.cases
        counted = not self._plain and bool(np.any(sample.cases != 1))
        costs = (objective.costs + objective.costs.T) / 2
        return Target(table, *key, counted, n_classes, criterion, costs)

    def plain_list(self, rows: Ints, criterion: int) -> Ints:
        """Entries of one rank for these rows. Absolute error needs them in order of response."""
        if criterion == records.ABSOLUTE_ERROR:
            rows = rows_of(
                sort_into(np.empty_like(rows), self.data.responses, rows, self.data.labels)
            )
        return (rows << entries.ROW_SHIFT) | self.data.labels[rows]

    def filter_into(self, result: Ints, variable: int, wanted: Bools) -> Ints:
        if len(result) == self.lists.shape[1]:
            result[:] = self.lists[variable]
        else:
            entries.keep_rows(self.lists[variable], wanted, result)
        return result

    def lists_of(self, sample: Sample, criterion: int, job: Job) -> Ints:
        """A private copy of every list for some of the training rows, and last their plain list."""
        lists = np.empty((len(self.lists) + 1, len(sample)), np.int64)
        wanted = sample.mask(self.data.n_rows)
        job.sized(self.lists.size).map(
            lambda variable: self.filter_into(lists[variable], variable, wanted),
            range(len(self.lists)),
        )
        lists[-1] = self.plain_list(sample.rows, criterion)
        return lists
