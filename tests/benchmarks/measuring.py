"""Times whole processes, and prints tables."""

import os
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
CLI = Path(os.environ.get("LOWERDECK_BIN", HERE.parents[1] / "build/bin")) / "lowerdeck-cli"
PEERS = Path(os.environ.get("LOWERDECK_PEERS", HERE.parents[1] / "build/peers"))

# A child starts with its parent's peak memory, so a small process stands in between.
_STOPWATCH = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n{time.perf_counter() - start} {usage.ru_maxrss / 1024}")
sys.exit(status != 0)
"""


class ProcessError(Exception):
    pass


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # Peak resident memory, which is the heap and more.
    output: str


def cost_of(*command, folder: Path | None = None) -> Cost:
    words = [str(word) for word in command]
    done = subprocess.run(
        [sys.executable, "-SE", "-c", _STOPWATCH, *words],
        capture_output=True,
        text=True,
        cwd=folder,
    )
    if done.returncode != 0:
        raise ProcessError(f"{' '.join(words)} failed:\n{done.stderr[-2000:]}")
    output, figures = done.stdout.rstrip().rsplit("\n", 1)
    return Cost(*map(float, figures.split()), output)


def best_of(*command) -> Cost:
    """The fastest of three runs, or of as many as start within two seconds."""
    costs = [cost_of(*command)]
    while len(costs) < 3 and sum(cost.seconds for cost in costs) < 2:
        costs.append(cost_of(*command))
    return min(costs, key=lambda cost: cost.seconds)


def lowerdeck(*arguments) -> Cost:
    return best_of(CLI, *arguments)


def peer(*arguments) -> Cost:
    return best_of(sys.executable, HERE / "peers.py", *arguments)


def print_table(title: str, columns: list[str], rows: Iterable[list]) -> None:
    """As Markdown, each row as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{' --- |' * len(columns)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def seconds(cost: Cost) -> str:
    return f"{cost.seconds:.2f} s"


def megabytes(cost: Cost) -> str:
    return f"{cost.megabytes:,.0f} MB"
