"""A tree's evaluation on new data, wherever that data is."""

import os
from collections.abc import Hashable
from typing import Any, NamedTuple

import pandas as pd

from ..data.encoding import Unseen
from ..data.expecting import Findings
from ..data.frames import as_frame
from ..engines.counting import scored_groups
from ..engines.large_tables import open_large
from ..evaluate import drift
from ..parallel import Job
from .state import State


class Evaluation(NamedTuple):
    state: State
    table: pd.DataFrame
    unseen: dict[Hashable, Unseen]
    warnings: list[str]  # About lines of a file that were scored, but may be no cases.
    file: str  # Its name, or empty for a table.


def evaluated(state: State, data: Any, by: Hashable, job: Job) -> Evaluation:
    model, options, known = state.model, state.study.options, state.study.data
    expected = drift.to_evaluate(model, known, options, by)
    if table := open_large(data, options.sample, job, expected):
        drift.check_by(by, table.columns)
        scored, findings = scored_groups(table, model, options, by, job), table.findings
    else:
        frame = as_frame(data, expected=expected)
        drift.check_by(by, frame.columns)
        scored, findings = drift.scored_rows(frame, model, options, by), Findings.of(frame)
    file = os.path.basename(data) if isinstance(data, str | os.PathLike) else ""
    table_by_leaf = drift.evaluate(model, known, scored, by)
    return Evaluation(state, table_by_leaf, scored.unseen, findings.warnings, file)
