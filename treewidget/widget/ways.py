"""A way to search a node, as one menu offers it: one of CART's criteria, or another method."""

from ..kernels.records import CART, CRITERIA, METHODS
from ..learn.methods import criteria_for, methods_for, recipe_of
from ..learn.options import Options
from ..workbench.study import Study


def way_of(method: int, criterion: int) -> str:
    return CRITERIA[criterion] if method == CART else METHODS[method]


def usual_way(study: Study) -> str:
    return way_of(study.problem.recipe.method, study.problem.recipe.criterion)


def ways_for(study: Study) -> list[str]:
    has_classes, plain = bool(study.data.outcome.classes), Options(None)
    criteria = criteria_for("cart", has_classes)
    binary = [name for name in criteria if recipe_of(plain, has_classes, None, name).method == CART]
    return binary + methods_for(has_classes)[1:]


def way_arguments(study: Study, way: str | None) -> dict[str, str]:
    """The `method` and `criterion` of a call that searches this way."""
    if way is None or way == usual_way(study):
        return {}
    if way in METHODS:
        return {"method": way}
    return {"criterion": way} | ({} if study.options.method == "cart" else {"method": "cart"})
