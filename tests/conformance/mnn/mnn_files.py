"""The .mnn files that the tests open, and what several tests ask of a file."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from closeness import sqnr_db
from locations import MNN_CORPUS, require
from mnn_runtime import convert_with_mnn
from runtimes import Named


@dataclass(frozen=True)
class CorpusFile:
    name: str

    def __str__(self) -> str:
        return self.name

    @property
    def path(self) -> Path:
        return require(MNN_CORPUS / self.name / "model.mnn")

    def arrays(self, file: str) -> Named:
        with np.load(self.path.with_name(f"{file}.npz")) as arrays:
            return {name: array[None] for name, array in arrays.items()}

    def options(self) -> list[str]:
        return shape_options(self.arrays("inputs"))


FILES = [
    CorpusFile(str(path.parent.relative_to(MNN_CORPUS)))
    for path in sorted(MNN_CORPUS.rglob("model.mnn"))
]
FULL_INT8 = [file for file in FILES if "int8" in file.name]
WITH_FLOAT_ACTIVATIONS = [file for file in FILES if file not in FULL_INT8]


def mnist(variant: str) -> CorpusFile:
    return CorpusFile(f"converted/mnist_cntk/{variant}")


def shape_options(inputs: Named) -> list[str]:
    sizes = {name: ",".join(map(str, array.shape[1:])) for name, array in inputs.items()}
    return [f"--input-shape={name}={text}" for name, text in sizes.items()]


def worst_db(actual: Named, expected: Named) -> float:
    assert actual.keys() == expected.keys()
    with np.errstate(divide="ignore"):
        return min(sqnr_db(actual[name], values) for name, values in expected.items())


def save_mnn(net: dict, path: Path) -> Path:
    """Has MNN write a file from what dump_mnn() gives."""
    path.with_suffix(".json").write_text(json.dumps(net))
    return convert_with_mnn(path.with_suffix(".json"), path)
