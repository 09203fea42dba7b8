"""Metrics and confusion. They use weights; priors enter only the predictions and the cost."""

import math

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.sampling import Sample
from ..kernels.records import CLASSES, MEAN, SQUARES, WEIGHT, Floats
from ..model.model import Model
from ..model.predictor import Predictor

CLASS_METRICS = ("accuracy", "cost", "auc", "ks", "brier")
REGRESSION_METRICS = ("rmse", "mae", "r2")


def groups_of(model: Model, data: Dataset, on: str) -> tuple[Floats, Floats]:
    """Sets of rows that get one answer: their estimates, and their weight in each class."""
    if data.is_sample or not model.structure.blends:
        leaves = model.structure.leaves
        return model.estimates[leaves], model.totals(on)[leaves, CLASSES:]
    sample = data.sample(on)
    return model.estimate(data.values, sample.rows), by_class(data, sample)


def by_class(data: Dataset, sample: Sample) -> Floats:
    weights = np.zeros((len(sample), len(data.outcome.classes)))
    weights[np.arange(len(sample)), data.labels[sample.rows]] = sample.weights
    return weights


def confusion(model: Model, data: Dataset, on: str) -> Floats:
    return _confusion(model, *groups_of(model, data, on))


def _confusion(model: Predictor, estimates: Floats, weights: Floats) -> Floats:
    decided, n_classes = model.objective.decide(estimates), weights.shape[1]
    return np.array([np.bincount(decided, actual, n_classes) for actual in weights.T])


def roc_curve(estimates: Floats, weights: Floats, k: int) -> tuple[Floats, Floats] | None:
    """False and true positive rates from (0, 0) on. Equal scores are one point."""
    _, ranks = np.unique(-estimates[:, k].round(12), return_inverse=True)
    true = np.cumsum(np.append(0.0, np.bincount(ranks, weights[:, k])))
    false = np.cumsum(np.append(0.0, np.bincount(ranks, weights.sum(axis=1) - weights[:, k])))
    return (false / false[-1], true / true[-1]) if true[-1] > 0 and false[-1] > 0 else None


def separation(model: Predictor, estimates: Floats, weights: Floats) -> tuple[float, float]:
    """AUC and KS. With more than two classes, the means of each against the rest."""
    curves = [curve for k in model.outcome.judged if (curve := roc_curve(estimates, weights, k))]
    if not curves:
        return math.nan, math.nan
    areas = [(np.diff(false) * (true[1:] + true[:-1])).sum() / 2 for false, true in curves]
    return float(np.mean(areas)), float(
        np.mean([abs(true - false).max() for false, true in curves])
    )


def headline(model: Model, data: Dataset, on: str) -> float:
    """AUC, or R² in regression, from the leaves alone if they suffice: it follows every click."""
    if model.outcome.classes:
        return separation(model, *groups_of(model, data, on))[0]
    if model.structure.blends and not data.is_sample:
        return _tree_metrics(model, data, on)[2]
    return _from_leaves(model, on)[1]


def _from_leaves(model: Model, on: str) -> tuple[float, float]:
    """RMSE and R²."""
    leaves, (weight, whole) = model.structure.leaves, model.totals(on)[0, [WEIGHT, SQUARES]]
    totals = model.totals(on)[leaves]
    errors = (
        totals[:, SQUARES] + totals[:, WEIGHT] * (totals[:, MEAN] - model.estimates[leaves, 0]) ** 2
    )
    return math.sqrt(errors.sum() / weight), 1 - errors.sum() / whole if whole > 0 else math.nan


def metrics_table(model: Model, data: Dataset) -> pd.DataFrame:
    test = _tree_metrics(model, data, "test") if model.has_test else np.nan
    columns = {"train": _tree_metrics(model, data, "train"), "test": test}
    return pd.DataFrame(columns, index=list(metric_names(model)))


def metric_names(model: Predictor) -> tuple[str, ...]:
    return CLASS_METRICS if model.outcome.classes else REGRESSION_METRICS


def _tree_metrics(model: Model, data: Dataset, on: str) -> list[float]:
    if model.outcome.classes:
        return _class_metrics(model, *groups_of(model, data, on))
    sample = data.sample(on)
    figures = row_metrics(model, data, sample, model.estimate(data.values, sample.rows))
    if data.is_sample:  # The leaves' totals are of all the rows.
        figures[0], figures[2] = _from_leaves(model, on)
    return figures


def row_metrics(model: Predictor, data: Dataset, sample: Sample, estimates: Floats) -> list[float]:
    """Of any model, from its estimates for the rows of a sample."""
    if model.outcome.classes:
        return _class_metrics(model, estimates, by_class(data, sample))
    responses = data.responses[sample.rows]
    errors, shifted = responses - estimates[:, 0], responses - responses[0]
    deviations = shifted - np.average(shifted, weights=sample.weights)
    squared, absolute, variance = (
        float(np.average(each, weights=sample.weights))
        for each in (errors**2, abs(errors), deviations**2)
    )
    return [math.sqrt(squared), absolute, 1 - squared / variance if variance > 0 else math.nan]


def _class_metrics(model: Predictor, estimates: Floats, weights: Floats) -> list[float]:
    table, whole = _confusion(model, estimates, weights), weights.sum()
    objective = model.objective.fitted_to(weights.sum(axis=0))
    cost = (table * objective.costs).sum(axis=1) @ objective.multipliers / whole
    losses = objective.neutral.losses_of(estimates)
    scale = 2 if weights.shape[1] <= 2 else 1  # As scikit-learn's.
    brier = (weights * losses).sum() / whole / scale
    return [np.trace(table) / whole, cost, *separation(model, estimates, weights), brier]
