#!/usr/bin/env python3
"""Measures `random_id` resources in hearth and in OpenTofu, on the same provider program."""

import argparse
import json
import os
import resource
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from engines import Engine, Hearth, Tofu
from measure import ms, row, table, verdict

TARGET = 5  # times faster
PHASES = "create", "no-op", "destroy"
WITH_TARGET = "create", "no-op"


@dataclass
class Cost:
    wall: float
    cpu: float  # of the engine and its providers


def write_workload(folder: Path, size: int) -> None:
    """No two resources are alike, so that neither engine can answer for one from another."""
    properties = {f"r{i}": {"byte_length": 8, "prefix": f"r{i}-"} for i in range(size)}
    last = f"r{size - 1}"
    hot = {
        "heat_template_version": "wallaby",
        "parameters": {"rev": {"type": "string"}},
        "resources": {
            name: {"type": "TF::random_id", "properties": each} for name, each in properties.items()
        },
        "outputs": {"end": {"value": {"get_attr": [last, "hex"]}}},
    }
    hcl = {
        "variable": {"rev": {"default": "a"}},
        "resource": {"random_id": properties},
        "output": {"end": {"value": f"${{random_id.{last}.hex}}"}},
    }
    (folder / "main.yaml").write_text(json.dumps(hot))
    (folder / "hcl" / "main").mkdir(parents=True)
    (folder / "hcl" / "main" / "main.tf.json").write_text(json.dumps(hcl))


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost(work: Callable[[], object]) -> Cost:
    started, used = time.perf_counter(), children_cpu()
    work()
    return Cost(time.perf_counter() - started, children_cpu() - used)


def life(build: Path, size: int, make_engine: Callable[[Path], Engine]) -> dict[str, Cost]:
    """Inside the build, because a temporary folder may be in memory, where syncing is free."""
    with tempfile.TemporaryDirectory(dir=build, prefix="bench-") as folder:
        write_workload(Path(folder), size)
        engine = make_engine(Path(folder))
        os.sync()
        costs, ends = {}, set()
        for phase in "create", "no-op":
            costs[phase] = cost(partial(engine.deploy, "a"))
            ends.add(engine.output("end"))
        if len(ends) != 1 or not ends.pop().startswith(f"r{size - 1}-"):
            raise RuntimeError(f"{type(engine).__name__} gave a wrong output")
        return costs | {"destroy": cost(engine.destroy)}


def median(lives: list[dict[str, Cost]], phase: str) -> Cost:
    return Cost(
        statistics.median(each[phase].wall for each in lives),
        statistics.median(each[phase].cpu for each in lives),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tofu", type=Path, help="a prefix with OpenTofu and the provider random")
    parser.add_argument("--build", type=Path, default=Path.cwd(), help="the folder with hearth")
    parser.add_argument("--size", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=3, help="the median is printed")
    options = parser.parse_args()
    build, prefix = options.build.resolve(), options.tofu.resolve()
    os.environ["HEARTH_PROVIDER_PATH"] = str(prefix / "plugins")

    hearths, tofus = [], []
    for _ in range(options.runs):
        hearths.append(life(build, options.size, partial(Hearth, build / "hearth")))
        tofus.append(life(build, options.size, lambda folder: Tofu(prefix, folder, "random")))
    table(
        f"{options.size:,} `random_id`, beside OpenTofu: at least {TARGET} times",
        *("Work", "hearth", "OpenTofu", "Ratio", "Target", "hearth's CPU", "OpenTofu's CPU"),
    )
    for phase in PHASES:
        ours, theirs = median(hearths, phase), median(tofus, phase)
        ratio = theirs.wall / ours.wall
        met = verdict(ratio >= TARGET) if phase in WITH_TARGET else ""
        row(
            phase, ms(ours.wall), ms(theirs.wall), f"{ratio:.1f}", met, ms(ours.cpu), ms(theirs.cpu)
        )


if __name__ == "__main__":
    main()
