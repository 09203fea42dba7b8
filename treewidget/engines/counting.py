"""A tree's exact figures, from the engine."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.lazy import Lazy
from ..evaluate.drift import Scored
from ..export.blending import blended_estimates
from ..export.lazy_tables import checked, prepared
from ..export.sql import DIVIDED, leaf_of_row, look_up_leaves
from ..kernels.records import WEIGHT, Floats, Ints
from ..learn.options import Options
from ..model.model import Model
from ..model.totals import total_up
from ..parallel import Job
from ..rules.paths import path_condition
from .groups import Groups, grouped
from .large_tables import LargeTable
from .leaf_queries import LEAF, SHARE, with_leaves
from .population import Population


def rows_in(population: Population, model: Model, at: int) -> Lazy:
    """The usable rows that `apply` sends through a node."""
    rows = population.rows.where(population.is_usable)
    return rows.where(where_of(population, model, at)) if at else rows


def where_of(population: Population, model: Model, at: int) -> str:
    return population.sql(model.variables).write(path_condition(model, at, as_seen=False))


def _positions(model: Model, ids: pd.Series) -> Ints:
    return pd.Index(model.structure.ids).get_indexer(pd.Index(ids)).astype(np.int64)


def by_leaf(
    population: Population, rows: Lazy, model: Model, at: int, keys: dict[str, str], job: Job
) -> Groups:
    """A node's rows, grouped by leaf, by the target and by more keys."""
    kept = [*population.outcome_columns, *(f"{v} AS treewidget_{k}" for k, v in keys.items())]
    keys = {name: f"treewidget_{name}" for name in keys} | {"leaf": LEAF}
    keys |= {"share": SHARE} if model.structure.blends else {}
    parts = with_leaves(population, rows, model, at, kept, job)
    groups = Groups.joined([grouped(population, part, model, keys, job) for part in parts])
    shares = np.asarray(groups.keys.get("share", 1.0), np.float64)
    return groups._replace(cases=groups.cases * shares, weights=groups.weights * shares)


def recount(
    populations: Sequence[Population], data: Dataset, model: Model, at: int, job: Job
) -> Model | None:
    """With exact totals from a node down, by one grouped query of each table.

    None if a split divides some row among its branches, and the engine cannot count its parts.
    """
    structure, at = model.structure, 0 if model.structure.blends else at
    end = structure.end(at)
    groups = Groups.joined(
        [
            by_leaf(p, rows_in(p, model, at), model, at, {"test": p.is_test}, job)
            for p in populations
        ]
    )
    if (groups.keys["leaf"] == DIVIDED).any():
        return None
    before = np.array([model.train, model.test])
    totals = model.objective.completed(_totals_of(groups, data, model), before)
    if at and not np.allclose(totals[:, at], before[:, at], 1e-7, 1e-7):
        return recount(populations, data, model, 0, job)  # The table has changed.
    before[:, at:end] = totals[:, at:end]
    return replace(model, train=before[0].copy(), test=before[1].copy())


def whole_row_totals(
    populations: Sequence[Population], data: Dataset, model: Model, job: Job
) -> tuple[Floats, Floats]:
    """On train and test, with each row in the one leaf that `apply` gives it."""
    parts = []
    for population in populations:
        rows = rows_in(population, model, 0)
        rows, sql = prepared(model.variables, model.structure.used_variables(), rows)
        keys = {"leaf": leaf_of_row(model, sql), "test": population.is_test}
        parts.append(grouped(population, rows, model, keys, job))
    train, test = _totals_of(Groups.joined(parts), data, model)
    return train, test


def _totals_of(groups: Groups, data: Dataset, model: Model) -> Floats:
    """On train, and on test."""
    known, leaves = ~np.isnan(groups.responses), _positions(model, groups.keys["leaf"])
    labels = model.outcome.positions(groups.responses)
    rows = replace(data, responses=groups.responses, labels=labels)
    totals = np.zeros((2, *model.train.shape))
    for side in (0, 1):
        sample = groups.sample.where(known & (groups.keys["test"].to_numpy(np.int64) == side))
        totals[side] = total_up(model.structure, rows, sample, leaves[sample.rows], model.objective)
    return totals


def absolute_errors(populations: Sequence[Population], model: Model, job: Job) -> Floats:
    """Their weighted means on train and test. They need the predictions, so a second query."""
    sums, literals = np.zeros(2), model.estimates[model.structure.leaves, 0].tolist()
    for population in populations:
        sql, rows = population.sql(model.variables), rows_in(population, model, 0)
        predicted = look_up_leaves(model, sql, LEAF, list(map(sql.double, literals)))
        error = f"ABS({population.number(model.outcome.name)} - {predicted})"
        figure = {"total": f"SUM({population.weight or 1} * {error})"}
        kept = [*population.outcome_columns, f"{population.is_test} AS treewidget_test"]
        for part in with_leaves(population, rows, model, 0, kept, job):
            found = part.grouped({"test": "treewidget_test"}, figure).fetch(job)
            sums += np.bincount(found["test"].astype(int), found["total"], 2)
    return np.asarray(sums / [model.train[0, WEIGHT], model.test[0, WEIGHT] or np.nan])


def scored_groups(
    table: LargeTable, model: Model, options: Options, by: Hashable, job: Job
) -> Scored:
    """New data for `evaluate`, grouped by leaf, answer, target and period."""
    model, unseen = checked(model, table.rows, job)
    absent = [
        role for role in ("weights", "frequency") if getattr(options, role) not in table.columns
    ]
    population = Population(table, table.rows, options.changed(dict.fromkeys(absent)), "1 = 0")
    keys = {} if by is None else {"period": population.exactly(by)}
    rows = table.rows.where(f"{population.weight} > 0") if population.weight else table.rows
    if blends := model.structure.blends:  # Then a leaf does not say what a row's answer is.
        rows, sql = prepared(model.variables, model.structure.used_variables(), rows)
        keys |= {f"estimate_{k}": each for k, each in enumerate(blended_estimates(model, sql))}
        groups = grouped(population, rows, model, keys | {"leaf": leaf_of_row(model, sql)}, job)
    else:
        groups = by_leaf(population, rows, model, 0, keys, job)
    found, leaves = groups.keys, _positions(model, groups.keys["leaf"])
    estimates = (
        found.filter(like="estimate_").to_numpy(float) if blends else model.estimates[leaves]
    )
    figures = groups.cases, groups.weights, groups.responses
    return Scored(leaves, estimates, *figures, found.get("period"), unseen)
