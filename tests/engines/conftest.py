import os
import sys

import duckdb
import pyarrow.parquet as pq
import pytest

from tests.programs import program


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    program("java", "default-jre-headless")
    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    from pyspark.sql import SparkSession

    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "Asia/Kolkata",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.fixture
def opened(request, tmp_path):
    """Turns an Arrow table into the input that the test is parametrised with."""

    def open_table(table, name="data"):
        path = tmp_path / f"{name}.parquet"
        pq.write_table(table, path, row_group_size=2000)
        if request.param == "spark":
            return request.getfixturevalue("spark").read.parquet(str(path))
        return duckdb.connect().read_parquet(str(path)) if request.param == "duckdb" else path

    return open_table
