"""The trained models that every conversion is judged on."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import onnx

from locations import CORPUS, DEMO, require
from samples import Arrays, Pictures

SAMPLES = CORPUS / "samples"


@dataclass(frozen=True)
class Model:
    name: str
    path: Path
    input_name: str
    input_shape: tuple[int, ...]  # NCHW
    samples: Pictures | Arrays
    options: tuple[str, ...] = ()
    probe_count: int = 16

    def __str__(self) -> str:
        return self.name

    def float_arguments(self) -> list:
        return [require(self.path), *self.options]

    def int8_arguments(self) -> list:
        return [*self.float_arguments(), "--quantize", "int8", *self.samples.calibration_options()]

    @cached_property
    def graph(self) -> onnx.GraphProto:
        return onnx.load(require(self.path)).graph

    @property
    def output_names(self) -> list[str]:
        return [output.name for output in self.graph.output]

    @cached_property
    def test_inputs(self) -> np.ndarray:
        return self.samples.inputs(self.input_shape)

    @property
    def probe_inputs(self) -> np.ndarray:
        """A few test inputs, spread over the set and so over its classes."""
        rows = np.linspace(0, len(self.test_inputs) - 1, self.probe_count, dtype=int)
        return self.test_inputs[rows]


def _corpus_model(name: str, *arguments, **keywords) -> Model:
    return Model(name, CORPUS / "onnx" / name / "model.onnx", *arguments, **keywords)


def _class_folders(folder: Path, bgr: bool = False) -> Pictures:
    return Pictures(folder / "calibration", folder / "test", mean=127.5, std=127.5, bgr=bgr)


FASHION = Model("fashion", DEMO / "fashion.onnx", "image", (1, 1, 28, 28), _class_folders(DEMO))
FLOWERS = _corpus_model(
    "flowers_mobilenetv2", "input_1", (1, 3, 128, 128), _class_folders(SAMPLES / "flowers")
)
PPOCR = _corpus_model(
    "ppocr_cls_mobilenetv3",
    "x",
    (1, 3, 48, 192),
    _class_folders(SAMPLES / "text_orientation", bgr=True),
    options=("--input-shape", "x=1,3,48,192"),
)
MNIST = _corpus_model(
    "mnist_cntk",
    "Input3",
    (1, 1, 28, 28),
    Arrays(
        SAMPLES / "digits/calibration_x.npy",
        SAMPLES / "digits/test_x.npy",
        SAMPLES / "digits/test_y.npy",
    ),
)
ULTRAFACE = _corpus_model(
    "ultraface_rfb320",
    "input",
    (1, 3, 240, 320),
    Pictures(SAMPLES / "photos", SAMPLES / "photos", mean=127, std=128),
    probe_count=3,
)

CLASSIFIERS = [FASHION, FLOWERS, PPOCR, MNIST]
MODELS = [*CLASSIFIERS, ULTRAFACE]
