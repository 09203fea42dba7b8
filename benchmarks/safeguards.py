"""What looking for identifiers and copies adds to the default call."""

import numpy as np

from treewidget import TreeExplorer
from treewidget.data.grouping import copies_grouping, find_identifiers

from .tables import flights, synthetic
from .timing import heading, row, seconds


def safeguards():
    continuous = synthetic(1_000_000)
    tables = {
        "1,000,000 x 20": continuous,
        "The same, to two decimals": continuous.round(2),
        "The same, as whole numbers": continuous.round().astype(np.int64),
        "The same, with an id": continuous.assign(id=np.arange(len(continuous))),
        "Flights": flights(),
    }
    heading("Table", "Default call", "The checks in it", "Share")
    for name, frame in tables.items():
        data = TreeExplorer(frame, "y", grow=False)._state.study.data
        columns = dict(enumerate([*data.values, data.responses]))

        def checks(frame=frame, data=data, columns=columns):
            find_identifiers(frame, frame.columns.drop("y"), data.responses, len(frame))
            copies_grouping(None, columns, data.labels, 1.0)

        whole, own = seconds(lambda frame=frame: TreeExplorer(frame, "y")), seconds(checks)
        row(name, f"{whole:.2g} s", f"{own * 1000:.0f} ms", f"{own / whole:.1%}")
