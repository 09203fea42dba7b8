"""The saved file: JSON with a version and a checksum. docs/exports.md describes it."""

import hashlib
import json
from dataclasses import asdict
from typing import Any, get_args

import numpy as np

from ..data.outcome import Outcome
from ..data.variables import Kind, Variable
from ..errors import DataError
from ..kernels import records
from ..kernels.records import NONE, Arrays, Floats
from ..learn.options import KINDS
from ..model.model import Model
from ..model.objective import Objective
from ..model.structure import Structure, set_offsets
from .files import PathLike, as_path
from .labels import from_json, to_json

FORMAT, VERSION = "treewidget tree", 1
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
    objective = {
        name: np.asarray(value).tolist() for name, value in asdict(model.objective).items()
    }
    tree: dict[str, Any] = {
        "columns": to_json(list(model.columns)),
        "labels": list(model.labels),
        "variables": [_fields(variable) for variable in model.variables],
        "target": _fields(model.outcome),
        "objective": objective | {"criterion": records.CRITERIA[model.objective.criterion]},
        "train": model.train.tolist(),
        "test": model.test.tolist(),
    }
    for (name, (_, fields)), array in zip(_TABLES.items(), model.structure.arrays, strict=True):
        tree[name] = {field: array[field].tolist() for field in fields}
    tree["steps"]["value"] = to_json(tree["steps"]["value"])
    for field, names in _NAMED.items():
        tree["nodes"][field] = [names[number] for number in tree["nodes"][field]]
    whole = {"format": FORMAT, "version": VERSION, "sha256": _digest(tree), "tree": tree}
    text = json.dumps(whole, allow_nan=False, separators=(",", ":"))
    if len(text) > MAX_BYTES:
        raise DataError(
            f"This tree would take more than {MAX_BYTES >> 20} MB, the limit of a file."
        )
    return text


def _fields(described: Variable | Outcome) -> dict[str, Any]:
    return {name: to_json(getattr(described, name)) for name in described.__dataclass_fields__}


def _digest(tree: Any) -> str:
    return hashlib.sha256(json.dumps(tree, sort_keys=True).encode()).hexdigest()


def load(path: PathLike) -> Model:
    path = as_path(path)
    try:
        if path.stat().st_size > MAX_BYTES:
            raise DataError(
                f"{path.name} is larger than {MAX_BYTES >> 20} MB, the limit of a tree."
            )
        content = path.read_bytes()
    except OSError as error:
        raise DataError(f"{str(path)!r} cannot be read: {error.strerror}.") from error
    try:
        whole = json.loads(content)
        if not isinstance(whole, dict) or whole.get("format") != FORMAT:
            raise DataError(f"{path.name} is not a tree that treewidget saved.")
        if whole["version"] > VERSION:
            raise DataError(
                f"{path.name} has format version {whole['version']}, which is newer than this "
                f"treewidget reads ({VERSION}). Upgrade treewidget."
            )
        _require(whole["sha256"] == _digest(whole["tree"]), "its checksum does not match")
        return _model(whole["tree"])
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
        raise DataError(f"{path.name} is damaged, or is not a saved tree: {error}.") from None


def _require(holds: Any, otherwise: str) -> None:
    if not np.all(holds):
        raise ValueError(otherwise)


