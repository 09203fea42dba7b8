"""Weka's example tables, from Debian's package, which is unpacked but not installed."""

import io
import re
import tempfile
from functools import cache
from pathlib import Path

import pandas as pd

from tests.programs import unavailable, unpack_system_package

_NAMES = {"weather": "weather.numeric"}


@cache
def _examples():
    """The text of each, by its name."""
    with tempfile.TemporaryDirectory() as folder:
        unpack_system_package("weka", folder)
        files = Path(folder, "usr/share/doc/weka/examples").glob("*.arff")
        return {path.stem: path.read_text(encoding="latin-1") for path in files}


def weka_table(name):
    if not _examples():
        unavailable("Debian's weka package, which has these tables, could not be downloaded.")
    header, rows = re.split(r"(?im)^@data\s*$", _examples()[_NAMES.get(name, name)])
    names = re.findall(r"(?im)^@attribute\s+'?([\w-]+)", header)
    return pd.read_csv(io.StringIO(rows), names=names, na_values="?", quotechar="'", comment="%")
