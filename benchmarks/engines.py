"""A hundred million rows of Parquet in DuckDB, and scoring in Spark."""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from treewidget import TreeExplorer

from .tables import synthetic
from .timing import heading, race, race_heading, row, seconds

N_FILES, ROWS_PER_FILE = 50, 2_000_000


def generate(folder):
    """Ten normal columns of single precision, a whole number, two texts, and the target."""
    for number in range(N_FILES):
        path = Path(folder, f"{number:02}.parquet")
        if not path.exists():
            frame, random = synthetic(ROWS_PER_FILE, 10, seed=number), np.random.default_rng(number)
            columns = {
                name: each.astype("i1" if name == "y" else "f4") for name, each in frame.items()
            }
            columns["age"] = random.integers(18, 90, len(frame), np.int32)
            for name, n in (("region", 12), ("product", 200)):
                levels = pa.array([f"{name} {i}" for i in range(n)])
                columns[name] = levels.take(random.integers(n, size=len(frame)))
            pq.write_table(pa.table(columns), path, row_group_size=250_000)


def _race_by_hand(work, ours, folder, explorer):
    """Beside one CASE of plain comparisons, nested as the tree is."""
    nodes = explorer.nodes().set_index("node")
    children = nodes.groupby("parent").groups

    def case(node):
        if node not in children:
            return str(node)
        low, high = children[node]
        condition = nodes.at[low, "condition"]
        if listed := re.fullmatch(r"(\w+) (?:is none of|(in|is)) \{?(.*?)\}?", condition):
            condition = f"{listed[1]} {'IN' if listed[2] else 'NOT IN'} {listed[3].split(', ')}"
        return f"CASE WHEN {condition} THEN {case(low)} ELSE {case(high)} END"

    for peer, side in (
        ("GROUP BY", "hash(file_index, file_row_number) % 4 = 0"),
        ("…with no test rows", "0"),
    ):
        query = f"SELECT {case(0)}, y, {side}, count(*) FROM '{folder}/*.parquet' GROUP BY ALL"
        race(work, ours, peer, seconds(lambda query=query: duckdb.sql(query).fetchall(), 3))


def _measure(folder):
    """In a process of its own, whose peak memory is then this work's."""
    started = time.perf_counter()
    explorer = TreeExplorer(folder, "y")
    elapsed, status = time.perf_counter() - started, Path("/proc/self/status").read_text()
    heading("100,000,000 x 13", "Figure")
    row(f"The first tree, of {explorer.tree.n_leaves} leaves", f"{elapsed:.1f} s")
    row("Peak memory", f"{int(re.search(r'VmHWM:.*?([0-9]+)', status)[1]) / 2**20:.2f} GB")
    duckdb.sql("SET enable_progress_bar=false")
    race_heading()
    sizes = explorer.pruning_sequence()["leaves"]
    for wanted in (200, 12):
        leaves = int(sizes[sizes >= wanted].min())
        ours = seconds(lambda n=leaves: explorer.select_subtree(n), 3)
        _race_by_hand(f"Another subtree, of {leaves} leaves", ours, folder, explorer)
    leaf = explorer.rules().nlargest(1, "n_train")["node"].item()
    for name, node in (("a leaf", leaf), ("the root", 0)):
        ours = seconds(lambda node=node: explorer.split(node, "x5", at=0.5), 3)
        _race_by_hand(f"Split {name} by hand", ours, folder, explorer)
    heading("Other calls", "Time")
    small = explorer.split(0, "x0", at=-2.5)[0]
    row(
        "A small node's own rows, and its goodness",
        f"{seconds(lambda: explorer.goodness_of_split(small), 1):.1f} s",
    )
    row(
        "The root's exact goodness",
        f"{seconds(lambda: explorer.goodness_of_split(0, exact=True), 1):.0f} s",
    )


def large_table():
    """Needs Linux, and 5 GB of disk. TREEWIDGET_PARQUET names a folder to keep the files in."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = os.environ.get("TREEWIDGET_PARQUET", temporary)
        generate(folder)
        TreeExplorer(synthetic(2000), "y")  # Compiles, if need be.
        subprocess.run([sys.executable, "-m", __name__, folder], check=True)


def spark_scoring():
    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    from pyspark.ml.classification import DecisionTreeClassifier
    from pyspark.ml.feature import VectorAssembler
    from pyspark.sql import SparkSession

    settings = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    spark = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    frame = synthetic(1_000_000)
    assembler = VectorAssembler(inputCols=list(frame.columns[:-1]), outputCol="features")
    race_heading()
    with tempfile.TemporaryDirectory() as folder:
        for number in range(6):
            frame.to_parquet(Path(folder, f"{number}.parquet"))
        table = spark.read.parquet(folder)
        learnt_from = assembler.transform(table.limit(100_000)).cache()

        def run(scored, *columns):
            return seconds(
                lambda: scored().select(*columns).write.format("noop").mode("append").save()
            )

        for depth in (4, 7, 10):
            theirs = DecisionTreeClassifier(labelCol="y", maxDepth=depth).fit(learnt_from)
            explorer = TreeExplorer(frame[:100_000], "y", test=None, cv=None)
            sizes = explorer.pruning_sequence()["leaves"]
            explorer.select_subtree(int(sizes[sizes >= (theirs.numNodes + 1) // 2].min()))
            ours = run(lambda e=explorer: e.tree.score(table), "prediction", "p_0", "p_1")
            peer = run(
                lambda m=theirs: m.transform(assembler.transform(table)),
                "prediction",
                "probability",
            )
            race(f"6,000,000 rows, {explorer.tree.n_leaves} leaves", ours, "MLlib", peer)
    spark.stop()


if __name__ == "__main__":
    _measure(sys.argv[1])
