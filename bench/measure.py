"""Measures the engine, alone and beside OpenTofu and Heat, and checks every result."""

import argparse
import os
import shutil
import statistics
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from itertools import cycle
from pathlib import Path

import workloads
from engines import Engine, Hearth, Heat, Tofu, run
from report import ms, row, seconds, table, target

PHASES = {"create": "a", "no-op": "a", "one change": "b", "destroy": ""}
DEPLOY = ("deploy", "bench", "-t", "main.yaml")
TRIPLEO = (
    *("-t", "overcloud.yaml", "-e", "overcloud-resource-registry-puppet.yaml"),
    *("-e", "environments/standalone/standalone-tripleo.yaml"),
    *("-e", "environments/deployed-server-noop-ctlplane.yaml", "-e", "site.yaml"),
)


@dataclass(frozen=True)
class Bench:
    build: Path
    runs: int
    tofu: Path | None = None
    heat: str | None = None  # its endpoint
    tripleo: Path | None = None

    @contextmanager
    def scratch(self) -> Iterator[Hearth]:
        """Inside the build, because a temporary folder may be in memory, where syncing is free."""
        with tempfile.TemporaryDirectory(dir=self.build, prefix="bench-") as folder:
            yield Hearth(self.build / "hearth", Path(folder))

    def median(self, measure: Callable[[], float]) -> float:
        return statistics.median(measure() for _ in range(self.runs))


def check(engine: Engine | Heat, rev: str, end: str) -> None:
    if (engine.output("out"), engine.output("end")) != (rev, end):
        raise RuntimeError(f"{type(engine).__name__} gave a wrong output")


def life(
    bench: Bench, shape: str, size: int, tofu: Path | None = None, effects: bool = False
) -> dict[str, float]:
    with bench.scratch() as hearth:
        end = workloads.ALL[shape](hearth.folder, size)
        if effects:
            workloads.add_effects(hearth.folder)
        engine: Engine = hearth
        if tofu:
            engine = Tofu(tofu, hearth.folder)
        os.sync()  # or the first commit would wait for the templates that were just written
        times = {}
        for phase, rev in PHASES.items():
            times[phase] = seconds(engine.deploy, rev) if rev else seconds(engine.destroy)
            if rev:
                check(engine, rev, end)
        return times


# These two are cached, so that tables which share a figure agree on it.
@cache
def median_life(bench: Bench, shape: str, size: int, effects: bool = False) -> dict[str, float]:
    lives = [life(bench, shape, size, effects=effects) for _ in range(bench.runs)]
    return {phase: statistics.median(each[phase] for each in lives) for phase in PHASES}


@cache
def life_in_tofu(bench: Bench, shape: str, size: int) -> dict[str, float]:
    return life(bench, shape, size, bench.tofu) if bench.tofu else {}


def against_tofu(bench: Bench) -> None:
    table("Beside OpenTofu", "Work", "hearth", "OpenTofu", "Ratio")
    for shape, size in ("wide", 10_000), ("tree", 10_000), ("chain", 1_000):
        theirs = life_in_tofu(bench, shape, size)
        for phase, taken in median_life(bench, shape, size).items():
            compare(f"{shape} {size:,}, {phase}", taken, theirs.get(phase), 100)


def with_effects(bench: Bench) -> None:
    table("Resources with effects", "Work", "hearth", "Ratio to OpenTofu")
    for shape in "wide", "tree":
        theirs = life_in_tofu(bench, shape, 10_000)
        for phase, taken in median_life(bench, shape, 10_000, effects=True).items():
            work = f"{shape} 10,000, {phase}"
            row(work, ms(taken), f"{theirs[phase] / taken:,.0f}" if theirs else "not run")
            if theirs and phase != "no-op":
                target(theirs[phase] >= 60 * taken, f"{work}, with effects: 60 times OpenTofu")


def compare(work: str, ours: float, theirs: float | None, least_ratio: int) -> None:
    if theirs:
        row(work, ms(ours), f"{theirs:.1f} s", f"{theirs / ours:,.0f}")
        target(theirs >= least_ratio * ours, f"{work}: {least_ratio:,} times the peer")
    else:
        row(work, ms(ours), "not run", "")


@contextmanager
def tripleo_copy(bench: Bench, tree: Path) -> Iterator[Hearth]:
    with bench.scratch() as hearth:
        shutil.copytree(tree, hearth.folder / "tree", copy_function=shutil.copyfile)
        for folder, _, _ in os.walk(hearth.folder):
            os.chmod(folder, 0o700)
        os.sync()
        yield Hearth(hearth.program, hearth.folder / "tree")


