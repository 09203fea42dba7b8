"""The shape and the splits of a tree, as flat read-only arrays.

Nodes are in preorder, so a subtree is a run of positions. A position is not an id: positions shift
with every edit, and ids never do.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import routing
from ..kernels.records import NODE, NONE, STEP, TERM, TEST, Arrays, Bools, Floats, Ints, Records
from ..parallel import Job
from .splits import Split, Test

_BATCH = 256
_CHUNK = 1 << 16
_COMPARED = (
    ["id", "share", "n_branches", "missing", "n_tests"],
    ["variable", "grouped", "n_steps", "n_terms"],
    ["value", "branch"],
    ["coefficient", "variable"],
)


class Structure:
    def __init__(self, arrays: Arrays) -> None:
        """Takes over the arrays, and fills in their derived fields."""
        set_offsets(arrays)
        routing.link_nodes(arrays.nodes)
        for array in arrays:
            array.flags.writeable = False
        self.arrays, self.nodes = arrays, arrays.nodes

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, tuple(self.arrays)

    @staticmethod
    def stump(split: Split | None = None) -> "Structure":
        """A leaf, or one split with a leaf on each branch."""
        nodes = np.zeros(1 + (split.n_branches if split else 0), NODE)
        nodes["id"], nodes["missing"], nodes["origin"] = np.arange(len(nodes)), NONE, NONE
        nodes["share"] = [1.0, *(split.shares if split else ())]
        tests = split.tests if split else ()
        if split:
            for field in ("n_branches", "missing", "criterion", "gain", "by_hand"):
                nodes[field][0] = getattr(split, field)
            nodes["n_tests"][0] = len(tests)
        records = [
            (t.agreement, t.credit, t.variable, len(t.values), len(t.terms), t.grouped, 0, 0)
            for t in tests
        ]
        steps = [step for test in tests for step in zip(test.values, test.branches, strict=True)]
        terms = [term for test in tests for term in test.terms]
        return Structure(
            Arrays(nodes, np.array(records, TEST), np.array(steps, STEP), np.array(terms, TERM))
        )

    def __len__(self) -> int:
        return len(self.nodes)

    def same_as(self, other: "Structure") -> bool:
        return all(
            np.array_equal(mine[field], theirs[field])
            for mine, theirs, fields in zip(self.arrays, other.arrays, _COMPARED, strict=True)
            for field in fields
        )

    @cached_property
    def ids(self) -> Ints:
        return self.nodes["id"].copy()

    @cached_property
    def parents(self) -> Ints:
        return self.nodes["parent"].astype(np.int64)

    @cached_property
    def is_leaf(self) -> Bools:
        return np.asarray(self.nodes["n_branches"] == 0)

    @cached_property
    def leaves(self) -> Ints:
        return np.flatnonzero(self.is_leaf)

    @cached_property
    def blends(self) -> bool:
        """Whether some split sends a row down more than one branch."""
        return bool(np.any(self.nodes["share"] % 1))

    def end(self, at: int) -> int:
        return int(self.nodes["end"][at])

    def children(self, at: int) -> list[int]:
        found, child, ends = [], at + 1, self.nodes["end"]
        while child < ends[at]:
            found.append(child)
            child = int(ends[child])
        return found

    def path(self, at: int) -> list[int]:
        """The positions from the root down to this one."""
        found = [at]
        while found[-1]:
            found.append(int(self.parents[found[-1]]))
        return found[::-1]

    def split(self, at: int) -> Split:
        nodes, tests, steps, terms = self.arrays
        node = nodes[at]
        first = node["first_test"]
        return Split(
            tuple(Test.read(test, steps, terms) for test in tests[first : first + node["n_tests"]]),
            tuple(nodes["share"][self.children(at)].tolist()),
            *(node[field].item() for field in ("missing", "criterion", "gain", "by_hand")),
        )

    def used_variables(self) -> Ints:
        used = np.union1d(self.arrays.tests["variable"], self.arrays.terms["variable"])
        return np.asarray(used[used != NONE], np.int64)

    # --- Edits.

    def keeping(self, splits: Bools) -> tuple["Structure", Ints]:
        """The tree of only these splits, which include their ancestors, and its old positions."""
        kept = np.flatnonzero(splits[self.parents] | (self.parents == NONE))
        nodes = self.nodes.take(kept)
        cut = ~splits[kept]
        for field in ("n_branches", "n_tests", "gain", "by_hand"):
            nodes[field][cut] = 0
        nodes["missing"][cut] = NONE
        return Structure(gather(self.arrays, nodes)), kept

    def grafted(self, at: int, branch: "Structure") -> "Structure":
        """Replace the subtree at a position. Its root keeps its id, and the rest get new ones."""
        new = join_records([branch.nodes])
        new["id"] = self.ids.max() + np.arange(len(new))
        new["origin"] = NONE
        for field in ("id", "share", "origin"):
            new[field][0] = self.nodes[field][at]
        parts = [
            gather(self.arrays, self.nodes[:at]),
            branch.arrays._replace(nodes=new),
            gather(self.arrays, self.nodes[self.end(at) :]),
        ]
        return Structure(concatenate(parts))

    def numbered(self, ids: Ints) -> "Structure":
        nodes = join_records([self.nodes])
        nodes["id"] = ids
        return Structure(gather(self.arrays, nodes))

    # --- Routing.

    def with_variables(self, used: Ints) -> "Structure":
        """The same tree over a matrix that has only these variables, in this rising order."""
        arrays = gather(self.arrays, join_records([self.nodes]))
        for records in (arrays.tests, arrays.terms):
            named = records["variable"] != NONE
            records["variable"][named] = np.searchsorted(used, records["variable"][named])
        return Structure(arrays)

    @cached_property
    def _hops(self) -> Records:
        nodes, tests, steps, _ = self.arrays
        hops = np.zeros(len(nodes), routing.HOP)
        hops["variable"] = np.where(self.is_leaf, routing.STOP, routing.NO_SHORTCUT)
        at = np.flatnonzero(~self.is_leaf)
        test = tests.take(nodes["first_test"][at])
        upper = test["first_step"] + test["n_steps"] - 1
        plain = (test["n_steps"] == 2) & (test["variable"] != NONE) & ~test["grouped"]
        plain &= (steps["branch"][upper] == 1) & (steps["branch"][upper - 1] == 0)
        at = at[plain]
        hops["variable"][at] = test["variable"][plain]
        hops["cutoff"][at] = steps["value"][upper[plain]]
        hops["second_child"][at] = nodes["end"][at + 1]
        return hops

    def route(self, values: Floats, rows: Ints, job: Job | None = None) -> Ints:
        """The position of each row's leaf."""
        return self._route(self._hops, values, rows, job)

    def reaches(self, at: int, values: Floats, rows: Ints, job: Job | None = None) -> Bools:
        """Which rows pass through a node. Rows are followed only along the way to it."""
        hops, above = np.full(len(self), routing.STOP, routing.HOP), self.path(at)[:-1]
        hops[above] = self._hops[above]
        return np.asarray(self._route(hops, values, rows, job) == at)

    def _route(self, hops: Records, values: Floats, rows: Ints, job: Job | None) -> Ints:
        reached = np.zeros(len(rows), np.int64)

        def route_chunk(chunk: slice) -> None:
            moving = np.empty(_BATCH, np.int64)
            routing.route(self.arrays, hops, values, rows[chunk], moving, reached[chunk])

        if hops["variable"][0] != routing.STOP:
            (job or Job(1)).sized(len(rows)).map(route_chunk, chunks(len(rows)))
        return reached

    def spread(self, values: Floats, rows: Ints) -> tuple[Ints, Ints, Floats]:
        """Every leaf that each row reaches: the row's place in `rows`, the leaf and its share."""
        size, arriving = 2 * len(rows), np.empty(len(self))
        while True:
            parts = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size)
            n_parts = routing.spread(self.arrays, values, rows, arriving, *parts)
            if n_parts <= size:
                return parts[0][:n_parts], parts[1][:n_parts], parts[2][:n_parts]
            size = n_parts


