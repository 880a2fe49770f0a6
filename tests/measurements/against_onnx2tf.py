"""Lines a model up with onnx2tf's conversion of it, and fails below 95% of its convolutions.

    python tests/measurements/against_onnx2tf.py PATH/TO/bin/onnx2tf [MODEL.onnx]

onnx2tf pins its own TensorFlow and runtimes, so install it in an environment of its own. The
default model is the corpus's flowers_mobilenetv2.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx

sys.path.extend(map(str, Path(__file__).resolve().parents[1].glob("conformance/support/*")))

import cli
from models import FLOWERS

LEAST_SHARE = 0.95


def convert_with_peer(program: Path, model: Path, folder: Path) -> Path:
    shutil.copy(model, folder / "model.onnx")  # It rewrites its input.
    # Without this file it would download pictures to try the model on.
    pictures = np.random.default_rng(0).random((20, 128, 128, 3), np.float32)
    np.save(folder / "calibration_image_sample_data_20x128x128x3_float32.npy", pictures)
    tools = {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}
    command = [str(program), "-i", "model.onnx", "-o", "out", "-b", "1", "-n"]
    subprocess.run(
        command, cwd=folder, env=os.environ | tools, stdout=subprocess.DEVNULL, check=True
    )
    return folder / "out/model_float32.tflite"


def main(program: Path, model: Path = FLOWERS.path) -> None:
    convolutions = {node.name for node in onnx.load(model).graph.node if node.op_type == "Conv"}
    with tempfile.TemporaryDirectory() as folder:
        theirs = convert_with_peer(program.absolute(), model, Path(folder))
        shape = cli.report("inspect", theirs)["inputs"][0]["shape"]
        samples = Path(folder, "samples.npy")
        np.save(samples, np.random.default_rng(1).uniform(-1, 1, (2, *shape)).astype(np.float32))
        report = cli.report("diff", model, theirs, "--samples", samples)

    # A pair is right only if the weights agree too.
    lined_up = convolutions & {
        source
        for node in report["nodes"]
        if node["first"] and node["second"] and "CONV" in node["second"]["op"]
        if not any(d["name"] == "weights" and not d["rounding"] for d in node["differences"])
        for source in node["first"]["sources"]
    }
    print(f"{len(lined_up)} of {len(convolutions)} convolutions line up, with equal weights.")
    print(f"Nodes: {report['counts']}. First to differ: {report['parting']}.")
    if len(lined_up) < LEAST_SHARE * len(convolutions):
        sys.exit(1)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
