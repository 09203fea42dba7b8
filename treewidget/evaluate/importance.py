"""Variable importance, as in CART."""

import numpy as np
import pandas as pd

from ..kernels.records import NONE
from ..model.model import Model


def importance_table(model: Model) -> pd.DataFrame:
    """Each variable's share of the gains of the splits that it makes or stands in for.

    A surrogate earns the part of the gain by which it beats the majority rule. The variables of a
    linear test share alike.
    """
    nodes, tests, _, terms = model.structure.arrays
    earned, n = np.repeat(nodes["gain"], nodes["n_tests"]) * tests["credit"], len(model.variables)
    single, n_terms = tests["variable"] != NONE, tests["n_terms"]
    gains = np.zeros(n) + np.bincount(tests["variable"][single], earned[single], n)
    gains += np.bincount(terms["variable"], np.repeat(earned / n_terms.clip(1), n_terms), n)
    order = np.argsort(-gains, kind="stable")
    return pd.DataFrame(
        {
            "variable": pd.Series([model.variables[each].name for each in order], dtype=object),
            "importance": gains[order] / (gains.sum() or 1.0),
        }
    )
