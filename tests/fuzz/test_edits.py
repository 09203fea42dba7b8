"""Seeded runs of random edits, with what must hold after each."""

import re
from collections import Counter

import duckdb
import numpy as np
import pytest

from tests.tables import PREDICTORS, random_table
from treewidget import OptionError, Tree, TreeExplorer

SETTINGS = [
    {"missing": "surrogate"},
    {"method": "c45"},
    {"method": "chaid", "special": {"tied": [1]}},
    {"missing": "branch", "weights": "w", "frequency": "f"},
    {"method": "oblique", "monotone": {"smooth": 1}},
]
GOOD_REASONS = "locked|monotone|No split|no split|cannot be split"


def random_edit(explorer, random):
    def pick(values):
        return values[random.integers(len(values))]

    node, sizes = pick(explorer.nodes()["node"].tolist()), explorer.pruning_sequence()["leaves"]
    method = pick([None, "cart", "chaid", "significance"])
    edits = [
        lambda: explorer.split(node, method=method),
        lambda: explorer.split(node, pick(PREDICTORS), missing=pick([None, 0, "branch"])),
        lambda: explorer.split(node, "smooth", at=random.normal(size=2), keep=pick([True, False])),
        lambda: explorer.split(node, "text", groups=[["L00", "L03"], ["L01"], ["L02", "L04"]]),
        lambda: explorer.grow(node, depth=pick([None, 1, 2]), method=method),
        lambda: explorer.prune(node),
        lambda: pick([explorer.lock, explorer.unlock])(node),
        lambda: explorer.label(node, pick(["it's", None])),
        lambda: explorer.select_subtree(pick(sizes.tolist())),
        lambda: explorer.configure(**pick([{"max_depth": 3}, {"random_state": 1}, {"cv": 3}])),
    ]
    number = random.integers(len(edits))
    try:
        edits[number]()
    except OptionError as error:
        assert re.search(GOOD_REASONS, str(error)), error
    return number


@pytest.mark.parametrize("seed", range(10))
def test_any_run_of_edits_keeps_one_answer_and_can_be_undone(seed, tmp_path):
    random, n_classes = np.random.default_rng(seed), 2 if seed < 5 else 3 * (seed % 5 in (1, 2))
    frame, options = random_table(seed, 300, n_classes, gaps=0.1), SETTINGS[seed % 5]
    options = options | {"features": PREDICTORS, "positive": "c1" if n_classes else None}
    explorer = TreeExplorer(frame, "y", **options)
    trees, at = [explorer.tree], 0
    n_changes = Counter()  # By kind of edit.
    explorer.on_change(lambda tree: heard.append(tree))
    for _ in range(25):
        heard, step = [], random.choice(["edit", "undo", "redo"], p=[0.7, 0.2, 0.1])
        if step == "edit":
            number = random_edit(explorer, random)
            n_changes[number] += bool(heard)
            if heard:
                trees[at + 1 :], at = heard, at + 1
        elif getattr(explorer, step)():
            at += 1 if step == "redo" else -1
        tree = explorer.tree
        assert tree == trees[at]  # So a refused edit changed nothing.

        tree.save(tmp_path / "tree.json")
        assert Tree.load(tmp_path / "tree.json") == tree
        nodes = explorer.nodes().set_index("node")
        below = nodes.groupby("parent")[["n_train", "n_test"]].sum()
        assert np.allclose(below, nodes.loc[below.index, ["n_train", "n_test"]])
        scored = tree.score(duckdb.from_df(frame)).df()
        assert np.array_equal(scored["node"], tree.apply(scored))
    assert n_changes.total() >= 8 and len(+n_changes) >= 4
    twin = TreeExplorer(frame, "y", **options)
    exec(explorer.script(), {"explorer": twin})
    assert twin.tree == explorer.tree
