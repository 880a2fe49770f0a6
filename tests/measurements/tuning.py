"""Measures what `tune` wins, with the exported file in LiteRT's reference kernels.

    python tests/measurements/tuning.py [--model NAME]... mixed|int4...

Samples are split as in fidelity.py, and tuning is given the calibration part only.

mixed: output SQNR with --mixed --integer-only, with the shares of int16 counted in the file.
int4:  top-1 of the classifiers, over three subsets of two thirds of their calibration samples.

The status is 1 if a figure misses its aim.
"""

import argparse
import logging
import math
import os
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from fidelity import MODELS, SELFIE, YOLOX, Split, first_output, splits_of

import cli
from closeness import sqnr_db
from models import FLOWERS, PPOCR, Model
from onnx_runtime import onnxruntime
from runtimes import run_litert_reference
from tflite_file import Operator, TfliteFile, read_tflite

PATIENTS = (PPOCR.name, YOLOX.name, SELFIE.name)
CLASSIFIERS = (FLOWERS.name, PPOCR.name)
CONVOLUTIONS = ("CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV")
MIXED_LEAST_DB = 20
MIXED_MOST_INT16 = 0.25
INT4_LEAST_SHARE = 0.8
INT4_MOST_POINTS = 1.5
SUBSETS = 3


@dataclass(frozen=True)
class Export:
    file: TfliteFile
    size: int
    outputs: np.ndarray  # The first output, for each test sample.
    seconds: float  # That tuning took.
    processor_seconds: float

    def cost(self) -> str:
        return (
            f"{self.size // 1024} KB; tuning took {self.seconds:.0f} s "
            f"({self.processor_seconds:.0f} s of processor time)"
        )


def processor_seconds() -> float:
    return os.times().children_user + os.times().children_system


def export(model: Model, split: Split, *options: str) -> Export:
    with tempfile.TemporaryDirectory() as folder:
        samples, recipe, tflite = (Path(folder, n) for n in ("x.npy", "x.json", "x.tflite"))
        np.save(samples, split.calibration)
        settings = [*model.float_arguments(), "--io-layout", "source", "--calibration", samples]
        start, used = time.monotonic(), processor_seconds()
        cli.succeed("tune", *settings, *options, "-o", recipe)
        times = time.monotonic() - start, processor_seconds() - used
        cli.succeed("convert", recipe, "-o", tflite)
        outputs = run_litert_reference(tflite, {model.input_name: split.test})
        return Export(
            read_tflite(tflite), tflite.stat().st_size, outputs[model.output_names[0]], *times
        )


def int8_exports(name: str, *options: str) -> tuple[list[float], list[Export]]:
    """The SQNR and the export for each of the model's splits."""
    model, figures, exports = MODELS[name], [], []
    for split in splits_of(model):
        exports.append(export(model, split, "--quantize", "int8", *options))
        figures.append(sqnr_db(exports[-1].outputs, first_output(model, model.path, split.test)))
    return figures, exports


def mean_text(figures: list[float], unit: str) -> str:
    each = f" ({', '.join(f'{figure:.2f}' for figure in figures)})" if len(figures) > 1 else ""
    return f"{np.mean(figures):.2f}{unit}{each}"


def multiply_adds(layer: Operator) -> int:
    filters = layer.inputs[1].shape
    if layer.name == "TRANSPOSE_CONV":
        return math.prod(filters) * math.prod(layer.inputs[2].shape[:-1])
    return math.prod(filters) * math.prod(layer.outputs[0].shape[:-1])


def int16_shares(file: TfliteFile) -> tuple[float, float]:
    """Of the multiply-adds, and of the bytes of the integer activations."""
    layers = file.named(*CONVOLUTIONS, "FULLY_CONNECTED")
    wide = [layer for layer in layers if layer.outputs[0].type == "int16"]
    results = [tensor for operator in file.operators for tensor in operator.outputs]
    narrow_bytes = sum(math.prod(tensor.shape) for tensor in results if tensor.type == "int8")
    wide_bytes = sum(2 * math.prod(tensor.shape) for tensor in results if tensor.type == "int16")
    return (
        sum(map(multiply_adds, wide)) / sum(map(multiply_adds, layers)),
        wide_bytes / (wide_bytes + narrow_bytes),
    )


def float_layers(file: TfliteFile) -> int:
    computing = [operator for operator in file.operators if operator.name != "DEQUANTIZE"]
    return sum(operator.outputs[0].type == "float32" for operator in computing)


def int4_share(file: TfliteFile) -> float:
    filters = [layer.inputs[1] for layer in file.named(*CONVOLUTIONS)]
    narrow = sum(math.prod(tensor.shape) for tensor in filters if tensor.type == "int4")
    return narrow / sum(math.prod(tensor.shape) for tensor in filters)


def measure_mixed(name: str) -> bool:
    mixed, exports = int8_exports(name, "--mixed", "--integer-only")
    work, memory = np.max([int16_shares(e.file) for e in exports], axis=0)
    floats = max(float_layers(e.file) for e in exports)
    print(
        f"{name}: mixed {mean_text(mixed, ' dB')}; int16 has {work:.1%} "
        f"of the multiply-adds and {memory:.0%} of the activation bytes; {floats} float layers; "
        f"{exports[0].cost()}"
    )
    is_good = np.mean(mixed) >= MIXED_LEAST_DB
    return is_good and work <= MIXED_MOST_INT16 and floats == 0


def measure_int4(name: str) -> bool:
    model = MODELS[name]
    (whole,) = splits_of(model)

    def top1(outputs: np.ndarray) -> float:
        return 100 * float(np.mean(outputs.argmax(-1).ravel() == model.samples.labels()))

    rows = np.arange(len(whole.calibration))
    splits = [Split(whole.calibration[rows % SUBSETS != k], whole.test) for k in range(SUBSETS)]
    exports = [export(model, split, "--quantize", "int4") for split in splits]
    tuned = [top1(e.outputs) for e in exports]
    exact = top1(first_output(model, model.path, whole.test))
    share = min(int4_share(e.file) for e in exports)
    print(
        f"{name}: float {exact:.2f}%, tuned {mean_text(tuned, '%')}; "
        f"{share:.0%} of the convolution weights are int4; {exports[0].cost()}"
    )
    return share >= INT4_LEAST_SHARE and exact - float(np.mean(tuned)) <= INT4_MOST_POINTS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", action="append", choices=MODELS)
    parser.add_argument("tables", nargs="+", choices=("mixed", "int4"))
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    onnxruntime.set_default_logger_severity(3)  # Errors only: old exporters draw many warnings.

    tables: dict[str, tuple[tuple[str, ...], Callable[[str], bool]]] = {
        "mixed": (PATIENTS, measure_mixed),
        "int4": (CLASSIFIERS, measure_int4),
    }
    missed = []
    for table in arguments.tables:
        names, measure = tables[table]
        for name in names:
            if name in (arguments.model or names) and not measure(name):
                missed.append(f"{table} of {name}")
            sys.stdout.flush()
    if missed:
        print("Missed:", ", ".join(missed))
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
