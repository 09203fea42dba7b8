"""Estimators around models that an explorer fitted."""

from ..challengers.ensemble import Ensemble
from ..challengers.hybrid import Hybrid
from ..challengers.ruleset import RuleSet
from ..model.predictor import Predictor
from .base import Estimator
from .ensembles import EnsembleClassifier, EnsembleRegressor
from .hybrids import HybridClassifier
from .rules import RuleSetClassifier
from .trees import TreeClassifier, TreeRegressor


def estimator_of(model: Predictor) -> Estimator:
    estimator: Estimator
    if isinstance(model, Ensemble):
        kind = EnsembleClassifier if model.outcome.classes else EnsembleRegressor
        estimator = kind(model.method)
    elif isinstance(model, RuleSet):
        estimator = RuleSetClassifier(model.method)
    elif isinstance(model, Hybrid):
        estimator = HybridClassifier(model.method)
    else:
        estimator = TreeClassifier() if model.outcome.classes else TreeRegressor()
    return estimator._holding(model, tuple(each.name for each in model.variables), by_name=True)
