#!/usr/bin/env python3
"""The same deployments on SQLite and on a throw-away PostgreSQL server, both with fsync."""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path

import workloads
from engines import run
from measure import ms, row, seconds, table

TOP = Path(__file__).resolve().parents[1]
ROUNDS = 3
WORK = {
    "create": ("deploy", "bench", "-t", "main.yaml"),
    "no change": ("deploy", "bench", "-t", "main.yaml"),
    "one change": ("deploy", "bench", "-t", "main.yaml", "--parameter", "rev=b"),
    "resources": ("resources", "bench"),
    "destroy": ("destroy", "bench"),
}
WITH_SERVER = """
set -e
source scripts/setup.sh
source scripts/postgresql.sh
trap postgresql_stop EXIT
postgresql_start -c fsync=on
"$@" --db "$(postgresql_database bench)"
"""


def life(program: Path, folder: Path, database: str) -> list[float]:
    rounds = [
        [seconds(run, folder, program, *argv, "--db", database) for argv in WORK.values()]
        for _ in range(ROUNDS)
    ]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hearth", type=Path, default=TOP / "hearth", help="the program")
    parser.add_argument("--db", metavar="URL", help="a scratch database on a server of your own")
    options = parser.parse_args()
    program = options.hearth.resolve()
    if not options.db:
        again = [sys.executable, str(Path(__file__).resolve()), "--hearth", str(program)]
        os.chdir(TOP)
        os.execvp("bash", ["bash", "-c", WITH_SERVER, "-", *again])

    table("SQLite and PostgreSQL", "Tree", "Database", *WORK)
    for name, write, size in [
        ("10 values", workloads.wide, 10),
        ("10,000 values in 1,101 stacks", workloads.tree, 10_000),
        ("1,000 files", workloads.files, 1_000),
    ]:
        with tempfile.TemporaryDirectory() as scratch:
            write(Path(scratch), size)
            for kind, database in ("SQLite", "state.db"), ("PostgreSQL", options.db):
                row(name, kind, *map(ms, life(program, Path(scratch), database)))


if __name__ == "__main__":
    main()
