#!/usr/bin/env python3
"""What the history costs: bytes for a change, and time for a look at a long one."""

import argparse
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import workloads
from engines import Hearth
from measure import Bench
from report import ms, row, seconds, table, target

SLACK = 1.1
CHANGES = 5


def bytes_stored(hearth: Hearth) -> int:
    """In rows and indexes, since the file itself grows a page at a time."""
    with closing(sqlite3.connect(hearth.folder / "state.db")) as database:
        return int(database.execute("SELECT sum(payload) FROM dbstat").fetchone()[0])


def bytes_of_change(bench: Bench, size: int, edits_file: bool) -> int:
    with bench.scratch() as hearth:
        workloads.wide(hearth.folder, size)
        template = hearth.folder / "main.yaml"
        hearth.deploy("a")
        before = bytes_stored(hearth)
        for change in range(CHANGES):
            if edits_file:
                template.write_text(template.read_text().replace("value: v1", "value: v1x", 1))
            hearth.deploy("a" if edits_file else str(change))
        return (bytes_stored(hearth) - before) // CHANGES


def deployed(hearth: Hearth, count: int) -> dict[str, tuple[str, ...]]:
    """Gives the commands to time."""
    workloads.wide(hearth.folder, 100)
    for change in range(count):
        hearth.deploy(str(change))
    shown = json.loads(hearth.run("show", "bench/r99", "-f", "json").stdout)
    return {
        "`history N`": ("history", "bench", str(count // 2)),
        "`show --at N`": ("show", "bench/r99", "--at", str(count // 2)),
        "`find --id`": ("find", "--id", shown["physical_id"]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(), help="the folder with hearth")
    bench = Bench(parser.parse_args().build.resolve(), 51)

    table("History", "Work", "Small", "Large")
    for name, edits_file in ("a parameter", False), ("an edit of the template", True):
        few, many = (bytes_of_change(bench, size, edits_file) for size in (100, 100_000))
        work = f"bytes for one change by {name}, among 100 and 100,000"
        row(work, f"{few:,}", f"{many:,}")
        target(many <= few * SLACK, f"{work}: within 10%")
    with bench.scratch() as young, bench.scratch() as old:
        early, late = deployed(young, 10), deployed(old, 1000)
        for name in early:
            # In turns, so that a change in the machine's speed falls on both.
            pairs = [
                (seconds(young.run, *early[name]), seconds(old.run, *late[name]))
                for _ in range(bench.runs)
            ]
            short, long = (sorted(times)[bench.runs // 2] for times in zip(*pairs, strict=True))
            work = f"{name}, after 10 and 1,000 deployments"
            row(work, ms(short), ms(long))
            target(long <= short * SLACK, f"{work}: within 10%")


if __name__ == "__main__":
    main()
