"""The Setup form: from options to its fields, and back."""

import numbers
from typing import Any

import numpy as np

from ..data.outcome import Outcome, read_outcome
from ..data.variables import kind_of
from ..kernels.records import CRITERIA, POLICIES
from ..learn.options import KINDS, criteria_for
from ..workbench.study import Study
from .messages import Settings, Setup, SetupColumn

_AS_THEY_ARE = (
    "se_rule",
    "min_samples_split",
    "min_samples_leaf",
    "max_depth",
    "max_purity",
    "lookahead",
    "random_state",
)
_MOST_CLASSES = 30  # Beyond this a matrix of costs is no longer something to type.


def setup_form(study: Study, target: int | None, kind: str | None) -> Setup:
    """The form as it stands, or as it starts for another target or kind."""
    data, options, objective = study.data, study.options, study.problem.objective
    names, source = list(data.source.columns), data.source
    position: dict[Any, int] = {name: at for at, name in enumerate(names)}
    outcome = _outcome(study, target, kind)
    n, same = len(outcome.classes), outcome is data.outcome
    predictors = {position[variable.name] for variable in data.variables}
    editable = n <= _MOST_CLASSES
    settings: dict[str, Any] = {name: getattr(options, name) for name in _AS_THEY_ARE} | {
        "target": position[outcome.name],
        "predictors": sorted(predictors - {position[outcome.name]}),
        "categorical": sorted(position[name] for name in options.categorical or ()),
        "weights": position.get(options.weights),
        "frequency": position.get(options.frequency),
        "kind": kind or (objective.kind if same else "probability" if n else "regression"),
        "positive": outcome.positive if n and outcome.positive >= 0 else None,
        "criterion": CRITERIA[objective.criterion] if same else criteria_for(n > 0)[0],
        "priors": "data"
        if not same
        else options.priors
        if isinstance(options.priors, str)
        else "given",
        "prior_values": (objective.fixed_priors if same else np.ones(n) / max(n, 1)).tolist(),
        "costs": (objective.costs if same else 1 - np.eye(n)).tolist() if editable else [],
        "missing": POLICIES[study.problem.limits.missing],
        "test": _number_or_given(options.test, numbers.Real),
        "cv": _number_or_given(options.cv, numbers.Integral),
    }
    if not n:
        settings["max_purity"] = 1.0
    kinds = [kind_of(source.column(name, slice(1000))) for name in names]
    return Setup(
        columns=[SetupColumn(name=str(name), kind=k) for name, k in zip(names, kinds, strict=True)],
        classes=[str(label) for label in outcome.classes],
        kinds=list(KINDS if kinds[settings["target"]] == "number" or not n else KINDS[:2]),
        criteria=list(criteria_for(n > 0)),
        policies=list(POLICIES),
        settings=Settings(**settings),  # type: ignore[typeddict-item]
    )


def _outcome(study: Study, target: int | None, kind: str | None) -> Outcome:
    current = study.data.outcome
    name = current.name if target is None else study.data.source.columns.tolist()[target]
    has_classes = None if kind is None else kind != "regression"
    if name == current.name and has_classes in (None, bool(current.classes)):
        return current
    return read_outcome(study.data.source.column(name), has_classes, None, [])[0]


def _number_or_given(value: Any, number: type) -> Any:
    return value if value is None or isinstance(value, number) else "given"


def changed_options(study: Study, form: Settings) -> dict[str, Any]:
    """Only what the user changed, so that options which the form cannot hold stay as they are."""
    new: dict[str, Any] = dict(form)
    old: dict[str, Any] = dict(setup_form(study, None, None)["settings"])
    names, outcome = (
        study.data.source.columns.tolist(),
        _outcome(study, form["target"], form["kind"]),
    )
    classes, changed = outcome.classes, {name for name in old if old[name] != new[name]}
    if outcome is not study.data.outcome:
        changed |= {"kind", "positive", "criterion", "priors", "costs", "max_purity", "predictors"}
    if changed & {"weights", "frequency"}:
        changed.add("predictors")
    if "costs" in changed:
        changed.add("kind")  # Or giving costs would change it.
    options = {name: new[name] for name in old if name in changed}
    for name in options.keys() & {"target", "weights", "frequency"}:
        options[name] = None if new[name] is None else names[new[name]]
    if options.pop("predictors", None) is not None:
        taken = form["target"], form["weights"], form["frequency"]
        options["features"] = [names[at] for at in form["predictors"] if at not in taken]
        options["exclude"] = None
    if "categorical" in options:
        options["categorical"] = [names[at] for at in form["categorical"]]
    if options.get("positive") is not None:
        options["positive"] = classes[options["positive"]]
    if options.pop("prior_values", None) is not None or "priors" in options:
        given = dict(zip(classes, form["prior_values"], strict=True))
        options["priors"] = given if form["priors"] == "given" else form["priors"]
    if "costs" in options:
        options["costs"] = {
            (classes[actual], classes[predicted]): cost
            for actual, row in enumerate(form["costs"])
            for predicted, cost in enumerate(row)
            if cost != (actual != predicted)
        } or None
    return options
