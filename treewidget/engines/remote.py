"""A large table under one set of options: its sample, and the engine behind that."""

import numbers
import threading
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.encoding import factorize
from ..data.frames import as_frame
from ..data.identifiers import is_named_like_identifier
from ..data.partitions import latest_rows
from ..data.reading import read_dataset, read_sizes
from ..data.roles import expected_of_test
from ..data.sampling import Sample
from ..data.variables import Variable, levels_of
from ..errors import DataError, OptionError
from ..export.lazy_tables import check_column
from ..kernels.records import CASES, WEIGHT, Floats
from ..learn.options import Options, is_second_table
from ..learn.problems import problem_like
from ..model.model import Model
from ..parallel import Job
from ..search.problem import Problem
from .counting import where_of
from .population import Population
from .sampling import Drawn, draw
from .tables import LargeTable, as_large, open_large

_NODES_KEPT = 2
_THIN_SHARE = 0.05  # Of the sample. A node with less of it gains much by a sample of its own.
_MOST_LEVELS_TO_COMPLETE = 20_000

Way = tuple[Any, ...]  # The splits and branches that lead to a node.


class Fetched(NamedTuple):
    way: Way
    problem: Problem
    is_whole: bool


@dataclass(eq=False)
class Remote:
    populations: list[Population]  # The data's, and perhaps a second table's of test rows.
    options: Options
    n_rows: int
    n_cases: float
    weight: float
    is_whole: bool  # Then the sample has every row, and its figures are exact.
    _fetched: list[Fetched] = field(default_factory=list, init=False)
    _fetching: threading.Lock = field(default_factory=threading.Lock, init=False)

    @staticmethod
    def open(
        table: LargeTable, options: Options, known: Mapping[Hashable, Variable], job: Job
    ) -> tuple["Remote", Dataset]:
        job.begin(f"Sampling the table in {table.rows.engine}", 0)
        has_second = is_second_table(options.test)
        populations = [Population.of(table, options, None if has_second else options.test, job)]
        wanted = _wanted_columns(table, options)

        def sample_of(population: Population) -> Drawn:
            columns = [name for name in population.table.columns if name in wanted]
            return draw(population, options.sample, columns, job)

        drawn = [sample_of(populations[0])]
        if has_second:
            expected = expected_of_test(drawn[0].frame, options, known)
            test_table = open_large(options.test, options.sample, job, expected) or as_large(
                as_frame(options.test, "test", expected)
            )
            populations.append(Population.of(test_table, options, True, job))
            drawn.append(sample_of(populations[1]))
        data = _dataset_of(drawn, populations[0], known, job)

        # Only the sample shows which rows belong together, and where the latest rows begin.
        by_row, latest = populations[0], None
        if data.grouping and data.grouping.columns:
            share = options.test if options.time is None else None
            populations = [p.grouped_by(data.grouping.columns, share, job) for p in populations]
        if options.time is not None:
            everything = data.train.joined(data.test)
            by_weight = replace(everything, cases=everything.weights)
            latest = latest_rows(data.source.column(options.time), options.test, by_weight)
        if latest:
            populations[0] = populations[0].tested_from(latest.variable, latest.first)
        if populations[0].is_test != by_row.is_test:
            drawn[0] = sample_of(populations[0])
            data = _dataset_of(drawn, populations[0], known, job)
        data = replace(data, notices=(*data.notices, latest.notice)) if latest else data

        n_rows, n_cases, weight = (
            sum(getattr(each, name) for each in drawn) for name in ("n_rows", "n_cases", "weight")
        )
        is_whole = all(each.is_whole for each in drawn)
        remote = Remote(populations, options, n_rows, n_cases, weight, is_whole)
        return remote, remote._described(data, drawn, job)

    def _described(self, data: Dataset, drawn: list[Drawn], job: Job) -> Dataset:
        notices = list(data.notices)
        if n_unusable := sum(each.n_unusable for each in drawn):
            notices.append(
                f"Left out {n_unusable:,} rows with no target, or with a weight of zero."
            )
        if self.is_whole:
            return replace(data, notices=tuple(notices))
        notices.append(
            f"Splits are searched on a sample of {data.n_rows:,} of the "
            f"{self.n_rows:,} rows. The tree's counts are of all the rows."
        )
        variables = self._with_every_level(data.variables, job)
        # A sample shows neither all the levels that are known, nor all of those that are not.
        unseen = {
            variable.name: new_levels
            for population in self.populations[1:]
            for variable in variables
            if (new_levels := check_column(variable, population.table.rows, job))
        }
        return replace(
            data, variables=variables, notices=tuple(notices), is_sample=True, unseen=unseen
        )

    def _with_every_level(self, variables: tuple[Variable, ...], job: Job) -> tuple[Variable, ...]:
        """A level that the sample missed may matter in a small node."""
        population, completed = self.populations[0], list(variables)
        for at, variable in enumerate(variables):
            if variable.nominal and len(variable.levels) <= _MOST_LEVELS_TO_COMPLETE:
                levels = population.table.rows.grouped(
                    {"level": population.exactly(variable.name)}, {"n": "COUNT(*)"}
                )
                found = levels.head(10 * _MOST_LEVELS_TO_COMPLETE).fetch(job)["level"]
                new = sorted(set(levels_of(found)[1]) - set(variable.levels), key=str)
                completed[at] = replace(
                    variable, levels=(*variable.levels, *new), has_missing=bool(found.hasnans)
                )
        return tuple(completed)

    def cases_of(self, weights: Floats) -> Floats:
        """An estimate. A sample's weights add up to the table's, but its cases do not."""
        return weights * (self.n_cases / self.weight)

    def weighted_back(self, model: Model, at: int) -> Model:
        train = model.train.copy()
        test = model.test.copy()
        below = slice(at + bool(at), model.structure.end(at))
        for totals in (train, test):
            totals[below, CASES] = np.round(self.cases_of(totals[below, WEIGHT]))
        return replace(model, train=train, test=test)

    def pooled(self) -> "Remote":
        """With its test rows among the training rows."""
        return replace(self, populations=[replace(p, is_test="1 = 0") for p in self.populations])

    def is_thin(self, part: Sample, whole: Dataset) -> bool:
        """Whether a node with this part of the training sample would gain by its own rows."""
        if self.is_whole or len(part) == len(whole.train):
            return False
        n_rows = self.n_rows * part.weights.sum() / whole.train.weights.sum()
        return bool(
            n_rows <= 1.2 * self.options.sample or len(part) < _THIN_SHARE * len(whole.train)
        )

    def has_every_row(self, problem: Problem) -> bool:
        return self.is_whole or any(f.is_whole for f in self._fetched if f.problem is problem)

    def at_hand(self, way: Way) -> Fetched | None:
        """A node's own rows, or all the rows of a node above it."""
        for each in self._fetched:
            if each.way == way or (each.is_whole and each.way == way[: len(each.way)]):
                return each
        return None

    def fetch(self, problem: Problem, model: Model, at: int, way: Way, job: Job) -> Fetched:
        """Up to the sample's size of a node's own rows."""
        with self._fetching:
            if found := self.at_hand(way):
                return found
            job.begin(f"Fetching the rows of node {model.structure.ids[at]}", 0)
            data, options = problem.data, self.options
            names = [each.name for each in data.variables]
            names += [options.target, options.weights, options.frequency]
            names += data.grouping.columns if data.grouping else ()
            names += [options.cv] if isinstance(options.cv, str) else []
            drawn = [
                draw(
                    each,
                    options.sample,
                    [c for c in each.table.columns if c in names],
                    job,
                    where=where_of(each, model, at),
                )
                for each in self.populations
            ]
            found = Fetched(
                way, self._problem_of(problem, drawn, job), all(d.is_whole for d in drawn)
            )
            self._fetched = [found, *self._fetched][:_NODES_KEPT]
            return found

    def _problem_of(self, problem: Problem, drawn: list[Drawn], job: Job) -> Problem:
        data, options = problem.data, self.options
        frame = pd.concat([each.frame for each in drawn], ignore_index=True)
        is_test, hashes, expansions = (
            np.concatenate([getattr(each, name) for each in drawn])
            for name in ("is_test", "hashes", "expansions")
        )
        values = np.empty((len(data.variables), len(frame)))
        for line, variable in zip(values, data.variables, strict=True):
            line[:] = variable.encode(frame[variable.name])
        responses = data.outcome.encode(frame[options.target])
        cases = read_sizes([frame], options.frequency, "frequency")
        weights = cases * read_sizes([frame], options.weights, "weights") * expansions
        rows, known = Sample(np.arange(len(frame)), cases, weights), ~np.isnan(responses)
        train, test = rows.where(known & ~is_test), rows.where(known & is_test)
        # By hash, so that a node's folds do not depend on which node its rows were fetched for.
        grouping = data.grouping if data.grouping and data.grouping.columns else None
        if grouping is not None:
            keys = frame[list(grouping.columns)]
            shared = (pd.util.hash_pandas_object(keys, index=False).to_numpy() >> 1).astype(
                np.int64
            )
            hashes = np.where(keys.isna().all(axis=1), hashes, shared)
            grouping = grouping._replace(codes=np.unique(hashes, return_inverse=True)[1])
        is_labelled = isinstance(options.cv, str) and grouping is None
        labels = (
            factorize(frame[options.cv])[0] if is_labelled else hashes % max(len(data.folds), 1)
        )
        own = labels[train.rows]
        folds = [train.where(own == fold) for fold in np.unique(own)] if data.folds else []
        return problem_like(
            problem,
            range(len(values)),
            values,
            responses,
            train,
            test,
            folds,
            grouping=grouping,
            job=job,
        )


