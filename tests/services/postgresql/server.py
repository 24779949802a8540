"""Gives an end-to-end test a PostgreSQL database in place of its file."""

import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import psycopg2
from harness import SOURCE, HearthCase
from loopback import free_port

SERVER = os.environ["POSTGRESQL_URL"]
PASSWORD = SERVER.split(":")[2].split("@")[0]
FOLDER = Path(os.environ["POSTGRESQL_FOLDER"])
PORT = os.environ["POSTGRESQL_PORT"]


def connect(url):
    connection = psycopg2.connect(url, options="-c search_path=hearth")
    connection.autocommit = True
    return closing(connection)


def run_sql(url, statement, *arguments):
    with connect(url) as connection, connection.cursor() as cursor:
        cursor.execute(statement.replace("?", "%s"), arguments or None)
        return cursor.fetchall() if cursor.description is not None else []


def read_file(path, statement):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(statement).fetchall()


def as_owner(*argv):
    """The command that runs one of the server's programs."""
    return ["bash", "-c", f'source {SOURCE}/scripts/postgresql.sh; postgresql_run "$@"', "-", *argv]


def answers(url):
    try:
        return run_sql(url, "SELECT 1")
    except psycopg2.OperationalError:
        return False


def control(*argv):
    """Stops, starts or restarts the server."""
    script = 'source scripts/postgresql.sh; postgresql_control "$@"'
    subprocess.run(["bash", "-c", script, "-", *argv], cwd=SOURCE, check=True)


class Database:
    """One without hearth's schema. It has what the tests use of a file's path."""

    def __init__(self, purpose):
        name = f"{purpose}_{os.getpid()}"
        self.url = f"{SERVER}/{name}"
        self.shown = self.url.replace(f":{PASSWORD}", "")
        if not run_sql(f"{SERVER}/postgres", "SELECT FROM pg_database WHERE datname = ?", name):
            run_sql(f"{SERVER}/postgres", f"CREATE DATABASE {name}")
        self.unlink()

    def __str__(self):
        return self.url

    def exists(self):
        return bool(run_sql(self.url, "SELECT FROM pg_namespace WHERE nspname = 'hearth'"))

    def unlink(self, missing_ok=True):
        run_sql(self.url, "DROP SCHEMA IF EXISTS hearth CASCADE")


class OnPostgresql(HearthCase):
    """As the last base of a case, it comes between that and HearthCase."""

    def setUp(self):
        super().setUp()
        self.db = Database("test")
        self.env["HEARTH_DB"] = self.db.url

    def hearth(self, *argv, **options):
        done = super().hearth(*argv, **options)
        self.assertNotIn(PASSWORD, done.stdout + done.stderr)
        self.assertFalse((self.folder / "hearth.db").exists())
        return done

    def sql(self, statement, *arguments):
        return run_sql(self.db.url, statement, *arguments)

    def stored_bytes(self):
        """The live rows; the server's own files are its to clean."""
        tables = self.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'hearth'")
        rows = [row for (table,) in tables for row in self.sql(f"SELECT * FROM {table}")]
        cells = (cell for row in rows for cell in row)
        return b" ".join(
            bytes(cell) if isinstance(cell, memoryview) else str(cell).encode() for cell in cells
        )

    def copy_server(self, *options):
        """Starts a physical copy of the server, and gives its port."""
        port = free_port()
        data = FOLDER / f"copy-{port}"
        copy = ["--dbname", f"{SERVER}/postgres", "--checkpoint=fast", "--no-sync", *options]
        subprocess.run(as_owner("pg_basebackup", *copy, "-D", data), check=True)
        pg_ctl = as_owner("pg_ctl", "--silent", "--wait", "-D", data, "-l", f"{data}.log")
        self.addCleanup(subprocess.run, [*pg_ctl, "stop", "--mode=immediate"], check=True)
        subprocess.run([*pg_ctl, "start", "-o", f"-p {port}"], check=True)
        return port
