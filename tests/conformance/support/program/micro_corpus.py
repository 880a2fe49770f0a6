"""Takes a CNN of the corpus to int8 for TFLite Micro, and runs it there."""

from pathlib import Path

import numpy as np

from closeness import sqnr_db
from exports import export
from runtimes import run_micro
from test_corpus import ALL, Subject
from tflite_file import read_tflite

_OTHERS = ("fireredvad_conv1d", "gtcrn", "lisennet", "silero_vad", "vittrack")
CNNS = [subject for subject in ALL if subject.name not in _OTHERS]


def sqnr_in_micro(subject: Subject, folder: Path) -> float:
    """Of the first output. The one sample that it runs on also calibrates it."""
    inputs = {name: array.astype(np.float32) for name, array in subject.inputs().items()}
    np.savez(folder / "samples.npz", **inputs)
    options = ["--quantize", "int8", "--target", "micro", "--calibration", folder / "samples.npz"]
    path = export(subject.path, folder / "micro.tflite", *options, *subject.options())
    file = read_tflite(path)
    assert {layer.inputs[1].type for layer in file.named("CONV_2D")} == {"int8"}

    outputs = run_micro(path, {t.name: t.from_real(inputs[t.name]) for t in file.inputs})

    first = file.outputs[0]
    return sqnr_db(first.to_real(outputs[first.name]), subject.expected()[first.name])