def chunks(n_rows: int) -> Iterator[slice]:
    return (slice(start, min(start + _CHUNK, n_rows)) for start in range(0, n_rows, _CHUNK))


def set_offsets(arrays: Arrays) -> None:
    for records, name in ((arrays.nodes, "test"), (arrays.tests, "step"), (arrays.tests, "term")):
        counts = records[f"n_{name}s"]
        records[f"first_{name}"] = np.cumsum(counts) - counts


def gather(arrays: Arrays, nodes: Records) -> Arrays:
    """Some of the nodes, in any order, with copies of just the tests, steps and terms they own."""
    tests = arrays.tests.take(_runs(nodes["first_test"], nodes["n_tests"]))
    steps = arrays.steps.take(_runs(tests["first_step"], tests["n_steps"]))
    terms = arrays.terms.take(_runs(tests["first_term"], tests["n_terms"]))
    return Arrays(nodes, tests, steps, terms)


def concatenate(parts: Sequence[Arrays]) -> Arrays:
    return Arrays(*(join_records(arrays) for arrays in zip(*parts, strict=True)))


def join_records(parts: Sequence[Records]) -> Records:
    """A new array of them all, copied as bytes: NumPy copies records far slower, by field."""
    return np.concatenate([part.view(np.uint8) for part in parts]).view(parts[0].dtype)


def _runs(starts: NDArray[Any], counts: NDArray[Any]) -> Ints:
    ends = np.cumsum(counts)
    runs = np.repeat(starts - (ends - counts), counts)
    return np.asarray(runs + np.arange(len(runs)), np.int64)


def _unpickle(*arrays: Records) -> Structure:
    return Structure(Arrays(*(array.copy() for array in arrays)))
