"""Converts a small model without changing its shapes, and runs the file on one sample."""

from pathlib import Path

import numpy as np
import onnx

import cli
from runtimes import Named, run_litert_default, run_litert_reference, run_micro

RUNTIMES = {"litert": [run_litert_reference, run_litert_default], "micro": [run_micro]}


def convert(model: onnx.ModelProto, source: Path, target: str):
    """Returns the finished call. The result is written beside `source`, as a .tflite."""
    onnx.save(model, source)
    options = ["--target", target, "--io-layout", "source", "--io-type", "float"]
    return cli.call("convert", source, *options, "-o", source.with_suffix(".tflite"))


def run_once(runtime, model: Path, inputs: Named) -> Named:
    stacked = {name: np.asarray(values)[np.newaxis] for name, values in inputs.items()}
    return {name: values[0] for name, values in runtime(model, stacked).items()}
