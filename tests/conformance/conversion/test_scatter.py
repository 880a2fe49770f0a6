"""ScatterND with indices that are only known at run time, judged by ONNX Runtime and LiteRT."""

import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator

import cli
from any_size import stacked
from closeness import assert_float_close
from exports import export, results_of_exports
from runtimes import run_litert_default, run_litert_reference, run_onnx_runtime
from tflite_builder import TfliteBuilder


def declared(values: np.ndarray) -> str:
    element = onnx.helper.np_dtype_to_tensor_dtype(values.dtype)
    sizes = str(list(values.shape)) if values.ndim else ""
    return onnx.TensorProto.DataType.Name(element).lower() + sizes


def scatter_text(data: np.ndarray, at: np.ndarray, new: np.ndarray, reduction: str) -> str:
    return f"""<ir_version: 8, opset_import: ["" : 18]>
        g ({declared(data)} data, {declared(at)} at, {declared(new)} new) => ({declared(data)} y) {{
          y = ScatterND <reduction = "{reduction}"> (data, at, new)
        }}"""


@pytest.fixture
def assert_same_as_source(write_onnx, tmp_path):
    def check(data: np.ndarray, indices: list, reduction: str) -> None:
        at = np.array(indices, np.int64)
        shape = at.shape[:-1] + data.shape[at.shape[-1] :]
        new = np.arange(np.prod(shape)).reshape(shape).astype(data.dtype)  # One of them is 0.
        source = write_onnx(scatter_text(data, at, new, reduction))
        inputs = stacked({"data": data, "at": at, "new": new})

        expected = run_onnx_runtime(source, inputs)["y"]
        for actual in results_of_exports(source, tmp_path, inputs):
            np.testing.assert_array_equal(actual["y"], expected, strict=True)

    return check


@pytest.mark.parametrize("reduction", ["none", "add", "mul", "max", "min"])
@pytest.mark.parametrize(
    ("shape", "indices"),
    [
        ((6,), [[4], [-6], [-1]]),
        ((4, 3), [-1, 1]),
        ((4, 3, 2), [[[0, -1], [-1, 0]], [[2, 2], [-3, -2]]]),
        ((2, 3, 2, 2, 3, 2), [[1, -1, 0], [-2, 0, 1]]),
        ((2, 3, 2, 2, 3, 2), [[1, -1, 0, 1, -2, 0]]),
    ],
)
def test_any_rank_and_negative_indices(shape, indices, reduction, assert_same_as_source):
    data = np.random.default_rng(0).standard_normal(shape, np.float32)
    assert_same_as_source(data, indices, reduction)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int32, np.int64, np.bool_])
def test_other_types(dtype, assert_same_as_source):
    assert_same_as_source(np.array([1, 0, 3, 4], dtype), [[2], [-3]], "none")


@pytest.mark.parametrize("reduction", ["none", "add"])
def test_other_elements_are_kept_exactly(reduction, assert_same_as_source):
    data = np.array([np.inf, -np.inf, np.nan, 1, 2], np.float32)
    assert_same_as_source(data, [[3], [-1]], reduction)


def test_an_infinity_can_be_overwritten(assert_same_as_source):
    assert_same_as_source(np.full(4, -np.inf, np.float32), [[0], [2]], "none")


@pytest.mark.parametrize("count", [0, 2, 16, 17, 300])
def test_the_last_of_repeated_indices_counts(count, write_onnx, tmp_path):
    random = np.random.default_rng(count)
    data, new = (random.standard_normal((rows, 2), np.float32) for rows in (9, count))
    at = random.integers(-9, 9, (count, 1))
    at[-1:] = at[:1]
    source = write_onnx(scatter_text(data, at, new, "none"))
    inputs = stacked({"data": data, "at": at, "new": new})

    (expected,) = ReferenceEvaluator(str(source)).run(None, {"data": data, "at": at, "new": new})
    actual = run_litert_default(export(source, tmp_path / "m.tflite"), inputs)
    np.testing.assert_array_equal(actual["y"][0], expected)


def test_a_quantized_scatter_of_a_tflite_is_copied(tmp_path):
    file = TfliteBuilder()
    at, shape = file.constant("int32", [[2], [0]]), file.constant("int32", [4])
    new = file.input("int8", [2], 0.5, 3)
    file.add("SCATTER_ND", [at, new, shape], [file.tensor("int8", [4], 0.5, 3)])
    source = file.save(tmp_path / "source.tflite")
    cli.succeed("convert", source, "-o", tmp_path / "m.tflite")

    inputs = {f"t{new}": np.array([[7, -9]], np.int8)}
    np.testing.assert_equal(
        run_litert_reference(tmp_path / "m.tflite", inputs), run_litert_reference(source, inputs)
    )


def test_a_source_may_have_scales(write_onnx, tmp_path):
    source = write_onnx("""<ir_version: 8, opset_import: ["" : 18]>
        g (float[4] data, int64[2,1] at, float[2] new) => (float[4] y)
          <float s = {0.5}, int8 z = {3}> {
          a = QuantizeLinear(data, s, z)
          b = DequantizeLinear(a, s, z)
          c = QuantizeLinear(new, s, z)
          d = DequantizeLinear(c, s, z)
          e = ScatterND(b, at, d)
          f = QuantizeLinear(e, s, z)
          y = DequantizeLinear(f, s, z)
        }""")
    data, new = np.array([1, 2, 3, 4], np.float32), np.array([-5, 6], np.float32)
    inputs = stacked({"data": data, "at": np.array([[-1], [1]]), "new": new})

    for actual in results_of_exports(source, tmp_path, inputs):
        assert_float_close(actual, run_onnx_runtime(source, inputs))


def test_repeated_indices_add_up(assert_same_as_source):
    assert_same_as_source(np.ones((3, 2), np.float32), [[2], [0], [-1], [2]], "add")


def test_micro_refuses_run_time_indices(write_onnx, tmp_path):
    data = np.zeros(2, np.float32)
    source = write_onnx(scatter_text(data, np.zeros((2, 1), np.int64), data, "none"))

    message = cli.refusal("convert", source, "--target", "micro", "-o", tmp_path / "m.tflite")

    assert "Its indices are only known at run time" in message
