"""What a split made by hand costs against the automatic one."""

from dataclasses import replace
from typing import Any

import pandas as pd

from ..errors import OptionError
from ..evaluate.price import price_table
from ..export.english import English
from ..parallel import Job
from . import edits
from .script import Call
from .state import HandSplit, State

_LOG_COLUMNS = ["node", "rule", "split", "alternative", "note", "stands"]


def price_of(state: State, call: Call) -> pd.DataFrame:
    if not state.model.has_test:
        raise OptionError("A split is priced on the test rows, and there are none. Set test=.")
    job = state.study.new_job()
    arguments = {key: value for key, value in call.arguments.items() if key not in ("keep", "note")}
    mine = edits.replace_split(state, job, waits=False, **arguments)
    return _price(mine, _automatic(state, call.arguments["node"], job))


def edit_log(state: State) -> pd.DataFrame:
    """Worked out when it is asked for, so that making an edit stays quick."""
    for made in state.hand_splits:
        if not made.logged:
            made.logged.update(_log_row(made))
    rows = [made.logged | {"stands": bool(made.nodes)} for made in state.hand_splits]
    return pd.DataFrame(rows, columns=None if rows else _LOG_COLUMNS)


def _log_row(made: HandSplit) -> dict[str, Any]:
    before, node, job = made.before, made.node, made.before.study.new_job()
    at = before.model.position(node)
    search = before.study.node_on_own_rows(before.model, at, None, None)
    mine = edits.with_split(before, at, made.split, search, job)
    other = _automatic(before, node, job)
    row = {"node": node, "rule": before.rule(node), "split": _split_text(mine, node)}
    row["alternative"] = _split_text(other, node)
    if before.model.has_test:
        table = _price(mine, other)
        row |= {f"{name}_{part}": table.at[name, part] for name in table.index for part in table}
    return row | {"note": made.note}


def _automatic(state: State, node: int, job: Job) -> State:
    """The tree with the automatic split there, and leaves under it."""
    try:
        return edits.replace_split(state, job, node, waits=False)
    except OptionError:  # Left to itself, growth would stop here.
        return replace(state, model=state.model.pruned(state.model.position(node)))


def _price(mine: State, other: State) -> pd.DataFrame:
    return price_table(
        mine.model, other.model, mine.study.data, mine.study.problem.testing_objective
    )


def _split_text(state: State, node: int) -> str:
    model, english = state.model, English(state.model.variables)
    at = model.position(node)
    if model.structure.is_leaf[at]:
        return "no split"
    split = model.structure.split(at)
    return f"{english.subject(split.test)}: " + " | ".join(
        english.edge(split, b) for b in range(split.n_branches)
    )