def _wanted_columns(table: LargeTable, options: Options) -> set[Any]:
    """A large column that is left out would cost the most, and be of no use."""
    roles = (
        options.weights,
        options.frequency,
        options.time,
        options.groups,
        options.cv,
        options.test,
    )
    needed = {options.target, *_as_list(options.kpis), *(r for r in roles if isinstance(r, str))}
    if options.groups is None:  # An identifier that is left out may still say who a row is about.
        usable = (name for name in table.columns if table.rows.types[name] != "unusable")
        needed |= set(filter(is_named_like_identifier, usable))
    unused = set(options.exclude or ()) - needed - set(options.features or ())
    wanted = set(table.columns if options.features is None else options.features) | needed
    return (wanted | set(options.categorical or ())) - unused


def _dataset_of(
    drawn: list[Drawn], population: Population, known: Mapping[Hashable, Variable], job: Job
) -> Dataset:
    (first, *second), options = drawn, population.options
    if not len(first.frame):
        raise DataError("data has no rows with a target and a weight above zero.")
    if not (all(each.is_whole for each in drawn) or np.ndim(options.cv) == 0):
        raise OptionError("For a sampled table, cv must be a number of folds, a column or None.")
    frame = first.frame.reindex(
        columns=population.table.columns
    )  # The others are there, but empty.
    test = second[0].frame if second else options.test
    test = first.is_test if isinstance(test, numbers.Real) else test
    expansions = np.concatenate([each.expansions for each in drawn])
    # A sample of amounts that are mostly zero can look like classes.
    has_classes = False if population.has_amounts else options.has_classes
    return read_dataset(frame, replace(options, test=test), has_classes, known, job, expansions)


def _as_list(names: Any) -> list[Any]:
    return [names] if isinstance(names, str) else list(names or ())
