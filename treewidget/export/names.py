"""The names of the columns that scoring adds."""

from collections.abc import Hashable, Iterable

from ..errors import OptionError, some
from ..model.model import Model
from ..model.predictor import Predictor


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
