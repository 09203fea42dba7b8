"""The calls that say how far a tree, or an edit, can be trusted."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..data.frames import as_frame, is_table
from ..engines.counting import scored_groups
from ..engines.tables import open_large
from ..errors import OptionError, suggest
from ..evaluate import charts, drift, segments
from ..evaluate.price import price_table
from ..export import tables
from ..export.dialects import Sql
from ..export.english import English
from ..export.tree import Tree
from ..learn.options import check_number
from ..model.routing import route
from ..parallel import Job
from ..rules.conditions import Condition, any_of
from ..rules.paths import branch_condition, path_condition, path_conditions
from ..search.resampling import resample
from . import edits
from .challenging import challengers, challengers_table
from .counting import lazy_rows
from .edits import State
from .reading import Reading, as_figure
from .script import Call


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


class Judging(Reading):
    _stored: dict[str, State]

    def stability(
        self,
        node: int,
        n_resamples: int = 100,
        criterion: str | None = None,
        method: str | None = None,
    ) -> pd.DataFrame:
        """How often each variable is a node's best on resamples, and where its cutoffs fall."""
        state = self._state
        check_number("n_resamples", n_resamples, 2, 100_000, whole=True)
        found = self._waiting(partial(resample, self._search(node, criterion, method), n_resamples))
        described = [state.model.variables[each.variable] for each in found]

        def cutoffs(values: list[float]) -> list[Any]:
            return [
                value if np.isnan(value) else variable.decode(np.array([value]))[0]
                for variable, value in zip(described, values, strict=True)
            ]

        return pd.DataFrame(
            {
                "variable": tables.names([variable.name for variable in described]),
                "win_rate": [each.win_rate for each in found],
                "cutoff_low": cutoffs([each.low for each in found]),
                "cutoff_high": cutoffs([each.high for each in found]),
            }
        )

    def price(self, node: int, variable: Any = None, **split: Any) -> pd.DataFrame:
        """What a split, given as to `split`, changes on test rows against the automatic one."""
        return price_of(self._state, Call.of("split", node=node, variable=variable, **split))

    def edit_log(self) -> pd.DataFrame:
        """Each split made by hand, with the automatic one it displaced, its price and note."""
        return edit_log(self._state)

    def evaluate(self, data: Any, by: Hashable = None) -> pd.DataFrame:
        """Each leaf's share and rate in new data, beside those in training. It edits nothing.

        The target may be absent. `by` names a column of periods. `.attrs` has the overall figures.
        """
        state = self._state
        table = self._waiting(partial(_evaluation, state, data, by))
        self._show_evaluation(state, table)
        return table

    def _show_evaluation(self, state: State, table: pd.DataFrame) -> None:
        """A view overrides this."""

    def challengers(self) -> pd.DataFrame:
        """The tree beside ensembles, rule sets and hybrids of the same rows, with their metrics.

        They are fitted once, and the Models tab shows the same ones.
        """
        return challengers_table(self._waiting(partial(challengers, self._state)))

    def changed_rows(self, first: str, second: str | None = None, on: str = "test") -> pd.DataFrame:
        """The rows whose class differs between two stored trees, or one and the current tree.

        `.attrs["swaps"]` counts each kind of change, with its rate of the class of interest.
        """
        return changed_rows(
            self._stored_state(first),
            self._state if second is None else self._stored_state(second),
            on,
        )

    def _stored_state(self, name: Any) -> State:
        if not isinstance(name, str) or name not in self._stored:
            hint = suggest(name, self._stored) if self._stored else "None is stored yet."
            raise OptionError(f"No tree is stored as {name!r}. {hint}")
        return self._stored[name]

    def profit_curve(self, profit: Any, on: str = "train") -> pd.DataFrame:
        """What taking the best leaves earns, where `profit` gives each class's amount per case."""
        self._state.study.data.sample(on)
        return segments.profit_table(self._state.model, profit, on)

    def profit_chart(self, profit: Any) -> Any:
        """The profit curve as a plotly figure, per case so that train and test compare."""
        return as_figure(charts.profit_figure(self._state.model, profit))

    def best_leaves(
        self, share: float | None = None, profit: Any = None, cls: Any = None
    ) -> Segment:
        """The leaves richest in a class, or in profit, up to a share of the training population."""
        state = self._state
        return Segment.of(
            state,
            segments.best_leaves(state.model, share, profit, state.model.outcome.index_of(cls)),
        )

    def explain(self, row: Any) -> pd.DataFrame:
        """The way of one row, with the value met at each node. Give its index label, or the row."""
        state = self._state
        if isinstance(row, pd.Series | dict):
            return explain(state, pd.DataFrame([row]))
        if state.study.remote and not is_table(row):
            raise OptionError(
                "The rows of a table in an engine have no labels. Give the row itself."
            )
        for source in (state.study.data.source, state.study.data.second_source):
            if source is not None and isinstance(row, Hashable) and row in source.index:
                return explain(
                    state,
                    source.frame(np.atleast_1d(np.arange(len(source))[source.index.get_loc(row)])),
                )
        if not is_table(row):
            raise OptionError(f"The data has no row labelled {row!r}.")
        return explain(state, as_frame(row, "row"))


