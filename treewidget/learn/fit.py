"""The automatic procedure: grow, cross-validate or test, and choose a subtree."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ..data.sampling import Sample
from ..kernels.records import TIE, Floats, Limits
from ..model.model import Model
from ..model.totals import total_up
from ..parallel import Job
from ..search.problem import Problem
from .growth import grow_tree
from .options import Options
from .pruning import Subtrees, held_out_losses, weakest_links

# Above so many entries, trees grow one at a time on all threads, so memory does not grow with them.
_ENTRIES_AT_ONCE = 25_000_000


@dataclass(frozen=True)
class Scores:
    """By member of the sequence: held-out cost and its standard error, relative to the root's."""

    costs: Floats
    errors: Floats

    @staticmethod
    def of(losses: Floats, n_cases: float, root: float) -> "Scores":
        sums, squares = losses
        errors = np.sqrt(np.maximum(squares - sums * sums / n_cases, 0.0))
        return Scores(sums / root, errors / root) if root > 0 else Scores(1 + sums * 0, errors * 0)

    @property
    def lowest(self) -> int:
        return self.choose(0.0)

    def choose(self, se_rule: float) -> int:
        best = int(np.argmin(self.costs))
        limit = (self.costs[best] + se_rule * self.errors[best]) * (1 + TIE)
        return int(np.argmax(self.costs <= limit))


@dataclass(frozen=True)
class Fit:
    maximal: Model
    subtrees: Subtrees
    cv: Scores | None
    test: Scores | None
    chosen: int | None  # None if nothing prunes the maximal tree.

    @property
    def judge(self) -> Scores | None:
        return self.cv or self.test

    @property
    def train_costs(self) -> Floats:
        risks = self.subtrees.risks
        return risks / risks[0] if risks[0] > 0 else np.ones(len(risks))

    def member(self, step: int | None) -> Model:
        return self.maximal if step is None else self.maximal.keeping(self.subtrees.steps <= step)


def fit(
    problem: Problem,
    options: Options,
    train: Sample,
    test: Sample,
    limits: Limits,
    job: Job,
    prune: bool = True,
) -> Fit:
    """Run the procedure on the training and test rows of one node, or of the whole table."""
    data = problem.data
    folds = _folds_within(problem, train) if prune else []
    job.begin(f"Growing {len(folds) + 1} trees" if folds else "Growing the tree", len(folds) + 1)
    n_entries = len(train) * len(problem.lists)
    side_by_side = bool(folds) and n_entries * min(job.n_threads, len(folds)) < _ENTRIES_AT_ONCE
    outer, inner = (job.sized(10 * n_entries), job.alone()) if side_by_side else (job.alone(), job)

    def grow_main() -> Fit:
        model = grow_tree(problem, train, problem.objective, limits, inner, final=True)
        subtrees, scores = weakest_links(model), None
        if len(test):
            leaves = model.structure.route(data.values, test.rows, inner)
            totals = total_up(model.structure, data, test, leaves, problem.objective)
            model = replace(model, test=totals)
            losses = held_out_losses(model, subtrees, data, test, leaves, problem.testing_objective)
            scores = Scores.of(losses, test.cases.sum(), losses[0, 0])
        return Fit(model, subtrees, None, scores, None)

    def grow_fold(whole: Sample, held: Sample) -> tuple[Floats, Floats]:
        objective = problem.objective
        if objective.adjusted:
            objective = objective.fitted_to(data.class_weights(data.train.without(whole)))
        model = grow_tree(problem, train.without(held), objective, limits, inner, final=False)
        subtrees = weakest_links(model)
        leaves = model.structure.route(data.values, held.rows, inner)
        losses = held_out_losses(model, subtrees, data, held, leaves, problem.objective)
        return subtrees.alphas / (1 - held.weights.sum() / train.weights.sum()), losses

    tasks: list[Callable[[], Any]] = [grow_main, *(partial(grow_fold, *fold) for fold in folds)]
    outcomes = outer.map(lambda task: task(), tasks)
    result: Fit = outcomes.pop(0)
    if folds:
        result = replace(result, cv=_pool_folds(result.subtrees, outcomes, train))
    if prune and result.judge and options.pruning != "none":
        result = replace(result, chosen=result.judge.choose(options.se_rule))
    return result


def _folds_within(problem: Problem, train: Sample) -> list[tuple[Sample, Sample]]:
    """Each fold's held-out part, whole and within these rows, if it leaves rows on both sides."""
    folds = problem.data.folds
    if len(train) == len(problem.data.train):
        return [(fold, fold) for fold in folds]
    inside = train.mask(problem.data.n_rows)
    parts = [(fold, fold.where(inside[fold.rows])) for fold in folds]
    return [(fold, held) for fold, held in parts if 0 < held.cases.sum() < train.cases.sum()]


def _pool_folds(subtrees: Subtrees, folds: list[tuple[Floats, Floats]], train: Sample) -> Scores:
    """Cut each fold's tree at the geometric means of neighbouring alphas."""
    roots = np.sqrt(subtrees.alphas)
    prices = np.append(np.inf, roots[:-1] * roots[1:]) * (1 + TIE)
    pooled = np.sum([losses[:, np.searchsorted(-alphas, -prices)] for alphas, losses in folds], 0)
    return Scores.of(pooled, train.cases.sum(), subtrees.risks[0])
