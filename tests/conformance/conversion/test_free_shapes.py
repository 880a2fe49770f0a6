"""Dimensions that stay free in the file, judged at several sizes by ONNX Runtime and LiteRT."""

import numpy as np
import onnx
import pytest

import cli
from any_size import (
    assert_all_close,
    assert_converts,
    assert_quantizes,
    run_each_in_onnx,
    save_weighted,
    stacked,
)
from exports import export
from locations import MORE_MODELS, require
from mnn_runtime import run_mnn
from runtimes import run_litert_resized
from tflite_file import read_tflite

ATTENTION = """g (float[batch, length, 8] x, int64[batch, length] mask)
    => (float[batch, length, 8] y)
    <int64[2] heads = {2, 4}, int64[2] unit = {1, 2}, int64 zero = {0}, int64 one = {1},
     float far = {-10000}, float all = {1}> {
  sizes = Shape <end = 2> (x)
  length = Gather(sizes, one)
  places = Range(zero, length, one)
  position = Gather(table, places)
  h = Add(x, position)
  split = Concat <axis = 0> (sizes, heads)
  a = MatMul(h, wq)
  b = Reshape(a, split)
  q = Transpose <perm = [0, 2, 1, 3]> (b)
  k = Transpose <perm = [0, 2, 3, 1]> (b)
  scores = MatMul(q, k)
  real = Cast <to = 1> (mask)
  hidden = Sub(all, real)
  penalty = Mul(hidden, far)
  spread = Unsqueeze(penalty, unit)
  masked = Add(scores, spread)
  weights = Softmax(masked)
  mixed = MatMul(weights, q)
  c = Transpose <perm = [0, 2, 1, 3]> (mixed)
  whole = Shape(x)
  d = Reshape(c, whole)
  e = MatMul(d, wo)
  y = LayerNormalization(e, gamma)
}"""

PICTURE_NODES = {
    "strided conv": "y = Conv <strides = [2, 2], pads = [1, 1, 1, 1]> (x, w)",
    "same conv": 'y = Conv <strides = [2, 2], auto_pad = "SAME_UPPER"> (x, w)',
    "max pool": "y = MaxPool <kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1]> (x)",
    "average pool": "y = AveragePool <kernel_shape = [3, 3], pads = [1, 1, 1, 1]> (x)",
    "global pool": "y = GlobalAveragePool(x)",
    "transposed conv": """y = ConvTranspose
        <strides = [2, 2], pads = [1, 1, 1, 1], output_padding = [1, 1]> (x, w)""",
    "transposed groups": "y = ConvTranspose <strides = [2, 3], group = 3> (x, w)",
    "nearest": "y = Resize(x, , twice)",
    "linear": 'y = Resize <mode = "linear"> (x, , twice)',
    "resize to a size": """s = Shape(x)
        t = Add(s, wider)
        y = Resize <mode = "linear", coordinate_transformation_mode = "align_corners">
            (x, , , t)""",
    "reflect": 'y = Pad <mode = "reflect"> (x, pads)',
    "edge": 'y = Pad <mode = "edge"> (x, pads)',
    "computed pads": """s = Shape(x)
        a = Mod(s, three)
        b = Sub(wider, a)
        c = Concat <axis = 0> (b, a)
        y = Pad(x, c)""",
    "instance norm": "y = InstanceNormalization(x, gamma, gamma)",
    "flatten": "y = Flatten(x)",
    "split": "y, z = Split <axis = 3, num_outputs = 2> (x)",
    "einsum": 'y = Einsum <equation = "bchw,bcjw->bchj"> (x, x)',
    "argmax": "a = ArgMax <axis = 2, select_last_index = 1> (x) y = Cast <to = 1> (a)",
    "expand and tile": """s = Shape(x)
        a = ReduceMax(x, three)
        b = Expand(a, s)
        y = Tile(b, s)""",
    "nonzero": "a = Relu(x) b = NonZero(a) y = Cast <to = 1> (b)",
    "trilu": "y = Trilu(x)",
}


def sentences(*lengths: int, batch: int = 1) -> list[dict]:
    random = np.random.default_rng(1)
    return [
        {
            "x": random.standard_normal((batch, length, 8), np.float32),
            "mask": np.tile(np.arange(length) < max(1, length - 2), (batch, 1)).astype(np.int64),
        }
        for length in lengths
    ]


@pytest.fixture
def attention(tmp_path):
    gamma = np.ones(8, np.float32)
    return save_weighted(
        tmp_path / "m.onnx", ATTENTION, table=(64, 8), wq=(8, 8), wo=(8, 8), gamma=gamma
    )


