"""A way to search a node, as one menu offers it: one of CART's criteria, or another method."""

from ..errors import OptionError
from ..kernels.records import CART, CRITERIA, METHODS
from ..learn.methods import criteria_for, recipe_of
from ..learn.options import Options
from ..model.splits import Split
from ..workbench.study import Study


def _name(method: int, criterion: int) -> str:
    return CRITERIA[criterion] if method == CART else METHODS[method]


def usual_way(study: Study) -> str:
    return _name(study.problem.recipe.method, study.problem.recipe.criterion)


def way_of(split: Split | None, study: Study) -> str:
    """That which made it, unless it was kept from options that these ones rule out."""
    way = _name(split.method, split.criterion) if split else usual_way(study)
    try:
        study.recipe(**way_arguments(study, way))
    except OptionError:
        return usual_way(study)
    return way


def ways_for(study: Study) -> list[str]:
    kind, plain = type(study.problem.objective), Options(None)
    criteria = criteria_for("cart", kind)
    binary = [name for name in criteria if recipe_of(plain, kind, None, name).method == CART]
    return binary + list(kind.methods)[1:]


def way_arguments(study: Study, way: str | None) -> dict[str, str]:
    """The `method` and `criterion` of a call that searches this way."""
    if way is None or way == usual_way(study):
        return {}
    if way in METHODS:
        return {"method": way}
    return {"criterion": way} | ({} if study.options.method == "cart" else {"method": "cart"})
