"""Timing, and printing figures as Markdown tables."""

import sys
import time
from collections.abc import Callable


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def row(*cells: object) -> None:
    print("|", " | ".join(str(cell) for cell in cells), "|", flush=True)


def table(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def ms(time_taken: float) -> str:
    return f"{time_taken * 1000:,.{1 if time_taken < 0.1 else 0}f} ms"


def target(is_met: bool, description: str) -> None:
    """A miss goes to standard error, so that the tables hold only figures."""
    if not is_met:
        print(f"missed: {description}", file=sys.stderr, flush=True)
