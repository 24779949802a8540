#!/usr/bin/env python3
"""Measures `random_id` resources in hearth and in OpenTofu, on the same provider program."""

import argparse
import json
import os
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from engines import Engine, Hearth, Tofu
from report import ms, row, table, target

TARGET = 10  # times faster
PHASES = "create", "no-op", "destroy"


@dataclass
class Cost:
    wall: float
    cpu: float  # of the engine and its providers
    provider_cpu: float  # known only for hearth


class MeteredHearth(Hearth):
    """Counts the processor time of the providers that it starts."""

    provider_cpu = 0.0

    def run(self, *argv: str) -> subprocess.CompletedProcess[bytes]:
        if argv[0] == "outputs":
            return super().run(*argv)
        command = [str(self.program), *argv, "--db", "state.db"]
        with subprocess.Popen(
            command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ) as process:
            assert process.stdout
            printed = process.stdout.read()
            os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # which keeps its /proc
            fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
            self.provider_cpu = sum(map(int, fields[13:15])) / os.sysconf("SC_CLK_TCK")
        if process.returncode:
            raise RuntimeError(f"{argv} failed: {printed.decode()[-2000:]}")
        return subprocess.CompletedProcess(command, 0, printed)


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


def cost(engine: Engine, work: Callable[[], object]) -> Cost:
    started, used = time.perf_counter(), children_cpu()
    work()
    provider_cpu = engine.provider_cpu if isinstance(engine, MeteredHearth) else 0
    return Cost(time.perf_counter() - started, children_cpu() - used, provider_cpu)


def life(build: Path, size: int, make_engine: Callable[[Path], Engine]) -> dict[str, Cost]:
    """Inside the build, because a temporary folder may be in memory, where syncing is free."""
    with tempfile.TemporaryDirectory(dir=build, prefix="bench-") as folder:
        write_workload(Path(folder), size)
        engine = make_engine(Path(folder))
        os.sync()
        costs, ends = {}, set()
        for phase in "create", "no-op":
            costs[phase] = cost(engine, partial(engine.deploy, "a"))
            ends.add(engine.output("end"))
        if len(ends) != 1 or not ends.pop().startswith(f"r{size - 1}-"):
            raise RuntimeError(f"{type(engine).__name__} gave a wrong output")
        return costs | {"destroy": cost(engine, engine.destroy)}


def median(lives: list[dict[str, Cost]], phase: str) -> Cost:
    return Cost(
        statistics.median(each[phase].wall for each in lives),
        statistics.median(each[phase].cpu for each in lives),
        statistics.median(each[phase].provider_cpu for each in lives),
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
        hearths.append(life(build, options.size, partial(MeteredHearth, build / "hearth")))
        tofus.append(life(build, options.size, lambda folder: Tofu(prefix, folder, "random")))
    table(
        f"{options.size:,} `random_id`, beside OpenTofu",
        *(
            "Work",
            "hearth",
            "OpenTofu",
            "Ratio",
            "CPU: the provider",
            "hearth",
            "OpenTofu and provider",
        ),
    )
    for phase in PHASES:
        ours, theirs = median(hearths, phase), median(tofus, phase)
        ratio = theirs.wall / ours.wall
        cpu = ms(ours.provider_cpu), ms(ours.cpu - ours.provider_cpu), ms(theirs.cpu)
        row(phase, ms(ours.wall), ms(theirs.wall), f"{ratio:.1f}", *cpu)
        target(ratio >= TARGET, f"random_id, {phase}: {TARGET} times OpenTofu")


if __name__ == "__main__":
    main()
