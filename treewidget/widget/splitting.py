"""The splitting centre: the goodness list, one variable's cutoffs or levels, and the preview."""

import re
from typing import Any

import numpy as np

from ..errors import OptionError
from ..export.cards import cards
from ..export.english import English
from ..export.tables import surrogates_table
from ..kernels.records import CLASSES, CRITERIA, NONE, Floats
from ..model.splits import Test
from ..model.structure import Structure
from ..rules.paths import path_condition
from ..search.curve import Curve, cutoff_curve
from ..search.manual import complete
from ..search.node import NodeSearch
from ..workbench.edits import State
from ..workbench.requests import SplitRequest, resolve
from .messages import Draft, Level, NodeDetail, Plot, Preview, Ranked, Surrogate, VariableDetail

_POINTS = 400
_BARS = 40
_LONGEST_SUMMARY = 200
_LIKE_ONE_NUMBER = re.compile(r"-?\d+,\d+|-?\d{1,3}(,\d{3})+(\.\d*)?")


def rule_of(state: State, node: int) -> str:
    model = state.model
    return English(model.variables).write(path_condition(model, model.position(node), as_seen=True))


def node_detail(state: State, node: int, criterion: str | None) -> NodeDetail:
    """Unless told otherwise, a node is searched by the criterion that made its split."""
    model, at = state.model, state.model.position(node)
    split = None if model.structure.is_leaf[at] else model.structure.split(at)
    search = state.study.node(
        model, at, criterion or (CRITERIA[split.criterion] if split else None)
    )
    english, surrogates = English(model.variables), surrogates_table(model, at)
    ranking, name = search.ranking(state.study.new_job()), CRITERIA[search.criterion]
    first = split.test.variables if split else [each.variable for each in ranking]
    return NodeDetail(
        card=cards(model, [at])[0],
        rule=rule_of(state, node),
        class_cases=model.train[at, CLASSES:].tolist() if model.outcome.classes else [],
        criterion=name,
        ranking=[
            Ranked(
                variable=each.variable,
                name=str(model.variables[each.variable].name),
                kind=model.variables[each.variable].kind,
                goodness=each.goodness,
                split=english.candidate(each)[:_LONGEST_SUMMARY],
            )
            for each in ranking
        ],
        first=variable_detail(state, node, first[0], name, None, 0) if first else None,
        surrogates=[
            Surrogate(condition=condition, agreement=agreement)
            for condition, agreement in surrogates[["condition", "agreement"]].to_numpy()
        ],
    )


def variable_detail(
    state: State, node: int, variable: int, criterion: str, around: float | None, zoom: int
) -> VariableDetail:
    """Each step of `zoom` shows a quarter as many of the rows, `around` a cutoff."""
    model, at = state.model, state.model.position(node)
    search, described = state.study.node(model, at, criterion), model.variables[variable]
    values = state.study.data.values[variable][search.train.rows]
    draft = _first_draft(state, at, search, variable)
    levels = plot = None
    if described.nominal or draft["groups"]:
        levels = _levels(search, values, described.levels)
        groups = draft["groups"] = draft["groups"] or [[]]
        listed = {code for group in groups for code in group}
        groups[-1] += [level["code"] for level in levels if level["code"] not in listed]
    else:
        window = _window(values, around, zoom) if zoom and around is not None else None
        curve = cutoff_curve(search, variable, window=window, most=_POINTS)
        plot = _plot(search, variable, curve, window)
        if plot and not draft["cutoffs"]:
            draft["cutoffs"] = plot["texts"][int(np.argmax(curve.goodness))]
    splits = draft["cutoffs"] or draft["missing"] == "branch" or len(draft["groups"] or ()) > 1
    return VariableDetail(
        draft=draft,
        n_missing=float(search.train.cases[np.isnan(values)].sum()),
        plot=plot,
        levels=levels,
        preview=preview(state, node, draft, criterion) if splits and len(values) else None,
    )


def _first_draft(state: State, at: int, search: NodeSearch, variable: int) -> Draft:
    """The node's own split if it is on this variable, else the variable's best."""
    structure = state.model.structure
    test: Test | None
    if not structure.is_leaf[at] and structure.split(at).test.variable == variable:
        test, missing = structure.split(at).test, structure.split(at).missing
    else:
        ranking = search.ranking(state.study.new_job())
        best = next(each for each in ranking if each.variable == variable)
        test, missing = best.test, best.missing
    draft = Draft(variable=variable, cutoffs="", groups=None, missing=None)
    if test is not None:
        described = state.model.variables[variable]
        draft["cutoffs"] = ", ".join(map(described.format_cutoff, test.cutoffs))
        draft["groups"] = _groups(test) if test.grouped else None
        if missing == test.n_branches:
            draft["missing"] = "branch"
        elif missing != NONE and structure.nodes["by_hand"][at]:
            automatic = complete(search, test, None, state.study.new_job()).missing
            draft["missing"] = None if missing == automatic else missing
    return draft


def _groups(test: Test) -> list[list[int]]:
    steps = list(zip(test.values, test.branches, strict=True))
    return [[int(code) for code, to in steps if to == branch] for branch in range(test.n_branches)]


