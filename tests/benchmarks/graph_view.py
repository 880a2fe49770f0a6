"""Measures the graph view beside Netron's layout, and prints the tables of docs/graph-view.md."""

import argparse
import importlib.util
import json
import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from graph_models import KINDS, write_model

HERE = Path(__file__).resolve().parent
PROGRAM = Path(os.environ.get("LOWERDECK_BIN", HERE.parents[1] / "build/bin")) / "graph_benchmark"
CORPUS = HERE.parents[2] / "shared/corpus"
NETRON_SIZES = (200, 2000, 20000)


def ours(task: str, model: Path) -> dict:
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    return json.loads(subprocess.check_output([PROGRAM, task, model], env=environment))


def netrons(diagram: dict, options: argparse.Namespace) -> dict | None:
    """None if it runs out of time or memory."""
    command = ["node", "--max-old-space-size=3000", HERE / "netron_layout.mjs", options.dagre]
    try:
        done = subprocess.run(
            command, input=json.dumps(diagram), capture_output=True, text=True, timeout=options.wait
        )
    except subprocess.TimeoutExpired:
        return None
    if "heap out of memory" in done.stderr:
        return None
    if done.returncode != 0:
        raise RuntimeError(done.stderr[-2000:])
    return json.loads(done.stdout)


def crossings(routes: list) -> int:
    """The points at which lines cross. Edges that share a trunk are one line there."""
    segments = np.array([pair for route in routes for pair in pairwise(route)], dtype=float)
    starts, spans = segments[:, 0], segments[:, 1] - segments[:, 0]

    def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]

    points = set()
    with np.errstate(divide="ignore", invalid="ignore"):
        for start, span in zip(starts, spans, strict=True):
            own = cross(starts - start, spans) / cross(span, spans)
            other = cross(starts - start, span) / cross(span, spans)
            inside = (np.abs(own - 0.5) < 0.5 - 1e-9) & (np.abs(other - 0.5) < 0.5 - 1e-9)
            points |= {tuple(np.round(start + part * span, 3)) for part in own[inside]}
    return len(points)


def layout_rows(models: dict, options: argparse.Namespace) -> Iterator[list]:
    seconds = {}
    for (kind, size), model in models.items():
        drawn = ours("layout", model)
        time = seconds[kind, size] = drawn["seconds"]
        tenth = seconds.get((kind, size / 10))
        row = [kind, f"{size:,}", f"{time * 1e3:.2f} ms", f"{time / tenth:.1f}" if tenth else ""]
        if size not in options.netron_sizes:
            yield [*row, "", ""]
        elif peer := netrons(drawn, options):
            yield [*row, f"{peer['seconds']:.2f} s", f"{peer['seconds'] / time:,.0f}"]
        else:
            yield [*row, f"unfinished in {options.wait} s and 3 GB", ""]


def window_rows(models: dict) -> Iterator[list]:
    for (kind, size), model in models.items():
        run = ours("window", model)
        yield [
            kind,
            f"{size:,}",
            f"{run['steps']:,}",
            *(f"{run[key]:.1f} s" for key in ("source", "passes", "drawn")),
            f"{run['frame']:.1f} ms",
            *("{:.0f} ms ({:.0f})".format(*run[key]) for key in ("step", "jump")),
        ]


def crossing_rows(options: argparse.Namespace) -> Iterator[list]:
    """Only the models that have a crossing in either drawing, and then all together."""
    models = sorted([*options.corpus.glob("*/*/model.onnx"), *options.corpus.glob("*/*/*.tflite")])
    if not models:
        raise SystemExit(f"{options.corpus} has no models.")
    total = np.zeros(2, dtype=int)
    for model in models:
        drawn = ours("layout", model)
        peer = netrons(drawn, options)
        if peer is None:
            raise SystemExit(f"Netron did not finish {model}; give a longer --wait.")
        counts = [crossings(drawn["routes"]), crossings(peer["routes"])]
        total += counts
        if any(counts):
            yield [model.parent.name, *counts]
    yield [f"all {len(models)} models", *total]


def print_table(title: str, columns: str, rows: Iterable[list]) -> None:
    print(f"\n### {title}\n\n| {columns} |\n|{' --- |' * (columns.count('|') + 1)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def parse_options() -> argparse.Namespace:
    tables = ["layout", "window", "crossings"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=tables, default=tables)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--sizes", nargs="+", type=int, default=[*NETRON_SIZES, 50000])
    parser.add_argument("--netron-sizes", nargs="*", type=int, default=NETRON_SIZES)
    parser.add_argument("--wait", type=int, default=60, help="seconds for each layout by Netron")
    parser.add_argument("--corpus", type=Path, default=CORPUS)
    parser.add_argument("--dagre", type=Path, help="default: dagre.js of the package netron")
    options = parser.parse_args()
    if options.dagre is None:
        package = importlib.util.find_spec("netron")
        if package is None or package.origin is None:
            parser.error("install the package netron, or give --dagre")
        options.dagre = Path(package.origin).with_name("dagre.js")
    return options


def main() -> None:
    options = parse_options()
    with tempfile.TemporaryDirectory() as folder:
        models = {
            (kind, size): Path(folder) / f"{kind}{size}.onnx"
            for kind in options.kinds
            for size in options.sizes
            if options.tables != ["crossings"]
        }
        for (kind, size), path in models.items():
            write_model(kind, size, path)
        if "layout" in options.tables:
            columns = "Graph | Nodes | Layout | Times that of a tenth | Netron | Times faster"
            print_table("Layout", columns, layout_rows(models, options))
        if "window" in options.tables:
            columns = (
                "Graph | Nodes | Steps | Source shown | Passes done | All drawn | Slowest frame"
                " | Step (worst) | Jump (worst)"
            )
            print_table("Window", columns, window_rows(models))
    if "crossings" in options.tables:
        print_table("Crossings", "Model | Lowerdeck | Netron", crossing_rows(options))


if __name__ == "__main__":
    main()
