"""A tree as one SELECT.

Its size is linear in the tree's, and it nests no deeper than the strictest engine allows.
"""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import OptionError
from ..kernels.records import TIE
from ..model.model import Model
from ..rules.paths import branch_condition, undecided_condition
from .dialects import Sql
from .names import new_names

_MOST_NESTED = 8  # SQL Server stops at 10 CASEs, and an older SQLite's parser soon after.
_FAN_OUT = 16


def to_sql(model: Model, table: str, dialect: str, prefix: str, known: Collection[Hashable]) -> str:
    if not isinstance(table, str) or not all(table.split(".")):
        raise OptionError(f"table must be a name, such as data or sales.data, not {table!r}.")
    sql, structure = Sql(model.variables, dialect), model.structure
    folded = Counter(str(name).casefold() for name in known)
    for name in (model.variables[at].name for at in structure.used_variables()):
        if folded[str(name).casefold()] > 1 and sql.dialect.sqlglot not in (
            "postgres",
            "snowflake",
        ):
            raise OptionError(f"This engine cannot tell {name!r} from a column in another case.")
    # One CASE cannot give both text and numbers.
    is_mixed = len(set(map(type, model.outcome.classes))) > 1
    as_class = (lambda label: sql.literal(str(label))) if is_mixed else sql.literal
    node, prediction, *others = map(sql.quote, new_names(model, prefix, known))
    chances, label = others[: len(model.outcome.classes)], others[len(model.outcome.classes) :]
    leaves = structure.leaves[np.argsort(structure.ids[structure.leaves])]

    def by_leaf(values: NDArray[Any], write: Callable[[Any], str]) -> str:
        written = [write(value) for value in values[leaves].tolist()]
        return _look_up(f"routed.{node}", structure.ids[leaves].tolist(), written)

    def select(source: str, alias: str, columns: Iterable[tuple[str, str]]) -> str:
        added = "".join(f",\n{value} AS {name}" for name, value in columns)
        return f"SELECT {alias}.*{added}\nFROM {source} AS {alias}"

    source, routed = ".".join(map(sql.quote, table.split("."))), [(node, _leaf_of_row(model, sql))]
    if structure.blends:
        blend = _Blend(model, sql)
        routed += [(name, blend.of(k)) for k, name in enumerate(chances or [prediction])]
        answers = (
            [
                (
                    prediction,
                    _cheapest(model, sql, chances, list(map(as_class, model.outcome.classes))),
                )
            ]
            if chances
            else []
        )
    else:
        answers = [(prediction, by_leaf(model.predictions, as_class if chances else sql.double))]
        answers += [
            (name, by_leaf(model.estimates[:, k], sql.double)) for k, name in enumerate(chances)
        ]
    if model.label_texts is not None:
        answers.append((label[0], by_leaf(model.label_texts, sql.literal)))
    inner = select(source, "source_rows", routed)
    return select(f"(\n{inner}{sql.dialect.fence}\n)", "routed", answers)


