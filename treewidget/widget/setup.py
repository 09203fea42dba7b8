"""The Setup form: from options to its fields, and back."""

import numbers
from typing import Any, cast

import numpy as np

from ..data.outcome import Outcome
from ..data.variables import SUM, kind_of
from ..kernels.records import POLICIES
from ..learn.methods import BY_METHOD, criteria_for, settings_of
from ..learn.options import PRUNERS, Options
from ..targets.classes import Classes
from ..targets.kinds import KINDS, type_of, usual_kind
from ..targets.target_column import TargetReader
from ..workbench.study import Study
from .messages import Constraint, Settings, Setup, SetupColumn

_AS_THEY_ARE = (
    "se_rule",
    "confidence",
    "alpha",
    "exhaustive",
    "max_depth",
    "max_purity",
    "lookahead",
    "random_state",
    "min_positives",
)
_MOST_CLASSES = 30  # Beyond this a matrix of costs is no longer something to type.


def setup_form(study: Study, target: int | None, kind: str | None, method: str | None) -> Setup:
    """The form as it stands, or as it starts for another target, kind or method."""
    data, options, objective = study.data, study.options, study.problem.objective
    names, source = list(data.source.columns), data.source
    position: dict[Any, int] = {name: at for at, name in enumerate(names)}
    outcome = _outcome(study, target, kind)
    n, same = len(outcome.classes), outcome is data.outcome
    method, allowed = method or options.method, type_of(outcome)
    method = method if method in allowed.methods else "cart"
    if not same or method != options.method:
        options = options.changed(dict.fromkeys(BY_METHOD) | {"method": method, "lookahead": 0})
    # A column with another job stays ticked, so that it is a predictor again once it is free.
    busy = (
        {data.outcome.name, options.weights, options.frequency}
        if options.features is None
        else set()
    )
    predictors = {each.name for each in data.variables} | busy - {None, *(options.exclude or ())}
    priors = options.priors if isinstance(options.priors, str) else "given"
    settings: dict[str, Any] = {name: getattr(options, name) for name in _AS_THEY_ARE} | {
        **settings_of(options, allowed),
        "method": method,
        "constraints": _constraints(study, position),
        "target": position[outcome.name],
        "predictors": sorted(position[name] for name in predictors),
        "categorical": sorted(position[name] for name in options.categorical or ()),
        "weights": position.get(options.weights),
        "frequency": position.get(options.frequency),
        "groups": "automatic" if options.groups is None else position.get(_groups_column(options)),
        "time": position.get(options.time),
        "kind": kind or (objective.kind if same else usual_kind(outcome)),
        "positive": outcome.positive if n and outcome.positive >= 0 else None,
        "priors": priors if same else "data",
        "prior_values": (objective.fixed_priors if same else np.ones(n) / max(n, 1)).tolist(),
        "costs": (objective.costs if same else 1 - np.eye(n)).tolist()
        if n <= _MOST_CLASSES
        else [],
        "test": _number_or_given(options.test, numbers.Real),
        "cv": _number_or_given(options.cv, numbers.Integral),
        "max_purity": options.max_purity if n else 1.0,
    }
    kinds = [kind_of(source.column(name, slice(1000))) for name in names]
    return Setup(
        columns=[SetupColumn(name=str(name), kind=k) for name, k in zip(names, kinds, strict=True)],
        classes=[str(label) for label in outcome.classes],
        kinds=[
            name
            for name, each in KINDS.items()
            if each is allowed or kinds[settings["target"]] == "number" or each is Classes
        ],
        methods=list(allowed.methods),
        criteria=criteria_for(method, allowed),
        policies=[p for p in POLICIES if p != "floating" or method == "chaid"],
        pruners=[pruner for pruner in PRUNERS if n or pruner != "error_based"],
        settings=cast(Settings, settings),
    )


def _groups_column(options: Options) -> Any:
    return None if options.groups is False else options.groups  # False would pass for column 0.


def _outcome(study: Study, target: int | None, kind: str | None) -> Outcome:
    current = study.data.outcome
    name = current.name if target is None else study.data.source.columns.tolist()[target]
    wanted = None if kind is None else KINDS[kind]
    if name == current.name and wanted in (None, type_of(current)):
        return current
    return TargetReader(wanted).read(study.data.source.column(name), None, [])[0]


