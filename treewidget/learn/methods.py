"""Methods are presets of the options. Nothing downstream of this asks which made a tree."""

from typing import Any, NamedTuple

from ..errors import OptionError
from ..kernels.records import CRITERIA, METHODS, POLICIES, Limits
from ..search.recipe import Recipe
from .options import NO_DEPTH_LIMIT, REGRESSION_CRITERIA, Options, check_choice


class Preset(NamedTuple):
    for_classes: str
    for_regression: str | None
    missing: str = "side"
    pruning: str = "cost_complexity"
    min_split: int = 20
    min_leaf: int = 7


PRESETS = {
    "cart": Preset("gini", "squared_error"),
    "c45": Preset("gain_ratio", None, "fractional", "error_based", min_split=4, min_leaf=2),
    "chaid": Preset("chi_square", "f_test", "floating", "none"),
    "quest": Preset("gini", None),
    "oblique": Preset("gini", "squared_error"),
    "significance": Preset("gini", "squared_error"),
}
BY_METHOD = ("criterion", "missing", "pruning", "min_samples_split", "min_samples_leaf")
_FINDERS = {"gain_ratio": "c45", "chi_square": "chaid", "f_test": "chaid"}
# These methods keep their own finder under any criterion, and so cannot take some.
_BARRED = {"quest": CRITERIA} | dict.fromkeys(
    ("oblique", "significance"), (*_FINDERS, "absolute_error")
)


def methods_for(has_classes: bool) -> list[str]:
    return [name for name, preset in PRESETS.items() if has_classes or preset.for_regression]


def criteria_for(method: str, has_classes: bool) -> list[str]:
    """The method's own comes first. QUEST has its tests, and takes none."""
    preset = PRESETS[method]
    barred = _BARRED.get(method, ())
    names = [n for n in CRITERIA if (n in REGRESSION_CRITERIA) != has_classes and n not in barred]
    return sorted(names, key=lambda name: name not in (preset.for_classes, preset.for_regression))


def pruner_of(options: Options, recipe: Recipe | None = None) -> str:
    """The tree's own. CHAID has none, so another method that grows in its tree brings one."""
    own = PRESETS[options.method].pruning
    guest = PRESETS[METHODS[recipe.method]].pruning if recipe and own == "none" else own
    return options.pruning or guest


def recipe_of(
    options: Options, has_classes: bool, method: str | None = None, criterion: str | None = None
) -> Recipe:
    """The tree's own recipe, or one node's under another method or criterion."""
    if (
        method is None
        and criterion is not None
        and criterion not in criteria_for(options.method, has_classes)
    ):
        method = "cart"
    method = options.method if method is None else method
    subject = "classes" if has_classes else "regression"
    check_choice(f"For {subject}, method", method, methods_for(has_classes))
    own, preset = method == options.method, PRESETS[method]
    chosen = criterion or (options.criterion if own else None)
    if chosen is not None and method == "quest":
        raise OptionError('method="quest" chooses by its own tests, and takes no criterion.')
    if chosen is not None:
        check_choice(
            f"For {subject} by {method}, criterion", chosen, criteria_for(method, has_classes)
        )
    name = str(chosen or (preset.for_classes if has_classes else preset.for_regression))
    finder = method if method in _BARRED else _FINDERS.get(name, "cart")

    missing = options.missing or preset.missing
    if missing == "floating" and finder != "chaid":
        if options.missing and own and not criterion:
            raise OptionError('missing="floating" needs method="chaid".')
        missing = "side"
    if missing == "fractional" and name == "absolute_error":
        raise OptionError('criterion="absolute_error" cannot be used with missing="fractional".')
    if options.lookahead and finder != "cart" and own and not criterion:
        raise OptionError(f"lookahead needs CART's search, and cannot be used with {finder}'s.")
    depth = min(NO_DEPTH_LIMIT if options.max_depth is None else options.max_depth, NO_DEPTH_LIMIT)
    limits = Limits(
        min_split=float(min(options.min_samples_split or preset.min_split, 10**15)),
        min_leaf=float(min(options.min_samples_leaf or preset.min_leaf, 10**15)),
        missing=POLICIES.index(missing),
        max_purity=float(options.max_purity),
        max_depth=int(depth),
        last_depth=int(depth),
        lookahead=int(options.lookahead) * (finder == "cart"),
    )
    seed = (options.random_state or 0) % 2**31
    return Recipe(
        METHODS.index(finder),
        CRITERIA.index(name),
        limits,
        float(options.alpha),
        bool(options.exhaustive),
        int(seed),
    )


def settings_of(options: Options, has_classes: bool) -> dict[str, Any]:
    """The options that a method presets, as they come out."""
    recipe = recipe_of(options, has_classes)
    criterion = None if options.method == "quest" else CRITERIA[recipe.criterion]
    limits, missing = recipe.limits, POLICIES[recipe.limits.missing]
    values = criterion, missing, pruner_of(options), int(limits.min_split), int(limits.min_leaf)
    return dict(zip(BY_METHOD, values, strict=True))
