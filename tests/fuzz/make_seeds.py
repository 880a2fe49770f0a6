"""Fills a folder with what the fuzzers start from: small valid files of each kind."""

import argparse
import contextlib
import shutil
import subprocess
import warnings
from pathlib import Path

import numpy as np
import onnx
from numpy.lib import format as npy
from onnx.backend.test.case.node import collect_testcases

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
SEED_BYTES = 32_000

SMALL_MODEL = """
    <ir_version: 8, opset_import: ["" : 17]>
    g (float[1,3,2,2] x) => (float[1,2,2,2] y)
      <float[2,3,1,1] w = {1, -2, 3, 0.5, 0.25, -1}, float[2] b = {0.1, -0.2}> {
      [conv] c = Conv(x, w, b)
      [relu] y = Relu(c)
    }"""


def copy_small(paths: list[Path], folder: Path) -> None:
    for index, path in enumerate(sorted(paths)):
        if path.stat().st_size < SEED_BYTES:
            shutil.copyfile(path, folder / f"{index}-{path.name}")


def write_node_tests(folder: Path) -> None:
    with warnings.catch_warnings(action="ignore"):
        cases = collect_testcases()
    for case in cases:
        if case.model and "expanded" not in case.name:
            onnx.save(case.model, folder / f"{case.name}.onnx")


def write_conversions(program: Path, folder: Path) -> None:
    """The folder has the name of the format."""
    for model in sorted(SHARED.glob("cases/*/model.onnx")):
        for scheme in ("none", "dynamic", "int8", "int16", "int4"):
            output = folder / f"{model.parent.name}-{scheme}.{folder.name}"
            options = ["--quantize", scheme, "--calibration", model.with_name("calibration.npz")]
            with contextlib.suppress(subprocess.CalledProcessError):  # Some cases are refusals.
                command = [program, "convert", model, *options, "-o", output]
                subprocess.run(command, check=True, capture_output=True)


def write_arrays(samples: np.ndarray, folder: Path) -> None:
    for dtype in ("<f2", ">f4", "<f8", "u1", ">i8", "?"):
        for version in (1, 2, 3):
            with (folder / f"{np.dtype(dtype).name}-{version}.npy").open("wb") as file:
                array = samples.astype(dtype, "F" if version == 2 else "C")
                npy.write_array(file, array, (version, 0))
    np.save(folder / "labels.npy", np.arange(len(samples)))
    np.savez(folder / "stored.npz", x=samples, labels=np.arange(len(samples)))
    np.savez_compressed(folder / "compressed.npz", x=samples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="lowerdeck-cli")
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    readers = ("onnx", "tflite", "mnn", "numpy", "recipe")
    seeds = {name: options.folder / name for name in readers}
    for folder in seeds.values():
        folder.mkdir(parents=True, exist_ok=True)

    samples = np.linspace(-1, 1, 36, dtype=np.float32).reshape(3, 3, 2, 2)
    onnx.save(onnx.parser.parse_model(SMALL_MODEL), options.folder / "small.onnx")
    np.save(options.folder / "small.npy", samples)

    copy_small(list(SHARED.glob("cases/*/model.onnx")), seeds["onnx"])
    write_node_tests(seeds["onnx"])
    copy_small(list(SHARED.glob("corpus/tflite/*/*.tflite")), seeds["tflite"])
    write_conversions(options.program, seeds["tflite"])
    copy_small(list(SHARED.glob("mnn-corpus/**/*.mnn")), seeds["mnn"])
    write_conversions(options.program, seeds["mnn"])
    write_arrays(samples, seeds["numpy"])
    copy_small(list(ROOT.glob("tests/core/project/fixtures/*.json")), seeds["recipe"])


if __name__ == "__main__":
    main()
