"""Measures the output SQNR of int8 with default settings, beside onnxruntime's quantizer.

    python tests/measurements/fidelity.py [--cache FILE] [--model NAME]... [-- LOWERDECK OPTIONS]

Both get the same preprocessed arrays. Models without a labelled set are calibrated on the
even-numbered photos and judged on the odd ones, then the other way round, and the two figures are
averaged. onnxruntime's figure is the best of min-max and percentile calibration, each with and
without its basic optimizations beforehand. The status is 1 if Lowerdeck is more than 1 dB below it.
"""

import argparse
import json
import logging
import sys
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
import onnx

sys.path.extend(map(str, Path(__file__).resolve().parents[1].glob("conformance/support/*")))

import cli
from closeness import sqnr_db
from locations import CORPUS
from models import FLOWERS, PPOCR, ULTRAFACE, Model
from onnx_runtime import onnxruntime, quantization
from runtimes import run_onnx_runtime
from samples import Pictures, channels_last

PHOTOS = ULTRAFACE.samples
YOLOX = Model(
    "yolox_nano",
    CORPUS / "onnx/yolox_nano/model.onnx",
    "images",
    (1, 3, 416, 416),
    replace(PHOTOS, mean=0, std=1, bgr=True),
)
SELFIE = Model(
    "selfie_segmentation",
    CORPUS / "onnx/selfie_segmentation/model.onnx",
    "input_1:0",
    (1, 3, 144, 256),
    replace(PHOTOS, mean=0, std=255),
)
MODELS = {model.name: model for model in (FLOWERS, PPOCR, ULTRAFACE, YOLOX, SELFIE)}
ALLOWED_SHORTFALL_DB = 1
METHODS = (quantization.CalibrationMethod.MinMax, quantization.CalibrationMethod.Percentile)
PER_CHANNEL_OPSET = 13


@dataclass(frozen=True)
class Split:
    """Inputs in the source's layout, stacked on a new leading axis."""

    calibration: np.ndarray
    test: np.ndarray


class Feeds(quantization.CalibrationDataReader):
    """onnxruntime's percentile method holds every activation that it is fed at once."""

    def __init__(self, name: str, inputs: np.ndarray) -> None:
        self._all = [{name: sample} for sample in inputs]
        self.set_range(0, len(inputs))

    def __len__(self) -> int:
        return len(self._all)

    def set_range(self, start_index: int, end_index: int) -> None:
        self._left = iter(self._all[start_index:end_index])

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._left, None)


def source_inputs(model: Model, pictures: Pictures) -> np.ndarray:
    inputs = pictures.inputs(model.input_shape)
    return channels_last(inputs) if model is SELFIE else inputs


def splits_of(model: Model) -> list[Split]:
    inputs = source_inputs(model, model.samples)
    if model.samples.calibration == model.samples.test:
        return [Split(inputs[::2], inputs[1::2]), Split(inputs[1::2], inputs[::2])]
    calibration = replace(model.samples, test=model.samples.calibration)
    return [Split(source_inputs(model, calibration), inputs)]


def first_output(model: Model, path: Path, inputs: np.ndarray) -> np.ndarray:
    return run_onnx_runtime(path, {model.input_name: inputs})[model.output_names[0]]


def with_initializers(model: Model) -> onnx.ModelProto:
    """The source as onnxruntime's quantizer needs it: opset 13, and weights that are no inputs."""
    proto = onnx.load(model.path)
    if proto.opset_import[0].version < PER_CHANNEL_OPSET:
        proto = onnx.version_converter.convert_version(proto, PER_CHANNEL_OPSET)
    graph = proto.graph
    for node in [node for node in graph.node if node.op_type == "Constant"]:
        graph.initializer.append(node.attribute[0].t)
        graph.initializer[-1].name = node.output[0]
        graph.node.remove(node)
    for port in [port for port in graph.input if port.name != model.input_name]:
        graph.input.remove(port)
    proto.ir_version = max(proto.ir_version, 7)
    return proto


def onnxruntime_models(model: Model, split: Split, folder: Path) -> Iterator[Path]:
    source, prepared, quantized = (folder / f"{name}.onnx" for name in ("a", "b", "c"))
    onnx.save(with_initializers(model), source)
    for skip, method in product((False, True), METHODS):
        quantization.quant_pre_process(
            source, prepared, skip_optimization=skip, skip_symbolic_shape=True
        )
        with redirect_stdout(None):
            quantization.quantize_static(
                prepared,
                quantized,
                Feeds(model.input_name, split.calibration),
                per_channel=True,
                calibrate_method=method,
                extra_options={"CalibStridedMinMax": 1},
            )
        yield quantized


def onnxruntime_figures(model: Model, folder: Path) -> list[float]:
    """One for each setting."""
    figures = []
    for split in splits_of(model):
        expected = first_output(model, model.path, split.test)
        paths = onnxruntime_models(model, split, folder)
        figures.append([sqnr_db(first_output(model, p, split.test), expected) for p in paths])
    return np.mean(figures, axis=0).tolist()


def lowerdeck_figure(model: Model, options: list[str], folder: Path) -> float:
    samples, tflite = folder / "calibration.npy", folder / "int8.tflite"
    figures = []
    for split in splits_of(model):
        np.save(samples, split.calibration)
        settings = ["--quantize", "int8", "--io-layout", "source", "--calibration", samples]
        cli.succeed("convert", *model.float_arguments(), *settings, *options, "-o", tflite)
        actual = cli.run_model(tflite, {model.input_name: split.test})[model.output_names[0]]
        figures.append(sqnr_db(actual, first_output(model, model.path, split.test)))
    return float(np.mean(figures))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cache", type=Path, help="keeps onnxruntime's figures between runs")
    parser.add_argument("--model", action="append", choices=MODELS)
    parser.add_argument("options", nargs="*", help="passed on to lowerdeck-cli convert")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    onnxruntime.set_default_logger_severity(3)  # Errors only: old exporters draw many warnings.

    cache = arguments.cache
    theirs = json.loads(cache.read_text()) if cache and cache.exists() else {}
    shortfalls = []
    for name in arguments.model or MODELS:
        with tempfile.TemporaryDirectory() as folder:
            if name not in theirs:
                theirs[name] = onnxruntime_figures(MODELS[name], Path(folder))
            if cache:
                cache.write_text(json.dumps(theirs))
            ours = lowerdeck_figure(MODELS[name], arguments.options, Path(folder))
        best = max(theirs[name])
        print(f"{name}: onnxruntime {best:.1f} dB, Lowerdeck {ours:.1f} dB", flush=True)
        shortfalls.append(best - ours)
    return int(max(shortfalls) > ALLOWED_SHORTFALL_DB)


if __name__ == "__main__":
    sys.exit(main())
