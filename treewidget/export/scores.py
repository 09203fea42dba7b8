"""Adding a tree's answers to a table of any kind."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import narwhals as nw
import pandas as pd

from ..data.frames import as_frame
from ..data.lazy import Lazy, as_lazy
from ..data.variables import Variable
from ..errors import OptionError
from ..model import scoring
from ..model.model import Model
from .names import new_names
from .sql import scoring_stages
from .sql_writer import Sql


def score(model: Model, data: Any, prefix: str) -> Any:
    if lazy := as_lazy(data):
        return score_lazily(model, lazy, prefix).native
    frame = None if isinstance(data, pd.DataFrame) else nw.from_native(data, pass_through=True)
    if not isinstance(frame, nw.DataFrame | nw.LazyFrame):
        table = as_frame(data)
        return table.assign(**_columns(model, table, prefix, table.columns))
    known = frame.collect_schema().names()
    if isinstance(frame, nw.DataFrame):
        added = _columns(model, data, prefix, known).items()
        backend = nw.get_native_namespace(frame)
        columns = (
            nw.new_series(name, _portable(values), backend=backend) for name, values in added
        )
        return frame.with_columns(*columns).to_native()
    scoring.require_columns(model.compact.variables, known)
    if frame.implementation.is_polars():
        schema = score(model, data.clear().collect(), prefix).schema
        return data.map_batches(
            lambda batch: score(model, batch, prefix).cast(schema),
            schema=schema,
            projection_pushdown=False,
            predicate_pushdown=False,
            streamable=True,
        )
    raise OptionError(f"A lazy {frame.implementation} table cannot be scored here. Use to_sql().")


def score_lazily(model: Model, table: Lazy, prefix: str) -> Lazy:
    scoring.require_columns(model.compact.variables, table.types)
    rows, sql = prepared(model.variables, model.structure.used_variables(), table)
    routed, answers = scoring_stages(model, sql, prefix, table.types)
    rows = rows.select(*map(sql.quote, table.types), *(f"{v} AS {name}" for name, v in routed))
    return rows.select("*", *(f"{value} AS {name}" for name, value in answers))


def prepared(variables: Sequence[Variable], wanted: Iterable[int], table: Lazy) -> tuple[Lazy, Sql]:
    """With a clean copy of some variables, and the SQL that reads those.

    Else every comparison would look for NaN again.
    """
    sql, used = Sql(variables, table.dialect), [variables[at] for at in wanted]
    names = {variable.name: f"treewidget_value_{i}" for i, variable in enumerate(used)}
    table = table.select("*", *(f"{sql.name(each)} AS {names[each.name]}" for each in used))
    sql.prepared = names
    return table, sql


def _columns(model: Model, data: Any, prefix: str, known: Iterable[Hashable]) -> dict[str, Any]:
    names, leaves = new_names(model, prefix, known), scoring.leaves_of(model, data)
    blends = model.structure.blends
    estimates = (
        scoring.estimates_of(model, data) if blends else model.estimates.take(leaves, axis=0)
    )
    predictions = model.predict_from(estimates) if blends else model.predictions[leaves]
    columns = [model.structure.ids[leaves], predictions, *estimates.T[: len(model.outcome.classes)]]
    columns += [] if model.label_texts is None else [model.label_texts[leaves]]
    return dict(zip(names, columns, strict=True))


def _portable(values: Any) -> Any:
    return values.astype(str) if values.dtype == object else values
