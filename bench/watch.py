#!/usr/bin/env python3
"""Measures `hearth watch` on real files: repairs, idling, and two watches that disagree."""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from engines import Hearth
from report import ms, row, table, target

EDITS = 10
TARGET = 0.1  # seconds from an edit to its repair


@dataclass
class Watch:
    process: subprocess.Popen[str]

    def next_event(self) -> str:
        assert self.process.stdout
        return str(json.loads(self.process.stdout.readline())["event"])

    def stop(self) -> Counter[str]:
        """Counts the events that have not been taken."""
        self.process.terminate()
        printed, _ = self.process.communicate()
        require(self.process.returncode == 0, "the watch did not end cleanly")
        return Counter(json.loads(line)["event"] for line in printed.splitlines())

    def cpu_seconds(self) -> float:
        """From the clock that clock_getcpuclockid() names on Linux; /proc has only ticks."""
        return time.clock_gettime(~self.process.pid << 3 | 2)

    def resident_mib(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmRSS:")[2].split()[0]) / 1024


def require(condition: bool, complaint: str) -> None:
    if not condition:
        raise RuntimeError(complaint)


@contextmanager
def deployed(build: Path, files: dict[Path, str]) -> Iterator[Hearth]:
    with scratch(build) as folder:
        resources = {
            path.name: {"type": "Local::File", "properties": {"path": str(path), "content": text}}
            for path, text in files.items()
        }
        template = {"heat_template_version": "wallaby", "resources": resources}
        (folder / "main.yaml").write_text(json.dumps(template))
        hearth = Hearth(build / "hearth", folder)
        hearth.run("deploy", "bench", "-t", "main.yaml")
        yield hearth


@contextmanager
def scratch(build: Path) -> Iterator[Path]:
    """Inside the build, because a temporary folder may be in memory, where syncing is free."""
    with tempfile.TemporaryDirectory(dir=build, prefix="bench-") as folder:
        yield Path(folder)


@contextmanager
def watching(hearth: Hearth, *options: str) -> Iterator[Watch]:
    command = [str(hearth.program), "watch", "bench", "--db", "state.db", "-f", "json", *options]
    with subprocess.Popen(command, cwd=hearth.folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            watch = Watch(process)
            require(watch.next_event() == "ready", "the watch did not start")
            yield watch
        finally:
            process.kill()


def time_repair(watch: Watch, path: Path) -> float:
    """Until the file is right again."""
    started = time.perf_counter()
    path.write_text("bad")
    while path.read_text() != "good":
        require(time.perf_counter() < started + 60, "an edit was not repaired")
        time.sleep(0.001)
    taken = time.perf_counter() - started
    events = [watch.next_event(), watch.next_event()]
    require(events == ["drifted", "repaired"], f"an edit gave {events}")
    time.sleep(0.3)  # for a second repair to show, if there were one
    return taken


def measure_stack(build: Path, size: int, idle: float) -> None:
    with scratch(build) as folder:
        files = {folder / f"f{number}": "good" for number in range(size)}
        with deployed(build, files) as hearth, watching(hearth) as watch:
            log = hearth.folder / "state.db-wal"
            before, written = watch.cpu_seconds(), log.stat().st_size
            time.sleep(idle)
            load, resident = (watch.cpu_seconds() - before) / idle, watch.resident_mib()
            written = log.stat().st_size - written
            times = [time_repair(watch, path) for path in list(files)[:EDITS]]
            extra = watch.stop()
            history = json.loads(hearth.run("history", "bench", "-f", "json").stdout)
    require(not extra and len(history) == 1 + EDITS, f"{EDITS} edits gave more: {extra}")
    median = statistics.median(times)
    repair = ms(median), ms(max(times))
    target(median <= TARGET, f"a repair among {size:,} files: {ms(TARGET)}")
    row(f"{size:,}", *repair, f"{load:.3%}", f"{written} bytes", f"{resident:.0f} MiB")


def measure_fight(build: Path, interval: float, intervals: int) -> None:
    options = "--contention-interval", f"{interval}s"
    with scratch(build) as folder, deployed(build, {folder / "f": "one"}) as first:
        (folder / "f").unlink()
        with (
            deployed(build, {folder / "f": "two"}) as second,
            watching(first, *options) as one,
            watching(second, *options) as two,
        ):
            time.sleep(interval * intervals)
            for name, watch in {"first": one, "second": two}.items():
                events = watch.stop()
                require(events["contended"] > 0, f"the {name} watch never said why")
                row(name, f"{events['repaired'] / intervals:.1f}", events["contended"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path.cwd(), help="the folder with hearth")
    parser.add_argument("--idle", type=float, default=10, help="seconds to measure idling for")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 100, 1000, 10000])
    options = parser.parse_args()
    build = options.build.resolve()
    if min(options.sizes) < EDITS:
        parser.error(f"a size is at least {EDITS}")

    table(
        "A watch of Local::File resources",
        *("Files", "Edit to repair", "Slowest"),
        *("Idle CPU", "Idle writes", "Memory"),
    )
    for size in options.sizes:
        measure_stack(build, size, options.idle)
    table("Two watches of one file, for 5 intervals", "Watch", "Writes per interval", "Warnings")
    measure_fight(build, 2, 5)


if __name__ == "__main__":
    main()