def against_heat(bench: Bench) -> None:
    table("Creating, beside Heat's legacy engine", "Work", "hearth", "Heat", "Ratio")
    for shape in "wide", "tree":
        ours, theirs = median_life(bench, shape, 1_000)["create"], None
        with bench.scratch() as hearth:
            end = workloads.ALL[shape](hearth.folder, 1_000)
            if bench.heat:
                heat = Heat(bench.heat, hearth.folder)
                theirs = seconds(heat.create)
                check(heat, "a", end)
        compare(f"{shape} 1,000", ours, theirs, 1000)
    if not bench.tripleo:
        return
    tree = bench.tripleo

    def create() -> float:
        with tripleo_copy(bench, tree) as hearth:
            return seconds(hearth.run, "deploy", "bench", *TRIPLEO)

    ours, theirs = bench.median(create), None
    if bench.heat:
        heat = Heat(bench.heat, tree)
        theirs = seconds(heat.submit, *TRIPLEO) + seconds(heat.wait, "CREATE_COMPLETE")
    compare("TripleO's all-in-one tree", ours, theirs, 1000)


def scaling(bench: Bench) -> None:
    table("100,000 resources, and the ratio to 10,000", "Shape", *PHASES, "Peak memory each")
    for shape in "wide", "chain", "tree":
        small, large = median_life(bench, shape, 10_000), median_life(bench, shape, 100_000)
        with bench.scratch() as hearth:
            workloads.ALL[shape](hearth.folder, 100_000)
            commands = DEPLOY, (*DEPLOY, "--parameter", "rev=b"), ("destroy", "bench")
            kib = max(hearth.peak_kib(*command) for command in commands) / 100_000
        ratios = {phase: large[phase] / small[phase] for phase in PHASES}
        cells = [f"{ms(large[phase])} ({ratios[phase]:.1f} times)" for phase in PHASES]
        row(shape, *cells, f"{kib:.1f} KiB")
        target(max(ratios.values()) <= 12, f"{shape} 100,000: 12 times the time of 10,000")
        target(kib <= 3, f"{shape} 100,000: 3 KiB each")


def floor_time(bench: Bench, write: Callable[[Path, int], object], size: int, kind: str) -> float:
    """bench/floor does the least of the same work."""
    with bench.scratch() as hearth:
        write(hearth.folder, size)
        os.sync()
        return seconds(run, hearth.folder, bench.build / "bench" / "floor", kind, str(size))


def create_files(bench: Bench, tofu: Path | None = None) -> float:
    with bench.scratch() as hearth:
        workloads.files(hearth.folder, 1_000)
        engine: Engine = hearth
        if tofu:
            engine = Tofu(tofu, hearth.folder, "local")
        os.sync()
        return seconds(engine.deploy, "a")


def floors(bench: Bench) -> None:
    ours = median_life(bench, "wide", 100_000)["create"]
    least = bench.median(partial(floor_time, bench, workloads.wide, 100_000, "rows"))
    row("create wide 100,000", f"{ours / least:.1f} times the floor, of {ms(least)}")
    target(ours <= 3 * least, "create wide 100,000: 3 times the floor")
    ours = bench.median(partial(create_files, bench))
    least = bench.median(partial(floor_time, bench, workloads.files, 1_000, "files"))
    peer = (
        f"; OpenTofu's `local_file`, {create_files(bench, bench.tofu):.1f} s" if bench.tofu else ""
    )
    row("create 1,000 `Local::File`", f"{ms(ours)}; a plain loop, {ms(least)}{peer}")
    target(ours <= 2 * least, "1,000 Local::File: twice a plain loop")


def writes(bench: Bench) -> None:
    counts = []
    for size in 100, 100_000:
        with bench.scratch() as hearth:
            workloads.wide(hearth.folder, size)
            hearth.run(*DEPLOY)
            counts.append(hearth.rows_written(*DEPLOY, "--parameter", "rev=b"))
    row("rows written by one change among 100,000", f"{counts[1]}; among 100, {counts[0]}")
    target(counts[1] <= 2 * counts[0], "rows written among 100,000: twice those among 100")


def alternately(first: Callable[[], object], second: Callable[[], object]) -> tuple[float, float]:
    """For commands of a millisecond or two, where a change in the machine's speed matters most."""
    pairs = [(seconds(first), seconds(second)) for _ in range(200)]
    return statistics.median(pair[0] for pair in pairs), statistics.median(
        pair[1] for pair in pairs
    )


