#!/usr/bin/env python3
"""Trees on 1, 2 and 4 workers, to be run under `with-server temporal`."""

import argparse
import json
import os
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from engines import run
from report import ms, row, seconds, table, target

POOL_SIZES = 1, 2, 4
SLOTS = 2


@dataclass
class Tree:
    """Nested stacks side by side, each a chain of resources."""

    stacks: int
    links: int
    wait: float

    def write(self, folder: Path) -> None:
        def template(name: str, resources: object, output: object) -> None:
            parts = {"resources": resources, "outputs": {"end": {"value": output}}}
            (folder / name).write_text(json.dumps({"heat_template_version": "wallaby", **parts}))

        value: object = "passed on"
        chain = {}
        for link in range(self.links):
            waits = {"create": self.wait, "delete": self.wait}
            properties = {"value": value, "action_wait_secs": waits}
            chain[f"r{link}"] = {"type": "OS::Heat::TestResource", "properties": properties}
            value = {"get_attr": [f"r{link}", "output"]}
        template("chain.yaml", chain, value)
        names = [f"s{number}" for number in range(self.stacks)]
        ends = [{"get_attr": [name, "end"]} for name in names]
        template("main.yaml", {name: {"type": "chain.yaml"} for name in names}, ends)

    def time(self, program: Path, *options: str) -> tuple[float, float]:
        """To deploy it, and to destroy it."""
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            self.write(folder)
            taken = seconds(run, folder, program, "deploy", "bench", "-t", "main.yaml", *options)
            outputs = json.loads(run(folder, program, "outputs", "bench", "-f", "json").stdout)
            removed = seconds(run, folder, program, "destroy", "bench", *options)
        if outputs != {"end": ["passed on"] * self.stacks}:
            raise RuntimeError(f"the tree gave {outputs}")
        return taken, removed


def temporal() -> tuple[str, str]:
    return "--temporal", os.environ["TEMPORAL_ADDRESS"]


@contextmanager
def worker(program: Path) -> Iterator[int]:
    command = [str(program), "worker", *temporal(), "--slots", str(SLOTS)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        drain = threading.Thread(target=process.stderr.read)
        try:
            if not (greeting := process.stderr.readline()).startswith("Working as"):
                raise RuntimeError(greeting)
            drain.start()
            yield process.pid
        finally:
            process.terminate()
            process.wait()
        drain.join()


@contextmanager
def worker_pool(program: Path, size: int) -> Iterator[list[int]]:
    with ExitStack() as workers:
        yield [workers.enter_context(worker(program)) for _ in range(size)]


def cpu_seconds(pids: list[int]) -> float:
    """Of these processes and their children, alive or ended."""
    ticks = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields = stat.read_text().rpartition(")")[2].split()
        except OSError:
            continue
        if int(stat.parent.name) in pids or int(fields[1]) in pids:
            ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def pid_in(variable: str, name: str) -> list[int]:
    return [int(Path(os.environ[variable], name).read_text().split()[0])]


def measure_slow(program: Path, tree: Tree) -> None:
    title = f"{tree.stacks} nested stacks, each a chain of {tree.links} resources of {tree.wait} s"
    table(title, f"Workers of {SLOTS} slots", "Deploy", "Destroy", "Ideal")
    destroys = []
    for size in POOL_SIZES:
        with worker_pool(program, size):
            times = tree.time(program, *temporal())
        destroys.append(times[1])
        ideal = -(-tree.stacks // (size * SLOTS)) * tree.links * tree.wait
        row(size, *(f"{each:.1f} s" for each in (*times, ideal)))
    alone = tree.time(program, "--parallel", str(tree.stacks))
    row("none: one process", *(f"{each:.1f} s" for each in (*alone, tree.links * tree.wait)))
    target(destroys[0] >= 3 * destroys[-1], "a destroy on 4 workers: 3 times as fast as on 1")


def measure_overhead(program: Path, tree: Tree) -> None:
    servers = pid_in("TEMPORAL_FOLDER", "pid"), pid_in("POSTGRESQL_FOLDER", "data/postmaster.pid")
    table(
        f"{tree.stacks} nested stacks of one resource that takes no time, deployed and destroyed",
        *(f"Workers of {SLOTS} slots", "Stacks a second"),
        *("CPU for a stack: workers", "Temporal", "PostgreSQL"),
    )
    for size in POOL_SIZES:
        with worker_pool(program, size) as workers:
            before = [cpu_seconds(pids) for pids in (workers, *servers)]
            taken = sum(tree.time(program, *temporal()))
            after = [cpu_seconds(pids) for pids in (workers, *servers)]
        costs = [ms((end - start) / tree.stacks) for start, end in zip(before, after, strict=True)]
        row(size, f"{tree.stacks / taken:.0f}", *costs)
    row("none: one process", f"{tree.stacks / sum(tree.time(program)):.0f}", "", "", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(), help="the folder with hearth")
    parser.add_argument("--slow", type=int, default=16, metavar="N", help="slow stacks")
    parser.add_argument("--quick", type=int, default=200, metavar="N", help="quick stacks")
    options = parser.parse_args()
    program = options.build.resolve() / "hearth"
    measure_slow(program, Tree(options.slow, 4, 1))
    measure_overhead(program, Tree(options.quick, 1, 0))


if __name__ == "__main__":
    main()
