"""What an edit must not lose or break: labels, locks, the splits below, and `monotone`."""

from dataclasses import replace

import numpy as np

from ..errors import OptionError, some
from ..kernels.records import CASES
from ..learn.constraints import enforced
from ..learn.growth import with_usual_gains
from ..model.model import Model
from ..parallel import Job
from ..rules.monotony import breach
from .state import State
from .study import Study


def minding_labels(old: Model, new: State, edit: str) -> State:
    """A label that all of a node's leaves had stays with it. The loss of any other is told."""
    if old.label_texts is None or edit not in ("split", "grow", "prune", "select_subtree"):
        return new
    model, before, ids = new.model, old.structure, new.model.structure.ids
    gone = ~np.isin(before.ids, ids)
    lost: set[str] = set()
    for at in np.unique(before.parents[gone & ~gone[before.parents]]).tolist():
        here, below = model.position(before.ids[at]), slice(at, before.end(at))
        if model.structure.nodes["label"][here + 1 : model.structure.end(here)].any():
            continue  # The splits below were kept, with their labels.
        texts = set(old.label_texts[below][before.is_leaf[below]])
        if len(texts) == 1 and texts != {old.label_texts[at]}:
            model = model.labelled(here, *texts)
        else:
            lost |= texts - {old.label_texts[at], ""}
    told = f"Leaves labelled {some(sorted(lost))} are gone. Undo brings them back." if lost else ""
    return replace(new, model=model, remark=f"{new.remark} {told}".strip())


def with_splits_kept(new: State, old: Model, at: int, job: Job) -> State:
    study, remarks = new.study, []
    model = _with_old_splits(new.model, old, at, study, job)
    if breach(model, study.problem.constraints.directions):
        refuse_breach(new.model, study)
        whole, model = model, _with_old_splits(new.model, old, at, study, job, monotone=True)
        if _n_held(model) < _n_held(whole):
            raise OptionError(
                "Under this split, a kept split that is locked or made by hand would break "
                "monotone. Prune it first, or split without keep."
            )
        remarks.append("Kept splits that would break monotone were pruned.")
    if n_empty := np.count_nonzero(model.train[at : model.structure.end(at), CASES] == 0):
        remarks.append(f"{n_empty} of the nodes below are now empty.")
    return replace(new, model=model, remark=" ".join(remarks))


def _n_held(model: Model) -> int:
    return int(model.structure.nodes["locked"].sum() + model.structure.nodes["by_hand"].sum())


def refuse_locked(model: Model, start: int, stop: int) -> None:
    locked = model.structure.ids[start:stop][model.structure.nodes["locked"][start:stop]]
    if len(locked):
        raise OptionError(f"That would undo node {locked[0]}, which is locked. Unlock it first.")


def refuse_breach(model: Model, study: Study) -> None:
    if reason := breach(model, study.problem.constraints.directions):
        raise OptionError(f"That would break monotone: {reason}.")


def _with_old_splits(
    new: Model, old: Model, at: int, study: Study, job: Job, monotone: bool = False
) -> Model:
    """Put the subtrees that were below a node's old split under its new one, and count them again.

    Branches pair off in order. If their number differs, each takes that which most of its rows had.
    With `monotone`, they lose the splits that would break it.
    """
    before, after = old.structure.children(at), new.structure.children(at)
    if not before:
        return new
    donors = before
    if len(before) != len(after):
        rows = [study.node(old, child).wanted for child in before]
        parts = (study.node(new, child).train for child in after)
        donors = [
            before[int(np.argmax([part.cases @ mask[part.rows] for mask in rows]))]
            for part in parts
        ]
    for node, donor in zip(new.structure.ids[after], donors, strict=True):
        here = new.position(node)
        search = study.node(new, here)
        branch = search.count(old.structure.subtree(donor), job)
        if len(search.train):
            branch = with_usual_gains(branch, study.problem)
        else:
            branch = replace(branch, structure=branch.structure.with_fields(gain=0.0))
        if monotone:
            constraints = study.problem.constraints._replace(min_positives=0)
            branch = enforced(branch, constraints, search.recipe.low, search.recipe.high)
        new = new.grafted(here, branch)
        new = new.annotated(
            here, **{name: old.structure.nodes[name][donor] for name in ("locked", "label")}
        )
    return new
