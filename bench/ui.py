#!/usr/bin/env python3
"""How long each click in `hearth ui` takes. It needs need_browser, of scripts/browser.sh."""

import argparse
import json
import statistics
from pathlib import Path

import workloads
from engines import run
from measure import Bench
from report import ms, row, table, target

SIZE = 100_000
TARGET = 0.5
PATHS = {"tree": "s500/s3/r3", "wide": "r50000", "chain": "r50000"}


def median_times(bench: Bench, shape: str) -> dict[str, float]:
    with bench.scratch() as hearth:
        workloads.ALL[shape](hearth.folder, SIZE)
        hearth.deploy("a")
        hearth.deploy("b")
        command = "node", Path(__file__).resolve().with_suffix(".mjs"), hearth.program, PATHS[shape]
        runs = [json.loads(run(hearth.folder, *command).stdout) for _ in range(bench.runs)]
    return {click: statistics.median(each[click] for each in runs) for click in runs[0]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(), help="the folder with hearth")
    bench = Bench(parser.parse_args().build.resolve(), 3)

    shapes = [median_times(bench, shape) for shape in PATHS]
    table(f"The page, with {SIZE:,} resources", "Click", *PATHS)
    for click in shapes[0]:
        times = [shape[click] for shape in shapes]
        row(click, *map(ms, times))
        target(max(times) < TARGET, f"the page, {click}: under {ms(TARGET)}")


if __name__ == "__main__":
    main()
