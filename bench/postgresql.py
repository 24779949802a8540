#!/usr/bin/env python3
"""Deployments on the database that HEARTH_DB names, as under `with-server postgresql`."""

import argparse
import os
import statistics
import tempfile
from pathlib import Path

import workloads
from engines import run
from report import ms, row, seconds, table

ROUNDS = 3
WORK = {
    "create": ("deploy", "bench", "-t", "main.yaml"),
    "no change": ("deploy", "bench", "-t", "main.yaml"),
    "one change": ("deploy", "bench", "-t", "main.yaml", "--parameter", "rev=b"),
    "resources": ("resources", "bench"),
    "destroy": ("destroy", "bench"),
}


def life(program: Path, folder: Path, database: str) -> list[float]:
    rounds = [
        [seconds(run, folder, program, *argv, "--db", database) for argv in WORK.values()]
        for _ in range(ROUNDS)
    ]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(), help="the folder with hearth")
    program = parser.parse_args().build.resolve() / "hearth"

    table("PostgreSQL, and the ratio to SQLite", "Tree", *WORK)
    for name, write, size in [
        ("10 values", workloads.wide, 10),
        ("10,000 values in 1,101 stacks", workloads.tree, 10_000),
        ("1,000 files", workloads.files, 1_000),
    ]:
        with tempfile.TemporaryDirectory() as scratch:
            write(Path(scratch), size)
            local = life(program, Path(scratch), "state.db")
            served = life(program, Path(scratch), os.environ["HEARTH_DB"])
        row(
            name,
            *(f"{ms(far)} ({far / near:.1f})" for far, near in zip(served, local, strict=True)),
        )


if __name__ == "__main__":
    main()
