"""Growing one maximal tree, with its nodes shared out among threads."""

import threading

import numpy as np

from ..data.sampling import Sample
from ..kernels import growth
from ..kernels.records import Arrays, Floats, Ints, Limits, Records
from ..model.model import Model
from ..model.objective import Objective
from ..model.structure import Structure, concatenate, gather, join_records, set_offsets
from ..model.totals import total_up
from ..parallel import Job
from ..search.lists import rows_of
from ..search.problem import Problem
from ..search.rounding import place_cutoffs
from ..search.scratch import Scratch

# One call divides about so many entries: some milliseconds' work.
_ENTRIES_PER_CALL = 4_000_000
_STACK_ROOM = 256


def grow_tree(
    problem: Problem, sample: Sample, objective: Objective, limits: Limits, job: Job, final: bool
) -> Model:
    """A tree that is not `final` is one of cross-validation's, which nobody reads."""
    data, criterion = problem.data, objective.criterion
    lists = problem.lists_of(sample, criterion, job)
    if objective is problem.objective and final:
        target = problem.training_target(criterion)
    else:
        target = problem.target(sample, objective, criterion)
    columns = problem.columns.copy()
    if not final:  # A held-out row can need a surrogate only for a gap or an unseen level.
        columns["wants_surrogates"] = [each.has_missing or each.nominal for each in data.variables]
    priors = objective.multipliers / objective.search_multipliers(criterion)
    budget = max(_ENTRIES_PER_CALL // len(lists) // 64**limits.lookahead, 1)
    local, finished = threading.local(), []

    def grow_some(stack: Records) -> list[Records]:
        if not hasattr(local, "scratch"):
            local.scratch = Scratch(problem, target, limits, len(sample))
            local.grower = local.scratch.new_grower(columns, priors, job.stop)
        scratch = local.scratch
        pending = join_records([stack, np.empty(_STACK_ROOM, growth.SPAN)])
        n_pending = growth.grow(
            *(lists, data.values, pending, len(stack), budget, scratch.output, local.grower),
            *(
                scratch.search,
                scratch.multiclass,
                scratch.medians,
                scratch.stand_ins,
                scratch.trials,
            ),
        )
        finished.append(scratch.collect())
        left = pending[:n_pending]
        job.advance((_effort(stack) - _effort(left)) / _effort(root))
        if job.n_threads == 1 or n_pending < 2:
            return [left] if n_pending else []
        largest = int(np.argmax(left["stop"] - left["start"]))
        return [left[largest : largest + 1], np.delete(left, largest)]

    job, root = job.sized(lists.size), np.array([(0, len(sample), 0, 1.0)], growth.SPAN)
    job.drain(grow_some, [root])
    rows = rows_of(lists[-1])
    lists = lists[:0].copy()  # Free the memory before the tree is assembled.
    structure, sizes = _assemble(finished, problem, final)
    leaf_of_row = np.empty(data.n_rows, np.int64)
    leaf_of_row[rows] = np.repeat(structure.leaves, sizes[structure.leaves])
    train = total_up(structure, data, sample, leaf_of_row[sample.rows], objective)
    return Model(data.variables, data.outcome, objective, structure, train, np.zeros_like(train))


def _effort(spans: Records) -> float:
    sizes: Floats = spans["stop"] - spans["start"] + 1.0
    return float((sizes * np.log(sizes)).sum())


def _assemble(
    finished: list[tuple[Records, Arrays]], problem: Problem, readable: bool
) -> tuple[Structure, Ints]:
    """The finished nodes as one tree, and the number of rows in each."""
    spans = join_records([spans for spans, _ in finished])
    arrays = concatenate([arrays for _, arrays in finished])
    set_offsets(arrays)
    place_cutoffs(arrays.tests, arrays.steps, problem.data.variables, readable)
    order = np.argsort(spans["start"] << 32 | spans["depth"], kind="stable")
    nodes = arrays.nodes.take(order)
    nodes["id"], nodes["share"] = np.arange(len(nodes)), spans["share"][order]
    nodes["criterion"], nodes["origin"] = problem.objective.criterion, nodes["id"]
    return Structure(gather(arrays, nodes)), (spans["stop"] - spans["start"])[order]
