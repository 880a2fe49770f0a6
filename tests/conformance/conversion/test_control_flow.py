"""Branches, loops and operators whose work depends on the data, judged by ONNX Runtime."""

import numpy as np
import onnx
import pytest
from ai_edge_litert import schema_py_generated as schema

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
from handmade_tflite import load
from runtimes import run_litert_default, run_litert_resized, run_micro
from tflite_file import read_tflite

RANDOM = np.random.default_rng(0)

GUARDED_GATHER = """g (float[4, 3] x, int64 at) => (float[3] y) <int64 rows = {4}> {
  inside = Less(at, rows)
  y = If (inside) <
    then_branch = t () => (float[3] a) { row = Gather(x, at) a = MatMul(row, w) },
    else_branch = e () => (float[3] b) { b = Identity(fallback) }>
}"""

HALVING = """g (float[1, 4] x) => (float[1, 4] y, float[] all)
    <bool yes = {1}, float small = {0.1}> {
  first = MatMul(x, w)
  y, all = Loop (, yes, first) <body = b (int64 i, bool on, float[1, 4] h)
      => (bool more, float[1, 4] next, float[1, 4] seen) {
    next = MatMul(h, w)
    positive = Relu(next)
    seen = Neg(positive)
    size = ReduceL2 <keepdims = 0> (next)
    more = Greater(size, small)
  }>
}"""

SCAN = """g (float[length, 4] x) => (float[4] y, float[length, 4] all) {
  y, all = Scan (start, x) <num_scan_inputs = 1, scan_input_directions = [1],
    body = b (float[4] h, float[4] row) => (float[4] next, float[4] seen) {
      a = MatMul(h, w)
      next = Add(a, row)
      seen = Tanh(next)
    }>
}"""


def normal(*shape: int) -> np.ndarray:
    return RANDOM.standard_normal(shape, np.float32)


def test_only_the_branch_that_is_taken_runs(tmp_path):
    source = save_weighted(tmp_path / "m.onnx", GUARDED_GATHER, w=(3, 3), fallback=(3,))

    path = assert_converts(source, [{"x": normal(4, 3), "at": np.array(at)} for at in (2, 0, 99)])

    assert read_tflite(path).named("IF")
    assert not read_tflite(path).named("GATHER")


def test_micro_selects_between_both_branches(tmp_path):
    text = """g (float[1, 3] x, bool c) => (float[1, 3] y) {
      y = If (c) <then_branch = t () => (float[1, 3] a) { a = MatMul(x, w) },
                  else_branch = e () => (float[1, 3] b) { b = Tanh(x) }>
    }"""
    source = save_weighted(tmp_path / "m.onnx", text, w=(3, 3))
    path = export(source, tmp_path / "m.tflite", "--target", "micro")

    for feed in ({"x": normal(1, 3), "c": np.array(c)} for c in (True, False)):
        actual = {"y": run_micro(path, stacked(feed))["y"][0]}
        assert_all_close([actual], run_each_in_onnx(source, [feed]))


def test_a_loop_runs_until_its_condition_fails(tmp_path):
    source = save_weighted(tmp_path / "m.onnx", HALVING, w=(4, 4))

    path = assert_converts(source, [{"x": normal(1, 4) * size} for size in (1, 100, 0.01)])

    assert read_tflite(path).named("WHILE")


def test_a_scan_of_free_length(tmp_path):
    source = save_weighted(tmp_path / "m.onnx", SCAN, w=(4, 4), start=(4,))

    assert_converts(
        source, [{"x": normal(length, 4)} for length in (3, 1, 9)], "--dim", "length=free"
    )


