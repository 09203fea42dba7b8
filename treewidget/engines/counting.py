"""A tree's exact figures, from the engine."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.lazy import Lazy
from ..evaluate.drift import Scored
from ..export.sql import DIVIDED, blended_estimates, leaf_of_row, look_up_leaves
from ..kernels.records import CASES, MEAN, MEDIAN, WEIGHT, Floats, Ints
from ..learn.options import Options
from ..model.model import Model
from ..model.scoring import require_columns
from ..model.totals import total_up
from ..parallel import Job
from ..rules.paths import path_condition
from .groups import Groups, grouped
from .population import Population
from .tables import LargeTable

_LEAF = "treewidget_leaf"


def rows_in(population: Population, model: Model, at: int) -> Lazy:
    """The usable rows that `apply` sends through a node."""
    rows = population.rows.where(population.is_usable)
    return rows.where(where_of(population, model, at)) if at else rows


def where_of(population: Population, model: Model, at: int) -> str:
    return population.sql(model.variables).write(path_condition(model, at, as_seen=False))


def _positions(model: Model, ids: pd.Series) -> Ints:
    return pd.Index(model.structure.ids).get_indexer(pd.Index(ids)).astype(np.int64)


def recount(
    populations: Sequence[Population], data: Dataset, model: Model, at: int, job: Job
) -> Model | None:
    """With exact totals from a node down, by one grouped query of each table.

    None if a split divides some row among its branches, which no such query can count.
    """
    structure, end = model.structure, model.structure.end(at)
    totals, found = np.zeros((2, *model.train.shape)), []
    for population in populations:
        leaf = leaf_of_row(model, population.sql(model.variables), at, mark_divided=True)
        keys = {"leaf": leaf, "test": population.is_test}
        found.append(grouped(population, rows_in(population, model, at), model, keys, job))
    groups = Groups.joined(found)
    if (groups.keys["leaf"] == DIVIDED).any():
        return None
    known, leaves = ~np.isnan(groups.responses), _positions(model, groups.keys["leaf"])
    labels = np.nan_to_num(groups.responses * bool(model.outcome.classes)).astype(np.int64)
    rows = replace(data, responses=groups.responses, labels=labels)
    for side in (0, 1):
        sample = groups.sample.where(known & (groups.keys["test"].to_numpy(np.int64) == side))
        totals[side] = total_up(structure, rows, sample, leaves[sample.rows], model.objective)
    before = np.array([model.train, model.test])
    if at and not np.allclose(totals[:, at, CASES], before[:, at, CASES], 0, 0.01):
        return recount(populations, data, model, 0, job)  # The table has changed.
    if model.objective.by_median:  # These stay the sample's.
        sampled, scale = (
            before[:, :, WEIGHT] > 0,
            totals[:, :, WEIGHT] / before[:, :, WEIGHT].clip(1e-300),
        )
        totals[:, :, MEDIAN] = np.where(sampled, before[:, :, MEDIAN], totals[:, :, MEAN])
        totals[:, :, -1] = np.where(sampled, before[:, :, -1] * scale * sampled, totals[:, :, -1])
    before[:, at:end] = totals[:, at:end]
    return replace(model, train=before[0].copy(), test=before[1].copy())


def absolute_errors(populations: Sequence[Population], model: Model, job: Job) -> Floats:
    """Their weighted means on train and test. They need the predictions, so a second query."""
    sums = np.zeros(2)
    for population in populations:
        sql = population.sql(model.variables)
        rows = rows_in(population, model, 0).select("*", f"{leaf_of_row(model, sql)} AS {_LEAF}")
        literals = list(map(sql.double, model.estimates[model.structure.leaves, 0].tolist()))
        predicted = look_up_leaves(model, sql, _LEAF, literals)
        error = f"ABS({population.number(model.outcome.name)} - {predicted})"
        figure = {"total": f"SUM({population.weight or 1} * {error})"}
        found = rows.grouped({"test": population.is_test}, figure).fetch(job)
        sums += np.bincount(found["test"].astype(int), found["total"], 2)
    return np.asarray(sums / [model.train[0, WEIGHT], model.test[0, WEIGHT] or np.nan])


def scored_groups(
    table: LargeTable, model: Model, options: Options, by: Hashable, job: Job
) -> Scored:
    """New data for `evaluate`, grouped by leaf, answer, target and period."""
    require_columns(model.compact.variables, table.columns)
    absent = [
        role for role in ("weights", "frequency") if getattr(options, role) not in table.columns
    ]
    population = Population(table, table.rows, options.changed(dict.fromkeys(absent)), "1 = 0")
    sql = population.sql(model.variables)
    keys = {"leaf": leaf_of_row(model, sql)} | (
        {} if by is None else {"period": population.exactly(by)}
    )
    blends = blended_estimates(model, sql) if model.structure.blends else []
    keys |= {f"estimate_{k}": each for k, each in enumerate(blends)}
    rows = table.rows.where(f"{population.weight} > 0") if population.weight else table.rows
    found, responses, cases, weights = grouped(population, rows, model, keys, job)
    leaves = _positions(model, found["leaf"])
    estimates = (
        found.filter(like="estimate_").to_numpy(np.float64) if blends else model.estimates[leaves]
    )
    return Scored(leaves, estimates, cases, weights, responses, found.get("period"))
