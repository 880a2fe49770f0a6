"""Converts each model once, however many tests look at the result."""

from pathlib import Path

import cli
from models import Model


class Conversions:
    """The returned files are shared between tests, which must not change them."""

    def __init__(self, folder: Path):
        self._folder = folder
        self._files: dict[tuple, Path] = {}

    def float_onnx(self, model: Model) -> Path:
        return self._convert(model, ".onnx", *model.float_arguments())

    def float_tflite(self, model: Model, *options) -> Path:
        return self._convert(model, ".tflite", *model.float_arguments(), *options)

    def int8_tflite(self, model: Model, *options) -> Path:
        return self._convert(model, ".tflite", *model.int8_arguments(), *options)

    def _convert(self, model: Model, suffix: str, *arguments) -> Path:
        key = (suffix, *arguments)
        if key not in self._files:
            path = self._folder / f"{model.name}_{len(self._files)}{suffix}"
            cli.succeed("convert", *arguments, "-o", path)
            self._files[key] = path
        return self._files[key]
