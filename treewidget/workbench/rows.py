"""The data's own rows, as a tree sorts and scores them."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..engines.counting import rows_in
from ..errors import OptionError
from ..export import tables
from ..export.english import English
from ..export.scores import score_lazily
from ..export.sql_writer import Sql
from ..export.tree import Tree
from ..model.routing import route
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
        if remote := self._state.study.remote:
            sql = remote.populations[-1 if on == "test" else 0].sql(self._state.model.variables)
            return lazy_rows(self._state, 0, on, sql.write(_any_leaf(self._state, self.nodes)))
        model, data = self._state.model, self._state.study.data
        sample = data.sample(on)
        leaves = model.structure.ids[route(model.structure, data.values, sample.rows)]
        return self._state.study.frame_of(sample.where(np.isin(leaves, self.nodes)), on)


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
    sample, remote = data.sample(on), second.study.remote
    frame, responses = second.study.frame_of(sample, on), data.responses[sample.rows]
    before, after = (Tree(state.model).predict(frame) for state in (first, second))
    answers = {"actual": outcome.decode(responses), "before": before, "after": after}
    table, changed = pd.DataFrame(answers, frame.index), before != after

    cases = remote.cases_of(sample.weights) if remote and data.is_sample else sample.cases
    hits = sample.weights * outcome.hits(responses)
    figures = table.assign(n=cases, weight=sample.weights, hits=hits)[changed]
    swaps = figures.groupby(["before", "after"], sort=False)[["n", "weight", "hits"]].sum()
    swaps["n"], swaps["rate"] = swaps["n"].round(), swaps.pop("hits") / swaps.pop("weight")
    if remote:  # An engine's rows have no labels, so only their values say which they are.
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


def scored_table(state: State, on: str, prefix: str = "") -> pd.DataFrame:
    model, data = state.model, state.study.data
    sample, (source, first) = data.sample(on), data.source_of(on)
    estimates = model.estimate(data.values, sample.rows)
    leaves = route(model.structure, data.values, sample.rows)
    scores = {
        "predicted": model.objective.predictions(estimates),
        "node": model.structure.ids[leaves],
        **tables.probability_columns(model, estimates),
        **({} if model.label_texts is None else {"label": model.label_texts[leaves]}),
    }
    columns = {"actual": model.outcome.decode(data.responses[sample.rows])}
    columns |= {prefix + name: values for name, values in scores.items()}
    if state.study.options.frequency is not None:
        columns["cases"] = tables.counts(sample.cases)
    return pd.DataFrame(columns, index=source.index[sample.rows - first])


def lazy_rows(state: State, at: int, on: str, where: str = "1 = 1", scored: bool = False) -> Any:
    """A node's rows as a table of the engine that holds them, or their scores."""
    model, remote = state.model, state.study.remote
    assert remote is not None
    state.study.data.sample(on)
    population = remote.populations[-1 if on == "test" else 0]
    side = population.is_test if on == "test" else f"NOT ({population.is_test})"
    rows = rows_in(population, model, at).where(f"{side} AND {where}")
    if not scored:
        return rows.select(*population.table.own).native
    quote, prefix = population.table.quote, "treewidget_"
    names = {"predicted": "prediction", "node": "node"}
    names |= {f"p_{label}": f"p_{label}" for label in model.outcome.classes}
    names |= {} if model.label_texts is None else {"label": "label"}
    columns = (f"{quote(prefix + own)} AS {quote(name)}" for name, own in names.items())
    actual = f"{quote(model.outcome.name)} AS actual"
    return score_lazily(model, rows, prefix).select(actual, *columns).native
