"""Judges conversions on single samples, whose sizes may differ."""

from pathlib import Path

import numpy as np
import onnx
from ai_edge_litert.interpreter import OpResolverType

import cli
from closeness import assert_close_to_largest, sqnr_db
from exports import export
from runtimes import Named, run_litert_resized, run_onnx_runtime


def stacked(arrays: Named) -> Named:
    return {name: np.asarray(values)[None] for name, values in arrays.items()}


def run_each_in_onnx(model: Path, feeds: list[Named]) -> list[Named]:
    results = [run_onnx_runtime(model, stacked(feed)) for feed in feeds]
    return [{name: values[0] for name, values in each.items()} for each in results]


def assert_all_close(actual: list[Named], expected: list[Named], share: float = 1e-4) -> None:
    for given, wanted in zip(actual, expected, strict=True):
        assert {k: v.shape for k, v in given.items()} == {k: v.shape for k, v in wanted.items()}
        names = [name for name, values in wanted.items() if values.size]
        assert_close_to_largest({k: given[k] for k in names}, {k: wanted[k] for k in names}, share)


def worst_db(actual: list[Named], expected: list[Named]) -> float:
    def joined(results: list[Named], name: str) -> np.ndarray:
        return np.concatenate([each[name].ravel() for each in results])

    return min(sqnr_db(joined(actual, name), joined(expected, name)) for name in expected[0])


def save_weighted(path: Path, text: str, **weights) -> Path:
    """A weight is an array, or the shape of a seeded one."""
    header = '<ir_version: 10, opset_import: ["" : 20, "com.microsoft" : 1]>'
    model = onnx.parser.parse_model(header + text)
    random = np.random.default_rng(0)
    for name, given in weights.items():
        is_shape = isinstance(given, tuple)
        values = random.uniform(-0.5, 0.5, given).astype(np.float32) if is_shape else given
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(values), name))
    onnx.save(model, path)
    return path


def save_samples(folder: Path, feeds: list[Named]) -> Path:
    folder.mkdir()
    for index, feed in enumerate(feeds):
        np.savez(folder / f"{index:02}.npz", **feed)
    return folder


def assert_converts(source: Path, feeds: list[Named], *options, share: float = 1e-4) -> Path:
    """The .tflite is right in LiteRT and in our engine, and so is the .onnx made from it."""
    expected = run_each_in_onnx(source, feeds)
    path = export(source, source.with_suffix(".tflite"), *options)
    for kernels in (OpResolverType.AUTO, OpResolverType.BUILTIN_REF):
        assert_all_close(run_litert_resized(path, feeds, kernels), expected, share)
    free = [word for word in options if str(word).endswith("=free")]
    if not free:
        assert_all_close([cli.run_model(path, feeds[-1])], expected[-1:], share)
        cli.succeed("convert", path, "-o", path.with_name("raised.onnx"))
        assert_all_close(run_each_in_onnx(path.with_name("raised.onnx"), feeds), expected, share)
    passes = cli.report("steps", source, "--check", *options)["passes"]
    assert not [step for each in passes for step in each["steps"] if step["check"] == "failed"]
    return path


def assert_quantizes(source: Path, feeds: list[Named], min_db: float, *options) -> Path:
    """It is calibrated on all samples but the last two, and judged on those."""
    folder = save_samples(source.with_name("samples"), feeds[:-2])
    options = ("--quantize", "int8", "--calibration", folder, *options)
    path = export(source, source.with_name("int8.tflite"), *options)
    expected = run_each_in_onnx(source, feeds[-2:])
    assert worst_db(run_litert_resized(path, feeds[-2:]), expected) > min_db
    reference = run_litert_resized(path, feeds[-1:], OpResolverType.BUILTIN_REF)
    assert_all_close([cli.run_model(path, feeds[-1])], reference, 0.02)
    assert cli.report("compare", source, *options)["layers"]
    return path
