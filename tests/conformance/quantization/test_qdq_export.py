"""A quantized model's .onnx is one that other tools take."""

import numpy as np
import onnx
import pytest

import cli
from closeness import sqnr_db
from models import FASHION, PPOCR, ULTRAFACE
from onnx_runtime import onnxruntime
from runtimes import run_litert_default, run_onnx_runtime

CASES = [
    (FASHION, "int8"),
    (FASHION, "int16"),
    (FASHION, "int4"),
    (FASHION, "dynamic"),
    (FASHION, "fp16"),
    (PPOCR, "int8"),
    (ULTRAFACE, "int8"),
]


def count_of(graph: onnx.GraphProto, operator: str) -> int:
    return sum(node.op_type == operator for node in graph.node)


@pytest.mark.parametrize(("model", "scheme"), CASES, ids=str)
def test_is_channel_first_and_computes_what_the_tflite_does(model, scheme, tmp_path):
    images = model.probe_inputs[:2]
    np.save(tmp_path / "x.npy", images)
    options = [*model.float_arguments(), "--quantize", scheme, "--calibration", tmp_path / "x.npy"]
    options += ["--repair", "none"]
    path, tflite = tmp_path / "m.onnx", tmp_path / "m.tflite"
    as_it_is = ["--io-layout", "source", "--edit", '{"edit": "skip-pass", "pass": "accelerate"}']
    cli.succeed("convert", *options, *as_it_is, "-o", tflite)
    # XNNPACK rescales in float, as QDQ does; the reference kernels round twice.
    expected = run_litert_default(tflite, {model.input_name: images})

    cli.succeed("convert", *options, "-o", path)

    onnx.checker.check_model(path, full_check=True)
    assert count_of(onnx.load(path).graph, "Transpose") <= count_of(model.graph, "Transpose")
    plain = run_onnx_runtime(path, {model.input_name: images})
    # Without VNNI, ONNX Runtime's default integer kernels saturate their sums.
    settings = onnxruntime.SessionOptions()
    settings.add_session_config_entry("session.x64quantprecision", "1")
    optimized = onnxruntime.InferenceSession(path, settings).run(
        None, {model.input_name: images[0]}
    )
    for name, first in zip(expected, optimized, strict=True):
        for ours, theirs in (plain[name], expected[name]), (first, expected[name][0]):
            assert ours.shape == theirs.shape
            assert np.linalg.norm(ours - theirs) < 0.1 * np.linalg.norm(theirs)


def test_the_repairs_help_the_onnx_too(tmp_path):
    inputs = {PPOCR.input_name: PPOCR.test_inputs[::4]}
    (expected,) = run_onnx_runtime(PPOCR.path, inputs).values()

    def sqnr_with(repair: str) -> float:
        path = tmp_path / "m.onnx"
        cli.succeed("convert", *PPOCR.int8_arguments(), "--repair", repair, "-o", path)
        (actual,) = run_onnx_runtime(path, inputs).values()
        return sqnr_db(actual, expected)

    assert sqnr_with("auto") > sqnr_with("none") + 2


MOVERS_BEFORE_LAYERS = """
<ir_version: 10, opset_import: ["" : 21]>
g (float[1,2,3,2] x) => (float[1,6,2] y)
  <float[2,2,1,1] filters = {1, -0.5, 0.25, 2}, float[2,2] weights = {0.5, 1, -1, 0.75},
   float[2] bias = {0.1, -0.2}, int64[3] rows = {1, 6, 2}> {
  first = Transpose<perm = [0, 3, 1, 2]>(x)
  conv = Conv(first, filters)
  flat = Reshape(conv, rows)
  product = MatMul(flat, weights)
  y = Add(product, bias)
}
"""


@pytest.mark.parametrize("scheme", ["int8", "int16"])
def test_onnx_runtime_optimizes_layers_behind_movers(write_onnx, scheme, tmp_path):
    source, path = write_onnx(MOVERS_BEFORE_LAYERS), tmp_path / "m.onnx"
    samples = np.random.default_rng(1).uniform(-1, 1, (8, 1, 2, 3, 2)).astype(np.float32)
    np.save(tmp_path / "x.npy", samples)

    cli.succeed(
        "convert", source, "--quantize", scheme, "--calibration", tmp_path / "x.npy", "-o", path
    )

    (actual,) = onnxruntime.InferenceSession(path).run(None, {"x": samples[0]})
    assert sqnr_db(actual, run_onnx_runtime(source, {"x": samples})["y"][0]) > 25