def changes(bench: Bench) -> None:
    table("A change in a nested tree", "Shape", "Work", "Among 100", "Among 100,000", "Ratio")
    for shape in "deep", "tree":
        with bench.scratch() as small, bench.scratch() as large:
            for hearth, size in (small, 100), (large, 100_000):
                workloads.ALL[shape](hearth.folder, size)
                hearth.deploy("a")
            os.sync()
            for work, revs in ("no-op", "a"), ("one change", "ba"):
                few, many = alternately(redeploying(small, revs), redeploying(large, revs))
                row(shape, work, ms(few), ms(many), f"{many / few:.1f}")
                target(many <= 2 * few, f"{shape} 100,000, {work}: twice the time among 100")
            large.deploy("c")
            check(large, "c", "v8")


def redeploying(hearth: Hearth, revs: str) -> Callable[[], None]:
    turns = cycle(revs)
    return lambda: hearth.deploy(next(turns))


def lookups(bench: Bench) -> None:
    commands = (
        ("show", "bench/r5"),
        ("metadata", "bench/child"),
        ("eval", "bench/child", "{resource_facade: metadata}"),
    )
    with bench.scratch() as small, bench.scratch() as large:
        for hearth, size in (small, 100), (large, 100_000):
            workloads.parent(hearth.folder, size)
            hearth.run(*DEPLOY)
        for command in commands:
            few, many = alternately(partial(small.run, *command), partial(large.run, *command))
            row(f"`{command[0]}` among 100,000", f"{ms(many)}; among 100, {ms(few)}")
            target(many <= 1.1 * few, f"{command[0]} among 100,000: within 10% of among 100")
        ours, least = alternately(
            partial(spawn, small.program, "list", "--db", small.folder / "state.db"),
            partial(spawn, Path("/bin/true")),
        )
        row("`hearth list`", f"{ms(ours)}; `/bin/true`, {ms(least)}")
        target(ours <= 8 * least, "hearth list: 8 times /bin/true")


def spawn(*argv: str | Path) -> None:
    """Without subprocess's own cost, which would flatter a comparison with /bin/true."""
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    if os.waitpid(os.posix_spawn(argv[0], argv, {"LANG": "C"}, file_actions=quiet), 0)[1]:
        raise RuntimeError(f"{argv} failed")


def waiting(bench: Bench) -> None:
    def create() -> float:
        with bench.scratch() as hearth:
            workloads.delays(hearth.folder, 1_000)
            return seconds(hearth.run, *DEPLOY, "--parallel", "100")

    taken = bench.median(create)
    row("1,000 delays of 0.1 s, 100 at once", ms(taken))
    target(taken <= 1.2, "1,000 delays: 1.2 s")


def tripleo_size(bench: Bench) -> None:
    if not bench.tripleo:
        return
    with tripleo_copy(bench, bench.tripleo) as hearth:
        memory = hearth.peak_kib("deploy", "bench", *TRIPLEO) / 1024
        stored = (hearth.folder / "state.db").stat().st_size / 2**20
    row("TripleO's tree", f"{memory:.0f} MiB of memory, and {stored:.1f} MiB of database")
    target(memory <= 60 and stored <= 8, "TripleO: 60 MiB of memory, and 8 MiB of database")


def others(bench: Bench) -> None:
    table("Other figures", "Work", "Measured")
    for measure in floors, writes, lookups, waiting, tripleo_size:
        measure(bench)


SECTIONS = {
    "tofu": against_tofu,
    "effects": with_effects,
    "heat": against_heat,
    "changes": changes,
    "scaling": scaling,
    "others": others,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=SECTIONS, help="one table; repeatable")
    parser.add_argument("--build", type=Path, default=Path(), help="the folder with ./hearth")
    parser.add_argument("--runs", type=int, default=5, help="hearth's; the median is printed")
    parser.add_argument("--tofu", type=Path, metavar="PREFIX", help="where OpenTofu is installed")
    parser.add_argument("--tripleo", type=Path, metavar="DIR", help="TripleO's rendered templates")
    options = parser.parse_args()
    tofu, tripleo = (path and path.resolve() for path in (options.tofu, options.tripleo))
    port = os.environ.get("HEAT_PORT")  # from with-server
    heat = port and f"http://127.0.0.1:{port}/v1/admin"
    bench = Bench(options.build.resolve(), options.runs, tofu, heat, tripleo)
    for name in options.only or SECTIONS:
        SECTIONS[name](bench)


if __name__ == "__main__":
    main()
