"""One thread's working memory. Kernels cannot allocate, and untouched pages cost nothing."""

from functools import cached_property

import numpy as np

from ..kernels import records
from ..kernels.growth import SPAN, Output
from ..kernels.lookahead import Grower, Trials
from ..kernels.records import Arrays, Bytes, Floats, Ints, Limits, Medians, Search, Target, Work
from ..kernels.search import enter_node
from ..kernels.surrogates import StandIns, new_stand_ins
from ..model.structure import join_records
from .problem import Problem

_NODES_PER_CALL = 8192


class Scratch:
    def __init__(self, problem: Problem, target: Target, limits: Limits, n_listed: int) -> None:
        self._problem, self._n_listed = problem, n_listed
        width = records.SUMS + max(target.n_classes, 1)
        self._n_levels = n_levels = int(problem.level_counts.max(initial=0)) + 2
        work = Work(
            totals=np.zeros((records.NEXT_AXIS + 1, width)),
            levels=np.empty((min(n_levels, n_listed + 1), width)),
            ranks=np.empty(n_levels, np.int64),
            order=np.empty(n_levels, np.int64),
            keys=np.empty(n_levels),
            # The last slots belong to no column: they hold a grouping while it is tried.
            groups=np.empty(int(problem.level_counts.sum()) + n_levels, np.uint8),
        )
        self.search = Search(target, limits, work)
        self.multiclass = True if target.n_classes > 2 else None
        self.medians = self._new_medians() if target.criterion == records.ABSOLUTE_ERROR else None

    def enter(self, plain_list: Ints) -> tuple[float, float]:
        """Get ready to search the node with these rows. Returns its centre and impurity."""
        return enter_node(plain_list, self.search.target, self.search.work.totals, self.medians)

    @property
    def node_totals(self) -> Floats:
        return np.asarray(self.search.work.totals[records.OF_NODE])

    def _new_medians(self) -> Medians:
        n = self._n_listed + 1
        return Medians(
            place_of_row=np.empty(self._problem.data.n_rows, np.int64),
            responses=np.empty(n),
            masses=np.empty(n),
            sums=np.empty((n, 2)),
            goodness=np.empty(n),
            entries=np.empty(n, np.int64),
            places=np.empty(n, np.int64),
            level_starts=np.empty(self._n_levels, np.int64),
            errors=np.empty((records.MAX_SUBSET_LEVELS + 1, 3)),
        )

    def new_grower(self, columns: records.Records, priors: Floats, cancelled: Bytes) -> Grower:
        return Grower(
            columns,
            priors,
            cancelled,
            marks=np.empty(self._problem.data.n_rows, np.uint8),
            spill=np.empty(self._n_listed + 1, np.int64),
            ends=np.empty(3, np.int64),
            weights=np.empty(records.UNDECIDED + 1),
        )

    @cached_property
    def stand_ins(self) -> StandIns | None:
        return new_stand_ins() if self.search.limits.missing == records.SURROGATE else None

    @cached_property
    def trials(self) -> Trials | None:
        if not (depth := self.search.limits.lookahead):
            return None
        lists = np.empty((depth, len(self._problem.lists) + 1, self._n_listed), np.int64)
        return Trials(lists, np.empty((depth, 3), np.int64))

    @cached_property
    def output(self) -> Output:
        n_nodes = min(_NODES_PER_CALL, 2 * self._n_listed)
        spare_steps = (records.MAX_SURROGATES + 1) * self._n_levels
        return Output(
            spans=np.empty(n_nodes, SPAN),
            nodes=np.zeros(n_nodes, records.NODE),
            tests=np.zeros(2 * n_nodes + records.MAX_SURROGATES, records.TEST),
            steps=np.empty(8 * n_nodes + spare_steps, records.STEP),
            counts=np.zeros(3, np.int64),
            spare_steps=spare_steps,
        )

    def collect(self) -> tuple[records.Records, Arrays]:
        """Empty the output. Returns the spans of the nodes, and the nodes."""
        spans, nodes, tests, steps, counts, _ = self.output
        n_nodes, n_tests, n_steps = counts.tolist()
        counts[:] = 0
        written = spans[:n_nodes], nodes[:n_nodes], tests[:n_tests], steps[:n_steps]
        spans, *copies = (join_records([part]) for part in written)
        return spans, Arrays(copies[0], copies[1], copies[2], np.empty(0, records.TERM))
