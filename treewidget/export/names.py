"""The names of the columns that scoring adds."""

from collections.abc import Hashable, Iterable

from ..errors import OptionError, some
from ..model.model import Model


def new_names(model: Model, prefix: str, known: Iterable[Hashable]) -> list[str]:
    """For node, prediction, probabilities and any label. Most engines ignore letter case."""
    if not isinstance(prefix, str):
        raise OptionError(f"prefix must be text, not {prefix!r}.")
    names = [
        prefix + name for name in ("node", "prediction", *(f"p_{c}" for c in model.outcome.classes))
    ]
    names += [f"{prefix}label"] * (model.label_texts is not None)
    folded, taken = [name.casefold() for name in names], {str(name).casefold() for name in known}
    if clashing := [name for name in names if name.casefold() in taken]:
        raise OptionError(f"The table already has {some(clashing)}. Pass another prefix=.")
    if len(set(folded)) < len(folded):
        raise OptionError(f"The columns {some(names[2:])} differ only in case. Rename the classes.")
    return names
