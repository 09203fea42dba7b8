import os
import shutil
import subprocess
import tempfile

import psycopg
import pytest

from tests.programs import postgres_folder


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