def _model(tree: dict[str, Any]) -> Model:
    def read(fields: dict[str, Any]) -> dict[str, Any]:
        return {name: from_json(value) for name, value in fields.items()}

    def floats(values: Any, *shape: int) -> Floats:
        array = np.array(values, np.float64).reshape(shape)
        _require(np.isfinite(array), "a figure is not finite")
        return array

    variables = tuple(Variable(**read(each)) for each in tree["variables"])
    outcome, stakes = Outcome(**read(tree["target"])), tree["objective"]
    k, n = len(outcome.classes), len(tree["nodes"]["id"])
    objective = Objective(
        *(
            stakes["kind"],
            records.CRITERIA.index(stakes["criterion"]),
            floats(stakes["costs"], k, k),
        ),
        *(
            floats(stakes["fixed_priors"], k),
            float(stakes["data_share"]),
            floats(stakes["multipliers"], k),
        ),
    )
    _require(
        objective.kind in KINDS and (objective.kind == "regression") == (k == 0),
        "its kind is wrong",
    )
    _require(0 <= outcome.positive < max(k, 1), "its class of interest is unknown")
    _require([each.kind in get_args(Kind) for each in variables], "a variable's kind is unknown")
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
    _require(train[0, records.WEIGHT] > 0, "its root is empty")
    columns, labels = tuple(from_json(tree["columns"])), tuple(map(str, tree["labels"]))
    _require(
        (arrays.nodes["label"] >= 0) & (arrays.nodes["label"] <= len(labels)), "a label is lost"
    )
    return Model(variables, outcome, objective, Structure(arrays), train, test, columns, labels)


def _check_structure(arrays: Arrays, variables: tuple[Variable, ...]) -> None:
    """Kernels check no bounds, so every position that they will follow is checked here."""
    nodes, tests, steps, terms = arrays
    n_branches = nodes["n_branches"].astype(np.int64)
    unplaced = 1 + np.cumsum(n_branches - 1)
    _require([*(unplaced[:-1] > 0), unplaced[-1] == 0], "its nodes do not form one tree")
    _require((n_branches == 0) | (n_branches > 1), "a split has too few branches")
    _require(len(np.unique(nodes["id"])) == len(nodes) and nodes["id"][0] == 0, "its ids repeat")
    _require((nodes["id"] >= 0) & (nodes["id"] < 1 << 30), "an id is out of range")
    _require((nodes["share"] >= 0) & (nodes["share"] <= 1), "a share is out of range")
    _require((nodes["missing"] >= NONE) & (nodes["missing"] < n_branches), "a branch is unknown")
    _require(np.sign(nodes["n_tests"]) == np.sign(n_branches), "a split has no test")
    _require((tests["n_steps"] > 0) & (tests["n_terms"] >= 0), "a test is empty")
    counts = nodes["n_tests"].sum(), tests["n_steps"].sum(), tests["n_terms"].sum()
    _require(counts == (len(tests), len(steps), len(terms)), "its tests do not add up")
    _require((tests["variable"] == NONE) == (tests["n_terms"] > 0), "a test has no variable")
    used = np.append(tests["variable"][tests["n_terms"] == 0], terms["variable"])
    _require((used >= 0) & (used < len(variables)), "a variable is unknown")
    _require(np.isfinite(terms["coefficient"]), "a coefficient is not finite")
    n_special = np.array([*(len(each.special) for each in variables), 0])[tests["variable"]]
    _require((tests["n_codes"] == n_special) & (n_special < tests["n_steps"]), "a code is lost")
    set_offsets(arrays)
    first_band = tests["first_step"] + tests["n_codes"]
    is_special = np.arange(len(steps)) < np.repeat(first_band, tests["n_steps"])
    limits = np.repeat(np.repeat(n_branches, nodes["n_tests"]), tests["n_steps"])
    _require(
        (steps["branch"] >= NONE * is_special) & (steps["branch"] < limits), "a branch is unknown"
    )
    values, starts = steps["value"], np.zeros(len(steps), np.bool_)
    starts[first_band] = True
    _require((values[1:] > values[:-1]) | (starts | is_special)[1:], "its cutoffs are out of order")
    n_levels = np.array([*(len(each.levels) for each in variables), 0])[tests["variable"]]
    grouped, n_levels = (
        np.repeat(tests["grouped"], tests["n_steps"]),
        np.repeat(n_levels, tests["n_steps"]),
    )
    is_code = (values >= 0) & (values < n_levels) & (values == np.floor(values))
    _require(
        np.where(starts & ~grouped, values == -np.inf, is_code | (~grouped & (n_levels == 0))),
        "a level is unknown",
    )
