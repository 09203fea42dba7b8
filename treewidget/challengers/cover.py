"""The training rows as rule learners see them: sets of rows as bits, and their weight by class."""

import math
from typing import Any

import numpy as np

from ..kernels.records import Bools, Floats
from ..kernels.rule_sets.covering import weigh_sets
from ..rules.conditions import Condition, Levels, Range
from ..rules.masks import meets
from ..search.problem import Problem

Bits = Any  # Arrays of uint64, with the rows along the last axis.


class Cover:
    def __init__(self, problem: Problem) -> None:
        data, objective = problem.data, problem.objective
        self.problem, self.variables, self.n_classes = problem, data.variables, objective.n_classes
        whole = len(data.train) == data.n_rows
        self.values = data.values if whole else data.values[:, data.train.rows].copy(order="C")
        self.labels = data.labels[data.train.rows]
        self.weights = objective.evidence_weights(data.train, data.labels)
        self.class_weights = np.bincount(self.labels, self.weights, self.n_classes)
        self._bits: dict[Condition, Bits] = {}

    def mask(self, condition: Condition) -> Bools:
        found = np.unpackbits(self.bits(condition).view(np.uint8), bitorder="little")
        return found[: len(self.labels)].view(np.bool_)

    def bits(self, condition: Condition) -> Bits:
        if len(condition) > 1:
            return np.bitwise_and.reduce([self.bits((part,)) for part in condition])
        if condition not in self._bits:
            packed = np.packbits(meets(condition, self.variables, self.values), bitorder="little")
            self._bits[condition] = np.pad(packed, (0, -len(packed) % 8)).view("<u8")
        return self._bits[condition]

    def weigh(self, sets: Bits) -> Floats:
        totals = np.zeros((len(sets), self.n_classes))
        weigh_sets(sets, self.labels, self.weights, totals)
        return totals

    def band(self, variable: int, low: float, high: float | None, missing: bool) -> Range | Levels:
        """A stretch of an ordered variable. Special codes go with the missing values."""
        described = self.variables[variable]
        if described.has_levels:
            top = len(described.levels) if high is None else math.ceil(high)
            return Levels(variable, frozenset(range(math.ceil(max(low, 0)), top)), missing)
        codes = frozenset(described.special if missing else ())
        return Range(variable, low, high, missing and described.has_missing, codes)