def _levels(search: NodeSearch, values: Floats, names: tuple[Any, ...]) -> list[Level]:
    data, present = search.problem.data, ~np.isnan(values)
    sample, codes = search.train.where(present), values[present].astype(np.int64)
    responses = data.responses[sample.rows]
    hits = responses == data.outcome.positive if data.outcome.classes else responses
    cases, weights, sums = (
        np.bincount(codes, each) for each in (sample.cases, sample.weights, sample.weights * hits)
    )
    seen = np.flatnonzero(cases)
    rates = sums[seen] / weights[seen]
    return [
        Level(code=int(seen[i]), name=str(names[seen[i]]), cases=cases[seen[i]], rate=rates[i])
        for i in np.argsort(-rates, kind="stable")
    ]


def _window(values: Floats, around: float, zoom: int) -> tuple[float, float] | None:
    distinct = np.unique(values[np.isfinite(values)])
    if len(distinct) < 2:
        return None
    centre, reach = (
        np.searchsorted(distinct, around),
        max(len(distinct) // 4 ** min(zoom, 20) // 2, 3),
    )
    low, high = distinct[max(centre - reach, 0) : centre + reach][[0, -1]]
    return low, high


def _plot(
    search: NodeSearch, variable: int, curve: Curve, window: tuple[float, float] | None
) -> Plot | None:
    if not len(curve.cutoffs):
        return None
    described, values = search.problem.data.variables[variable], curve.values
    finite = values[np.searchsorted(values, -np.inf, "right") : np.searchsorted(values, np.inf)]
    ends = [*(window or finite[:1].tolist() + finite[-1:].tolist()), *curve.cutoffs[[0, -1]]]
    low, high, n_bars = float(min(ends)), float(max(ends)), _BARS
    whole = (
        low.is_integer()
        and high.is_integer()
        and np.all(finite[:: len(finite) // 500 + 1] % 1 == 0)
    )
    if whole or low == high:  # Whole values fill bars evenly only if the width is whole too.
        width = np.ceil((high - low + 1) / _BARS)
        n_bars = int(np.ceil((high - low + 1) / width))
        low, high = low - 0.5, low - 0.5 + n_bars * width
    edges = np.searchsorted(values, np.linspace(low / 2, high / 2, n_bars + 1) * 2)
    edges[-1] = np.searchsorted(values, high, "right")
    shift = 0.5 if described.has_levels else 0.0  # A level's cutoff lies before its bar.
    return Plot(
        kind=described.kind,
        low=low + shift,
        high=high + shift,
        cutoffs=curve.cutoffs.tolist(),
        texts=[described.format_cutoff(cutoff) for cutoff in curve.cutoffs],
        train=curve.goodness.tolist(),
        test=curve.test_goodness.tolist() if len(search.test) else [],
        bars=np.diff(curve.cases_below[edges]).tolist(),
    )


def split_arguments(state: State, draft: Draft) -> dict[str, Any]:
    """A draft in the terms of `split`."""
    variable, text = state.model.variables[draft["variable"]], draft["cutoffs"].strip()
    arguments: dict[str, Any] = {"variable": variable.name, "missing": draft["missing"]}
    if draft["groups"] is not None:
        groups = [[variable.levels[code] for code in group] for group in draft["groups"]]
        return arguments | {"groups": groups}
    if not text and draft["missing"] == "branch":
        return arguments | {"at": []}
    if not text:
        raise OptionError(f"Type a cutoff for {variable.name!r}.")
    if variable.kind == "number" and _LIKE_ONE_NUMBER.fullmatch(text):
        raise OptionError(
            f"{text} could be one number or several. Write one number with a point and no "
            "commas, or put a space after each comma."
        )
    if variable.has_levels:
        parts = _levels_in(text, [str(level) for level in variable.levels])
    else:
        parts = [part.strip() for part in re.split("[,;]", text) if part.strip()]
    cutoffs = [variable.parse_cutoff(part) for part in parts]
    at = variable.decode(np.array(cutoffs)).tolist()
    return arguments | {"at": at[0] if len(at) == 1 else at}


def _levels_in(text: str, names: list[str]) -> list[str]:
    """Levels may hold commas themselves, as `(0, 10]` does, so the longest known one is taken."""
    pieces, found = text.split(","), []
    while pieces:
        fits = (n for n in range(len(pieces), 1, -1) if ",".join(pieces[:n]).strip() in names)
        taken = next(fits, 1)
        found.append(",".join(pieces[:taken]).strip())
        del pieces[:taken]
    return [name for name in found if name]


def preview(state: State, node: int, draft: Draft, criterion: str) -> Preview:
    study, job = state.study, state.study.new_job()
    search = study.node(state.model, state.model.position(node), criterion)
    split = resolve(SplitRequest(**split_arguments(state, draft)), search, job)
    stump = study.count(Structure.stump(split), search.train, search.test, job)
    return Preview(
        children=cards(stump, range(1, len(stump.structure))),
        cutoffs=list(split.test.cutoffs),
        texts=[
            state.model.variables[draft["variable"]].format_cutoff(at) for at in split.test.cutoffs
        ],
    )
