"""What an edit must not lose or break: labels, the log, locks, the splits below, and `monotone`."""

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

Moves = list[tuple[int, int]]  # The ids of a split's node before and after an edit.


def with_labels_kept(old: State, new: State, edit: str) -> State:
    """Keep the labels wherever they can stay, and tell the user of any that are lost."""
    if old.model.label_texts is None or edit in ("lock", "unlock", "label"):
        return new
    model, lost = (_labelled_by_rule if edit == "configure" else _labelled_by_id)(old, new)
    remark = (
        f"Leaves labelled {some(sorted(lost))} are gone. Undo brings them back." if lost else ""
    )
    return replace(new, model=model, remark=f"{new.remark} {remark}".strip())


def _labelled_by_rule(old: State, new: State) -> tuple[Model, set[str]]:
    """A rebuilt tree has other ids, so a label goes to the node that has the same rule."""
    model, before, lost = new.model, old.model.structure, set[str]()
    for at in np.flatnonzero(before.nodes["label"]).tolist():
        text, here = old.model.labels[before.nodes["label"][at] - 1], 0
        for branch in before.nodes["branch"][before.path(at)[1:]]:
            children = model.structure.children(here)
            here = children[branch] if branch < len(children) else here
        own = model.structure.nodes["label"][here]
        has_same_rule = new.rule(model.structure.ids[here]) == old.rule(before.ids[at])
        if has_same_rule and not own and _same_target(old, new):
            model = model.labelled(here, text)
        elif not (has_same_rule and own and model.labels[own - 1] == text):
            lost.add(text)
    return model, lost


def _labelled_by_id(earlier: State, new: State) -> tuple[Model, set[str]]:
    """A label that all of a node's leaves had stays with it."""
    old, model = earlier.model, new.model
    assert old.label_texts is not None
    before, ids = old.structure, model.structure.ids
    gone = ~np.isin(before.ids, ids)
    lost: set[str] = set()
    for at in np.unique(before.parents[gone & ~gone[before.parents]]).tolist():
        here, below = model.position(before.ids[at]), slice(at, before.end(at))
        texts = set(old.label_texts[below][before.is_leaf[below]])
        numbers = set(model.structure.nodes["label"][here + 1 : model.structure.end(here)]) - {0}
        kept = {model.labels[number - 1] for number in numbers}  # With the splits below.
        if not kept and len(texts) == 1 and texts != {old.label_texts[at]}:
            model = model.labelled(here, *texts)
        else:
            lost |= texts - kept - {old.label_texts[at], ""}
    return model, lost


def with_log_updated(old: State, new: State) -> State:
    """The log outlasts its splits, and notes which of them the tree has lost."""
    if not (new.hand_splits and _same_target(old, new)):
        return replace(new, hand_splits=())
    structure = new.model.structure
    in_tree = structure.ids[structure.nodes["by_hand"]].tolist()
    return _with_log_moved(new, [(node, node) for node in in_tree])


def _with_log_moved(state: State, moves: Moves) -> State:
    """A logged split whose node is in none of the moves is no longer in the tree."""
    return replace(
        state,
        hand_splits=tuple(
            replace(made, nodes=tuple(to for node, to in moves if node in made.nodes))
            for made in state.hand_splits
        ),
    )


def _same_target(old: State, new: State) -> bool:
    return old.model.outcome.name == new.model.outcome.name


def with_splits_kept(new: State, old: Model, at: int, job: Job) -> State:
    study, remarks = new.study, []
    model, moves = _with_old_splits(new.model, old, at, study, job)
    if breach(model, study.problem.constraints.directions):
        refuse_breach(new.model, study)
        whole = model
        model, moves = _with_old_splits(new.model, old, at, study, job, monotone=True)
        if n_held(model) < n_held(whole):
            raise OptionError(
                "Under this split, a kept split that is locked or made by hand would break "
                "monotone. Prune it first, or split without keep."
            )
        remarks.append("Kept splits that would break monotone were pruned.")
    below = slice(at + 1, old.structure.end(at))
    if set(old.structure.ids[below][old.structure.nodes["by_hand"][below]]) - dict(moves).keys():
        remarks.append("Splits made by hand went with an old branch. Undo brings them back.")
    if n_empty := np.count_nonzero(model.train[at : model.structure.end(at), CASES] == 0):
        remarks.append(f"{n_empty} of the nodes below are now empty.")
    moves += [(node, node) for made in new.hand_splits for node in made.nodes]
    return _with_log_moved(replace(new, model=model, remark=" ".join(remarks)), moves)


def n_held(model: Model) -> int:
    """How many nodes are locked or split by hand, which no edit may lose in silence."""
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
) -> tuple[Model, Moves]:
    """Put the subtrees that were below a node's old split under its new one, and count them again.

    Old and new branches are paired in order. If their number differs, each new branch takes the
    subtree that most of its rows were in.
    With `monotone`, they lose the splits that would break it.
    """
    before, after = old.structure.children(at), new.structure.children(at)
    if not before:
        return new, []
    donors, moves = before, Moves()
    if len(before) != len(after):
        rows = [study.node(old, child).wanted for child in before]
        parts = (study.node(new, child).train for child in after)
        donors = [
            before[int(np.argmax([part.cases @ mask[part.rows] for mask in rows]))]
            for part in parts
        ]
    # A branch's label says nothing of the branch in its place on another variable.
    is_same_subject = len({each.structure.split(at).test.variables for each in (old, new)}) == 1
    for dropped in set(before).difference(donors):
        refuse_locked(old, dropped, old.structure.end(dropped))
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
        locked, label = old.structure.nodes[["locked", "label"]][donor].item()
        new = new.annotated(here, locked=locked, label=label if is_same_subject else 0)
        by_hand = np.flatnonzero(branch.structure.nodes["by_hand"])
        ids = branch.structure.ids[by_hand].tolist(), new.structure.ids[here + by_hand].tolist()
        moves += zip(*ids, strict=True)
    return new, moves
