"""A table with what engines disagree on: NULL and NaN, decimals, dates, and odd names."""

import decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

ODD = 'a.b `c` "d"'
everywhere = pytest.mark.parametrize("opened", ["path", "duckdb", "spark"], indirect=True)
in_duckdb = pytest.mark.parametrize("opened", ["path"], indirect=True)


def awkward(n=12_000, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=n)
    cents = random.integers(10_000, size=n)
    days = random.integers(300, size=n)
    level = random.choice(["red", "Red", "O'Neil\\", "${x}", "é"], n)
    gap = random.integers(10, size=n)
    score = (
        np.where(gap < 2, 1, x)
        + (cents > 6000)
        + (days > 150)
        + (level == "Red")
        - (level == "${x}")
    )
    score += random.normal(size=n) / 2
    day = np.datetime64("2024-01-01") + days
    return pa.table(
        {
            ODD: pa.array(np.where(gap == 0, np.nan, x), mask=gap == 1, from_pandas=False),
            "price": pa.array([decimal.Decimal(int(c)) / 100 for c in cents], pa.decimal128(9, 2)),
            "day": day,
            "at": pa.array(day.astype("M8[us]"), pa.timestamp("us", "UTC")),
            "select": pa.array(level, mask=gap == 2),
            "y": pa.array(np.where(score > 1.6, "yes", "no"), mask=np.arange(n) % 500 == 7),
            "amount": pa.array(np.where(np.arange(n) % 500 == 8, np.nan, score), from_pandas=False),
            "w": random.integers(4, size=n) / 2,
            "held": random.random(n) < 0.3,
        }
    )


def collected(table):
    assert not isinstance(table, pd.DataFrame | pa.Table)
    return (table.toArrow() if hasattr(table, "toArrow") else table.to_arrow_table()).to_pandas()
