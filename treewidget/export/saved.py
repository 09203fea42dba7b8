"""The saved file: JSON with a version and a checksum. docs/exports.md describes it."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, TypeVar, get_args

import numpy as np

from ..data.outcome import Outcome
from ..data.variables import Kind, Variable
from ..errors import DataError
from ..kernels import records
from ..kernels.records import NONE, Arrays, Floats
from ..learn.options import KINDS
from ..model.model import Model
from ..model.objective import Objective
from ..model.predictor import Predictor
from ..model.structure import Structure, set_offsets
from .files import PathLike, as_path
from .labels import from_json, to_json

VERSION = 1
Content = TypeVar("Content")
MAX_BYTES = 1 << 29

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
        "variables": [_fields(variable) for variable in model.variables],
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


def sealed(kind: str, content: dict[str, Any]) -> str:
    whole = {"format": f"treewidget {kind}", "version": VERSION, "sha256": _digest(content)}
    text = json.dumps(whole | {kind: content}, allow_nan=False, separators=(",", ":"))
    if len(text) > MAX_BYTES:
        raise DataError(
            f"This {kind} would take more than {MAX_BYTES >> 20} MB, the limit of a file."
        )
    return text


def _fields(described: Variable | Outcome) -> dict[str, Any]:
    return {name: to_json(getattr(described, name)) for name in described.__dataclass_fields__}


def _digest(tree: Any) -> str:
    return hashlib.sha256(json.dumps(tree, sort_keys=True).encode()).hexdigest()


def load(path: PathLike) -> Model:
    return unsealed(path, "tree", lambda tree: read_tree(tree, *read_heading(tree)[:2]))


def unsealed(path: PathLike, kind: str, read: Callable[[dict[str, Any]], Content]) -> Content:
    """`read` raises whatever comes naturally at content that is wrong."""
    path = as_path(path)
    try:
        if path.stat().st_size > MAX_BYTES:
            raise DataError(
                f"{path.name} is larger than {MAX_BYTES >> 20} MB, the limit of a {kind}."
            )
        content = path.read_bytes()
    except OSError as error:
        raise DataError(f"{str(path)!r} cannot be read: {error.strerror}.") from error
    try:
        whole = json.loads(content)
        if not isinstance(whole, dict) or whole.get("format") != f"treewidget {kind}":
            raise DataError(f"{path.name} is not a {kind} that treewidget saved.")
        if whole["version"] > VERSION:
            raise DataError(
                f"{path.name} has format version {whole['version']}, which is newer than this "
                f"treewidget reads ({VERSION}). Upgrade treewidget."
            )
        require(whole["sha256"] == _digest(whole[kind]), "its checksum does not match")
        return read(whole[kind])
    except DataError:
        raise
    except (
        ValueError,
        TypeError,
        LookupError,
        ArithmeticError,
        AttributeError,
        RecursionError,
    ) as error:
        raise DataError(f"{path.name} is damaged, or is not a saved {kind}: {error}.") from None


def require(holds: Any, otherwise: str) -> None:
    if not np.all(holds):
        raise ValueError(otherwise)


def floats(values: Any, *shape: int) -> Floats:
    array = np.array(values, np.float64).reshape(shape)
    require(np.isfinite(array), "a figure is not finite")
    return array


def read_heading(content: dict[str, Any]) -> tuple[tuple[Variable, ...], Outcome, Objective]:
    def read(fields: dict[str, Any]) -> dict[str, Any]:
        return {name: from_json(value) for name, value in fields.items()}

    variables = tuple(Variable(**read(each)) for each in content["variables"])
    outcome = Outcome(**read(content["target"]))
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
    _check_structure(arrays, variables)
    train, test = (floats(tree[on], n, objective.n_totals) for on in ("train", "test"))
    require(train[0, records.WEIGHT] > 0, "its root is empty")
    columns, labels = tuple(from_json(tree["columns"])), tuple(map(str, tree["labels"]))
    require(
        (arrays.nodes["label"] >= 0) & (arrays.nodes["label"] <= len(labels)), "a label is lost"
    )
    return Model(variables, outcome, objective, Structure(arrays), train, test, columns, labels)


def _check_structure(arrays: Arrays, variables: tuple[Variable, ...]) -> None:
    """Kernels check no bounds, so every position that they will follow is checked here."""
    nodes, tests, steps, terms = arrays
    n_branches = nodes["n_branches"].astype(np.int64)
    unplaced = 1 + np.cumsum(n_branches - 1)
    require([*(unplaced[:-1] > 0), unplaced[-1] == 0], "its nodes do not form one tree")
    require((n_branches == 0) | (n_branches > 1), "a split has too few branches")
    require(len(np.unique(nodes["id"])) == len(nodes) and nodes["id"][0] == 0, "its ids repeat")
    require((nodes["id"] >= 0) & (nodes["id"] < 1 << 30), "an id is out of range")
    require((nodes["share"] >= 0) & (nodes["share"] <= 1), "a share is out of range")
    require((nodes["missing"] >= NONE) & (nodes["missing"] < n_branches), "a branch is unknown")
    require(np.sign(nodes["n_tests"]) == np.sign(n_branches), "a split has no test")
    require((tests["n_steps"] > 0) & (tests["n_terms"] >= 0), "a test is empty")
    counts = nodes["n_tests"].sum(), tests["n_steps"].sum(), tests["n_terms"].sum()
    require(counts == (len(tests), len(steps), len(terms)), "its tests do not add up")
    require((tests["variable"] == NONE) == (tests["n_terms"] > 0), "a test has no variable")
    used = np.append(tests["variable"][tests["n_terms"] == 0], terms["variable"])
    require((used >= 0) & (used < len(variables)), "a variable is unknown")
    require(np.isfinite(terms["coefficient"]), "a coefficient is not finite")
    n_special = np.array([*(len(each.special) for each in variables), 0])[tests["variable"]]
    require((tests["n_codes"] == n_special) & (n_special < tests["n_steps"]), "a code is lost")
    set_offsets(arrays)
    first_band = tests["first_step"] + tests["n_codes"]
    is_special = np.arange(len(steps)) < np.repeat(first_band, tests["n_steps"])
    limits = np.repeat(np.repeat(n_branches, nodes["n_tests"]), tests["n_steps"])
    require(
        (steps["branch"] >= NONE * is_special) & (steps["branch"] < limits), "a branch is unknown"
    )
    values, starts = steps["value"], np.zeros(len(steps), np.bool_)
    starts[first_band] = True
    require((values[1:] > values[:-1]) | (starts | is_special)[1:], "its cutoffs are out of order")
    n_levels = np.array([*(len(each.levels) for each in variables), 0])[tests["variable"]]
    grouped = np.repeat(tests["grouped"], tests["n_steps"])
    n_levels = np.repeat(n_levels, tests["n_steps"])
    is_code = (values >= 0) & (values < n_levels) & (values == np.floor(values))
    require(
        np.where(starts & ~grouped, values == -np.inf, is_code | (~grouped & (n_levels == 0))),
        "a level is unknown",
    )
