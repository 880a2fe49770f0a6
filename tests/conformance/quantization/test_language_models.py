"""Weights in blocks, tied tables and uint8 ports, judged by LiteRT."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import OpResolverType

import cli
from any_size import run_each_in_onnx, save_samples, save_weighted, worst_db
from closeness import sqnr_db
from exports import export
from handmade_tflite import load
from runtimes import (
    run_litert_default,
    run_litert_reference,
    run_litert_resized,
    run_micro,
    run_onnx_runtime,
)
from tflite_file import read_tflite

FOUR_BITS = ["--quantize", "dynamic", "--weight-bits", "4", "--weight-block", "32"]
RANDOM = np.random.default_rng(0)


@pytest.fixture
def decoder(tmp_path):
    text = """g (int64[1, length] ids, float[1, past, 64] cache)
        => (float[] logits, float[] present) {
      x = Gather(table, ids)
      k = MatMul(x, wk)
      present = Concat <axis = 1> (cache, k)
      keys = Transpose <perm = [0, 2, 1]> (present)
      scores = MatMul(x, keys)
      weights = Softmax(scores)
      mixed = MatMul(weights, present)
      a = MatMul(mixed, wo)
      h = Add(a, x)
      head = Transpose(table)
      logits = MatMul(h, head)
    }"""
    return save_weighted(tmp_path / "m.onnx", text, table=(2000, 64), wk=(64, 64), wo=(64, 64))


def steps(*sizes: tuple[int, int]) -> list[dict]:
    return [
        {
            "ids": RANDOM.integers(0, 2000, (1, length)),
            "cache": RANDOM.standard_normal((1, past, 64), np.float32),
        }
        for length, past in sizes
    ]


@pytest.mark.parametrize(("options", "min_db"), [(FOUR_BITS[:2], 35), (FOUR_BITS, 17)])
def test_one_file_takes_the_prompt_and_the_next_token(decoder, options, min_db, tmp_path):
    feeds = steps((7, 0), (1, 7), (1, 8))

    path = export(decoder, tmp_path / "m.tflite", *options)

    actual = run_litert_resized(path, feeds)
    assert worst_db(actual, run_each_in_onnx(decoder, feeds)) > min_db
    assert worst_db([cli.run_model(path, feeds[1])], actual[1:2]) > 35
    assert path.stat().st_size < 1.5 * 2000 * 64  # The table and the head are stored once.


def test_fitting_keeps_a_tied_table_stored_once(decoder, tmp_path):
    samples = save_samples(tmp_path / "samples", steps(*[(40, 1)] * 8))
    fitted = ["--calibration", samples, "--fix", '{"fix": "round-weights"}']

    path = export(decoder, tmp_path / "m.tflite", *FOUR_BITS, *fitted)

    assert path.stat().st_size < 1.5 * 2000 * 64


def test_blocks_are_litert_s_own(decoder, tmp_path):
    path = export(decoder, tmp_path / "m.tflite", *FOUR_BITS)

    (graph,) = load(path).subgraphs
    packed = [each for each in graph.tensors if each.type == schema.TensorType.INT4]
    assert [each.quantization.details.blockSize for each in packed] == [32, 32]
    feeds = steps((3, 2))
    plain = run_litert_resized(path, feeds, OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES)
    assert worst_db(plain, run_litert_resized(path, feeds)) > 35


def test_fitted_rounding_wins_on_other_samples(tmp_path):
    text = "g (float[1, length, 64] x) => (float[] y) { y = MatMul(x, w) }"
    source = save_weighted(tmp_path / "m.onnx", text, w=(64, 48))
    mixing = RANDOM.standard_normal((12, 64), np.float32)
    feeds = [{"x": RANDOM.standard_normal((1, 20 + i, 12), np.float32) @ mixing} for i in range(24)]
    samples = save_samples(tmp_path / "samples", feeds[:20])

    plain = export(source, tmp_path / "plain.tflite", *FOUR_BITS)
    fitted = export(source, tmp_path / "fitted.tflite", *FOUR_BITS, "--calibration", samples)

    expected = run_each_in_onnx(source, feeds[20:])
    before, after = (
        worst_db(run_litert_resized(each, feeds[20:]), expected) for each in (plain, fitted)
    )
    assert after > before + 3


@pytest.mark.parametrize(
    ("target", "run"),
    [("litert", run_litert_default), ("litert", run_litert_reference), ("micro", run_micro)],
)
def test_inputs_and_outputs_can_be_uint8(target, run, tmp_path):
    source = save_weighted(
        tmp_path / "m.onnx", "g (float[1, 8] x) => (float[1, 4] y) { y = MatMul(x, w) }", w=(8, 4)
    )
    x = RANDOM.random((32, 1, 8), np.float32)
    np.save(tmp_path / "x.npy", x)
    options = [
        "--quantize",
        "int8",
        "--calibration",
        tmp_path / "x.npy",
        "--io-type",
        "uint8",
        "--target",
        target,
    ]

    path = export(source, tmp_path / "m.tflite", *options)

    (given,), (taken,) = read_tflite(path).inputs, read_tflite(path).outputs
    assert (given.type, taken.type) == ("uint8", "uint8")
    actual = taken.to_real(run(path, {"x": given.from_real(x)})["y"])
    assert sqnr_db(actual, run_onnx_runtime(source, {"x": x})["y"]) > 35
    assert cli.report("compare", source, *options)["outputs"][0]["sqnr_db"] > 35
