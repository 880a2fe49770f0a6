"""The cases of ../shared/hard-cases, and how their check.json judges an export."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

import cli
from closeness import sqnr_db
from locations import HARD_CASES, require
from runtimes import run_onnx_runtime
from tflite_file import read_tflite


@dataclass(frozen=True)
class HardCase:
    name: str

    @property
    def folder(self) -> Path:
        return require(HARD_CASES / self.name)

    @cached_property
    def check(self) -> dict:
        return json.loads((self.folder / "check.json").read_text())

    @property
    def model(self) -> Path:
        return self.folder / self.check.get("model", "model.onnx")

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        with np.load(self.folder / f"{name}.npz") as arrays:
            return dict(arrays)

    def arguments(self) -> list:
        scheme = self.check["scheme"]
        samples = ["--calibration", self.folder / "calibration.npz"] if scheme == "int8" else []
        options = [*self.check.get("options", []), "--io-layout", "source"]
        return [self.model, "--quantize", scheme, *samples, *options]

    def convert(self, folder: Path, *options) -> Path:
        cli.succeed("convert", *self.arguments(), *options, "-o", folder / "m.tflite")
        return folder / "m.tflite"

    def figures(self, path: Path, run, inputs: dict[str, np.ndarray]) -> dict[str, float]:
        """The SQNR of each output and part, for samples stacked on a leading axis."""
        expected = run_onnx_runtime(self.model, inputs)
        file = read_tflite(path)
        stored = run(path, {port.name: port.from_real(inputs[port.name]) for port in file.inputs})
        actual = {port.name: port.to_real(stored[port.name]) for port in file.outputs}
        figures = {name: sqnr_db(actual[name], expected[name]) for name in expected}
        for part in self.check.get("parts", []):
            name, rows = part["output"], range(part["start"], part["stop"])
            pair = [np.take(each[name], rows, part["axis"] + 1) for each in (actual, expected)]
            figures[f"{name} {rows}"] = sqnr_db(*pair)
        return figures
