"""Runs Lowerdeck beside its peers and prints the tables of docs/measurements.md."""

import argparse
import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import baseline_rows
import conversion_rows
import inference_rows
import size_rows
import window_rows
from measuring import HERE
from subjects import NAMES, subjects, transformers
from targets import print_summary


def main() -> None:
    models = cache(lambda: subjects(arguments.models, folder))
    rows = {
        "inference": lambda: inference_rows.int8(
            [*models(), *transformers(arguments.transformers, folder)], arguments.instruction_set
        ),
        "int16": lambda: inference_rows.int16(models(), arguments.instruction_set),
        "threads": lambda: conversion_rows.threads(models()),
        "float": lambda: conversion_rows.float_tflite(models()),
        "int8": lambda: conversion_rows.calibrated_int8(models()),
        "errors": lambda: conversion_rows.layer_errors(models(), arguments.peer_gigabytes),
        "heavy": lambda: size_rows.heavy(folder),
        "long": lambda: size_rows.long(folder),
        "wide": lambda: size_rows.wide(folder),
        "tuning": lambda: size_rows.tuning(folder),
        "window": lambda: window_rows.window(folder),
    }
    usual = list(rows)
    rows["graph"] = lambda: subprocess.run([sys.executable, HERE / "graph_view.py"], check=True)
    rows["baseline"] = lambda: baseline_rows.jobs(
        folder, arguments.baseline, arguments.transformers, arguments.jobs
    )
    parser = argparse.ArgumentParser("tests/benchmarks/run.sh", description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=rows, default=usual)
    parser.add_argument("--models", nargs="+", choices=NAMES, default=NAMES)
    parser.add_argument(
        "--transformers",
        type=Path,
        metavar="FOLDER",
        help="adds what tests/pretrained/transformer_files.py wrote there to the rows",
    )
    parser.add_argument("--instruction-set", nargs=1, default=[], help="ours, such as AVX2")
    parser.add_argument(
        "--peer-gigabytes", type=float, default=8, help="the memory that qdq_loss_debug may take"
    )
    parser.add_argument("--baseline", type=Path, help="the bin folder of another build")
    parser.add_argument("--jobs", nargs="+", default=[""], help="words that pick baseline jobs")
    arguments = parser.parse_args()
    if "baseline" in arguments.rows and not arguments.baseline:
        parser.error("--rows baseline needs --baseline")
    os.environ["QT_QPA_PLATFORM"] = "offscreen"

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for row in arguments.rows:
            rows[row]()
    if set(arguments.rows) & set(usual):
        print_summary()


if __name__ == "__main__":
    main()
