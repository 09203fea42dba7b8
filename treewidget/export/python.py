"""A tree as Python source that needs only pandas and NumPy."""

from pathlib import Path

from ..model.model import Model
from .labels import to_source
from .names import new_names

_SCORER = Path(__file__).with_name("standalone.py")


def to_python(model: Model, prefix: str) -> str:
    imports = {"import numpy as np", "import pandas as pd"}
    structure, used = model.structure, model.structure.used_variables().tolist()
    variables = {at: (v.name, v.kind, list(v.levels)) for at in used for v in [model.variables[at]]}
    nodes, texts = [], model.label_texts
    for at, node in enumerate(structure.ids.tolist()):
        if structure.is_leaf[at]:
            nodes.append(f"    {node}: {model.estimates[at].tolist()},")
            continue
        split = structure.split(at)
        tests = [
            (
                list(t.terms) or t.variable,
                t.grouped,
                list(t.values),
                list(t.branches),
                dict(t.codes),
            )
            for t in split.tests
        ]
        rule = (
            structure.ids[structure.children(at)].tolist(),
            tests,
            split.missing,
            list(split.shares),
        )
        nodes.append(f"    {node}: {to_source(rule, imports)},")
    constants = {
        "COLUMNS": new_names(model, prefix, model.columns),
        "CLASSES": list(model.outcome.classes),
        "COSTS": model.objective.costs.tolist(),
        "VARIABLES": variables,
        "LABELS": {}
        if texts is None
        else dict(
            zip(structure.ids[structure.leaves].tolist(), texts[structure.leaves], strict=True)
        ),
    }
    lines = [f"{name} = {to_source(value, imports)}" for name, value in constants.items()]
    functions = _SCORER.read_text(encoding="utf-8").partition("\n\n\n")[2]
    return "\n".join(
        [
            '"""A decision tree from treewidget. Call score(frame)."""\n',
            *sorted(imports),
            "",
            *lines,
            "# By id. A leaf is its estimates.",
            "# A split is (children, tests, the branch for gaps or -1, shares).",
            "# A test is (variable or terms, grouped, lower ends or levels, branches, codes).",
            "NODES = {",
            *nodes,
            "}\n\n",
            functions,
        ]
    )
