"""Operators are ordered for a small arena, and what stands at its peak is named."""

import numpy as np
from tflite_micro import runtime

import cli
from any_size import save_weighted
from closeness import assert_close_to_largest
from exports import export
from runtimes import run_micro, run_onnx_runtime

UNORDERED = ["--edit", '{"edit": "skip-pass", "pass": "schedule"}']
MICRO = ["--target", "micro"]
INPUTS = {"x": np.random.default_rng(0).standard_normal((1, 1, 4), np.float32)}


def save_branches(folder):
    """Three branches each widen to 16 KB, and all do so before any narrows again."""
    text = """g (float[1, 4] x) => (float[] y) {
      a = MatMul(x, w1) b = MatMul(x, w2) c = MatMul(x, w3)
      d = MatMul(a, v) e = MatMul(b, v) f = MatMul(c, v)
      y = Concat <axis = 1> (d, e, f)
    }"""
    wide = dict.fromkeys(["w1", "w2", "w3"], (4, 4096))
    np.save(folder / "x.npy", INPUTS["x"])
    return save_weighted(folder / "m.onnx", text, v=(4096, 4), **wide)


def loads_in(path, arena_bytes: int) -> bool:
    try:
        runtime.Interpreter.from_file(str(path), arena_size=arena_bytes)
    except RuntimeError:
        return False
    return True


def test_branches_run_one_after_the_other(tmp_path):
    source = save_branches(tmp_path)

    ordered = export(source, tmp_path / "ordered.tflite", *MICRO)
    plain = export(source, tmp_path / "plain.tflite", *MICRO, *UNORDERED)

    assert loads_in(ordered, 24 * 1024)
    assert not loads_in(plain, 48 * 1024)
    assert_close_to_largest(run_micro(ordered, INPUTS), run_onnx_runtime(source, INPUTS))
    cli.succeed("steps", source, *MICRO, "--check")


def test_the_peak_is_named_for_each_build(tmp_path):
    options = [*MICRO, *UNORDERED, "--samples", tmp_path / "x.npy"]

    arena = cli.report("compare", save_branches(tmp_path), *options)["arena"]

    for build in (arena, *arena["boards"].values()):
        largest = [(each["name"], each["bytes"]) for each in build["peak_tensors"][:3]]
        assert largest == [("a", 16384), ("b", 16384), ("c", 16384)]
    assert arena["boards"]["reference"]["persistent_bytes"] < arena["persistent_bytes"]
