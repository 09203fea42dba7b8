"""What a drawing of a node says, on screen and in SVG alike."""

import math
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TypedDict

import numpy as np

from ..digits import extra_digits, number, percent
from ..kernels.records import CASES, CLASSES, DISTANCES, SQUARES, WEIGHT, Floats, Ints
from ..model.model import Model
from .english import English

_ON_A_SCREEN = 16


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
                prediction=str(classes[decided]) if classes else number(estimates[0], decimals),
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
    """Those that tell the nodes' means apart, or None if the usual four digits do."""
    if model.outcome.classes:
        return None
    root = _side(model, model.train[0], 0)
    centre, spread = abs(root["rate"] or 0), root["spread"] or 0
    if 1e-9 * centre < spread < centre / 100 and 1e-4 <= centre < 1e12:
        return max(1 - math.floor(math.log10(spread)), 0)
    means = model.estimates[_first_leaves(model), 0].tolist()
    largest = max(map(abs, means))
    if not 1e-4 <= largest < 1e12 or len(set(map(number, means))) == len(set(means)):
        return None
    usual = max(3 - math.floor(math.log10(largest)), 0)
    return usual + extra_digits(means, lambda mean, n: number(mean, usual + n))


def rate_decimals_of(model: Model) -> int:
    """Those that tell the nodes' percentages apart."""
    if not model.outcome.classes:
        return 0
    leaves, is_many = _first_leaves(model), len(model.outcome.classes) > 2
    shown = model.decisions[leaves] if is_many else model.outcome.positive
    return min(extra_digits(model.estimates[leaves, shown].tolist(), percent), 2)


def _first_leaves(model: Model) -> Ints:
    """About as many as a screen shows."""
    leaves = model.structure.leaves
    return leaves[
        np.argsort(model.structure.nodes["depth"][leaves].astype(np.int16), kind="stable")[
            :_ON_A_SCREEN
        ]
    ]
