"""Runs Lowerdeck beside its peers and prints the tables of docs/performance.md."""

import argparse
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import conversion_rows
import size_rows
from measuring import HERE
from subjects import NAMES, subjects


def _script(name: str, *arguments: str) -> None:
    subprocess.run([sys.executable, HERE / name, *arguments], check=True)


def main() -> None:
    models = cache(lambda: subjects(arguments.models, folder))
    rows = {
        "inference": lambda: _script("inference.py", "--models", *arguments.models),
        "threads": lambda: conversion_rows.threads(models()),
        "float": lambda: conversion_rows.float_tflite(models()),
        "int8": lambda: conversion_rows.calibrated_int8(models()),
        "errors": lambda: conversion_rows.layer_errors(models()),
        "heavy": lambda: size_rows.heavy(folder),
        "long": lambda: size_rows.long(folder),
        "graph": lambda: _script("graph_view.py"),
    }
    parser = argparse.ArgumentParser("tests/benchmarks/run.sh", description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=rows, default=list(rows))
    parser.add_argument("--models", nargs="+", choices=NAMES, default=NAMES)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for row in arguments.rows:
            rows[row]()


if __name__ == "__main__":
    main()
