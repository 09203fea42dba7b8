"""Growing under a top that stays as it is."""

from dataclasses import replace

import numpy as np

from ..kernels.records import Bools
from ..learn.fit import fit
from ..learn.options import NO_DEPTH_LIMIT
from ..model.model import Model
from ..parallel import Job
from ..search.recipe import Recipe
from .study import Study


def top_of(model: Model, held: Bools, at: int = 0) -> Model:
    """Below a node, only the held splits and the path to them and to any locked leaf."""
    structure = model.structure
    splits = structure.above(held | structure.nodes["locked"]) | (held & ~structure.is_leaf)
    outside = np.ones(len(structure), np.bool_)
    outside[at : structure.end(at)] = False
    splits = np.where(outside, ~structure.is_leaf, splits)
    return model if np.array_equal(splits, ~structure.is_leaf) else model.keeping(splits)


def grown_under(
    top: Model,
    study: Study,
    recipe: Recipe,
    job: Job,
    at: int = 0,
    depth: int | None = None,
    price: float | None = None,
) -> Model:
    """Grow each unlocked leaf below a node, and prune just what is added.

    With `depth`, counted from the node, nothing is pruned. With `price`, a leaf must save that.
    """
    nodes, model, totals = top.structure.nodes, top, top.train
    # A node that is pure in a sample need not be so in the table.
    is_pure = top.objective.are_pure(totals) & study.rows.is_whole
    for leaf in nodes[at : top.structure.end(at)][
        top.structure.is_leaf[at : top.structure.end(at)]
    ]:
        room = max(recipe.limits.max_depth - int(leaf["depth"]), 0)
        last = (
            room
            if depth is None
            else min(depth - int(leaf["depth"] - nodes["depth"][at]), NO_DEPTH_LIMIT)
        )
        # Finding a node's rows takes a pass over them all. An engine's totals may be a sample's.
        if leaf["locked"] or last <= 0 or is_pure[top.position(leaf["id"])]:
            continue
        here = model.position(leaf["id"])  # What has grown beside it sets its monotone bounds.
        search = study.node_on_own_rows(model, here, recipe, job)
        if not len(search.train):
            continue
        if here == 0 and depth is None and recipe == study.problem.recipe:
            found = study.fit(job)
        else:
            own = search.recipe.within(max_depth=max(room, last), last_depth=last)
            found = fit(
                search.problem,
                study.options,
                search.train,
                search.test,
                own,
                job,
                depth is None and price is None,
            )
        step = (
            found.chosen if price is None else int(np.count_nonzero(found.subtrees.alphas > price))
        )
        branch = found.member(step)
        if branch.n_leaves > 1:
            model = model.grafted(here, branch)
    return model


def numbered_after(old: Model, top: Model, grown: Model) -> Model:
    """What was grown under the old tree's top takes no id that the old tree had."""
    ids, last = grown.structure.ids, top.structure.ids.max()
    ids = ids + (ids > last) * (old.structure.ids.max() - last)
    return grown if grown is top else replace(grown, structure=grown.structure.with_fields(id=ids))