def _leaf_of_row(model: Model, sql: Sql) -> str:
    """A split's largest branch goes on in the same CASE, so only the others nest, and each of those
    is at most half as large. If that is still too deep, a CASE takes several levels at once.
    """
    structure = model.structure
    sizes = structure.nodes["end"] - np.arange(len(structure))
    per_case = (
        -(-len(structure).bit_length() // _MOST_NESTED) if len(structure) > 1 << _MOST_NESTED else 1
    )

    def arms(at: int, given: list[str], depth: int) -> list[str]:
        found, indent = [], "  " * (depth + 1)
        while not structure.is_leaf[at]:
            split, children = structure.split(at), structure.children(at)
            at = max(children, key=lambda child: (sizes[child], child))
            for branch, child in enumerate(children):
                if child != at:
                    met = [*given, sql.write(branch_condition(split, branch, model.variables))]
                    if len(met) < per_case:
                        found += arms(child, met, depth)
                    else:
                        found.append(
                            f"{indent}WHEN {' AND '.join(met)} THEN {case(child, depth + 1)}"
                        )
        last = f"WHEN {' AND '.join(given)} THEN" if given else "ELSE"
        return [*found, f"{indent}{last} {structure.ids[at]}"]

    def case(at: int, depth: int) -> str:
        if structure.is_leaf[at]:
            return str(structure.ids[at])
        return "\n".join(["CASE", *arms(at, [], depth), "  " * depth + "END"])

    return case(0, 0)


def _look_up(key: str, ids: list[int], values: list[str]) -> str:
    """A search by halves and more, so that a row does not try every leaf."""
    if len(ids) == 1:
        return values[0]
    if len(ids) <= 2 * _FAN_OUT:
        arms = " ".join(f"WHEN {id_} THEN {value}" for id_, value in zip(ids, values, strict=True))
        return f"CASE {key} {arms} END"
    size = -(-len(ids) // _FAN_OUT)
    parts = [(ids[i : i + size], values[i : i + size]) for i in range(0, len(ids), size)]
    return (
        "CASE"
        + "".join(f"\n  WHEN {key} <= {part[0][-1]} THEN {_look_up(key, *part)}" for part in parts)
        + "\nEND"
    )


class _Blend:
    """An estimate as the sum, over the branches, of the row's share there times their estimates."""

    def __init__(self, model: Model, sql: Sql) -> None:
        self._model, self._sql = model, sql
        self._per_bracket = int(model.structure.nodes["depth"].max()) // _MOST_NESTED + 1
        self._shares = cache(self._write_shares)

    def of(self, k: int, top: int = 0) -> str:
        structure, products = self._model.structure, []
        stack: list[tuple[int, tuple[str, ...]]] = [(top, ())]
        while stack:
            at, factors = stack.pop()
            if structure.is_leaf[at]:
                products.append(
                    " * ".join([*factors, self._sql.double(self._model.estimates[at, k])])
                )
            elif len(factors) == self._per_bracket:
                products.append(" * ".join([*factors, f"({self.of(k, at)})"]))
            else:
                stack += [(child, (*factors, share)) for child, share in self._shares(at)]
        while len(products) > _FAN_OUT:  # One long sum is a deep expression too.
            products = [
                f"({' + '.join(products[i : i + _FAN_OUT])})"
                for i in range(0, len(products), _FAN_OUT)
            ]
        return "\n  + ".join(products)

    def _write_shares(self, at: int) -> list[tuple[int, str]]:
        model, sql, found = self._model, self._sql, []
        split = model.structure.split(at)
        divided = split.divides and sql.write(undecided_condition(split, model.variables))
        for branch, child in enumerate(model.structure.children(at)):
            taken = sql.write(branch_condition(split, branch, model.variables))
            part = f"WHEN {divided} THEN {sql.double(split.shares[branch])} " if divided else ""
            found.append((child, f"CASE {part}WHEN {taken} THEN 1 ELSE 0 END"))
        return found[::-1]


def _cheapest(model: Model, sql: Sql, chances: list[str], labels: list[str]) -> str:
    """The class of least expected cost, with ties settled as `Objective.decide` does."""
    costs = model.objective.costs
    expected = [
        " + ".join(
            f"{sql.double(cost)} * routed.{name}"
            for cost, name in zip(column, chances, strict=True)
            if cost
        )
        or "0"
        for column in costs.T
    ]
    if np.array_equal(costs, 1 - np.eye(len(costs))):
        expected = [f"1 - routed.{name}" for name in chances]
    arms = [
        " AND ".join(f"{own} <= ({other}) * {sql.double(1 + TIE)}" for other in expected[k + 1 :])
        for k, own in enumerate(expected[:-1])
    ]
    chosen = "".join(
        f"\n  WHEN {arm} THEN {label}" for arm, label in zip(arms, labels, strict=False)
    )
    return f"CASE{chosen}\n  ELSE {labels[-1]}\nEND" if arms else labels[0]
