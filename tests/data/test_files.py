import re
from datetime import datetime, time

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from tests.tables import TINY, credit, tiny
from treewidget import DataError, TreeExplorer
from treewidget.data.frames import as_frame


def clean():
    frame = credit()[:600][["Status", "Seniority", "Job", "Income", "Price"]]
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(frame["Seniority"] * 17, "D")
    return frame.assign(Price=frame["Price"] * 1.25, day=days, owns=frame["Price"] > 1500).drop(
        columns="Seniority"
    )


def rules(data, **options):
    return TreeExplorer(data, "Status", cv=None, **options).rules()


def written(**options):
    return clean().to_csv(index=False, **options)


def lines(change):
    return "\n".join(change(written().splitlines())) + "\n"


SAVED = {
    "clean": written,
    "semicolons and decimal commas": lambda: written(sep=";", decimal=","),
    "tabs": lambda: written(sep="\t"),
    "a byte order mark and CRLF": lambda: "\ufeff" + written(lineterminator="\r\n"),
    "a title": lambda: "Loans of 2024\n\n" + written(),
    "a padded title": lambda: "Loans of 2024,,,,,\n,,,,,\n" + written(),
    "blank rows": lambda: lines(lambda rows: [*rows[:9], "", ",,,,,", *rows[9:], ",,,,,"]),
    "a totals row": lambda: (
        written() + f"Total,,{clean()['Income'].sum()},{clean()['Price'].sum()},,\n"
    ),
    "unlabelled totals": lambda: (
        written() + f",,{clean()['Income'].sum()},{clean()['Price'].sum()},,\n"
    ),
    "totals, a mean and a note": lambda: (
        written() + "Total,,1,2,,\nAverage,,3,4,,\nSource: a bank,,,,,\n"
    ),
    "long dates": lambda: written(date_format="%A, %B %d, %Y"),
    "SAS dates": lambda: written(date_format="%d%b%Y"),
    "a repeated header": lambda: lines(lambda rows: [*rows[:50], rows[0], *rows[50:]]),
    "a line of spaces": lambda: lines(lambda rows: [*rows[:9], "   ", *rows[9:]]),
    "mixed line ends": lambda: written().replace("\n", "\r\n", 100).replace("\r\n", "\r", 3),
    "a note with no commas": lambda: written() + "\nSource: a bank\n",
    "a header in capitals": lambda: written().replace("Status", "STATUS"),
    "spaces before quotes": lambda: re.sub(r'",', '", ', written(quoting=1)),
    "spaces": lambda: lines(lambda rows: [" " + row.replace(",", " , ") for row in rows]),
    "NA": lambda: written(na_rep="NA"),
    "thousands": lambda: (
        clean().assign(Price=clean()["Price"].map("{:,.2f}".format)).to_csv(index=False)
    ),
    "day first": lambda: written(date_format="%d.%m.%Y"),
    "month first": lambda: written(date_format="%m/%d/%Y"),
    "month names": lambda: written(date_format="%d %b %Y"),
    "capitals": lambda: written().replace("True", "TRUE").replace("False", "FALSE"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_tree(name, tmp_path):
    path = tmp_path / "loans [*].csv"
    path.write_bytes(SAVED[name]().encode())
    pd.testing.assert_frame_equal(rules(path), rules(clean()))


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("x,y\n01/02/2024,a\n03/04/2024,b\n", "'x'.*day first or month first.*2024-03-01"),
        ("x,y\n01/02/24,a\n13/04/24,b\n", "'x'.*no one clear form"),
        ('x,y\n"1,234",a\n"2,345",b\n', "'1,234'.*thousands"),
        ("x;y\n1.230;a\n987;b\n", "'1.230'.*thousands"),
        ("x,y\n" + "1,a\n2,b\n" * 5 + "#DIV/0!,a\n", "'x'.*'#DIV/0!'"),
        ("x,y\n12 %,a\n15 %,b\n17,b\n", "'x'.*'17'"),
        ("x,y\n$12,a\n$15,b\n€17,b\n", "'x'.*'€17'"),
        ("x,y\n" + "".join(f"{n} kg,a\n" for n in range(20)), "'x'.*'0 kg'"),
        ("x,x,y\n1,2,a\n", "duplicate"),
        ("x,y\n", "no rows"),
        ("a,b,y\n1,2,x\n3,4,5,z\n6,7,x\n", "as many cells"),
        ("x,y\n1,good\n2,good.\n3,bad\n", "spelling"),
        ("", "empty"),
        ("a,b,y\n1,2,x\n3,4\n6,7,x\n", "as many cells.*'3', '4'"),
        ("a,b,y\n1,2,x\nbroken\n6,7,x\n", "as many cells.*'broken'"),
        ('a,b,y\n1,2,"x\n3,4,z\n6,7,x\n8,9,z\n', "Line 2 .*quotation mark"),
        ("5.1,3.5,setosa\n4.9,3.0,setosa\n6.3,3.3,virginica\n", "no header"),
        ("sunny,hot,no\nsunny,mild,no\nrainy,hot,yes\n", "no header"),
        ("r,x,y\nN,1,2\nSubtotal,1,2\nS,2,3\n" + "S,3,4\n" * 9, r"row 2 .*Subtotal, 1, 2"),
        (b"PK\x03\x04\x14\x00\xff\xfe\x80\x00", "cannot be read"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(content, said, tmp_path):
    (tmp_path / "a.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(DataError, match=said):
        TreeExplorer(tmp_path / "a.csv", "y")


def test_an_unclear_column_matters_only_if_it_is_used_and_codes_stay_text(tmp_path):
    (tmp_path / "a.csv").write_text("day,zip,land,y\n01/02/2024,01234,NA,a\n03/04/2024,99999,,b\n")
    explorer = TreeExplorer(tmp_path / "a.csv", "y", exclude=["day"], **TINY)
    assert explorer.goodness_of_split(0)["split"].tolist() == ["zip is 01234", "land is missing"]
    assert explorer.tree.predict(tmp_path / "a.csv").tolist() == ["a", "b"]


def test_polars_arrow_and_files_for_data_and_test(tmp_path):
    train, test = clean()[:400], clean()[400:]

    def saved(frame, ending):
        path = tmp_path / f"{len(frame)}{ending}"
        (frame.to_csv if ending == ".csv" else frame.to_parquet)(path, index=False)
        return str(path)

    for convert in (
        pl.from_pandas,
        lambda frame: pl.from_pandas(frame).with_columns(pl.col("Income").fill_null(np.nan)).lazy(),
        lambda frame: pa.Table.from_pandas(frame, preserve_index=False),
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.set_index([frame.index % 2, frame["Job"].rename("j")]),
        lambda frame: saved(frame, ".csv"),
        lambda frame: saved(frame, ".parquet"),
    ):
        explorer = TreeExplorer(convert(train), "Status", cv=None, test=convert(test))
        pd.testing.assert_frame_equal(explorer.rules(), rules(train, test=test))
        assert np.array_equal(
            explorer.tree.apply(convert(test)), explorer.scored_data("test")["node"]
        )
    with pytest.raises(DataError, match="no file"):
        TreeExplorer(tmp_path / "absent.csv", "Status")


def test_text_that_is_numbers_is_never_a_category_per_number():
    frame = credit()
    as_text = frame.assign(Price=frame["Price"].astype(str), Age=frame["Age"].astype(str))
    explorer = TreeExplorer(as_text, "Status")
    assert (
        explorer.rules()["rule"].equals(TreeExplorer(frame, "Status").rules()["rule"])
        and len(explorer.notices) == 2
    )
    assert TreeExplorer(as_text, "Price").tree.kind == "regression"
    for stray in ("n/a", "1.234,5", "12 %", "#DIV/0!"):
        as_text.loc[3, "Price"] = stray
        for target in ("Status", "Price"):
            with pytest.raises(DataError, match=f"'Price'.*'{stray}'"):
                TreeExplorer(as_text, target)
    assert TreeExplorer(as_text, "Status", categorical=["Price"], grow=False).tree.n_leaves == 1


@pytest.mark.parametrize("target", ["Status", "Job", "Price"])
def test_a_leak_is_kept_with_a_notice_and_a_row_counter_is_left_out(target):
    frame = credit().dropna(subset=target)
    assert TreeExplorer(frame, target).notices == []
    explorer = TreeExplorer(frame.assign(echo=frame[target], row=range(len(frame))), target)
    assert (
        "'echo'" in explorer.notices[1]
        and "leak" in explorer.notices[1]
        and "Left out 'row'" in explorer.notices[0]
    )
    assert explorer.nodes()["variable"][0] == "echo"


def test_limits_and_lookalikes():
    with pytest.raises(DataError, match="50,001 predictors"):
        TreeExplorer(pd.DataFrame(np.zeros((2, 50_002))), 0)
    with pytest.raises(DataError, match="levels, and the limit"):
        tiny(np.arange(250_002) % 2, x=pd.Categorical(np.arange(250_002).clip(1)))
    with pytest.raises(DataError, match="read alike"):
        tiny([1, "1", "a", "a"], x=range(4))
    assert tiny([0, 1], x=[datetime(2024, 1, 1), datetime.max]).tree.n_leaves == 2


def with_last_row(last, folder):
    rows = "".join(f"N,{n},{2 * n}\n" for n in range(10))
    (folder / "a.csv").write_text(f"r,x,y\n{rows}{last}")
    return TreeExplorer(folder / "a.csv", "y", kind="regression", **TINY)


@pytest.mark.parametrize("last", ["All,45,90", "Overall,4.5,9", "Totaal,45,90", ",45,90"])
def test_a_row_that_may_be_a_case_or_a_total_is_named(last, tmp_path):
    with pytest.raises(DataError, match=f"row 11 .*{last.strip(',').replace(',', ', ')}"):
        with_last_row(last, tmp_path)


@pytest.mark.parametrize("last", ["Mean Street,3,6", "Summer Lee,4.5,9", "Jo Bloggs,,9", "N,45,1"])
def test_a_row_that_could_be_a_case_stays(last, tmp_path):
    assert len(with_last_row(last, tmp_path).rows(0)) == 11


def test_a_total_with_no_target_is_left_out_by_name(tmp_path):
    explorer = with_last_row("Total,45,", tmp_path)
    assert len(explorer.rows(0)) == 10 and "row 11 of a.csv (Total, 45)" in explorer.notices[0]


def opened(content, folder, **options):
    (folder / "a.csv").write_text(content, encoding="utf-8")
    return TreeExplorer(folder / "a.csv", "y", **TINY | options)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["12.5%", "7 %", "-0.1%", "0"], [0.125, 0.07, -0.001, 0]),
        (["$1,200.50", "-$3", "($1,000)", "$0.99"], [1200.5, -3, -1000, 0.99]),
        (["1.200,50 €", "3 €", "−4,5 €", "NA"], [1200.5, 3, -4.5, np.nan]),
        (["$1,200", "$900", "$4,490", "$5"], [1200, 900, 4490, 5]),
        (["1.200 €", "900 €", "4.490 €", "5 €"], [1200, 900, 4490, 5]),
        (["1.5", "2", "inf", "-inf"], [1.5, 2, np.inf, -np.inf]),
        (["EUR 5", "EUR 7.25", "EUR 9", "11"], [5, 7.25, 9, 11]),
        (["008.45", "038.11", "250.00", "401.9"], ["008.45", "038.11", "250.00", "401.9"]),
        (["9:30", "6:00 PM", "18:00:01", "0:00"], [time(9, 30), time(18), time(18, 0, 1), time(0)]),
        (["1:10", "1:20", "1:40", "1:160"], ["1:10", "1:20", "1:40", "1:160"]),
        (["NA", "EU", "APAC", "NA"], ["NA", "EU", "APAC", "NA"]),
        (["9007199254740993", "1", "2", "3"], [9007199254740993, 1, 2, 3]),
    ],
)
def test_what_a_column_holds(cells, values, tmp_path):
    content = "x\ty\n" + "".join(f"{cell}\t{'ab'[i % 2]}\n" for i, cell in enumerate(cells))
    np.testing.assert_array_equal(opened(content, tmp_path).rows(0)["x"].tolist(), values)


def test_a_question_mark_in_the_target_is_missing(tmp_path):
    explorer = opened("x,z,y\n1,,a\n2,1,?\n3,1,b\n", tmp_path)
    assert explorer.tree.classes == ["a", "b"] and len(explorer.rows(0)) == 2


def test_a_quarter_of_unknown_does_not_make_levels_of_numbers(tmp_path):
    frame = credit().astype({"Price": str})
    frame.loc[::4, "Price"] = "unknown"
    frame.to_csv(tmp_path / "a.csv", index=False)
    for data in (frame, tmp_path / "a.csv"):
        with pytest.raises(DataError, match=r"'Price'.*'unknown'"):
            TreeExplorer(data, "Status")


@pytest.mark.parametrize("sample", [100, 1000])
def test_a_column_with_no_name(sample, tmp_path):
    content = "x,,y\n" + "".join(f"1,{n % 7},{n % 7 > 3}\n" for n in range(200))
    tree = opened(content, tmp_path, sample=sample).tree
    assert tree.rules()["rule"].tolist() == ["Unnamed: 1 < 3.5", "Unnamed: 1 ≥ 3.5"]
    assert tree.predict(tmp_path / "a.csv").tolist() == [n % 7 > 3 for n in range(200)]


def test_a_files_rows_can_be_saved_and_keep_their_reading_through_configure(tmp_path):
    explorer = opened("x;y\n1,5;a\n2,5;b\n", tmp_path)
    explorer.configure(random_state=1)
    explorer.rows(0).to_parquet(tmp_path / "rows.parquet")
    explorer.tree.score(tmp_path / "a.csv").to_parquet(tmp_path / "scored.parquet")
    (tmp_path / "new.csv").write_text("x\n1,234\n")
    assert explorer.tree.predict(tmp_path / "new.csv").tolist() == ["a"]


def test_decimal_commas_in_every_column_are_not_taken_for_delimiters(tmp_path):
    (tmp_path / "a.csv").write_text("a;b\n1,5;2,5\n3,5;4,5\n")
    assert as_frame(tmp_path / "a.csv").to_dict("list") == {"a": [1.5, 3.5], "b": [2.5, 4.5]}


@pytest.mark.parametrize("last", ["4,,average", ",,very good"])
def test_a_last_row_of_a_rare_class_is_never_dropped(last, tmp_path):
    content = "x,k,y\n" + "1,a,good\n2,b,bad\n" * 5 + last
    if last.startswith("4"):
        with pytest.raises(DataError, match="row 11 "):
            opened(content, tmp_path)
    else:
        assert len(opened(content, tmp_path).rows(0)) == 11


def test_a_level_named_subtotal_and_codes_in_hexadecimal(tmp_path):
    rows = opened("kind,y\nsubtotal,a\nline,b\n", tmp_path).rows(0)
    assert rows["kind"].tolist() == ["subtotal", "line"]
    with pytest.raises(DataError, match="'0x1F'"):
        opened("x,y\n" + "1,a\n2,b\n" * 5 + "0x1F,a\n", tmp_path)
