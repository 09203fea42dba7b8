import numpy as np
import pytest

from tests.oracles import weakest_link_sequence
from treewidget.kernels.pruning.weakest_link import LINK, collapse_alphas


def alphas_of(parents, risks):
    alphas = np.zeros(len(parents))
    collapse_alphas(np.array(parents), np.array(risks, float), np.empty(len(parents), LINK), alphas)
    return alphas


@pytest.mark.parametrize("seed", range(40))
def test_random_multiway_trees_with_many_ties(seed):
    random, parents, risks, children = np.random.default_rng(seed), [], [], {}

    def add(parent, depth):
        node = len(parents)
        parents.append(parent)
        risks.append(0)
        n_children = random.choice([0, 2, 2, 3]) if 0 < depth < 5 else 2 * (depth == 0)
        children[node] = [add(node, depth + 1) for _ in range(n_children)]
        risks[node] = sum(risks[child] for child in children[node]) + random.integers(4)
        return node

    add(-1, 0)
    expected = [alpha for *_, alpha in weakest_link_sequence(children, risks)]
    assert np.unique(alphas_of(parents, risks).round(9))[::-1] == pytest.approx(expected)


def test_a_chain_of_200000_splits_whose_strongest_is_last():
    n = 200_000
    parents = np.append(-1, np.arange(2 * n) // 2 * 2)
    risks = np.zeros(2 * n + 1)
    risks[:-1:2] = np.cumsum(np.arange(n, 0, -1.0))[::-1]
    assert alphas_of(parents, risks)[:-1:2] == pytest.approx(np.full(n, (n + 1) / 2))
