"""Counting a sample's cases in every node."""

import numpy as np

from ..data.dataset import Dataset
from ..data.sampling import Sample
from ..kernels import tally
from ..kernels.records import Floats, Ints
from ..parallel import Job
from .model import Model
from .objective import Objective
from .routing import arrive
from .structure import Structure


def count_model(
    structure: Structure, data: Dataset, train: Sample, test: Sample, objective: Objective, job: Job
) -> Model:
    on_train, on_test = (count(structure, data, each, objective, job) for each in (train, test))
    return Model(
        data.variables, data.outcome, objective, structure, on_train, on_test, data.columns
    )


def count(
    structure: Structure, data: Dataset, sample: Sample, objective: Objective, job: Job
) -> Floats:
    """Route a sample and total it."""
    return total_up(structure, data, *arrive(structure, data.values, sample, job), objective)


def total_up(
    structure: Structure, data: Dataset, sample: Sample, leaves: Ints, objective: Objective
) -> Floats:
    """Total a sample whose leaves are known."""
    parents, n_classes = structure.parents, objective.n_classes
    totals = np.zeros((len(structure), objective.n_totals))
    if not len(sample):
        return totals
    if n_classes:
        labels = data.labels[sample.rows]
        tally.tally_classes(parents, leaves, labels, sample.cases, sample.weights, totals)
        return totals
    responses = data.responses[sample.rows]
    tally.tally_moments(parents, leaves, responses, sample.cases, sample.weights, totals)
    if objective.by_median:
        order, seen = np.argsort(responses), np.zeros(len(structure))
        tally.tally_medians(
            parents, leaves[order], responses[order], sample.weights[order], seen, totals
        )
    return totals
