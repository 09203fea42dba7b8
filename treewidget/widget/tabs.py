"""The tabs beside the tree. Long tables are sorted and paged here, so only a page travels."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np
import pandas as pd

from ..evaluate import charts
from ..evaluate.importance import importance_table
from ..evaluate.lift import lift_table
from ..evaluate.metrics import confusion, metrics_table
from ..export.english import English
from ..kernels.records import CASES, Ints
from ..model.routing import route
from ..model.scoring import estimate
from ..rules.paths import path_condition
from ..workbench.edits import State
from .messages import (
    Column,
    Comparison,
    Confusion,
    Figure,
    Importance,
    On,
    Paging,
    Performance,
    Table,
)

PAGE_SIZE = 50
_POINTS = 600
_MOST_CLASSES = 100
_METRIC_NAMES = {"auc": "AUC", "ks": "KS", "rmse": "RMSE", "mae": "MAE", "r2": "R²"}
_LIFT_COLUMNS = [  # Name in the lift table, format, heading for classes, heading in regression.
    ("node", "id", "Leaf", "Leaf"),
    ("class_cases", "count", "Class cases", "Total"),
    ("class_rate", "percent", "Class % of leaf", "Mean"),
    ("class_share", "percent", "% of class", "% of total"),
    ("cum_class_share", "percent", "Cum. % of class", "Cum. % of total"),
    ("cum_population_share", "percent", "Cum. % of population", "Cum. % of population"),
    ("population_share", "percent", "% of population", "% of population"),
    ("cases", "count", "Cases", "Cases"),
    ("cum_lift", "number", "Cum. lift", "Cum. lift"),
    ("lift", "number", "Lift", "Lift"),
]


def _column(name: object, form: str) -> Column:
    return cast(Column, {"name": str(name), "format": form})


def _page(n_rows: int, paging: Paging, keys: Any = None) -> tuple[int, Ints]:
    """The page's number, and which rows are on it when sorted by `keys`. Gaps sort last."""
    page = max(min(paging["page"], (n_rows - 1) // PAGE_SIZE), 0)
    start, stop = page * PAGE_SIZE, min((page + 1) * PAGE_SIZE, n_rows)
    if keys is None or not n_rows:
        return page, np.arange(start, stop)
    keys = np.asarray(keys, np.float64) * (-1 if paging["descending"] else 1)
    keys[np.isnan(keys)] = np.inf
    # Selecting the page's range first spares a sort of a million rows.
    low, high = np.partition(keys, [start, stop - 1])[[start, stop - 1]]
    near = np.flatnonzero((keys >= low) & (keys <= high))
    skipped = int(np.count_nonzero(keys < low))
    return page, near[np.argsort(keys[near], kind="stable")][start - skipped : stop - skipped]


def _table(
    columns: list[Column], cells: list[Any], n_rows: int, page: int = 0, nodes: Any = None
) -> Table:
    return Table(
        columns=columns,
        rows=[list(row) for row in zip(*cells, strict=True)],
        nodes=None if nodes is None else list(nodes),
        n_rows=n_rows,
        page=page,
        page_size=PAGE_SIZE,
    )


def lift_page(state: State, k: int, on: On, paging: Paging) -> Table:
    table, has_classes = lift_table(state.model, k, on), bool(state.model.outcome.classes)
    sort = paging["sort"]
    page, rows = _page(len(table), paging, None if sort is None else table[_LIFT_COLUMNS[sort][0]])
    columns = [
        _column(heading, form) if has_classes else _column(other, "number" if i in (1, 2) else form)
        for i, (_, form, heading, other) in enumerate(_LIFT_COLUMNS)
    ]
    cells = [table[name].to_numpy()[rows] for name, *_ in _LIFT_COLUMNS]
    return _table(columns, cells, len(table), page, cells[0])


def lift_figures(state: State, k: int) -> list[Figure]:
    model = state.model
    found = [charts.lift_figure(model, k, name, _POINTS) for name in charts.LIFT_CHARTS]
    if model.outcome.classes:
        found.append(charts.roc_figure(model, state.study.data, k, _POINTS))
    else:
        found.append(charts.calibration_figure(model, _POINTS))
    return cast(list[Figure], found)


def _metric_name(name: str) -> str:
    return _METRIC_NAMES.get(name, name.capitalize())


def performance(state: State) -> Performance:
    model, data = state.model, state.study.data
    table, samples = metrics_table(model, data), cast(list[On], charts.samples_of(model))
    columns = [_column("Metric", "text"), *(_column(on.capitalize(), "number") for on in samples)]
    cells = [[_metric_name(name) for name in table.index], *(table[on] for on in samples)]
    return Performance(
        metrics=_table(columns, cells, len(table)),
        confusions=[
            Confusion(on=on, counts=confusion(model, data, on).tolist())
            for on in samples
            if 0 < len(model.outcome.classes) <= _MOST_CLASSES
        ],
    )


def scored_page(state: State, node: int, on: On, paging: Paging) -> Table:
    model, data = state.model, state.study.data
    structure, classes = model.structure, model.outcome.classes
    rows, (source, first) = (
        state.study.members(model, model.position(node), on).rows,
        data.source_of(on),
    )
    shown_classes = range(len(classes)) if len(classes) <= 20 else [model.outcome.positive]
    used = structure.used_variables()[:20].tolist()
    job = state.study.new_job()

    def numbers(column: int, rows: Ints) -> Any:
        """A column as numbers that sort as it does."""
        if column < 2:
            return data.responses[rows] if column else rows
        if column >= 4 + len(shown_classes):
            return data.values[used[column - 4 - len(shown_classes)]][rows]
        if column == 3:
            return structure.ids[route(structure, data.values, rows, job)]
        estimates = estimate(model, structure, data.values, rows, job)
        if column == 2:
            return model.objective.decide(estimates) if classes else estimates[:, 0]
        return estimates[:, shown_classes[column - 4]]

    sort = paging["sort"]
    page, chosen = _page(len(rows), paging, None if sort is None else numbers(sort, rows))
    n_rows, rows, answer = len(rows), rows[chosen], "text" if classes else "number"
    columns = [
        *(_column("Row", "text"), _column("Actual", answer), _column("Predicted", answer)),
        _column("Leaf", "id"),
        *(_column(f"P({classes[k]})", "percent") for k in shown_classes),
        *(_column(model.variables[variable].name, "text") for variable in used),
    ]
    cells = [numbers(column, rows) for column in range(4 + len(shown_classes))]
    cells[0] = [str(label) for label in source.index[rows - first]]
    if classes:
        cells[1:3] = [[str(classes[int(k)]) for k in column] for column in cells[1:3]]
    for variable in used:
        own = source.column(model.variables[variable].name, rows - first)
        cells.append([_cell_text(value) for value in own])
    return _table(columns, cells, n_rows, page, cells[3])


def _cell_text(value: Any) -> str | None:
    if pd.isna(value):
        return None
    return f"{value:.10g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")


def rules_page(state: State, paging: Paging) -> Table:
    model, english = state.model, English(state.model.variables)
    leaves, classes, k = model.structure.leaves, model.outcome.classes, model.outcome.positive
    keys = [
        model.structure.ids[leaves],
        np.arange(len(leaves)),
        model.decisions[leaves] if classes else model.estimates[leaves, 0],
        model.train[leaves, CASES],
        model.test[leaves, CASES],
        model.estimates[leaves, k],
    ]
    page, rows = _page(
        len(leaves), paging, None if paging["sort"] is None else keys[paging["sort"]]
    )
    cells: list[Any] = [key[rows] for key in keys]
    cells[1] = [english.write(path_condition(model, at, as_seen=True)) for at in leaves[rows]]
    columns = [
        *(_column("Leaf", "id"), _column("Rule", "text")),
        _column("Prediction", "text" if classes else "number"),
        *(_column("Train", "count"), _column("Test", "count")),
    ]
    if classes:
        cells[2] = [str(classes[each]) for each in cells[2]]
        columns.append(
            _column(f"P({classes[k]})" + ", adjusted" * model.objective.adjusted, "percent")
        )
    return _table(columns, cells[: len(columns)], len(leaves), page, cells[0])


def importances(state: State) -> list[Importance]:
    table = importance_table(state.model)
    return [Importance(name=str(name), share=share) for name, share in table.to_numpy() if share]


def comparison(current: State, stored: Mapping[str, State]) -> Comparison:
    states = dict(stored)
    if all(state.model is not current.model for state in stored.values()):
        states["Current tree" + " (unstored)" * ("Current tree" in stored)] = current
    on = "test" if all(state.model.has_test for state in states.values()) else "train"
    tables = [metrics_table(state.model, state.study.data) for state in states.values()]
    measures = [
        (name, side)
        for name in dict.fromkeys(name for table in tables for name in table.index)
        for side in dict.fromkeys(["train", on])
    ]
    columns = [_column("Tree", "text"), _column("Target", "text"), _column("Leaves", "count")]
    columns += [_column(f"{_metric_name(name)}, {side}", "number") for name, side in measures]
    cells: list[Any] = [list(states), [str(state.model.outcome.name) for state in states.values()]]
    cells.append([state.model.n_leaves for state in states.values()])
    cells += [[table[side].get(name) for table in tables] for name, side in measures]
    alike = {
        name: (state.model, current.model.outcome.positive)
        for name, state in states.items()
        if (state.model.outcome.name, state.model.outcome.classes)
        == (current.model.outcome.name, current.model.outcome.classes)
    }
    gains = cast(Figure, charts.overlaid_gains(alike, on, _POINTS))
    return Comparison(table=_table(columns, cells, len(states)), gains=gains)


def find(state: State, text: str) -> list[int]:
    """The node with this id, or else the nodes that split on a variable with this in its name."""
    structure, wanted = state.model.structure, text.strip().casefold()
    number = wanted.removeprefix("#")
    if number.isdecimal() and len(number) < 18 and int(number) in structure.ids:
        return [int(number)]
    names = [str(variable.name).casefold() for variable in state.model.variables]
    named = [
        i for i, name in enumerate(names) if (name == wanted if wanted in names else wanted in name)
    ]
    splits = np.flatnonzero(~structure.is_leaf)
    tested = structure.arrays.tests["variable"][structure.nodes["first_test"][splits]]
    found = splits[np.isin(tested, named if wanted else [])]
    shallow_first = found[np.argsort(structure.nodes["depth"][found], kind="stable")]
    return list(structure.ids[shallow_first[:1000]])
