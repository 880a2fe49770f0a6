"""Measures default int8 in LiteRT on CNNs, a detector and transformers, on unseen samples.

    python tests/measurements/repairs.py [--transformers FOLDER] [--tune] [NAME...] [-- OPTIONS]

FOLDER is what tests/pretrained/transformer_files.py wrote. The status is 1 if a figure is below
its aim. fidelity.py and other_quantizers.py measure other quantizers on the same CNNs and samples.
The NAME "time" races onnxruntime on flowers.
"""

import argparse
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx

sys.path.extend(map(str, Path(__file__).resolve().parents[1].glob("conformance/support/*")))

from fidelity import FLOWERS, MODELS, YOLOX, Feeds, splits_of, with_initializers

import cli
from closeness import sqnr_db
from detections import average_precision
from locations import MORE_MODELS
from onnx_runtime import quantization
from runtimes import Named, run_litert_default, run_onnx_runtime

# The best of the other quantizers on these samples, plus 2 dB.
CNN_AIMS = {
    "flowers_mobilenetv2": 30.9,
    "ppocr_cls_mobilenetv3": 24.2,
    "yolox_nano": 16.6,
    "selfie_segmentation": 14.4,
}
Measure = Callable[[np.ndarray, np.ndarray, Named], float]


@dataclass(frozen=True)
class Subject:
    name: str
    arguments: list
    splits: list[tuple[Named, Named]]  # Each has samples to calibrate on, and others to judge on.
    unit: str
    measure: Measure
    aim: float


def cosine(actual: np.ndarray, expected: np.ndarray, inputs: Named) -> float:
    """The mean over the samples. With a mask, it is that of the mean of the real tokens."""
    if "attention_mask" in inputs:
        weights = inputs["attention_mask"][..., None]
        actual, expected = ((each * weights).sum(-2) for each in (actual, expected))
    rows = [each.reshape(len(each), -1) for each in (actual, expected)]
    units = [each / np.linalg.norm(each, axis=1, keepdims=True) for each in rows]
    return float((units[0] * units[1]).sum(1).mean())


def agreements(actual: np.ndarray, expected: np.ndarray, _: Named) -> float:
    return float((actual.argmax(-1) == expected.argmax(-1)).sum())


def picture_subjects() -> Iterator[Subject]:
    def splits(model) -> list[tuple[Named, Named]]:
        name = model.input_name
        return [({name: each.calibration}, {name: each.test}) for each in splits_of(model)]

    for name, aim in CNN_AIMS.items():
        model = MODELS[name]
        yield Subject(
            name, model.float_arguments(), splits(model), "dB", lambda a, e, _: sqnr_db(a, e), aim
        )
    decoded = [MORE_MODELS / "yolox_nano_decoded.onnx"]
    yield Subject(
        "yolox_decoded", decoded, splits(YOLOX), "AP", lambda a, e, _: average_precision(a, e), 0.85
    )


def transformer_subjects(folder: Path) -> Iterator[Subject]:
    for name, unit, measure, aim in [
        ("minilm", "cosine", cosine, 0.98),
        ("distilbert_dynamo", "answers as float's", agreements, 31),
        ("distilbert_torchscript", "answers as float's", agreements, 31),
        ("dinov2", "cosine", cosine, 0.96),
        ("whisper_encoder", "cosine", cosine, 0.98),
    ]:
        calibration, test = (
            dict(np.load(folder / name / f"{use}.npz")) for use in ("calibration", "test")
        )
        arguments = [folder / name / "model.onnx"]
        for key, array in test.items():
            arguments += ["--input-shape", f"{key}={','.join(map(str, array.shape[1:]))}"]
        yield Subject(name, arguments, [(calibration, test)], unit, measure, aim)


def reaches_aim(subject: Subject, options: list[str], tunes: bool, folder: Path) -> bool:
    samples, tflite = folder / "calibration.npz", folder / "int8.tflite"
    settings = ["--quantize", "int8", "--io-layout", "source", "--calibration", samples]
    figures = []
    for calibration, test in subject.splits:
        np.savez(samples, **calibration)
        start = time.perf_counter()
        given = [*subject.arguments, *settings, *options]
        if tunes:
            cli.succeed("tune", *given, "-o", folder / "tuned.json")
            given = [folder / "tuned.json"]
        said = cli.succeed("convert", *given, "-o", tflite)
        seconds = time.perf_counter() - start
        name, expected = next(iter(run_onnx_runtime(subject.arguments[0], test).items()))
        figures.append(subject.measure(run_litert_default(tflite, test)[name], expected, test))
    figure = float(np.mean(figures))
    print(f"{subject.name}: {figure:.4g} {subject.unit}, aim {subject.aim}; {seconds:.1f} s")
    print("".join(f"  {line}\n" for line in said.splitlines()), end="", flush=True)
    return figure >= subject.aim


def is_quick(folder: Path) -> bool:
    """Whether converting flowers takes at most three times onnxruntime's quantize_static."""
    calibration = splits_of(FLOWERS)[0].calibration
    samples, source = folder / "x.npy", folder / "flowers.onnx"
    np.save(samples, calibration)
    onnx.save(with_initializers(FLOWERS), source)
    quantization.quant_pre_process(source, source, skip_symbolic_shape=True)
    arguments = [FLOWERS.path, "--quantize", "int8", "--calibration", samples]

    def theirs() -> None:
        feeds = Feeds(FLOWERS.input_name, calibration)
        quantization.quantize_static(source, folder / "q.onnx", feeds, per_channel=True)

    def ours() -> None:
        cli.succeed("convert", *arguments, "-o", folder / "q.tflite")

    own, other = (min(timeit.repeat(run, number=1, repeat=3)) for run in (ours, theirs))
    print(f"time: {own:.2f} s, and quantize_static {other:.2f} s: {own / other:.1f} times")
    return own <= 3 * other


def main() -> int:
    words = sys.argv[1:]
    border = words.index("--") if "--" in words else len(words)
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--transformers", type=Path)
    parser.add_argument("--tune", action="store_true", help="runs tune before each export")
    parser.add_argument("names", nargs="*")
    arguments = parser.parse_args(words[:border])
    subjects = list(picture_subjects())
    if arguments.transformers:
        subjects += transformer_subjects(arguments.transformers)
    with tempfile.TemporaryDirectory() as folder:
        reached = [
            reaches_aim(subject, words[border + 1 :], arguments.tune, Path(folder))
            for subject in subjects
            if subject.name in arguments.names or not arguments.names
        ]
        if "time" in arguments.names or not arguments.names:
            reached.append(is_quick(Path(folder)))
    return int(not all(reached))


if __name__ == "__main__":
    sys.exit(main())
