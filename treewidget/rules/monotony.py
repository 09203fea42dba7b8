"""Whether a tree's predictions keep to the directions that `monotone` gives."""

from functools import cache, partial
from itertools import combinations, pairwise

import numpy as np

from ..digits import numbers_apart
from ..kernels.records import Floats, Ints
from ..model.model import Model
from .conditions import NEVER, Condition, Levels, Range, all_of
from .paths import path_condition

_MOST_PAIRS = 20_000  # Past so many, two leaves are taken to meet without looking.
_ROUNDING = 1e-12


def leaf_values(model: Model) -> Floats:
    return model.estimates[:, model.outcome.positive]


def _leaves_under(model: Model, at: int) -> Ints:
    leaves = model.structure.leaves
    return leaves[np.searchsorted(leaves, at) : np.searchsorted(leaves, model.structure.end(at))]


def ordered_children(model: Model, at: int, directions: dict[int, int]) -> tuple[int, list[int]]:
    """A split's variable, and if it is monotone the children whose values must rise in turn."""
    test, children = model.structure.split(at).test, model.structure.children(at)
    direction = directions.get(test.variable, 0)
    return test.variable, [children[branch] for branch in test.branches][
        ::direction
    ] if direction else []


def splits_on(model: Model, directions: dict[int, int]) -> list[int]:
    nodes, tests = model.structure.nodes, model.structure.arrays.tests
    splits = np.flatnonzero(~model.structure.is_leaf)
    found = splits[np.isin(tests["variable"][nodes["first_test"][splits]], list(directions))]
    return [int(at) for at in found]


class _Neighbours:
    """Two nodes meet if some row moves from one to the other by a change in one variable alone."""

    def __init__(self, model: Model) -> None:
        self._condition = cache(partial(path_condition, model, as_seen=False))
        self._pairs_left = _MOST_PAIRS

    def meet(self, first: int, second: int, variable: int) -> bool:
        def apart_from_it(condition: Condition) -> Condition:
            return tuple(
                p
                for p in condition
                if not (isinstance(p, Range | Levels) and p.variable == variable)
            )

        self._pairs_left -= 1
        if self._pairs_left < 0:
            return True
        return all_of(*(apart_from_it(self._condition(at)) for at in (first, second))) != NEVER


def breach(model: Model, directions: dict[int, int]) -> str | None:
    """How the tree breaks a constraint, if it does."""
    if not directions:
        return None
    nodes, tests, _, terms = model.structure.arrays
    indirect = tests["grouped"] | ~np.isin(
        np.arange(len(tests)), nodes["first_test"][nodes["n_tests"] > 0]
    )
    for variable in directions.keys() & {
        *tests["variable"][indirect].tolist(),
        *terms["variable"].tolist(),
    }:
        return f"{model.variables[variable].name!r} can be split only at cutoffs of its own"
    values, neighbours, ids = leaf_values(model), _Neighbours(model), model.structure.ids
    slack = _ROUNDING * abs(values).max()
    for at in splits_on(model, directions):
        variable, children = ordered_children(model, at, directions)
        for low, high in combinations(children, 2):
            lower, upper = _leaves_under(model, low), _leaves_under(model, high)
            for leaf in lower[values[lower] > values[upper].min() + slack]:
                for other in upper[values[upper] < values[leaf] - slack]:
                    if neighbours.meet(int(leaf), int(other), variable):
                        write = numbers_apart(values[[leaf, other]])
                        return (
                            f"along {model.variables[variable].name!r}, node {ids[leaf]} "
                            f"({write(values[leaf])}) must not be above node {ids[other]} "
                            f"({write(values[other])})"
                        )
    return None


def bounds(model: Model, at: int, directions: dict[int, int]) -> tuple[float, float]:
    """The values that whatever replaces a node must keep between."""
    low, high, values, neighbours = -np.inf, np.inf, leaf_values(model), _Neighbours(model)
    path = model.structure.path(at) if directions else []
    for parent, child in pairwise(path):
        variable, children = ordered_children(model, parent, directions)
        for sibling in children if child in children else ():
            is_lower = children.index(sibling) < children.index(child)
            leaves = _leaves_under(model, sibling) if sibling != child else np.zeros(0, np.int64)
            nearest_first = leaves[np.argsort(-values[leaves] if is_lower else values[leaves])]
            for leaf in nearest_first:
                if neighbours.meet(int(leaf), at, variable):
                    low, high = (
                        (max(low, values[leaf]), high)
                        if is_lower
                        else (low, min(high, values[leaf]))
                    )
                    break
    return float(low), float(high)
