"""The line above the tree: what was done to keep the test honest, and what else would help."""

from ..data.dataset import Safeguard
from ..data.partitions import is_share
from ..workbench.state import State


def safeguards_of(state: State) -> list[Safeguard]:
    return [*state.study.data.safeguards, *_out_of_time_offer(state)]


def _out_of_time_offer(state: State) -> list[Safeguard]:
    """Random test rows lie between the training dates, which says little of later ones."""
    model, options = state.model, state.study.options
    if options.time is not None or not (is_share(options.test) and model.has_test):
        return []
    tests, splits = model.structure.arrays.tests, ~model.structure.is_leaf
    used = dict.fromkeys(tests["variable"][model.structure.nodes["first_test"][splits]].tolist())
    dates = [
        model.variables[at].name for at in used if at >= 0 and model.variables[at].kind == "date"
    ]
    # The date stays a predictor, so that the test is of a tree like this one.
    features = [variable.name for variable in model.variables]
    return [
        Safeguard(
            "",
            f"The tree splits on {name!r}, but the test rows are random",
            "Test on the latest rows",
            {"time": name, "features": features},
        )
        for name in dates[:1]
    ]
