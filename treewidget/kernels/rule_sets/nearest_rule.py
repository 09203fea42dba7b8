"""RISE (Domingos 1996): rules as boxes, which grow out of single rows and classify by nearness.

A box has a low and a high end for each variable. For a category both are its level, or else they
are infinite, which also is how a condition is dropped.
"""

from typing import NamedTuple

import numpy as np

from ..compiling.decorators import helper, kernel
from ..records import NONE, Bools, Bytes, Floats, Ints


class Space(NamedTuple):
    """Numbers are scaled to a range of 1. Levels are as far apart as their class shares."""

    first_level: Ints  # By variable: where its levels start in `profiles`, or NONE.
    profiles: Floats
    by_level: Floats  # Scratch space.


class Contest(NamedTuple):
    """Which rule is nearest to each row, leaving out a rule that still is just that row."""

    winners: Ints
    distances: Floats
    tried: Floats
    reliability: Floats  # By rule. It settles ties.
    grown: Bools
    active: Bools


@helper
def _measure(low: Floats, high: Floats, points: Floats, space: Space, distances: Floats) -> None:
    """The squared distance of every point from a box. A missing number is at none."""
    for row in range(len(distances)):
        distances[row] = 0.0
    for variable in range(len(points)):
        line, first = points[variable], space.first_level[variable]
        below, above = low[variable], high[variable]
        if below == -np.inf and above == np.inf:
            continue
        if first == NONE:
            for row in range(len(distances)):
                under, over = below - line[row], line[row] - above
                gap = (under if under > 0 else 0.0) + (over if over > 0 else 0.0)
                distances[row] += gap * gap
            continue
        own = space.profiles[first + int(below)]
        for row in range(len(distances)):
            space.by_level[int(line[row])] = -1.0
        for row in range(len(distances)):
            level = int(line[row])
            if space.by_level[level] < 0:
                gap = 1e-6 * (level != below)  # Only the level itself is covered.
                for k in range(len(own)):
                    gap += abs(own[k] - space.profiles[first + level, k]) / 2
                space.by_level[level] = gap * gap
            distances[row] += space.by_level[level]


@kernel
def find_nearest(
    lows: Floats, highs: Floats, points: Floats, space: Space, contest: Contest
) -> None:
    """The first of the nearest boxes. One that has not grown is no candidate for its own row."""
    for rule in range(len(lows)):
        _measure(lows[rule], highs[rule], points, space, contest.tried)
        for row in range(len(contest.winners)):
            if contest.tried[row] < contest.distances[row] and (contest.grown[rule] or rule != row):
                contest.winners[row], contest.distances[row] = rule, contest.tried[row]


@kernel
def generalise(
    lows: Floats,
    highs: Floats,
    points: Floats,
    labels: Ints,
    weights: Floats,
    space: Space,
    contest: Contest,
    box: Floats,
    cancelled: Bytes,
) -> int:
    """Stretch each rule to the nearest row of its class that it does not cover, unless accuracy
    falls. A rule starts as the row of the same number. Returns how many were stretched.
    """
    n_stretched, tried, winners = 0, contest.tried, contest.winners
    for rule in range(len(lows)):
        if not contest.active[rule] or cancelled[0]:
            continue
        _measure(lows[rule], highs[rule], points, space, tried)
        nearest, label = NONE, labels[rule]
        for row in range(len(labels)):
            if labels[row] == label and 0 < tried[row] < (
                np.inf if nearest < 0 else tried[nearest]
            ):
                nearest = row
        if nearest == NONE:
            continue
        _stretch(lows[rule], highs[rule], points[:, nearest], space, box)
        _measure(box[0], box[1], points, space, tried)
        right = covered = 0.0
        for row in range(len(labels)):
            covered += weights[row] * (tried[row] == 0)
            right += weights[row] * (tried[row] == 0 and labels[row] == label)
        reliability, change = (right + 1) / (covered + space.profiles.shape[1]), 0.0
        for row in range(len(labels)):
            if _takes(row, reliability, contest):
                was_right = labels[winners[row]] == labels[row]
                change += weights[row] * (1.0 * (label == labels[row]) - 1.0 * was_right)
        if change < 0:
            continue
        heir = _same_rule(lows, highs, labels, label, box, contest.active)
        heir, contest.active[rule] = (rule, True) if heir == NONE else (heir, False)
        for row in range(len(labels)):
            if winners[row] == rule or _takes(row, reliability, contest):
                winners[row], contest.distances[row] = heir, tried[row]
        for variable in range(len(points)):
            lows[rule, variable], highs[rule, variable] = box[0, variable], box[1, variable]
        contest.reliability[heir], contest.grown[heir] = reliability, True
        n_stretched += 1
    return n_stretched


@helper
def _stretch(low: Floats, high: Floats, point: Floats, space: Space, box: Floats) -> None:
    for variable in range(len(point)):
        value, below, above = point[variable], low[variable], high[variable]
        if space.first_level[variable] != NONE and value != below:
            below, above = -np.inf, np.inf
        box[0, variable] = value if value < below else below
        box[1, variable] = value if value > above else above


@helper
def _takes(row: int, reliability: float, contest: Contest) -> bool:
    new, old = contest.tried[row], contest.distances[row]
    return bool(
        new < old or (new == old and reliability > contest.reliability[contest.winners[row]])
    )


@helper
def _same_rule(
    lows: Floats, highs: Floats, labels: Ints, label: int, box: Floats, active: Bools
) -> int:
    for rule in range(len(lows)):
        same, variable = active[rule] and labels[rule] == label, 0
        while same and variable < box.shape[1]:
            same = lows[rule, variable] == box[0, variable]
            same = same and highs[rule, variable] == box[1, variable]
            variable += 1
        if same:
            return rule
    return NONE
