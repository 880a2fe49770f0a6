"""The cases of ../shared/hard-cases that are about operators, control flow and other files."""

import numpy as np
import pytest
from onnx.reference import ReferenceEvaluator

import cli
from any_size import assert_all_close, run_each_in_onnx, stacked
from closeness import sqnr_db
from exports import export
from hard_cases import HardCase
from runtimes import run_litert_default, run_litert_reference, run_litert_resized, run_micro
from tflite_file import read_tflite

ONNX_CASES = """
    attention-operator attention-rotary cache-write-at-position dft-filter dynamic-quantized-matmul
    fused-runtime-operators gridsample-flow-warp if-run-time-condition int64-divide loop-fixed-count
    layout-patch-tokens lstm-run-time-lengths masked-assignment matmul-4bit-blocks nms-fixed-count
    qdq-runtime-domain random-normal-scaled roialign scatter-elements scatter-run-time-indices
    sequence-split stft-onesided-by-default stft-power
    """.split()  # noqa: SIM905
TFLITE_CASES = [
    "detection-postprocess",
    "free-length",
    "if",
    "state-in-variables",
    "transposed-conv-with-bias",
]
# Without VNNI, ONNX Runtime saturates its sums and is 4.5% off. So is the case's expected.npz.
SATURATES = "dynamic-quantized-matmul"


def by_the_specification(model, feeds: list[dict]) -> list[dict]:
    return [{"y": ReferenceEvaluator(str(model)).run(None, feed)[0]} for feed in feeds]


def each_sample(case: HardCase) -> list[dict]:
    arrays = case.arrays("calibration")
    return [{name: np.asarray(values[i]) for name, values in arrays.items()} for i in range(16)]


@pytest.mark.parametrize("name", ONNX_CASES)
def test_it_meets_its_check(name, tmp_path):
    case = HardCase(name)
    share = case.check.get("relative_tolerance", 1e-3)
    inputs, expected = case.arrays("inputs"), [case.arrays("expected")]
    if name == SATURATES:
        expected = by_the_specification(case.model, [inputs])

    path = case.convert(tmp_path)

    for run in (run_litert_default, run_litert_reference):
        actual = {name: values[0] for name, values in run(path, stacked(inputs)).items()}
        assert_all_close([actual], expected, share)
    assert_all_close([cli.run_model(path, inputs)], expected, share)
    cli.succeed("convert", path, "-o", tmp_path / "raised.onnx")
    assert_all_close(run_each_in_onnx(tmp_path / "raised.onnx", [inputs]), expected, share)
    passes = cli.report("steps", case.model, "--check")["passes"]
    assert not [step for each in passes for step in each["steps"] if step["check"] == "failed"]


@pytest.mark.parametrize("name", ONNX_CASES)
def test_it_works_with_int8_around_it(name, tmp_path):
    case = HardCase(name)
    options = ["--quantize", "int8", "--calibration", case.folder / "calibration.npz"]
    feeds = each_sample(case)

    actual = run_litert_resized(export(case.model, tmp_path / "m.tflite", *options), feeds)

    expected = (by_the_specification if name == SATURATES else run_each_in_onnx)(case.model, feeds)
    for output in expected[0]:
        pairs = [(a[output], e[output]) for a, e in zip(actual, expected, strict=True)]
        # A sample near a threshold may take the other branch, or pick another box.
        with np.errstate(divide="ignore", invalid="ignore"):
            close = [np.array_equal(a, e) or sqnr_db(a, e) > 20 for a, e in pairs]
        assert np.mean(close) >= 0.75, output
    assert cli.report("compare", case.model, *options)["outputs"]


def test_argmax_gives_int32_on_micro(tmp_path):
    case = HardCase("argmax-on-micro")

    actual = run_micro(case.convert(tmp_path), stacked(case.arrays("inputs")))

    for name, expected in case.arrays("expected").items():
        np.testing.assert_allclose(actual[name][0], expected, atol=1e-5)
    assert "int32" in [values.dtype.name for values in actual.values()]


@pytest.mark.parametrize(
    ("name", "element"), [("dynamic-quantized-matmul", "int8"), ("matmul-4bit-blocks", "int4")]
)
def test_packed_weights_stay_packed(name, element, tmp_path):
    file = read_tflite(HardCase(name).convert(tmp_path))

    assert [op.inputs[0].type for op in file.named("DEQUANTIZE")] == [element] * 2


@pytest.mark.parametrize("name", TFLITE_CASES)
def test_another_converters_file_runs_and_converts(name, tmp_path):
    case = HardCase(f"tflite-{name}")
    inputs, expected = case.arrays("inputs"), case.arrays("expected")

    assert_all_close([cli.run_model(case.model, inputs)], [expected], 1e-3)

    cli.succeed("convert", case.model, "-o", tmp_path / "m.onnx")
    if name != "state-in-variables":
        assert_all_close(run_each_in_onnx(tmp_path / "m.onnx", [inputs]), [expected], 1e-3)


@pytest.mark.parametrize("name", TFLITE_CASES[1:])
def test_another_converters_file_is_quantized(name, tmp_path):
    case = HardCase(f"tflite-{name}")
    options = ["--quantize", "int8", "--calibration", case.folder / "calibration.npz"]
    feeds = each_sample(case)

    path = export(case.model, tmp_path / "m.tflite", *options)

    actual, expected = (run_litert_resized(each, feeds) for each in (path, case.model))
    for output in expected[0]:
        pair = [np.stack([each[output] for each in side]) for side in (actual, expected)]
        assert sqnr_db(*pair) > 25
    assert any(
        layer["accumulated_sqnr_db"] < 80
        for layer in cli.report("compare", case.model, *options)["layers"]
    )
