"""The content of a saved tree. docs/exports.md describes it."""

from dataclasses import asdict
from typing import Any, get_args

import numpy as np

from ..data.notation import Notation
from ..data.outcome import Outcome
from ..data.variables import Kind, Variable
from ..kernels import records
from ..kernels.records import NONE, Arrays
from ..learn.options import KINDS
from ..model.model import Model
from ..model.objective import Objective
from ..model.predictor import Predictor
from ..model.structure import Structure
from .envelope import floats, require, sealed, unsealed
from .files import PathLike
from .labels import from_json, to_json
from .soundness import check_structure

_TABLES = {
    "nodes": (
        records.NODE,
        (
            "id",
            "share",
            "gain",
            "n_branches",
            "missing",
            "n_tests",
            "criterion",
            "method",
            "by_hand",
            "locked",
            "label",
        ),
    ),
    "tests": (
        records.TEST,
        ("agreement", "credit", "variable", "n_steps", "n_terms", "grouped", "n_codes"),
    ),
    "steps": (records.STEP, ("value", "branch")),
    "terms": (records.TERM, ("coefficient", "variable")),
}
_NAMED = {"criterion": records.CRITERIA, "method": records.METHODS}  # Numbers could be reordered.


def dumps(model: Model) -> str:
    model = model.bare()
    return sealed("tree", write_heading(model) | write_tree(model))


def write_heading(model: Predictor) -> dict[str, Any]:
    return {
        "variables": [_write_variable(variable) for variable in model.variables],
        "target": _fields(model.outcome),
        "objective": _write_objective(model.objective),
    }


def _write_objective(objective: Objective) -> dict[str, Any]:
    written = {name: np.asarray(value).tolist() for name, value in asdict(objective).items()}
    return written | {"criterion": records.CRITERIA[objective.criterion]}


def write_tree(model: Model) -> dict[str, Any]:
    """All but its variables and target."""
    tree: dict[str, Any] = {
        "objective": _write_objective(model.objective),
        "columns": to_json(list(model.columns)),
        "labels": list(model.labels),
        "train": model.train.tolist(),
        "test": model.test.tolist(),
    }
    for (name, (_, fields)), array in zip(_TABLES.items(), model.structure.arrays, strict=True):
        tree[name] = {field: array[field].tolist() for field in fields}
    for at in np.flatnonzero(np.isinf(model.structure.arrays.steps["value"])).tolist():
        tree["steps"]["value"][at] = to_json(tree["steps"]["value"][at])
    for field, names in _NAMED.items():
        tree["nodes"][field] = [names[number] for number in tree["nodes"][field]]
    return tree


def _fields(described: Variable | Outcome) -> dict[str, Any]:
    return {name: to_json(getattr(described, name)) for name in described.__dataclass_fields__}


def _write_variable(variable: Variable) -> dict[str, Any]:
    notation = {name: to_json(value) for name, value in variable.notation._asdict().items()}
    return _fields(variable) | {"notation": notation}


def _read_variable(fields: dict[str, Any]) -> Variable:
    """A file of version 1 has no notation and no `single`, and the defaults are right for it."""
    notation = Notation(**_values(fields.get("notation", {})))
    texts = notation.decimal, notation.symbol, notation.time_format, *notation.missing
    is_sound = all(isinstance(text, str) for text in texts) and notation.decimal in ("", ".", ",")
    require(is_sound, "a variable's notation is wrong")
    own = _values({name: value for name, value in fields.items() if name != "notation"})
    return Variable(**own, notation=notation)


def _values(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: from_json(value) for name, value in fields.items()}


def load(path: PathLike) -> Model:
    return unsealed(path, "tree", lambda tree: read_tree(tree, *read_heading(tree)[:2]))


def read_heading(content: dict[str, Any]) -> tuple[tuple[Variable, ...], Outcome, Objective]:
    variables = tuple(map(_read_variable, content["variables"]))
    outcome = Outcome(**_values(content["target"]))
    k = len(outcome.classes)
    require(0 <= outcome.positive < max(k, 1), "its class of interest is unknown")
    require([each.kind in get_args(Kind) for each in variables], "a variable's kind is unknown")
    return variables, outcome, _read_objective(content["objective"], k)


def _read_objective(stakes: dict[str, Any], k: int) -> Objective:
    kind = stakes["kind"]
    require(kind in KINDS and (kind == "regression") == (k == 0), "its kind is wrong")
    return Objective(
        kind,
        records.CRITERIA.index(stakes["criterion"]),
        floats(stakes["costs"], k, k),
        floats(stakes["fixed_priors"], k),
        float(stakes["data_share"]),
        floats(stakes["multipliers"], k),
    )


def read_tree(tree: dict[str, Any], variables: tuple[Variable, ...], outcome: Outcome) -> Model:
    objective = _read_objective(tree["objective"], len(outcome.classes))
    n = len(tree["nodes"]["id"])
    tree["steps"]["value"] = from_json(tree["steps"]["value"])
    for field, names in _NAMED.items():
        tree["nodes"][field] = [names.index(name) for name in tree["nodes"][field]]
    tables = []
    for name, (dtype, fields) in _TABLES.items():
        tables.append(np.zeros(len(tree[name][fields[0]]), dtype))
        for field in fields:
            tables[-1][field] = np.array(tree[name][field], dtype[field]).reshape(len(tables[-1]))
    arrays = Arrays(*tables)
    arrays.nodes["origin"] = NONE
    check_structure(arrays, variables)
    train, test = (floats(tree[on], n, objective.n_totals) for on in ("train", "test"))
    require(train[0, records.WEIGHT] > 0, "its root is empty")
    columns, labels = tuple(from_json(tree["columns"])), tuple(map(str, tree["labels"]))
    require(
        (arrays.nodes["label"] >= 0) & (arrays.nodes["label"] <= len(labels)), "a label is lost"
    )
    return Model(variables, outcome, objective, Structure(arrays), train, test, columns, labels)
