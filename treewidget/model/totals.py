"""Counting a sample's cases in every node."""

import numpy as np

from ..data.dataset import Dataset
from ..data.sampling import Sample
from ..kernels.records import Floats, Ints
from ..parallel import Job
from ..targets.objective import Objective
from .model import Model
from .routing import arrive
from .structure import Structure


def count_model(
    structure: Structure, data: Dataset, train: Sample, test: Sample, objective: Objective, job: Job
) -> Model:
    on_train, on_test = (count(structure, data, each, objective, job) for each in (train, test))
    return Model(data.variables, objective, structure, on_train, on_test, data.columns)


def count(
    structure: Structure, data: Dataset, sample: Sample, objective: Objective, job: Job
) -> Floats:
    """Route a sample and total it."""
    return total_up(structure, data, *arrive(structure, data.values, sample, job), objective)


def total_up(
    structure: Structure, data: Dataset, sample: Sample, leaves: Ints, objective: Objective
) -> Floats:
    """Total a sample whose leaves are known."""
    totals = np.zeros((len(structure), objective.n_totals))
    if len(sample):
        objective.tally(structure.parents, leaves, data, sample, totals)
    return totals
