"""Times exported files in LiteRT's default delegate, side by side.

    python tests/benchmarks/accelerate_benchmark.py [--onnx2tf PROGRAM FOLDER] [--older CLI]
        [MODEL...]
    python tests/benchmarks/accelerate_benchmark.py --transformers FOLDER

The first times the corpus in float and plain int8, with and without the Accelerate pass. It can add
onnx2tf's float file, which it keeps in the folder, and the int8 file of an older lowerdeck-cli. The
second times float and default int8 files of what tests/pretrained/transformer_files.py wrote. It
runs on one thread. The files take turns, and each one's best time counts.
"""

import argparse
import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.extend(map(str, Path(__file__).resolve().parents[1].glob("conformance/support/*")))
sys.path.append(str(Path(__file__).resolve().parents[1] / "conformance/conversion"))
sys.path.append(str(Path(__file__).resolve().parents[1] / "measurements"))

import numpy as np
from against_onnx2tf import convert_with_peer
from ai_edge_litert.interpreter import Interpreter

import cli
from accelerators import split_by_xnnpack
from test_corpus import FLOAT, Subject
from tflite_file import read_tflite

WITHOUT = ["--edit", '{"edit": "skip-pass", "pass": "accelerate"}']
SECONDS = 5
FEWEST_ROUNDS = 3


def best_milliseconds(paths: list[Path]) -> list[float]:
    interpreters = [Interpreter(str(path), num_threads=1) for path in paths]
    random = np.random.default_rng(0)
    for interpreter in interpreters:
        interpreter.allocate_tensors()
        for port in interpreter.get_input_details():
            values = random.uniform(0, 2, port["shape"]).astype(port["dtype"])
            interpreter.set_tensor(port["index"], values)
    rounds, end = [], time.perf_counter() + SECONDS
    while time.perf_counter() < end or len(rounds) < FEWEST_ROUNDS:
        rounds.append([])
        for interpreter in interpreters:
            interpreter.invoke()  # The one before has displaced it from the caches.
            start = time.perf_counter()
            interpreter.invoke()
            rounds[-1].append(1000 * (time.perf_counter() - start))
    return np.min(rounds, axis=0).tolist()


def converted(source: Path, path: Path, *options) -> Path:
    cli.succeed("convert", source, *options, "-o", path)
    return path


def report(name: str, files: dict[str, Path]) -> None:
    """Each file's time, as a share of the first one's."""
    times = best_milliseconds(list(files.values()))
    print(f"{name}: {times[0]:.2f} ms")
    for (title, path), own in zip(files.items(), times, strict=True):
        pieces, moves = split_by_xnnpack(path).pieces, len(read_tflite(path).named("TRANSPOSE"))
        print(f"  {title:14}{own / times[0]:6.2f}{pieces:4} pieces{moves:4} TRANSPOSE", flush=True)


def peers_file(subject: Subject, program: Path, kept: Path) -> Path | None:
    folder = kept / subject.name
    if not folder.exists():
        folder.mkdir(parents=True)
        fixed = converted(
            subject.path, folder / "fixed.onnx", *subject.options(), "--until", "tidy"
        )
        with contextlib.suppress(subprocess.CalledProcessError):
            convert_with_peer(program.absolute(), fixed, folder)
    try:
        Interpreter(str(path := folder / "out/model_float32.tflite")).allocate_tensors()
    except (RuntimeError, ValueError):
        print(f"{subject}: onnx2tf gave no file that LiteRT loads.")
        return None
    return path


def report_subject(subject: Subject, arguments: argparse.Namespace, folder: Path) -> None:
    inputs = {name: array.astype(np.float32) for name, array in subject.inputs().items()}
    np.savez(folder / "sample.npz", **inputs)
    int8 = ["--quantize", "int8", "--calibration", folder / "sample.npz"]
    int8 += ["--repair", "none", "--min-sqnr=-999"]
    ways = {"float": [], "float without": WITHOUT, "int8": int8, "int8 without": int8 + WITHOUT}
    files = {
        title: converted(subject.path, folder / f"{title}.tflite", *subject.options(), *options)
        for title, options in ways.items()
    }
    if arguments.older:
        files["older int8"] = older = folder / "older.tflite"
        command = [arguments.older, "convert", subject.path, *subject.options(), *int8[:4]]
        subprocess.run([*command, "-o", older], capture_output=True, check=True)
    if arguments.onnx2tf and (theirs := peers_file(subject, *arguments.onnx2tf)):
        files["onnx2tf"] = theirs
    report(subject.name, files)


def report_transformer(source: Path, folder: Path) -> None:
    samples = source / "calibration.npz"
    shapes = [
        f"--input-shape={name}={','.join(map(str, values.shape[1:]))}"
        for name, values in np.load(samples).items()
    ]
    ways = {"float": [], "int8": ["--quantize", "int8", "--calibration", samples]}
    files = {
        title: converted(source / "model.onnx", folder / f"{title}.tflite", *shapes, *options)
        for title, options in ways.items()
    }
    report(source.name, files)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--onnx2tf", type=Path, nargs=2)
    parser.add_argument("--older", type=Path)
    parser.add_argument("--transformers", type=Path)
    parser.add_argument("models", nargs="*")
    arguments = parser.parse_args()
    usual = ["minilm", "dinov2", "whisper_encoder"] if arguments.transformers else map(str, FLOAT)
    for name in arguments.models or usual:
        with tempfile.TemporaryDirectory() as folder:
            if arguments.transformers:
                report_transformer(arguments.transformers / name, Path(folder))
            else:
                subject = next(each for each in FLOAT if each.name == name)
                report_subject(subject, arguments, Path(folder))


if __name__ == "__main__":
    main()
