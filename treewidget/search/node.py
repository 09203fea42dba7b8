"""The search of one node: every variable's best split."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..data.sampling import Sample
from ..kernels import growth, records
from ..kernels.records import NONE, TIE, ZERO, Arrays, Bools, Ints, Target
from ..kernels.search import search_variable
from ..model.splits import Test
from ..model.structure import concatenate, set_offsets
from ..parallel import Job
from .problem import Problem
from .rounding import place_cutoffs
from .scratch import Scratch


@dataclass(frozen=True)
class Candidate:
    variable: int
    goodness: float = 0.0
    test: Test | None = None  # None if the variable cannot split the node.
    missing: int = NONE
    approximate: bool = False  # Its grouping comes from a heuristic.


@dataclass(frozen=True, eq=False)
class NodeSearch:
    problem: Problem
    train: Sample
    test: Sample
    criterion: int
    _ranked: list[Candidate] = field(default_factory=list, init=False)

    @property
    def target(self) -> Target:
        return self.problem.training_target(self.criterion)

    @cached_property
    def wanted(self) -> Bools:
        return self.train.mask(self.problem.data.n_rows)

    @cached_property
    def plain_list(self) -> Ints:
        return self.problem.plain_list(self.train.rows, self.criterion)

    def new_scratch(self, policy: int | None = None) -> Scratch:
        limits = self.problem.limits
        limits = limits if policy is None else limits._replace(missing=policy)
        return Scratch(self.problem, self.target, limits, len(self.train))

    def sorted_list(self, variable: int, room: Ints | None = None) -> Ints:
        """Only to be read: at the root it is the problem's own."""
        if len(self.train) == self.problem.lists.shape[1]:
            return np.asarray(self.problem.lists[variable])
        room = np.empty(len(self.train), np.int64) if room is None else room
        return self.problem.filter_into(room, variable, self.wanted)

    def read_tests(self, parts: Sequence[Arrays]) -> list[Test]:
        """Views of the tests that kernels wrote."""
        arrays = concatenate(parts)
        set_offsets(arrays)
        place_cutoffs(arrays.tests, arrays.steps, self.problem.data.variables, readable=True)
        return [Test.read(record, arrays.steps, arrays.terms) for record in arrays.tests]

    def ranking(self, job: Job) -> list[Candidate]:
        """Every variable's best split, best first. Ties go to the earlier column."""
        if not self._ranked:
            self._ranked[:] = self._rank(job)
        return self._ranked

    def _rank(self, job: Job) -> list[Candidate]:
        variables = range(len(self.problem.lists))
        job = job.sized(self.problem.lists.size)
        shares = [variables[first :: job.n_threads] for first in range(job.n_threads)]
        _ = self.target, self.plain_list, self.wanted  # Made once, before the threads need them.
        found = [each for part in job.map(self.candidates, shares) for each in part]
        found.sort(key=lambda candidate: -candidate.goodness)
        tiers, leader = {}, np.inf
        for candidate in found:
            if candidate.goodness * (1 + TIE) < leader:
                leader = candidate.goodness
            tiers[candidate.variable] = (-leader, candidate.test is None, candidate.variable)
        return sorted(found, key=lambda candidate: tiers[candidate.variable])

    def candidates(self, variables: Sequence[int], policy: int | None = None) -> list[Candidate]:
        if not len(self.train) or not variables:
            return [Candidate(variable) for variable in variables]
        scratch, room = self.new_scratch(policy), np.empty(len(self.train), np.int64)
        centre, impurity = scratch.enter(self.plain_list)
        columns, values = self.problem.columns, self.problem.data.values
        extras = scratch.search, scratch.multiclass, scratch.medians
        results, written = {}, [scratch.collect()[1]]
        for variable in variables:
            listed, column = self.sorted_list(variable, room), columns[variable]
            for floor in (ZERO * impurity, -1.0):  # A split that gains nothing is still a split.
                score, position, missing = search_variable(
                    listed, column, centre, floor, NONE, *extras
                )
                if position != NONE:
                    groups = scratch.search.work.groups
                    growth.write_test(
                        listed, variable, position, columns, values, groups, scratch.output
                    )
                    written.append(scratch.collect()[1])
                    results[variable] = score if floor >= 0 and impurity > 0 else 0.0, missing
                    break
        inexact = scratch.multiclass is not None or scratch.medians is not None
        found = {}
        for test in self.read_tests(written):
            score, missing = results[test.variable]
            guessed = inexact and test.grouped and len(test.values) > records.MAX_SUBSET_LEVELS
            found[test.variable] = Candidate(test.variable, score, test, missing, guessed)
        return [found.get(variable, Candidate(variable)) for variable in variables]
