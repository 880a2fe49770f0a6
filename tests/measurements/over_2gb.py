"""Converts a model of 2.3 GB with external data, and runs the results in the real runtimes.

It needs 8 GB of memory and of temporary files, so it is not part of CI.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from ai_edge_litert.interpreter import Interpreter, OpResolverType

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "benchmarks"))
sys.path.extend(map(str, Path(__file__).resolve().parents[1].glob("conformance/support/*")))

from made_models import HEAVY_INPUT, heavy_model
from measuring import CLI, cost_of, megabytes, seconds

from closeness import sqnr_db
from onnx_runtime import onnxruntime


def run(model: Path, sample: np.ndarray) -> np.ndarray:
    if model.suffix == ".onnx":
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        return onnxruntime.InferenceSession(model, options).run(None, {"x": sample})[0]
    resolver = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    runner = Interpreter(str(model), experimental_op_resolver_type=resolver).get_signature_runner()
    (output,) = runner(x=np.moveaxis(sample, 1, -1)).values()
    return output


def main(folder: Path) -> None:
    source = folder / "source.onnx"
    onnx.save(heavy_model(2300), source, save_as_external_data=True, location="source.data")
    sample = np.random.default_rng(0).standard_normal(HEAVY_INPUT, np.float32)
    np.save(folder / "sample.npy", sample)
    expected = run(source, sample)

    int8 = ["--quantize", "int8", "--calibration", folder / "sample.npy"]
    for name, options, least_db in (
        ("f.tflite", [], 80),
        ("f.onnx", [], 80),
        ("q.tflite", int8, 15),
    ):
        cost = cost_of(CLI, "convert", source, *options, "-o", folder / name)
        found = sqnr_db(run(folder / name, sample), expected)
        print(f"{name}: {seconds(cost)}, {megabytes(cost)}, {found:.1f} dB", flush=True)
        if found < least_db:
            sys.exit(f"Expected at least {least_db} dB.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
