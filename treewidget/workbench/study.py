"""One table under one set of options."""

import itertools
import threading
from collections import OrderedDict
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ..data.dataset import Dataset, read_dataset
from ..data.sampling import Sample
from ..evaluate.segments import Kpi, read_kpis
from ..learn.constraints import read_constraints
from ..learn.fit import Fit, fit
from ..learn.methods import recipe_of
from ..learn.options import Options
from ..learn.stakes import read_objective
from ..model.model import Model
from ..model.routing import reaches, within
from ..model.structure import Structure
from ..model.totals import count_model
from ..parallel import Job
from ..rules.monotony import bounds
from ..search.columns import Columns
from ..search.lists import sort_columns
from ..search.node import NodeSearch
from ..search.problem import Problem
from ..search.recipe import Recipe

_NODES_KEPT = 3


@dataclass(eq=False)
class Study:
    options: Options
    problem: Problem
    kpis: list[Kpi]
    automatic: Fit | None = None  # Made when it is first needed.
    challengers: dict[str, Any] = field(default_factory=dict, init=False)
    serial: int = field(default_factory=itertools.count().__next__, init=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False)
    _searches: OrderedDict[Any, NodeSearch] = field(default_factory=OrderedDict, init=False)

    @staticmethod
    def prepare(data: Any, options: Options, job: Job, kept: Model | None = None) -> "Study":
        """The variables of a tree that is `kept`, or given as an option, keep their form."""
        tree, known = kept or options.tree, {}
        if isinstance(tree, Model):
            known = {
                v.name: v for v in (tree.variables[at] for at in tree.structure.used_variables())
            }
        dataset = read_dataset(data, options, options.has_classes, known, job)
        return Study.on(dataset, None, options, job)

    @staticmethod
    def on(dataset: Dataset, earlier: Problem | None, options: Options, job: Job) -> "Study":
        recipe = recipe_of(options, bool(dataset.outcome.classes))
        objective = read_objective(dataset, options, recipe.measure)
        constraints, kpis = read_constraints(dataset, options), read_kpis(dataset, options.kpis)
        searched = earlier.searched if earlier else Columns.of(dataset)
        lists = earlier.lists if earlier else sort_columns(searched.values, dataset, job)
        return Study(
            options, Problem(dataset, searched, lists, objective, recipe, constraints), kpis
        )

    @property
    def data(self) -> Dataset:
        return self.problem.data

    def new_job(self) -> Job:
        return Job(self.options.n_jobs)

    def fit(self, job: Job) -> Fit:
        if self.automatic is None:
            data = self.data
            self.automatic = fit(
                self.problem, self.options, data.train, data.test, self.problem.recipe, job
            )
        return self.automatic

    def count(self, structure: Structure, train: Sample, test: Sample, job: Job) -> Model:
        return count_model(structure, self.data, train, test, self.problem.objective, job)

    def pooled(self) -> "Study":
        """The same study with its test rows among the training rows. It cannot be searched."""
        data = self.data
        rows = np.append(data.train.rows, data.test.rows)
        cases, weights = (
            np.bincount(rows, np.append(getattr(data.train, name), getattr(data.test, name)))
            for name in ("cases", "weights")
        )
        everything = Sample(
            np.arange(len(cases)), np.asarray(cases, np.float64), np.asarray(weights, np.float64)
        ).where(cases > 0)
        pooled = replace(
            data, train=everything, test=everything.where(np.zeros(0, np.bool_)), folds=()
        )
        objective = (
            self.problem.objective.fitted_to(pooled.class_weights(everything))
            if data.outcome.classes
            else self.problem.objective
        )
        return Study(
            self.options, replace(self.problem, data=pooled, objective=objective), self.kpis
        )

    def recipe(self, criterion: str | None = None, method: str | None = None) -> Recipe:
        return recipe_of(self.options, bool(self.data.outcome.classes), method, criterion)

    def node(self, model: Model, at: int, recipe: Recipe | None = None) -> NodeSearch:
        """The search of a node. The last few are kept: a user asks many things of one node."""
        structure, recipe = model.structure, recipe or self.problem.recipe
        low, high = bounds(model, at, self.problem.constraints.directions)
        recipe = replace(recipe, low=low, high=high)
        # What leads to a node is what identifies its rows, whichever tree it is in.
        steps = itertools.pairwise(structure.path(at))
        key = recipe, *((structure.split(a), int(structure.nodes["branch"][b])) for a, b in steps)
        with self._lock:
            search = self._searches.pop(key, None)
        if search is None:
            data, job = self.data, self.new_job()
            train, test = (
                within(structure, at, data.values, s, job) for s in (data.train, data.test)
            )
            search = NodeSearch(self.problem, train, test, recipe)
        with self._lock:
            self._searches[key] = search
            while len(self._searches) > _NODES_KEPT:
                self._searches.popitem(last=False)
        return search

    def members(self, model: Model, at: int, on: str) -> Sample:
        """The whole rows that `apply` sends through a node."""
        sample = self.data.sample(on)
        return sample.where(
            reaches(model.structure, at, self.data.values, sample.rows, self.new_job())
        )

    def frame_of(self, sample: Sample, on: str) -> pd.DataFrame:
        """The data's own rows. A frequency column counts just this sample's cases."""
        source, first = self.data.source_of(on)
        frame, frequency = source.frame(sample.rows - first), self.options.frequency
        if frequency is not None:
            frame[frequency] = pd.Series(sample.cases).astype(frame[frequency].dtype).array
        return frame
