"""A node's goodness list over all of its rows, from the engine's totals by level or by fine bin."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..data.variables import Variable
from ..export.dialects import Sql
from ..export.sql import search_between
from ..kernels.records import ABSOLUTE_ERROR, CART, Floats
from ..learn.problems import problem_like
from ..model.model import Model
from ..parallel import Job
from ..search.node import Candidate, NodeSearch
from ..search.rounding import cutoffs_between
from .counting import rows_in
from .groups import grouped
from .population import Population

N_BINS = 1024


def ranking_of_all_rows(
    population: Population, model: Model, at: int, sampled: NodeSearch, job: Job
) -> list[Candidate]:
    """One query for each variable. Where sums cannot settle it, the sample's answer stays."""
    ranking = sampled.ranking(job)
    if sampled.recipe.method != CART or sampled.recipe.criterion == ABSOLUTE_ERROR:
        return [replace(each, approximate=True) for each in ranking]
    job.begin("Totalling each variable in the engine", len(ranking))
    found = [_best_split(population, model, at, sampled, each, job) for each in ranking]
    return sorted(found, key=lambda each: (-each.goodness, each.test is None, each.variable))


def _best_split(
    population: Population, model: Model, at: int, sampled: NodeSearch, guess: Candidate, job: Job
) -> Candidate:
    position, problem = guess.variable, sampled.problem
    variable, sql = problem.data.variables[position], population.sql(model.variables)
    if variable.has_levels:
        key = column = population.exactly(variable.name)
    else:
        edges = _edges(variable, problem.data.values[position][sampled.train.rows], guess)
        key, column = _bin_of(sql, variable, edges), sql.name(variable)
    rows = rows_in(population, model, at).where(f"NOT ({population.is_test})")
    ends = {"low": f"MIN({column})", "high": f"MAX({column})"}
    groups = grouped(population, rows, model, {"bin": key}, job, ends)
    job.advance(1)
    if not len(groups.cases):
        return Candidate(position)
    plain, bins = replace(variable, from_text=False), groups.keys["bin"].astype(str).to_numpy()
    low, high = (_by_bin(plain.encode(groups.keys[end]), bins, end) for end in ("low", "high"))
    binned = problem_like(problem, [position], low[None], groups.responses, groups.sample, job=job)
    best = NodeSearch(binned, binned.data.train, binned.data.test, sampled.recipe).ranking(job)[0]
    if best.test is None:
        return Candidate(position)
    values = best.test.values
    if (
        best.test.cutoffs and not variable.has_levels
    ):  # From between two bins to between their rows.
        amounts = ~np.isin(low, variable.special)
        below, above = (
            high[amounts & (low < values[1])].max(),
            low[amounts & (low >= values[1])].min(),
        )
        values = (
            -np.inf,
            float(cutoffs_between(variable, np.array([below]), np.array([above]))[0]),
        )
    return replace(
        best, variable=position, test=replace(best.test, variable=position, values=values)
    )


def _by_bin(values: Floats, bins: np.ndarray, end: str) -> Floats:
    """A bin comes in one group for each class, and all must have the same ends."""
    return pd.Series(values).groupby(bins).transform("min" if end == "low" else "max").to_numpy()


def _edges(variable: Variable, values: Floats, guess: Candidate) -> Floats:
    """Quantiles of the sample, which the sample's own cutoff and the special codes join."""
    values = np.sort(values[np.isfinite(values)])
    distinct = np.unique(values)
    if len(distinct) > N_BINS:
        distinct = values[np.linspace(0, len(values) - 1, N_BINS).astype(np.int64)]
    codes, cutoffs = np.array(variable.special), guess.test.cutoffs if guess.test else ()
    above = np.nextafter(np.append(codes, values[-1:] if variable.kind == "number" else []), np.inf)
    return np.unique(np.concatenate([distinct, cutoffs, codes, above]))


def _bin_of(sql: Sql, variable: Variable, edges: Floats) -> str:
    column, cutoffs = sql.name(variable), [sql.cutoff(variable, edge) for edge in edges.tolist()]
    bins = search_between(column, cutoffs, list(map(str, range(len(edges) + 1))), 3)
    return f"CASE WHEN {column} IS NOT NULL THEN {bins} END"
