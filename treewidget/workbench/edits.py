"""Every edit, as a function from one state to the next. None changes anything in place."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from ..data.dataset import DataOptions
from ..errors import OptionError, some
from ..export.tree import Tree
from ..kernels.records import CHAID, NONE
from ..learn.adoption import adopt
from ..learn.fit import fit
from ..learn.growth import with_usual_gains
from ..learn.methods import pruner_of
from ..learn.options import NO_DEPTH_LIMIT, Options, check_number
from ..model.model import Model
from ..model.structure import Structure
from ..parallel import Job
from .requests import SplitRequest, resolve
from .script import Call
from .study import Study


@dataclass(frozen=True, eq=False)
class State:
    study: Study
    model: Model
    step: int | None  # The member of the pruning sequence that it started from; None is maximal.
    edited: bool = False
    remark: str = ""  # What the user should know about the edit that led here.
    calls: tuple[Call, ...] = ()  # The edits that lead here from the first state.

    def why_root(self) -> str:
        """Why the tree is only a root, where the user has not made it so."""
        fit, options = self.study.automatic, self.study.options
        if self.model.n_leaves > 1 or self.edited:
            return ""
        if fit is None or not options.grow:
            return "The tree starts as a root, since grow=False. Split it or grow it."
        if not self.model.variables:
            return "The tree is only a root, since the data has no predictors."
        if fit.subtrees.risks[0] == 0:
            return "The tree is only a root, since the target has a single value."
        if options.max_depth == 0:
            return "The tree is only a root, since max_depth=0."
        limits, pruner = self.study.problem.recipe.limits, pruner_of(options)
        if fit.maximal.n_leaves == 1 and pruner in ("error_based", "stability"):
            return f'The tree is only a root: no split outlasted pruning="{pruner}".'
        if fit.maximal.n_leaves == 1 and self.study.problem.recipe.method == CHAID:
            return f"The tree is only a root: no split is significant at alpha={options.alpha:g}."
        if fit.maximal.n_leaves == 1:
            return (
                "The tree is only a root: no split gains anything within the limits "
                f"(min_samples_split={limits.min_split:.0f}, min_samples_leaf="
                f"{limits.min_leaf:.0f}, max_depth={options.max_depth}, "
                f"max_purity={options.max_purity:g})."
            )
        if fit.chosen != 0:
            return ""
        judge = "in cross-validation" if fit.cv else "on the test rows"
        hint = ' Try kind="probability", which values ranking as well.'
        return f"The tree is only a root: no larger one did better {judge}." + hint * (
            self.model.objective.kind == "classification"
        )


def apply(state: State, call: Call, job: Job) -> State:
    if call.name not in _EDITS:
        raise OptionError(f"There is no edit {call.name!r}.")
    new = _EDITS[call.name](state, job, **call.arguments)
    return new if new.model is state.model else replace(new, calls=(*state.calls, call.recorded()))


def with_changes(options: Options, changes: Mapping[str, Any]) -> Options:
    """New options. A Tree, or the file of one, is kept as its model."""
    tree = changes.get("tree")
    if isinstance(tree, str | os.PathLike):
        tree = Tree.load(tree)
    if isinstance(tree, Tree):
        return replace(options.changed({**changes, "tree": None}), tree=tree._model)
    if tree is not None and not hasattr(getattr(tree, "tree_", None), "children_left"):
        raise OptionError(
            f"tree must be a Tree, a saved tree's path or a fitted scikit-learn tree, not {tree!r}."
        )
    return options.changed(changes)


def refitted(state: State, job: Job) -> State:
    """The same splits, counted on the training and test rows together."""
    study = state.study.pooled()
    model = study.count(state.model.structure, study.data.train, study.data.test, job)
    return replace(state, study=study, model=model)


def start(study: Study, job: Job) -> State:
    if study.options.tree is not None:
        model = study.count(
            adopt(study.options.tree, study.data), study.data.train, study.data.test, job
        )
        return State(study, with_usual_gains(model, study.problem), None, edited=True)
    if not study.options.grow:
        return State(
            study, study.count(Structure.stump(), study.data.train, study.data.test, job), 0
        )
    automatic = study.fit(job)
    model = automatic.member(automatic.chosen)
    if automatic.chosen is not None:
        model = model.numbered(np.arange(len(model.structure)))
    return State(study, model, automatic.chosen)


def split(
    state: State,
    job: Job,
    node: Any,
    criterion: str | None = None,
    method: str | None = None,
    **request: Any,
) -> State:
    at = state.model.position(node)
    search = state.study.node(state.model, at, state.study.recipe(criterion, method))
    stump = Structure.stump(resolve(SplitRequest(**request), search, job))
    return _graft(state, at, state.study.count(stump, search.train, search.test, job))


def grow(
    state: State,
    job: Job,
    node: Any,
    depth: int | None = None,
    method: str | None = None,
    criterion: str | None = None,
) -> State:
    study, at = state.study, state.model.position(node)
    recipe = study.recipe(criterion, method)
    room = max(recipe.limits.max_depth - int(state.model.structure.nodes["depth"][at]), 0)
    if depth is not None:
        check_number("depth", depth, 1, whole=True)
    last = room if depth is None else min(int(depth), NO_DEPTH_LIMIT)
    recipe = recipe.within(max_depth=max(room, last), last_depth=last)
    search, pruned = study.node(state.model, at), depth is None
    if not len(search.train):
        return replace(state, remark=f"Node {node} has no training rows to grow on.")
    if at == 0 and pruned and recipe == study.problem.recipe:
        found = study.fit(job)
        if not state.edited and state.step == found.chosen and state.model.n_leaves > 1:
            return replace(state, remark="This already is the tree that growth gives.")
    else:
        found = fit(study.problem, study.options, search.train, search.test, recipe, job, pruned)
    branch = found.member(found.chosen)
    if branch.n_leaves > 1:
        return _graft(state, at, branch)
    reason = (
        "no split held up on held-out rows"
        if found.maximal.n_leaves > 1
        else "no split passes the limits and the pruning"
    )
    remark = f"Nothing was grown at node {node}: {reason}."
    return replace(prune(state, job, node), remark=remark)


def prune(state: State, job: Job, node: Any) -> State:
    at = state.model.position(node)
    if state.model.structure.is_leaf[at]:
        return replace(state, remark=f"Node {node} is already a leaf.")
    return replace(state, model=state.model.pruned(at), edited=True, remark="")


def _graft(state: State, at: int, branch: Model) -> State:
    structure, asked_for = state.model.structure, int(branch.structure.nodes["by_hand"][0])
    lost = structure.nodes["by_hand"][at + asked_for : structure.end(at)].any()
    remark = "This replaced splits that were made by hand. Undo brings them back." if lost else ""
    return replace(state, model=state.model.grafted(at, branch), edited=True, remark=remark)


def select_subtree(state: State, job: Job, leaves: Any) -> State:
    check_number("leaves", leaves, 1, whole=True)
    automatic = state.study.fit(job)
    sizes = automatic.subtrees.n_leaves
    if leaves not in sizes:
        nearest = np.sort(sizes[np.argsort(abs(sizes - min(leaves, sizes[-1])), kind="stable")[:4]])
        raise OptionError(
            f"No subtree of the pruning sequence has {leaves} leaves. "
            f"The nearest have {some(nearest.tolist())}."
        )
    step = int(np.searchsorted(sizes, leaves))
    model, old = automatic.member(step), state.model.structure
    # Nodes that are in both trees keep their ids, and the rest are numbered above the old tree's.
    known, id_of = old.nodes["origin"] != NONE, np.full(len(automatic.maximal.structure), NONE)
    id_of[old.nodes["origin"][known]] = old.ids[known]
    ids = id_of[model.structure.nodes["origin"]]
    ids[0] = 0
    fresh = ids == NONE
    ids[fresh] = old.ids.max() + 1 + np.arange(fresh.sum())
    remark = "The subtree replaced your edits. Undo brings them back." if state.edited else ""
    return State(
        state.study,
        model.numbered(ids),
        step,
        remark=remark,
    )


def configure(state: State, job: Job, /, **changes: Any) -> State:
    old = state.study
    options = with_changes(old.options, changes)
    same_reading = options.has_classes == old.options.has_classes and "tree" not in changes
    if same_reading and changes.keys().isdisjoint(field.name for field in fields(DataOptions)):
        study = Study.on(old.data, old.problem.lists, options, job)
    else:
        study = Study.prepare(old.data.source.frame(), options, job)
    remark = "The new tree replaced your edits. Undo brings them back." if state.edited else ""
    return replace(start(study, job), remark=remark)


_EDITS: dict[str, Callable[..., State]] = {
    edit.__name__: edit for edit in (split, grow, prune, select_subtree, configure)
}
