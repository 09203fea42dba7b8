import os
import shutil
import subprocess
import tempfile
import time

import psycopg
import pymysql
import pytest

from tests.programs import mysql_programs, postgres_folder


@pytest.fixture(scope="package")
def postgres():
    """A server of our own, which listens only on a socket in its folder."""
    programs, folder = postgres_folder(), tempfile.mkdtemp()
    options = {"check": True, "capture_output": True, "cwd": folder}
    if os.geteuid() == 0:  # It will not run as root.
        shutil.chown(folder, "nobody")
        options["user"] = "nobody"
    data = f"--pgdata={folder}/data"
    subprocess.run(
        [programs / "initdb", data, "-U", "test", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"],
        **options,
    )
    settings = f"-k {folder} -c listen_addresses='' -c jit=off -c timezone=Asia/Tokyo"
    subprocess.run([programs / "pg_ctl", data, "-o", settings, "-l", "log", "start"], **options)
    try:
        with psycopg.connect(
            host=folder, user="test", dbname="postgres", autocommit=True
        ) as database:
            yield database
    finally:
        subprocess.run([programs / "pg_ctl", data, "-m", "immediate", "stop"], **options)
        shutil.rmtree(folder)


@pytest.fixture(scope="package")
def mysql_socket():
    """A server of our own, which listens only on a socket in its folder."""
    (installer, server), folder = mysql_programs(), tempfile.mkdtemp()
    options = ["--no-defaults", f"--datadir={folder}/data"]
    options += ["--user=root"] if os.geteuid() == 0 else []
    subprocess.run([installer, *options], check=True, capture_output=True)
    options += [f"--socket={folder}/socket", "--skip-networking", "--skip-grant-tables"]
    running = subprocess.Popen([server, *options], stderr=subprocess.DEVNULL)
    try:
        deadline = time.monotonic() + 60
        while not os.path.exists(f"{folder}/socket"):
            assert running.poll() is None and time.monotonic() < deadline, "MariaDB did not start."
            time.sleep(0.1)
        yield f"{folder}/socket"
    finally:
        running.kill()
        running.wait()
        shutil.rmtree(folder)


@pytest.fixture
def mysql(mysql_socket):
    """A cursor in an empty database, whose text ignores letter case and trailing spaces."""
    with pymysql.connect(unix_socket=mysql_socket, autocommit=True) as database:
        cursor = database.cursor()
        cursor.execute("CREATE OR REPLACE DATABASE own COLLATE utf8mb4_general_ci")
        cursor.execute("USE own")
        yield cursor
