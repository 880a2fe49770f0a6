"""Has LiteRT judge the corpus's files for the GPU, and Lowerdeck's prediction for them.

    python tests/measurements/on_gpu.py PYTHON_WITH_TENSORFLOW [MODEL...]

The check of compatibility is TensorFlow 2.16's, since later analyzers accept everything. The files
also run in LiteRT's WebGPU accelerator, which needs a Vulkan driver. Without a GPU, conda-forge's
mesa-lavapipe will do, if VK_ICD_FILENAMES names its JSON file.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.extend(map(str, Path(__file__).resolve().parents[1].glob("conformance/support/*")))
sys.path.append(str(Path(__file__).resolve().parents[1] / "conformance/conversion"))

import numpy as np
from ai_edge_litert.compiled_model import CompiledModel
from ai_edge_litert.hardware_accelerator import HardwareAccelerator
from ai_edge_litert.options import GpuOptions, Options

import cli
from closeness import sqnr_db
from exports import export
from test_corpus import FLOAT, Subject
from tflite_file import read_tflite

GPU = ["--target", "litert-gpu"]
LEAST_DB = 50
ANALYZE = """import sys
from tensorflow.lite.python.analyzer_wrapper._pywrap_analyzer_wrapper import ModelAnalyzer
print(ModelAnalyzer(sys.argv[1], True, True))"""


def refused_by_check(python: str, path: Path) -> set[str]:
    text = subprocess.run([python, "-c", ANALYZE, path], capture_output=True, text=True, check=True)
    found = re.findall(r"Op#(\d+) .*\nGPU COMPATIBILITY WARNING", text.stdout)
    operators = read_tflite(path).operators
    return {operators[int(at)].outputs[0].name for at in found}


def predicted(path: Path) -> set[str]:
    placement = cli.report("inspect", path, *GPU)["placement"]
    return {each["outputs"][0] for each in placement["fallbacks"]}


def run_on_gpu(subject: Subject, path: Path) -> tuple[bool, float]:
    """Whether all of it ran there, and the lowest SQNR against ONNX Runtime."""
    options = Options(
        hardware_accelerators=HardwareAccelerator.GPU | HardwareAccelerator.CPU,
        gpu_options=GpuOptions(enforce_f32=True),
    )
    model = CompiledModel.from_file(str(path), options=options)
    inputs = {
        name: model.create_input_buffer_by_name("serving_default", name)
        for name in subject.inputs()
    }
    for name, values in subject.inputs().items():
        inputs[name].write(np.ascontiguousarray(values[0], np.float32))
    expected = subject.expected()
    outputs = {
        name: model.create_output_buffer_by_name("serving_default", name) for name in expected
    }
    model.run_by_name("serving_default", inputs, outputs)
    return model.is_fully_accelerated(), min(
        sqnr_db(outputs[name].read(values.size, np.float32).ravel(), values.ravel())
        for name, values in expected.items()
    )


def is_right(python: str, subject: Subject, folder: Path) -> bool:
    plain = export(subject.path, folder / "plain.tflite", *subject.options())
    ours = export(subject.path, folder / "gpu.tflite", *subject.options(), *GPU)
    before, after = (refused_by_check(python, path) for path in (plain, ours))
    is_whole, decibels = run_on_gpu(subject, ours)
    print(
        f"{subject}: the check refuses {len(before)} operators for litert and {len(after)} for "
        f"litert-gpu, where we predict {len(predicted(ours))}; "
        f"{'all' if is_whole else 'part'} on the GPU, {decibels:.0f} dB",
        flush=True,
    )
    return before <= predicted(plain) and after <= predicted(ours) and decibels >= LEAST_DB


def main(python: str, *names: str) -> None:
    wrong = []
    for subject in FLOAT:
        if subject.name in names or not names:
            with tempfile.TemporaryDirectory() as folder:
                if not is_right(python, subject, Path(folder)):
                    wrong.append(subject.name)
    sys.exit(f"Wrong: {', '.join(wrong)}" if wrong else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
