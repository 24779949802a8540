"""Gives an end-to-end test a PostgreSQL database in place of its file."""

import os
import sqlite3
import subprocess
from contextlib import closing

import psycopg2
from harness import SOURCE, HearthCase

SERVER = os.environ["POSTGRESQL_URL"]
PASSWORD = SERVER.split(":")[2].split("@")[0]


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
