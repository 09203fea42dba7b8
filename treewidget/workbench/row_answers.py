"""What a tree does with the data's own rows: segments, changed answers, and one row's path."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..errors import OptionError
from ..export.english import English
from ..export.sql_writer import Sql
from ..export.tree import Tree
from ..rules.conditions import ALWAYS, Condition, all_of, any_of
from ..rules.paths import branch_condition, narrowed, path_conditions
from .state import State


@dataclass(frozen=True)
class Segment:
    """Some leaves, taken together."""

    nodes: list[int]
    sql: str
    """A WHERE condition."""
    _state: State

    @staticmethod
    def of(state: State, nodes: list[int]) -> "Segment":
        return Segment(nodes, Sql(state.model.variables).write(_any_leaf(state, nodes)), state)

    def __repr__(self) -> str:
        return f"<Segment: leaves {self.nodes}>"

    def rows(self, on: str = "train") -> Any:
        """For a table in an engine, a lazy table of that engine."""
        study, rule = self._state.study, _any_leaf(self._state, self.nodes)
        return study.rows.in_leaves(self._state.model, study.data, self.nodes, rule, on)


def _any_leaf(state: State, nodes: list[int]) -> Condition:
    model = state.model
    return any_of(path_conditions(model, map(model.position, nodes), as_seen=False))


def changed_rows(first: State, second: State, on: str) -> pd.DataFrame:
    outcome, other, data = second.model.outcome, first.model.outcome, second.study.data
    second.model.objective.require_classes("changed_rows")
    if (outcome.name, outcome.classes) != (other.name, other.classes):
        raise OptionError(
            "Only trees of one target, with the same classes, can be compared by row."
        )
    sample, rows = data.sample(on), second.study.rows
    frame, responses = rows.frame_of(data, sample, on), data.responses[sample.rows]
    before, after = (Tree(state.model).predict(frame) for state in (first, second))
    answers = {"actual": outcome.decode(responses), "before": before, "after": after}
    table, changed = pd.DataFrame(answers, frame.index), before != after

    cases = rows.cases_of(sample)
    hits = sample.weights * outcome.hits(responses)
    figures = table.assign(n=cases, weight=sample.weights, hits=hits)[changed]
    swaps = figures.groupby(["before", "after"], sort=False)[["n", "weight", "hits"]].sum()
    swaps["n"], swaps["rate"] = swaps["n"].round(), swaps.pop("hits") / swaps.pop("weight")
    if rows.is_in_engine:  # They have no labels, so only their values say which they are.
        table = pd.concat([table, frame.drop(columns=list(answers), errors="ignore")], axis=1)
    table = table.iloc[np.flatnonzero(changed)]
    table.attrs = {"swaps": swaps.reset_index().to_dict("records")}
    return table


def explain(state: State, frame: pd.DataFrame) -> pd.DataFrame:
    if len(frame) != 1:
        raise OptionError(f"explain takes one row, and was given {len(frame):,}.")
    model, english, structure = state.model, English(state.model.variables), state.model.structure
    path, so_far = structure.path(model.position(Tree(model).apply(frame)[0])), ALWAYS
    steps: list[tuple[Any, ...]] = []
    for at, child in pairwise(path):
        split = structure.split(at)
        own = branch_condition(split, int(structure.nodes["branch"][child]), model.variables, True)
        so_far = all_of(so_far, own)
        met = tuple(frame[model.variables[each].name].iloc[0] for each in split.test.variables)
        value, condition = met[0] if len(met) == 1 else met, english.write(narrowed(own, so_far))
        steps.append((structure.ids[at], english.subject(split.test), value, condition))
    steps.append((structure.ids[path[-1]], None, None, None))
    table = pd.DataFrame(steps, columns=["node", "variable", "value", "condition"], dtype=object)
    return table.astype({"node": np.int64}).assign(prediction=model.predictions[path])
