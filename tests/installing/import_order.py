"""Imports packages in the given order, uses each one at once, and then uses all of them again.

import_order.py torch lowerdeck onnx onnxruntime ai_edge_litert
"""

import argparse
import importlib
import os
import sys
import tempfile
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def pictures():
    import numpy as np

    return np.random.default_rng(0).uniform(-1, 1, (8, 1, 28, 28)).astype(np.float32)


def use_onnx(model, _):
    import onnx

    onnx.checker.check_model(onnx.shape_inference.infer_shapes(onnx.load(model)), full_check=True)


def use_onnxruntime(model, _):
    session = importlib.import_module("onnxruntime").InferenceSession(model)
    return [session.run(None, {"image": picture[None]})[0][0] for picture in pictures()]


def use_ai_edge_litert(_, converted):
    from ai_edge_litert.interpreter import Interpreter

    if not converted.exists():
        return None
    run = Interpreter(str(converted)).get_signature_runner()
    return [run(image=picture.reshape(1, 28, 28, 1))["probabilities"][0] for picture in pictures()]


def use_torch(model, _):
    import torch

    inputs = torch.from_numpy(pictures())
    assert torch.nn.Conv2d(1, 2, 3)(inputs).shape == (8, 2, 26, 26)
    if "lowerdeck" not in sys.modules:
        return None
    data = torch.utils.data.TensorDataset(inputs, torch.arange(8))
    loader = torch.utils.data.DataLoader(data, batch_size=7, num_workers=1)
    predictions = sys.modules["lowerdeck"].convert(model).run(loader)
    assert predictions.labels.tolist() == list(range(8))
    return predictions.output


def use_lowerdeck(model, converted):
    import lowerdeck

    result = lowerdeck.convert(model)
    result.save(converted)
    lowerdeck.convert(model, quantize="int8", calibration=pictures()).compare(findings=False)
    try:
        lowerdeck.convert(b"\x08 is no model")
    except lowerdeck.Error:
        return result.run(pictures()).float_output
    raise AssertionError("a broken model was taken")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="+")
    parser.add_argument("--demo", type=Path, default=Path(__file__).parents[2] / "resources/demo")
    parser.add_argument(
        "--global", action="store_true", dest="shares", help="lets each see the others' symbols"
    )
    options = parser.parse_args()
    if options.shares:
        sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)

    with tempfile.TemporaryDirectory() as folder:
        files = options.demo / "fashion.onnx", Path(folder, "fashion.tflite")
        results = [globals()[f"use_{name}"](*files) for name in options.packages * 2]

    import numpy as np

    first, *others = (result for result in results if result is not None)
    for result in others:
        np.testing.assert_allclose(result, first, atol=1e-4)


if __name__ == "__main__":
    main()
