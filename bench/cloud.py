#!/usr/bin/env python3
"""The 54 resources of cloud/, in hearth and in Heat. Run it under `with-server cloud`."""

import argparse
import json
import os
import re
import shutil
import statistics
from pathlib import Path

from engines import Hearth, Heat, run
from measure import DEPLOY, Bench
from report import row, seconds, table, target

TEMPLATES = Path(__file__).resolve().parent / "cloud"
WORK = {"create": DEPLOY, "refresh": ("refresh", "bench"), "destroy": ("destroy", "bench")}
SERVERS = 8


def openstack(*argv: str) -> str:
    return run(TEMPLATES, "openstack", *argv).stdout.decode()


def check_servers(count: int) -> None:
    if len(openstack("server", "list", "--status=ACTIVE", "-f", "value").splitlines()) != count:
        raise RuntimeError(f"the cloud should have {count} servers")


def measure_command(hearth: Hearth, argv: tuple[str, ...]) -> tuple[float, int]:
    """Its time, and how many requests it sent."""
    logs: list[bytes] = []
    taken = seconds(lambda: logs.append(hearth.run(*argv, "--verbose").stderr))
    return taken, len(re.findall(rb" [A-Z]+ http://", logs[0]))


def life_in_hearth(bench: Bench) -> dict[str, tuple[float, int]]:
    with bench.scratch() as hearth:
        shutil.copytree(TEMPLATES, hearth.folder, dirs_exist_ok=True)
        figures = {}
        for work, argv in WORK.items():
            figures[work] = measure_command(hearth, argv)
            check_servers(0 if work == "destroy" else SERVERS)
        return figures


def life_in_heat(cloud: Path) -> dict[str, float]:
    token = json.loads(openstack("token", "issue", "-f", "json"))
    port = int((cloud / "seeded").read_text()) + 6
    heat = Heat(f"http://127.0.0.1:{port}/v1/{token['project_id']}", TEMPLATES, token["id"])
    times = {"create": seconds(heat.create)}
    check_servers(SERVERS)
    return times | {"destroy": seconds(heat.destroy)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(), help="the folder with hearth")
    parser.add_argument("--runs", type=int, default=3, help="the median is printed")
    options = parser.parse_args()
    bench = Bench(options.build.resolve(), options.runs)
    cloud = Path(os.environ["REFERENCE_CLOUD"])
    os.environ.update(
        OS_CLIENT_CONFIG_FILE=str(cloud / "clouds.yaml"), OS_CLOUD="reference", no_proxy="127.0.0.1"
    )

    lives = [(life_in_hearth(bench), life_in_heat(cloud)) for _ in range(bench.runs)]
    ours = {work: statistics.median(own[work][0] for own, _ in lives) for work in WORK}
    sent = {work: statistics.median_high(own[work][1] for own, _ in lives) for work in WORK}
    theirs = {work: statistics.median(heat[work] for _, heat in lives) for work in lives[0][1]}
    ours["both"], theirs["both"] = ours["create"] + ours["destroy"], sum(theirs.values())
    table("54 resources on a cloud, beside Heat", "Work", "hearth", "Requests", "Heat", "Ratio")
    for work, taken in ours.items():
        peer = (
            (f"{theirs[work]:.1f} s", f"{theirs[work] / taken:.2f}") if work in theirs else ("", "")
        )
        row(work.replace("both", "create and destroy"), f"{taken:.1f} s", sent.get(work, ""), *peer)
    target(theirs["both"] >= 1.5 * ours["both"], "a cloud: 1.5 times Heat")
    target(sent["create"] <= 120, "a cloud: 120 requests to create")
    target(sent["refresh"] <= 20, "a cloud: 20 requests to refresh")


if __name__ == "__main__":
    main()
