"""One table under one set of options."""

import itertools
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Any

from ..data.dataset import Dataset, read_dataset
from ..data.sampling import Sample
from ..kernels.records import Ints
from ..learn.fit import Fit, fit
from ..learn.options import Options, criterion_number
from ..learn.stakes import read_objective
from ..model.model import Model
from ..model.structure import Structure
from ..model.totals import count
from ..parallel import Job
from ..search.lists import sort_columns
from ..search.node import NodeSearch
from ..search.problem import Problem

_NODES_KEPT = 4


@dataclass(eq=False)
class Study:
    options: Options
    problem: Problem
    automatic: Fit | None = None  # Made when it is first needed.
    serial: int = field(default_factory=itertools.count().__next__, init=False)
    _searches: OrderedDict[Any, NodeSearch] = field(default_factory=OrderedDict, init=False)

    @staticmethod
    def prepare(data: Any, options: Options, job: Job) -> "Study":
        dataset = read_dataset(data, options, options.has_classes, job)
        return Study.on(dataset, None, options, job)

    @staticmethod
    def on(dataset: Dataset, lists: Ints | None, options: Options, job: Job) -> "Study":
        objective = read_objective(dataset, options)
        lists = sort_columns(dataset, job) if lists is None else lists
        return Study(options, Problem(dataset, lists, objective, options.limits))

    @property
    def data(self) -> Dataset:
        return self.problem.data

    def new_job(self) -> Job:
        return Job(self.options.n_jobs)

    def fit(self, job: Job) -> Fit:
        if self.automatic is None:
            data = self.data
            self.automatic = fit(
                self.problem, self.options, data.train, data.test, self.problem.limits, job
            )
        return self.automatic

    def count(self, structure: Structure, train: Sample, test: Sample, job: Job) -> Model:
        data, objective = self.data, self.problem.objective
        totals = (count(structure, data, sample, objective, job) for sample in (train, test))
        return Model(data.variables, data.outcome, objective, structure, *totals)

    def criterion(self, name: str | None) -> int:
        if name is None:
            return self.problem.objective.criterion
        return criterion_number(name, bool(self.data.outcome.classes))

    def node(self, model: Model, at: int, criterion: str | None = None) -> NodeSearch:
        """The search of a node. The last few are kept: a user asks many things of one node."""
        structure, number = model.structure, self.criterion(criterion)
        path = structure.path(at)
        # What leads to a node is what identifies its rows, whichever tree it is in.
        way = tuple(
            (structure.split(a), int(structure.nodes["branch"][b]))
            for a, b in itertools.pairwise(path)
        )
        search = self._searches.pop((way, number), None)
        if search is None:
            samples, job = [self.data.train, self.data.test], self.new_job()
            if at:
                samples = [
                    each.where(structure.reaches(at, self.data.values, each.rows, job))
                    for each in samples
                ]
            search = NodeSearch(self.problem, samples[0], samples[1], number)
        self._searches[way, number] = search
        while len(self._searches) > _NODES_KEPT:
            self._searches.popitem(last=False)
        return search
