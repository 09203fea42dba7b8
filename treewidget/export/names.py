"""The names of the columns that scoring adds."""

import re
from collections.abc import Collection, Hashable, Iterable

from ..errors import OptionError, some
from ..model.model import Model
from ..model.predictor import Predictor
from .dialects import Dialect


def new_names(model: Predictor, prefix: str, known: Iterable[Hashable]) -> list[str]:
    """For node or rule, prediction, probabilities and any label. Most engines ignore case."""
    if not isinstance(prefix, str):
        raise OptionError(f"prefix must be text, not {prefix!r}.")
    own = ["node" if isinstance(model, Model) else "rule", "prediction"]
    own += [f"p_{label}" for label in model.outcome.classes]
    own += ["label"] if isinstance(model, Model) and model.label_texts is not None else []
    names = [prefix + name for name in own]
    folded, taken = [name.casefold() for name in names], {str(name).casefold() for name in known}
    if clashing := [name for name in names if name.casefold() in taken]:
        raise OptionError(f"The table already has {some(clashing)}. Pass another prefix=.")
    if len(set(folded)) < len(folded):
        raise OptionError(f"The columns {some(names[2:])} differ only in case. Rename the classes.")
    return names


def sql_names(
    model: Predictor, prefix: str, known: Collection[Hashable], dialect: Dialect
) -> list[str]:
    """The same, as an engine allows them. One that had to change is numbered if it is taken."""
    wanted, names = new_names(model, prefix, known), []
    taken = {str(name).casefold() for name in (*known, *wanted)}
    for name in wanted:
        stem = re.sub(dialect.not_in_new_names, "_", name) if dialect.not_in_new_names else name
        allowed, number = _shortened(stem, dialect.longest_name), 1
        while allowed != name and allowed.casefold() in taken:
            number += 1
            allowed = _shortened(stem, dialect.longest_name - len(f"_{number}")) + f"_{number}"
        taken.add(allowed.casefold())
        names.append(allowed)
    return names


def _shortened(name: str, n_bytes: int) -> str:
    return name.encode()[:n_bytes].decode(errors="ignore")
