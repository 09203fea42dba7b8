"""What a drawing of a node says, on screen and in SVG alike."""

import math
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TypedDict

from ..kernels.records import CASES, CLASSES, DISTANCES, SQUARES, WEIGHT, Floats
from ..model.model import Model
from .english import English


class Side(TypedDict):
    """A node's training or test cases."""

    cases: float
    right: float | None
    rate: float | None  # Of the class of interest, or else the centre.
    spread: float | None


class Card(TypedDict):
    id: int
    edge: str
    flow: float  # Its share of all the training weight.
    prediction: str
    decided: int  # The position of the predicted class.
    probabilities: list[float]
    variable: str | None
    by_hand: bool
    locked: bool
    label: str
    kpis: dict[str, float]
    train: Side
    test: Side | None


def cards(
    model: Model, positions: Iterable[int], kpis: Mapping[str, Floats] | None = None
) -> list[Card]:
    structure, english, classes = model.structure, English(model.variables), model.outcome.classes
    split_at, decimals, found = cache(structure.split), decimals_of(model), []
    for at in positions:
        node, estimates = structure.nodes[at], model.estimates[at]
        decided = int(model.decisions[at]) if classes else 0
        found.append(
            Card(
                id=int(node["id"]),
                edge=english.edge(split_at(int(node["parent"])), int(node["branch"])) if at else "",
                flow=float(model.train[at, WEIGHT] / model.train[0, WEIGHT]),
                prediction=str(classes[decided])
                if classes
                else short_number(estimates[0], decimals),
                decided=decided,
                probabilities=estimates.tolist() if classes else [],
                variable=english.subject(split_at(at).test) if node["n_branches"] else None,
                by_hand=bool(node["by_hand"]),
                locked=bool(node["locked"]),
                label="" if model.label_texts is None else model.label_texts[at],
                kpis={name: float(figures[at]) for name, figures in (kpis or {}).items()},
                train=_side(model, model.train[at], decided),
                test=_side(model, model.test[at], decided) if model.has_test else None,
            )
        )
    return found


def _side(model: Model, totals: Floats, decided: int) -> Side:
    cases, weight = float(totals[CASES]), float(totals[WEIGHT])
    if not weight:
        return Side(cases=cases, right=None, rate=None, spread=None)
    if model.outcome.classes:
        shares = (totals[CLASSES:] / weight).tolist()
        rate = shares[model.outcome.positive]
        return Side(cases=cases, right=shares[decided], rate=rate, spread=None)
    by_median = model.objective.by_median
    spread = totals[DISTANCES] / weight if by_median else math.sqrt(totals[SQUARES] / weight)
    centre = float(model.objective.centres(totals[None])[0])
    return Side(cases=cases, right=None, rate=centre, spread=float(spread))


def decimals_of(model: Model) -> int | None:
    """Those that tell amounts apart which vary only in their later digits. Else None."""
    root = _side(model, model.train[0], 0)
    centre, spread = abs(root["rate"] or 0), root["spread"] or 0
    is_narrow = 1e-9 * centre < spread < centre / 100 and 1e-4 <= centre < 1e12
    return max(1 - math.floor(math.log10(spread)), 0) if is_narrow else None


def short_number(value: float, decimals: int | None = None) -> str:
    if decimals is not None or 1000 <= abs(value) < 1e12:
        return f"{value:,.{decimals or 0}f}"
    return f"{value:.4g}"