def _evaluation(state: State, data: Any, by: Hashable, job: Job) -> pd.DataFrame:
    model, options = state.model, state.study.options
    if table := open_large(data, options.sample, job):
        drift.check_by(by, table.columns)
        scored = scored_groups(table, model, options, by, job)
    else:
        frame = as_frame(data)
        drift.check_by(by, frame.columns)
        scored = drift.scored_rows(frame, model, options, by)
    return drift.evaluate(model, state.study.data, scored, by)


def _rivals(state: State, call: Call) -> tuple[State, State]:
    """The tree with this split and with the automatic one, each with leaves under it."""
    arguments = {key: value for key, value in call.arguments.items() if key not in ("keep", "note")}
    job, node = state.study.new_job(), arguments["node"]
    mine = edits.replace_split(state, job, waits=False, **arguments)
    try:
        return mine, edits.replace_split(state, job, node, waits=False)
    except OptionError:  # Left to itself, growth would stop here.
        return mine, replace(state, model=state.model.pruned(state.model.position(node)))


def _price(mine: State, other: State) -> pd.DataFrame:
    return price_table(
        mine.model, other.model, mine.study.data, mine.study.problem.testing_objective
    )


def price_of(state: State, call: Call) -> pd.DataFrame:
    return _price(*_rivals(state, call))


def edit_log(state: State) -> pd.DataFrame:
    """Worked out when it is asked for, so that making an edit stays quick."""
    rows = []
    for before, call in state.hand_splits:
        node, (mine, other) = call.arguments["node"], _rivals(before, call)
        row = {"node": node, "rule": _rule(before, node), "split": _split_text(mine, node)}
        row["alternative"] = _split_text(other, node)
        if before.model.has_test:
            table = _price(mine, other)
            row |= {
                f"{name}_{part}": table.at[name, part] for name in table.index for part in table
            }
        rows.append(row | {"note": call.arguments.get("note", "")})
    return pd.DataFrame(
        rows, columns=None if rows else ["node", "rule", "split", "alternative", "note"]
    )


def _rule(state: State, node: int) -> str:
    model = state.model
    return English(model.variables).write(path_condition(model, model.position(node), as_seen=True))


def _split_text(state: State, node: int) -> str:
    model, english = state.model, English(state.model.variables)
    at = model.position(node)
    if model.structure.is_leaf[at]:
        return "no split"
    split = model.structure.split(at)
    return f"{english.subject(split.test)}: " + " | ".join(
        english.edge(split, b) for b in range(split.n_branches)
    )


def changed_rows(first: State, second: State, on: str) -> pd.DataFrame:
    outcome, data = first.model.outcome, first.study.data
    if not outcome.classes or (outcome.name, outcome.classes) != (
        second.model.outcome.name,
        second.model.outcome.classes,
    ):
        raise OptionError("changed_rows needs two trees of the same classes.")
    sample = data.sample(on)
    frame = first.study.frame_of(sample, on)
    before, after = (Tree(state.model).predict(frame) for state in (first, second))
    table = pd.DataFrame(
        {"actual": outcome.labels()[data.labels[sample.rows]], "before": before, "after": after},
        frame.index,
    )
    changed, hits = before != after, data.labels[sample.rows] == outcome.positive
    sums = table.assign(n=sample.cases, weight=sample.weights, hits=sample.weights * hits)[changed]
    swaps = (
        sums.groupby(["before", "after"], sort=False)[["n", "weight", "hits"]].sum().reset_index()
    )
    table = table.iloc[np.flatnonzero(changed)]
    table.attrs["swaps"] = (
        swaps.assign(rate=swaps["hits"] / swaps["weight"])
        .drop(columns=["weight", "hits"])
        .to_dict("records")
    )
    return table


def explain(state: State, frame: pd.DataFrame) -> pd.DataFrame:
    if len(frame) != 1:
        raise OptionError(f"explain takes one row, and was given {len(frame):,}.")
    model, english = state.model, English(state.model.variables)
    steps: list[tuple[Any, ...]] = []
    structure = model.structure
    path = structure.path(model.position(Tree(model).apply(frame)[0]))
    for at, child in pairwise(path):
        split = structure.split(at)
        met = [frame[model.variables[each].name].iloc[0] for each in split.test.variables]
        condition = branch_condition(
            split, int(structure.nodes["branch"][child]), model.variables, True
        )
        steps.append(
            (
                structure.ids[at],
                english.subject(split.test),
                met[0] if len(met) == 1 else tuple(met),
                english.write(condition),
            )
        )
    steps.append((structure.ids[path[-1]], None, None, None))
    table = pd.DataFrame(steps, columns=["node", "variable", "value", "condition"], dtype=object)
    return table.astype({"node": np.int64}).assign(prediction=model.predictions[path])