def test_one_file_serves_every_length(attention):
    assert_converts(attention, sentences(5, 1, 17))


def test_a_batch_can_stay_free(attention):
    feeds = sentences(5, batch=3) + sentences(9, batch=2)
    assert_converts(attention, feeds, "--dim", "batch=free")


def test_a_named_dimension_is_fixed_everywhere(attention):
    path = assert_converts(attention, sentences(6), "--dim", "length=6")

    assert [tuple(port.shape) for port in read_tflite(path).inputs] == [(1, 6, 8), (1, 6)]
    assert not read_tflite(path).named("SHAPE")


def test_an_unknown_dimension_is_an_error(attention, tmp_path):
    message = cli.refusal("convert", attention, "--dim", "len=6", "-o", tmp_path / "m.tflite")

    assert "no free dimension 'len'. It has batch, length" in message


def test_micro_needs_fixed_sizes(attention, tmp_path):
    message = cli.refusal("convert", attention, "--target", "micro", "-o", tmp_path / "m.tflite")

    assert "--input-shape x=1,SIZE,8" in message


def test_samples_of_different_sizes_calibrate_and_compare(attention):
    assert_quantizes(attention, sentences(*range(4, 20), 7, 30), 20)


def test_a_free_file_converts_at_a_given_size(attention, tmp_path):
    free, feeds = export(attention, tmp_path / "free.tflite"), sentences(6)
    shapes = ["--input-shape", "x=1,6,8", "--input-shape", "mask=1,6"]
    expected = run_each_in_onnx(attention, feeds)

    fixed = export(free, tmp_path / "fixed.tflite", *shapes)

    assert tuple(read_tflite(fixed).outputs[0].shape) == (1, 6, 8)
    assert_all_close(run_litert_resized(fixed, feeds), expected)
    assert_all_close(run_each_in_onnx(export(free, tmp_path / "f.onnx", *shapes), feeds), expected)


@pytest.mark.parametrize("batch", [1, 2])
def test_mnn_serves_every_length(attention, batch, tmp_path):
    path = export(attention, tmp_path / "m.mnn", "--dim", f"batch={'free' if batch > 1 else 1}")

    for feed in sentences(5, 12, batch=batch):
        actual = {"y": run_mnn(path, stacked(feed), ["y"])["y"][0]}
        assert_all_close([actual], run_each_in_onnx(attention, [feed]), 1e-3)


@pytest.mark.parametrize("name", PICTURE_NODES)
def test_a_picture_of_any_size(name, tmp_path):
    source = save_weighted(
        tmp_path / "m.onnx",
        f"""g (float[1, 3, height, width] image) => (float[] y)
            <float[4] twice = {{1, 1, 2, 2}}, int64[4] wider = {{0, 0, 1, 3}},
            int64[1] three = {{3}},
             int64[8] pads = {{0, 0, 2, 1, 0, 0, 0, 3}}> {{
          x = Conv(image, w)
          {PICTURE_NODES[name]}
        }}""",
        w=(3, 3, 3, 3),
        gamma=(3,),
    )
    random = np.random.default_rng(0)
    sizes = [(8, 11), (13, 10)]

    assert_converts(source, [{"image": random.random((1, 3, *each), np.float32)} for each in sizes])


@pytest.mark.parametrize("name", ["asr_kaldi", "asr_whisper80"])
def test_a_speech_front_end(name, tmp_path):
    source = require(MORE_MODELS / f"{name}.onnx")
    random = np.random.default_rng(0)
    feeds = [
        {
            "waveforms": random.uniform(-1, 1, (1, size)).astype(np.float32),
            "waveforms_lens": np.array([size - 50]),
        }
        for size in (4000, 16123)
    ]

    actual = run_litert_resized(export(source, tmp_path / "m.tflite"), feeds)

    assert_all_close(actual, run_each_in_onnx(source, feeds), 1e-3)


def test_steps_are_checked_on_an_axis_that_is_longer_than_its_reflection(tmp_path):
    text = """<ir_version: 8, opset_import: ["" : 17]>
        g (float[1,N] x) => (float[1,M] y) <int64[4] pads = {0, 0, 0, 64}>
        { y = Pad<mode = "reflect">(x, pads) }"""
    onnx.save(onnx.parser.parse_model(text), tmp_path / "m.onnx")

    lines = cli.call("steps", tmp_path / "m.onnx", "--check").stdout.splitlines()

    assert [line.split()[1] for line in lines if "lower-pad" in line] == ["passed"]
