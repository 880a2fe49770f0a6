"""Converts a model with its shapes kept, so that the source's arrays fit the result."""

from pathlib import Path

import onnx

import cli
from runtimes import Named, run_litert_default, run_litert_reference, run_onnx_runtime


def export(source: Path, target: Path, *options) -> Path:
    cli.succeed("convert", source, "--io-layout", "source", *options, "-o", target)
    if target.suffix == ".onnx":
        onnx.checker.check_model(target, full_check=True)
    return target


def results_of_exports(source: Path, folder: Path, inputs: Named, *options) -> list[Named]:
    """The outputs of the .onnx in ONNX Runtime, and of the .tflite on both of LiteRT's kernels."""
    tflite = export(source, folder / "converted.tflite", *options)
    return [
        run_onnx_runtime(export(source, folder / "converted.onnx", *options), inputs),
        run_litert_reference(tflite, inputs),
        run_litert_default(tflite, inputs),
    ]


def assert_steps_are_proven(source: Path, *options) -> None:
    """No step fails its check, and at least 95% of the lossless ones pass it."""
    passes = cli.report("steps", source, "--check", *options)["passes"]
    steps = [step for each in passes for step in each["steps"]]
    # Fixing an input is an edit: it is meant to change the model.
    edits = ("assume-batch", "fix-input-shape", "fix-input-value")
    lossless = [step for step in steps if step["check"] != "lossy" and step["rule"] not in edits]
    others = [step for step in lossless if step["check"] != "passed"]
    assert all(step["check"] == "unchecked" for step in others), others
    assert len(others) <= 0.05 * len(lossless), others
