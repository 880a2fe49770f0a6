"""Times the corpus in LiteRT's default delegate, with and without the Accelerate pass.

    python tests/benchmarks/accelerate_benchmark.py [MODEL...]

It runs on one thread. The two files take turns, and each one's best time counts.
"""

import sys
import tempfile
import time
from pathlib import Path

sys.path.extend(map(str, Path(__file__).resolve().parents[1].glob("conformance/support/*")))
sys.path.append(str(Path(__file__).resolve().parents[1] / "conformance/conversion"))

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from accelerators import split_by_xnnpack
from exports import export
from test_corpus import FLOAT, Subject

WITHOUT = ["--edit", '{"edit": "skip-pass", "pass": "accelerate"}']
SECONDS = 2


def best_milliseconds(paths: list[Path], inputs: dict) -> list[float]:
    interpreters = [Interpreter(str(path), num_threads=1) for path in paths]
    for interpreter in interpreters:
        interpreter.allocate_tensors()
        for port in interpreter.get_input_details():
            interpreter.set_tensor(port["index"], inputs[port["name"]][0].reshape(port["shape"]))
    best, end = [np.inf] * len(paths), time.perf_counter() + SECONDS
    while time.perf_counter() < end:
        for index, interpreter in enumerate(interpreters):
            start = time.perf_counter()
            interpreter.invoke()
            best[index] = min(best[index], 1000 * (time.perf_counter() - start))
    return best


def report(subject: Subject, folder: Path) -> None:
    inputs = {name: array.astype(np.float32) for name, array in subject.inputs().items()}
    np.savez(folder / "sample.npz", **inputs)
    int8 = ["--quantize", "int8", "--calibration", folder / "sample.npz"]
    for scheme, options in {
        "float": [],
        "int8": [*int8, "--repair", "none", "--min-sqnr=-999"],
    }.items():
        paths = [
            export(
                subject.path,
                folder / name,
                *subject.options(),
                *options,
                *edit,
                "--io-layout",
                "nhwc",
            )
            for name, edit in (("before.tflite", WITHOUT), ("after.tflite", []))
        ]
        if paths[0].read_bytes() == paths[1].read_bytes():
            continue
        before, after = best_milliseconds(paths, inputs)
        pieces = " → ".join(str(split_by_xnnpack(path).pieces) for path in paths)
        print(
            f"| {subject} | {scheme} | {pieces} | {before:.2f} ms | {after / before:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    for subject in FLOAT:
        if subject.name in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as folder:
                report(subject, Path(folder))