@pytest.mark.parametrize(("kind", "gates"), [("LSTM", 4), ("GRU", 3)])
def test_a_recurrent_layer_of_free_length(kind, gates, tmp_path):
    text = f"""g (float[2, length, 3] rows, int32[2] lengths) => (float[] y, float[] h) {{
      x = Transpose <perm = [1, 0, 2]> (rows)
      y, h = {kind} <hidden_size = 5, direction = "bidirectional"> (x, w, r, b, lengths)
    }}"""
    weights = {"w": (2, 5 * gates, 3), "r": (2, 5 * gates, 5), "b": (2, 10 * gates)}
    source = save_weighted(tmp_path / "m.onnx", text, **weights)
    feeds = [
        {"rows": normal(2, length, 3), "lengths": np.array([length, length // 2], np.int32)}
        for length in (2, 700, *range(4, 14))
    ]

    assert read_tflite(assert_converts(source, feeds[:3])).named("WHILE")
    assert_quantizes(source, feeds[2:], 25)


def test_steps_quantization_and_errors_reach_into_a_loop(tmp_path):
    source = save_weighted(tmp_path / "m.onnx", HALVING, w=(4, 4))
    np.save(tmp_path / "x.npy", normal(6, 1, 4) * 10)
    options = ["--quantize", "dynamic", "--samples", tmp_path / "x.npy"]

    passes = cli.report("steps", source, *options, "--check")["passes"]
    layers = cli.report("compare", source, *options)["layers"]

    inner = [step for each in passes for step in each["steps"] if step["reason"].startswith("In '")]
    assert {"merge-dense", "lower-product", "quantize-node"} <= {step["rule"] for step in inner}
    assert {step["check"] for step in inner} == {"passed", "lossy"}
    in_body = [layer["local_sqnr_db"] for layer in layers if "/" in layer["name"]]
    assert 30 < min(each for each in in_body if each is not None) < 70
    (_, _, body) = load(export(source, tmp_path / "m.tflite", *options[:2])).subgraphs
    assert schema.TensorType.INT8 in [tensor.type for tensor in body.tensors]


def test_an_edit_reaches_into_a_body(tmp_path):
    source = save_weighted(tmp_path / "m.onnx", HALVING, w=(4, 4))
    changed = save_weighted(
        tmp_path / "changed.onnx", HALVING.replace("Relu", "Identity"), w=(4, 4)
    )
    model = onnx.load(source)
    model.graph.node[1].attribute[0].g.node[1].name = "rectify"
    onnx.save(model, source)
    feeds = [{"x": normal(1, 4) * 10}]

    path = export(
        source, tmp_path / "m.tflite", "--edit", '{"edit": "bypass-node", "node": "rectify"}'
    )

    assert_all_close(run_litert_resized(path, feeds), run_each_in_onnx(changed, feeds))


@pytest.mark.parametrize("overlap", [0.0, 0.4])
def test_suppression_of_several_pictures_and_classes(overlap, tmp_path):
    text = f"""g (float[2, count, 4] boxes, float[2, 3, count] scores) => (int64[] kept)
        <int64[1] most = {{5}}, float[1] overlap = {{{overlap}}}, float[1] lowest = {{0.5}}> {{
      kept = NonMaxSuppression(boxes, scores, most, overlap, lowest)
    }}"""
    feeds = [
        {"boxes": normal(2, count, 4), "scores": RANDOM.random((2, 3, count), np.float32) * best}
        for count, best in ((30, 1), (7, 0.4), (3, 1))
    ]

    assert_converts(save_weighted(tmp_path / "m.onnx", text), feeds, share=0)


def test_an_int64_division_is_exact(tmp_path):
    source = save_weighted(
        tmp_path / "m.onnx", "g (int64[400] a, int64[400] b) => (int64[400] y) { y = Div(a, b) }"
    )
    a, b = (RANDOM.integers(-(2**63) + 1, 2**63, 400) >> RANDOM.integers(0, 63, 400) for _ in "ab")
    a[:2], b[:2] = (2**63 - 1, 2**63 - 2), (1, 2**63 - 1)
    b[b == 0] = 3

    path = export(source, tmp_path / "m.tflite")

    expected = [
        abs(int(x)) // abs(int(y)) * (1 if (x < 0) == (y < 0) else -1)
        for x, y in zip(a, b, strict=True)
    ]
    assert run_litert_default(path, stacked({"a": a, "b": b}))["y"][0].tolist() == expected


def test_blockers_name_only_the_causes(tmp_path):
    text = """g (float[3, 3] x) => (float[] y, float[] p, float[] q) {
      a = com.microsoft.Inverse(x)
      b = Relu(a)
      y = Transpose(b)
      p = Det(x)
      q = Det(x)
    }"""
    source = save_weighted(tmp_path / "m.onnx", text)

    message = cli.refusal("convert", source, "-o", tmp_path / "m.tflite")

    assert "2 blockers" in message
    assert message.count("Inverse to TFLite") == message.count("Det to TFLite") == 1
