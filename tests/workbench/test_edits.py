import numpy as np
import pandas as pd
import pytest

from tests.tables import UNPRUNED, credit, random_table, tiny
from treewidget import OptionError, TreeExplorer, TreeWidgetError


@pytest.fixture
def explorer():
    return TreeExplorer(credit(), "Status")


def children_of(explorer, node):
    nodes = explorer.nodes()
    return nodes[nodes["parent"] == node]


def test_a_named_cutoff_is_kept_and_a_value_on_it_goes_up(explorer):
    low, high = explorer.split(0, "Age", at=30)
    assert explorer.tree.apply(pd.DataFrame({"Age": [29.999, 30]})).tolist() == [low, high]
    assert explorer.rows(high)["Age"].min() == 30
    assert explorer.nodes()["by_hand"].tolist() == [True, False, False]


def test_minimum_sizes_do_not_veto_what_the_user_names(explorer):
    explorer.split(0, "Age", at=67)
    assert 0 < children_of(explorer, 0)["n_train"].min() < 7


def test_an_empty_band_is_flagged_and_predicts_as_its_parent():
    explorer = tiny([0, 1, 1, 1], x=[5, 15, 35, 36])
    bands = explorer.split(0, "x", at=[30, 10, 20])
    assert children_of(explorer, 0)["is_empty"].tolist() == [False, False, True, False]
    assert explorer.tree.apply(pd.DataFrame({"x": [25]})).tolist() == [bands[2]]
    assert explorer.tree.predict_proba(pd.DataFrame({"x": [25]})).tolist() == [[0.25, 0.75]]


def test_groups_and_the_branch_for_missing_values(explorer):
    groups = [["partime"], ["fixed", "others"], ["freelance"]]
    jobs = pd.DataFrame({"Job": ["partime", "others", "freelance", None, "astronaut"]})
    a, b, c = explorer.split(0, "Job", groups=groups, missing=2)
    assert explorer.tree.apply(jobs).tolist() == [a, b, c, c, c]
    a, b, c, d = explorer.split(0, "Job", groups=groups, missing="branch")
    assert explorer.tree.apply(jobs).tolist() == [a, b, c, d, d]


@pytest.mark.parametrize("missing", [0, 1, "branch"])
def test_the_best_cutoff_for_a_chosen_place_of_the_gaps(explorer, missing):
    children = explorer.split(0, "Income", missing=missing)
    assert explorer.rows(children[2 if missing == "branch" else missing])["Income"].isna().any()


def test_dates_and_durations_are_typed_as_such():
    days = pd.date_range("2024-02-27", periods=6)
    explorer = tiny([0, 1] * 3, day=days, wait=days - days[0])
    for at in ("2024-03-01", days[3], days[3].date(), days[3].to_datetime64()):
        explorer.split(0, "day", at=at)
        assert explorer.rules()["rule"][0] == "day < 2024-03-01"
    explorer.split(0, "wait", at="36h")
    assert explorer.rules()["n_train"].tolist() == [2, 4]
    for variable, at in (("day", 3), ("day", "01/03/2024"), ("wait", 3), ("wait", "3")):
        with pytest.raises(OptionError, match=variable):
            explorer.split(0, variable, at=at)


def test_each_split_remembers_its_criterion(explorer):
    _, high = explorer.split(0, criterion="entropy")
    explorer.split(high, criterion="twoing")
    assert explorer.nodes()["criterion"].dropna().tolist() == ["entropy", "twoing"]


def test_absolute_error_can_split_a_node_of_a_least_squares_tree():
    frame = random_table(0, n=200, n_classes=0)
    usual = TreeExplorer(frame, "y", **UNPRUNED)
    usual.split(0, "smooth", criterion="absolute_error")
    robust = TreeExplorer(
        frame, "y", features=["smooth"], criterion="absolute_error", max_depth=1, **UNPRUNED
    )
    assert usual.rules()["rule"].equals(robust.rules()["rule"])
    assert usual.rules()["prediction"].tolist() == pytest.approx(
        frame["y"].groupby(usual.tree.apply(frame)).mean().tolist()
    )


def test_survivors_keep_their_ids_and_new_nodes_are_numbered_above_the_largest(explorer):
    random = np.random.default_rng(0)
    sizes = explorer.pruning_sequence()["leaves"][:25].tolist()
    for _ in range(40):
        before = explorer.nodes().set_index("node")
        node = random.choice(before.index[before["n_train"] > 100])
        edits = [explorer.split, explorer.prune, lambda node: explorer.grow(node, depth=2)]
        random.choice([*edits, lambda _: explorer.select_subtree(random.choice(sizes))])(node)
        after = explorer.nodes().set_index("node")
        kept = after.index.intersection(before.index)
        same = ["parent", "condition", "n_train", "n_test"]
        assert after.index.is_unique and after.loc[kept, same].equals(before.loc[kept, same])
        assert (after.index.difference(kept) > before.index.max()).all()
        counted = pd.Series(explorer.tree.apply(credit())).value_counts()
        assert (after["n_train"] + after["n_test"])[counted.index].tolist() == counted.tolist()


def test_growing_the_root_gives_the_automatic_tree(explorer):
    bare = TreeExplorer(credit(), "Status", grow=False)
    assert bare.tree.n_leaves == 1
    bare.grow(0)
    assert bare.tree == explorer.tree


