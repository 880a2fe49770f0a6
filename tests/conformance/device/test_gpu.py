"""Files for litert-gpu keep to four axes, and are right on the processor.

tests/measurements/on_gpu.py has LiteRT judge the prediction that these tests rely on.
"""

import numpy as np
import pytest

import cli
from any_size import assert_converts, save_weighted
from closeness import assert_close_to_largest, sqnr_db
from exports import export
from runtimes import run_litert_default, run_onnx_runtime
from test_corpus import FLOAT
from tflite_file import read_tflite

GPU = ["--target", "litert-gpu"]
FOR_GPU = [subject for subject in FLOAT if subject.name not in ("gtcrn", "lisennet")]
RANDOM = np.random.default_rng(0)


def fallbacks(path) -> set[str]:
    placement = cli.report("inspect", path, *GPU)["placement"]
    return {each["outputs"][0] for each in placement["fallbacks"]}


def assert_all_on_gpu(path) -> None:
    assert max(len(tensor.shape) for tensor in read_tflite(path).tensors) <= 4
    assert fallbacks(path) == set()


# lisennet needs ATAN2, and gtcrn takes long to unroll.
@pytest.mark.parametrize("subject", FOR_GPU, ids=str)
def test_the_corpus_keeps_to_the_gpu(subject, tmp_path):
    path = export(subject.path, tmp_path / "m.tflite", *subject.options(), *GPU)

    assert_all_on_gpu(path)
    assert_close_to_largest(run_litert_default(path, subject.inputs()), subject.expected())


ON_FIVE_AXES = {
    "product": "t = Tanh(r) z = Mul(t, gains)",
    "transpose": "z = Transpose <perm = [4, 2, 0, 3, 1]> (r)",
    "softmax": "z = Softmax(r)",
    "mean": "z = ReduceMean(r, middle)",
    "halves": "a, b = Split <axis = 2, num_outputs = 2> (r) z = Concat <axis = 3> (b, a)",
    "slice": "z = Slice(r, middle, ends, middle)",
    "pad": "z = Pad(r, pads)",
    "dense": "t = Tanh(r) z = MatMul(t, w)",
    "gather": "z = Gather <axis = 3> (r, few)",
    "broadcast": "m = ReduceMax(r, middle) z = Expand(m, five)",
}
ON_FEW_AXES = {
    "slice": "z = Slice(x, one, three, one)",
    "pad": "z = Pad(x, few)",
    "backwards": "z = Slice(x, three, one, one, flat)",
    "ranks": "r = Reshape(x, cube) z = Add(r, rows)",
}


@pytest.mark.parametrize(
    "body",
    [*(f"r = Reshape(x, five) {text}" for text in ON_FIVE_AXES.values()), *ON_FEW_AXES.values()],
    ids=[*ON_FIVE_AXES, *ON_FEW_AXES],
)
def test_an_operator_gets_four_axes(body, tmp_path):
    text = f"""g (float[6, 120] x) => (float[] y) <int64[5] five = {{2, 3, 4, 5, 6}},
        int64[2] middle = {{1, 2}}, int64[2] ends = {{3, 3}}, int64[1] flat = {{-1}},
        int64[1] one = {{1}}, int64[1] three = {{3}}, int64[3] cube = {{6, 20, 6}},
        int64[4] few = {{1, 0, 0, 2}}, int64[10] pads = {{0, 1, 0, 0, 2, 0, 0, 1, 0, 0}}> {{
      {body}
      y = Reshape(z, flat)
    }}"""
    source = save_weighted(tmp_path / "m.onnx", text, gains=(3, 4, 1, 1), rows=(20, 6), w=(6, 2))

    path = assert_converts(source, [{"x": RANDOM.standard_normal((6, 120), np.float32)}], *GPU)

    assert_all_on_gpu(path)


def test_what_the_gpu_lacks_is_named(tmp_path):
    text = """g (float[6, 8] x) => (float[] y, int64[] z)
        <int64[1] one = {1}, int64[1] four = {4}> {
      y = Slice(x, one, four, one)
      z = ArgMax <keepdims = 0> (x)
    }"""
    source = save_weighted(tmp_path / "m.onnx", text)

    assert fallbacks(export(source, tmp_path / "plain.tflite")) == {"y", "z"}
    assert fallbacks(export(source, tmp_path / "gpu.tflite", *GPU)) == {"z"}


def test_a_dynamic_range_dense_layer_becomes_a_convolution(tmp_path):
    text = "g (float[1, 64] x) => (float[] y) { y = MatMul(x, w) }"
    source = save_weighted(tmp_path / "m.onnx", text, w=(64, 32))
    inputs = {"x": RANDOM.standard_normal((4, 1, 64), np.float32)}

    path = export(source, tmp_path / "m.tflite", "--quantize", "dynamic", *GPU)

    assert_all_on_gpu(path)
    assert read_tflite(path).named("CONV_2D")[0].inputs[1].type == "int8"
    assert (
        sqnr_db(run_litert_default(path, inputs)["y"], run_onnx_runtime(source, inputs)["y"]) > 35
    )
