"""What each SQL engine needs in order to compare as the kernels do."""

from typing import NamedTuple

from ..learn.options import check_choice


class Dialect(NamedTuple):
    """A template has a {} for a column or a literal."""

    sqlglot: str
    number: str = "{}"  # As a double, with NaN as NULL.
    text: str = "{}"  # Compared letter for letter.
    text_end: str = ""  # What that template adds, and so a literal needs too.
    string_prefix: str = ""
    dollar_brace: str = "${"  # As it is written in a string.
    double_type: str = "DOUBLE"
    text_type: str = "TEXT"
    double: str | None = None  # For an engine where even an exponent makes a decimal.
    infinity: str | None = None  # From 'Infinity' or '-Infinity'.
    timestamp: str = "TIMESTAMP {}"
    zoned: str = "TIMESTAMP WITH TIME ZONE {}"
    interval: str | None = None  # From microseconds. Without the type, durations are counts.
    has_dates: bool = True  # Else it keeps them as text.
    has_booleans: bool = True
    minds_case: bool = False  # In the names of columns.
    pick: str | None = None  # From a list of values, and a place in it from 0.
    long_case: str = "{0}"  # Around a CASE of many arms. The second {} is any column.
    fence: str = ""  # Keeps the engine from copying a subquery's CASE to each use of its column.


DIALECTS = {
    "duckdb": Dialect(
        "duckdb",
        # It takes ISNAN, or a comparison with NaN, to be false if a Parquet file gives a range.
        number="CASE WHEN ISFINITE({0}::DOUBLE) OR ISINF({0}::DOUBLE) THEN {0}::DOUBLE END",
        text='CAST({} AS TEXT) COLLATE "C"',
        infinity="CAST({} AS DOUBLE)",
        interval="INTERVAL '{} microseconds'",
        pick="[{}][{} + 1]",
    ),
    "sqlite": Dialect(
        "sqlite",
        number="CAST({} AS REAL)",
        text="{} COLLATE BINARY",
        timestamp="{}",
        zoned="JULIANDAY({})",
        has_dates=False,
        has_booleans=False,
        fence="\nLIMIT -1 OFFSET 0",
    ),
    "postgres": Dialect(
        "postgres",
        number="NULLIF(CAST({} AS DOUBLE PRECISION), CAST('NaN' AS DOUBLE PRECISION))",
        text='CAST({} AS TEXT) COLLATE "C"',
        double_type="DOUBLE PRECISION",
        double="CAST({} AS DOUBLE PRECISION)",
        infinity="CAST({} AS DOUBLE PRECISION)",
        interval="INTERVAL '{} microseconds'",
        minds_case=True,
        fence="\nOFFSET 0",
    ),
    "mysql": Dialect(
        "mysql",
        text="CAST(CONVERT({} USING utf8mb4) AS BINARY)",
        text_type="CHAR",
        zoned="TIMESTAMP {}",
        fence="\nLIMIT 18446744073709551615",
    ),
    "tsql": Dialect(
        "tsql",
        number="CAST({} AS FLOAT)",
        # Its = ignores trailing spaces in any collation, so both sides get a last character.
        text="(CAST({} AS NVARCHAR(MAX)) + N'|') COLLATE Latin1_General_BIN2",
        text_end="|",
        string_prefix="N",
        double_type="FLOAT",
        text_type="NVARCHAR(MAX)",
        timestamp="CAST({} AS DATETIME2)",
        zoned="CAST({} AS DATETIMEOFFSET)",
        has_booleans=False,
    ),
    "snowflake": Dialect(
        "snowflake",
        number="NULLIF(CAST({} AS DOUBLE), CAST('NaN' AS DOUBLE))",
        text="COLLATE({}, 'utf8')",
        infinity="CAST({} AS DOUBLE)",
        timestamp="CAST({} AS TIMESTAMP_NTZ)",
        zoned="CAST({} AS TIMESTAMP_TZ)",
        minds_case=True,
    ),
    "bigquery": Dialect(
        "bigquery",
        number="IF(IS_NAN({0}), NULL, {0})",
        text="COLLATE({}, '')",
        double_type="FLOAT64",
        text_type="STRING",
        infinity="CAST({} AS FLOAT64)",
        timestamp="DATETIME {}",
        zoned="TIMESTAMP {}",
        interval="INTERVAL {} MICROSECOND",
    ),
    "spark": Dialect(
        "spark",
        number="NANVL(CAST({} AS DOUBLE), NULL)",
        # It puts a setting or an environment variable in place of ${name}, even in a string.
        dollar_brace="\\u0024{",
        text_type="STRING",
        infinity="CAST({} AS DOUBLE)",
        timestamp="TIMESTAMP_NTZ {}",
        zoned="TIMESTAMP {}",
        interval="INTERVAL {} MICROSECONDS",
        pick="ARRAY({})[{}]",
        # The first arm is never taken. Spark cannot fuse ARRAY_SORT into a stage's one method, so
        # it compiles the CASE apart, in methods that are short enough for Java to optimise.
        long_case="IF(BIT_COUNT(HASH({1})) > 64, SIZE(ARRAY_SORT(ARRAY({1}))), {0})",
    ),
}
_ALIASES = {"postgresql": "postgres", "sqlserver": "tsql", "mssql": "tsql"}


def dialect_named(given: object) -> Dialect:
    name = str(given).lower().replace(" ", "").replace("_", "")
    name = _ALIASES.get(name, name)
    check_choice("dialect", name, DIALECTS)
    return DIALECTS[name]
