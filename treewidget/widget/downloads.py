"""The files that the Export menu offers."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from ..evaluate.lift import lift_table
from ..export import saved
from ..export.files import to_csv
from ..export.tree import Tree
from ..workbench.report import report
from ..workbench.rows import scored_table
from ..workbench.script import script_of
from ..workbench.state import State


class Order(NamedTuple):
    state: State
    dialect: str
    prefix: str

    @property
    def tree(self) -> Tree:
        return Tree(self.state.model)


class Download(NamedTuple):
    title: str
    write: Callable[[Order], str]


def _scored(order: Order) -> str:
    sides = ["train", "test"] if order.state.model.has_test else ["train"]
    return to_csv(
        pd.concat([scored_table(order.state, on).assign(sample=on) for on in sides]), index=True
    )


def _lift(order: Order) -> str:
    model = order.state.model
    return to_csv(lift_table(model, model.outcome.positive, "train"))


DOWNLOADS = {
    "report.html": Download("Report (HTML)", lambda order: report(order.state)),
    "tree.sql": Download(
        "SQL", lambda order: order.tree.to_sql(dialect=order.dialect, prefix=order.prefix)
    ),
    "tree.py": Download("Python", lambda order: order.tree.to_python(prefix=order.prefix)),
    "tree.pmml": Download("PMML", lambda order: order.tree.to_pmml()),
    "tree.json": Download("Saved tree (JSON)", lambda order: saved.dumps(order.state.model)),
    "tree.svg": Download("Picture (SVG)", lambda order: order.tree.to_svg()),
    "tree.dot": Download("Graphviz (DOT)", lambda order: order.tree.to_dot()),
    "tree.txt": Download("Text", lambda order: order.tree.to_text()),
    "rules.csv": Download("Rules (CSV)", lambda order: to_csv(order.tree.rules())),
    "lift.csv": Download("Lift table (CSV)", _lift),
    "scored.csv": Download("Scored data (CSV)", _scored),
    "edits.py": Download(
        "Edits (Python)", lambda order: script_of(order.state.calls) or "# No edits.\n"
    ),
}