def _number_or_given(value: Any, number: type) -> Any:
    return value if value is None or isinstance(value, number) else "given"


def changed_options(study: Study, form: Settings) -> dict[str, Any]:
    """Only what the user changed, so that options which the form cannot hold stay as they are."""
    new: dict[str, Any] = dict(form)
    old: dict[str, Any] = dict(setup_form(study, None, None, None)["settings"])
    names = study.data.source.columns.tolist()
    outcome = _outcome(study, form["target"], form["kind"])
    classes, changed = outcome.classes, {name for name in old if old[name] != new[name]}
    if outcome is not study.data.outcome:
        changed |= {"kind", "positive", "method", "priors", "costs", "max_purity", "predictors"}
    if changed & {"weights", "frequency"}:
        changed.add("predictors")
    if "costs" in changed:
        changed.add("kind")  # Or giving costs would change it.
    options = {name: new[name] for name in old if name in changed}
    if "method" in changed:  # What is the method's own is left to it.
        preset = settings_of(Options(None, method=form["method"]), type_of(outcome))
        options |= {name: None if new[name] == preset[name] else new[name] for name in BY_METHOD}
    for name in options.keys() & {"target", "weights", "frequency", "time"}:
        options[name] = None if new[name] is None else names[new[name]]
    if "groups" in options:
        chosen = form["groups"]
        options["groups"] = None if chosen == "automatic" else chosen is not None and names[chosen]
    if options.pop("predictors", None) is not None:
        options |= _chosen_predictors(study, form, names)
    if study.options.tree is not None:
        options["tree"] = None  # Build grows a tree.
    if options.pop("constraints", None) is not None:
        asked = _constraint_options(form["constraints"], names)
        before = _constraint_options(old["constraints"], names)
        options |= {name: value for name, value in asked.items() if value != before[name]}
        if "monotone" in options and classes and form["positive"] is not None:
            options["positive"] = form["positive"]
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


def _chosen_predictors(study: Study, form: Settings, names: list[Any]) -> dict[str, Any]:
    """By exclusion where that says the same, since naming a column keeps it even if it is an id."""
    ticked, taken = set(form["predictors"]), {form["target"], form["weights"], form["frequency"]}
    before = set(setup_form(study, None, None, None)["settings"]["predictors"])
    excluded = set(study.options.exclude or ())
    if study.options.features is None and all(names[at] in excluded for at in ticked - before):
        # The groups and time columns are not excluded, so they are predictors again once freed.
        jobs = {form["groups"], form["time"]}
        return {"exclude": [name for at, name in enumerate(names) if at not in ticked | jobs]}
    return {"features": [names[at] for at in sorted(ticked - taken)], "exclude": None}


def _constraints(study: Study, position: dict[Any, int]) -> list[Constraint]:
    variables, found = study.data.variables, list[tuple[Any, Any, str]]()
    for at, direction in study.problem.constraints.directions.items():
        found.append((variables[at].name, "rising" if direction > 0 else "falling", ""))
    found += [
        (v.name, "codes", ", ".join(map(v.format_cutoff, v.special)))
        for v in variables
        if v.special
    ]
    found += [(kpi.column, kpi.how, "") for kpi in study.kpis]
    return [
        Constraint(column=position[name], rule=rule, codes=codes) for name, rule, codes in found
    ]


def _constraint_options(constraints: list[Constraint], names: list[Any]) -> dict[str, Any]:
    options: dict[str, dict[Any, Any]] = {"monotone": {}, "special": {}, "kpis": {}}
    for each in constraints:
        name, rule = names[each["column"]], each["rule"]
        if rule == "codes":
            options["special"][name] = [SUM.parse_cutoff(code) for code in each["codes"].split(",")]
        elif rule in ("sum", "mean"):
            options["kpis"].setdefault(name, []).append(rule)
        else:
            options["monotone"][name] = 1 if rule == "rising" else -1
    return {name: value or None for name, value in options.items()}