def test_growing_a_node_prunes_only_what_it_adds_unless_a_depth_is_given(explorer):
    low, high = explorer.split(0, "Income", at=100)
    explorer.grow(low, depth=3)
    assert explorer.tree.n_leaves == 9
    explorer.grow(high)
    assert 11 < explorer.tree.n_leaves < 40 and explorer.nodes()["variable"][0] == "Income"


def test_growing_on_noise_adds_nothing_and_says_so():
    random = np.random.default_rng(1)
    explorer = TreeExplorer(
        pd.DataFrame({"x": random.random(500), "y": random.random(500) < 0.5}), "y"
    )
    explorer.grow(0)
    assert explorer.tree.n_leaves == 1 and "no split held up" in explorer.notices[-1]
    assert not explorer.undo()


def test_a_subtree_replaces_edits_says_so_and_can_be_undone(explorer):
    sequence = explorer.pruning_sequence()
    explorer.split(0, "Age", at=30)
    edited = explorer.tree
    pd.testing.assert_frame_equal(explorer.pruning_sequence(), sequence)
    explorer.select_subtree(4)
    assert explorer.tree.n_leaves == 4 and "replaced your edits" in explorer.notices[-1]
    assert explorer.pruning_sequence().query("selected")["leaves"].tolist() == [4]
    explorer.undo()
    assert explorer.tree == edited


def test_undo_and_redo_cover_every_edit(explorer):
    trees = [explorer.tree]
    explorer.store("first")
    for edit in (
        lambda: explorer.prune(1),
        lambda: explorer.split(1, "Age"),
        lambda: explorer.grow(1),
        lambda: explorer.select_subtree(3),
        lambda: explorer.configure(target="Price", max_depth=2),
        lambda: explorer.restore("first"),
    ):
        edit()
        trees.append(explorer.tree)
    for tree in trees[-2::-1]:
        assert explorer.undo() and explorer.tree == tree
    assert not explorer.undo()
    for tree in trees[1:]:
        assert explorer.redo() and explorer.tree == tree
    explorer.undo()
    explorer.prune(0)
    assert not explorer.redo()


@pytest.mark.parametrize(
    "options", [{"priors": "equal", "criterion": "entropy"}, {"exclude": ["Job"], "test": 0.4}]
)
def test_configure_gives_the_tree_of_a_new_explorer(explorer, options):
    explorer.configure(**options)
    assert explorer.tree == TreeExplorer(credit(), "Status", **options).tree


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda e: e.split(999), "node 999"),
        (lambda e: e.prune("0"), "node '0'"),
        (lambda e: e.split(0, "Incme"), "'Income'"),
        (lambda e: e.split(0, "Status"), "predictors"),
        (lambda e: e.split(0, at=3), "need a variable"),
        (lambda e: e.split(0, "Age", at="old"), "'old'"),
        (lambda e: e.split(0, "Age", at=float("nan")), "finite"),
        (lambda e: e.split(0, "Age", at=[]), "two branches"),
        (lambda e: e.split(0, "Age", at=30, groups=[[1]]), "not both"),
        (lambda e: e.split(0, "Age", groups=[[30], [40]]), "categorical"),
        (lambda e: e.split(0, "Age", at=30, missing=2), "missing"),
        (lambda e: e.split(0, "Job", at=1), "groups="),
        (lambda e: e.split(0, "Job", groups=[["fixed"], ["partime"]]), "'freelance', 'others'"),
        (lambda e: e.split(0, "Job", groups=[["fixd"], ["partime"]]), "'fixed'"),
        (lambda e: e.split(0, "Records", groups=[["no", "yes"], ["no"]]), "two groups"),
        (lambda e: e.split(0, "Records", groups=["no", "yes"]), "list of lists"),
        (lambda e: e.split(0, criterion="squared_error"), "criterion"),
        (lambda e: e.split(2, "Records"), "no split"),
        (lambda e: e.grow(0, depth=0), "depth"),
        (lambda e: e.grow(0, method="magic"), "method"),
        (lambda e: e.select_subtree(100_000), "nearest"),
        (lambda e: e.configure(min_samples_leaf=-1), "min_samples_leaf"),
        (lambda e: e.configure(target="Nothing"), "'Nothing'"),
        (lambda e: e.restore("never"), "'never'"),
        (lambda e: setattr(e, "selected", 999), "node 999"),
    ],
)
def test_a_bad_edit_is_explained_in_the_widget_too_and_changes_nothing(explorer, call, named):
    before = explorer.tree
    with pytest.raises(TreeWidgetError, match=named) as caught:
        call(explorer)
    assert (explorer.status["tone"], explorer.status["text"]) == ("error", str(caught.value))
    assert explorer.tree == before and not explorer.undo()


def test_callbacks_follow_changes_and_selections_until_unsubscribed(explorer):
    trees, nodes = [], []
    stops = explorer.on_change(trees.append), explorer.on_select(nodes.append)
    explorer.selected = 3
    explorer.prune(1)
    assert trees == [explorer.tree] and nodes == [3, 1]
    explorer.undo()
    for stop in stops:
        stop()
    explorer.prune(0)
    assert len(trees) == len(nodes) == 2


def test_stored_trees_are_compared(explorer):
    explorer.store("automatic")
    explorer.select_subtree(2)
    explorer.store("stump")
    table = explorer.compare().set_index("name")
    assert table["leaves"].to_dict()["stump"] == 2
    assert (
        table.at["stump", "test_auc"]
        == explorer.metrics().at["auc", "test"]
        < table.at["automatic", "test_auc"]
    )
