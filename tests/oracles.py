"""Slow, plain statements of docs/methods.md, which share no code with the engine."""

import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass
class Judge:
    """Scores divisions of rows, which are boolean masks."""

    y: np.ndarray
    mass: np.ndarray
    cases: np.ndarray
    criterion: str
    costs: np.ndarray | None = None

    def shares(self, rows):
        sums = np.array([self.mass[rows & (self.y == k)].sum() for k in np.unique(self.y)])
        return sums / sums.sum()

    def impurity(self, rows):
        y, mass = self.y[rows], self.mass[rows]
        if self.criterion == "squared_error":
            return np.average((y - np.average(y, weights=mass)) ** 2, weights=mass)
        if self.criterion == "absolute_error":
            return min(np.average(abs(y - centre), weights=mass) for centre in set(y))
        p = self.shares(rows)
        if self.criterion == "entropy":
            return -sum(share * np.log2(share) for share in p if share > 0)
        return p @ self.costs @ p if self.criterion == "symmetric_gini" else 1 - p @ p

    def goodness(self, *parts):
        whole = np.any(parts, axis=0)
        sizes = [self.mass[part].sum() / self.mass[whole].sum() for part in parts]
        if self.criterion != "twoing":
            return self.impurity(whole) - sum(
                s * self.impurity(p) for s, p in zip(sizes, parts, strict=True)
            )
        if len(parts) == 3:  # The gaps leave first.
            rest = parts[0] | parts[1]
            return self.goodness(rest, parts[2]) + (1 - sizes[2]) * self.goodness(*parts[:2])
        return (
            sizes[0] * sizes[1] / 4 * abs(self.shares(parts[0]) - self.shares(parts[1])).sum() ** 2
        )


def lefts(column, rows):
    """Every way to divide the values that the rows have."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.cat.codes.where(column.notna())
    values = sorted(column[rows].dropna().unique())
    if column.dtype.kind in "if":
        return [(column < value).to_numpy() & rows for value in values[1:]]
    subsets = (c for size in range(1, len(values)) for c in itertools.combinations(values, size))
    return [column.isin(subset).to_numpy() & rows for subset in subsets]


def best_goodness(judge, column, rows, min_leaf, missing):
    gaps = column.isna().to_numpy() & rows
    present = rows & ~gaps
    if missing == "branch" and judge.cases[gaps].sum() < min_leaf:
        missing = "side"
    divisions = [] if missing == "surrogate" else [(present, gaps)]
    for left in lefts(column, rows):
        right = present & ~left
        if missing == "side":
            divisions += [(left | gaps, right), (left, right | gaps)]
        else:
            divisions.append((left, right, gaps) if missing == "branch" else (left, right))
    allowed = [d for d in divisions if all(judge.cases[part].sum() >= min_leaf for part in d)]
    share = judge.mass[present].sum() / judge.mass[rows].sum() if missing == "surrogate" else 1
    return share * max((judge.goodness(*division) for division in allowed), default=0.0)


def rows_by_node(explorer, frame):
    """A mask for every node, from `apply` and the parents alone."""
    nodes, leaves = explorer.nodes(), explorer.tree.apply(frame)
    rows = {node: leaves == node for node in nodes["node"]}
    for node, parent in nodes[["node", "parent"]].to_numpy()[:0:-1]:
        rows[parent] = rows[parent] | rows[node]
    return rows


def weakest_link_sequence(children, risks):
    """(leaves, risk, alpha) from the root alone up, by collapsing one weakest link at a time."""
    children = dict(children)

    def leaves(node):
        below = children.get(node)
        return [leaf for child in below for leaf in leaves(child)] if below else [node]

    def splits(node):
        below = children.get(node)
        return [node, *(each for child in below for each in splits(child))] if below else []

    def price(node):
        return (risks[node] - sum(risks[leaf] for leaf in leaves(node))) / (len(leaves(node)) - 1)

    sequence, alpha = [], 0.0
    while True:
        while weak := [node for node in splits(0) if price(node) <= alpha + 1e-10 * risks[0]]:
            del children[weak[0]]
        sequence.append((len(leaves(0)), sum(risks[leaf] for leaf in leaves(0)), alpha))
        if not splits(0):
            return sequence[::-1]
        alpha = min(map(price, splits(0)))
