"""What Lowerdeck says an accelerator takes is what XNNPACK and Arm's compiler take."""

import csv

import numpy as np
import pytest

import cli
import random_operators as operators
from accelerators import VELA, split_by_vela, split_by_xnnpack
from any_size import save_weighted
from closeness import sqnr_db
from exports import export
from locations import CORPUS, require
from runtimes import run_litert_default, run_litert_reference, run_onnx_runtime
from test_corpus import ALL, QUANTIZED
from test_kernel_properties import DYNAMIC, INT4, INT8, Case, cases, write_file
from tflite_file import read_tflite

WITHOUT = ["--edit", '{"edit": "skip-pass", "pass": "accelerate"}']
RANDOM = np.random.default_rng(0)

# The most pieces in float and in int8. One is the rule, and an int8 SOFTMAX makes a second.
PIECES = {"gtcrn": (7, 8), "lisennet": (7, 14), "vittrack": (1, 5)}
PARTLY_ON_NPU = {"silero_vad"}  # It needs a square root.
FOR_BOARDS = [subject for subject in ALL if subject.name not in ("gtcrn", "lisennet")]


def assert_predicted(path, target: str, split) -> None:
    placement = cli.report("inspect", path, "--target", target)["placement"]
    listed = read_tflite(path).operators
    assert {each["outputs"][0] for each in placement["fallbacks"]} == {
        listed[at].outputs[0].name for at in split.left
    }
    assert placement["pieces"] == split.pieces


def plain_int8(subject, folder) -> list:
    inputs = {name: array.astype(np.float32) for name, array in subject.inputs().items()}
    np.savez(sample := folder / "sample.npz", **inputs)
    return ["--quantize", "int8", "--calibration", sample, "--repair", "none", "--min-sqnr=-999"]


@pytest.mark.parametrize("subject", ALL, ids=str)
def test_xnnpack_takes_our_files_as_predicted(subject, tmp_path):
    schemes = [[], plain_int8(subject, tmp_path)]
    limits = PIECES.get(subject.name, (2 if subject in QUANTIZED else 1, 2))
    for options, most in zip(schemes, limits, strict=True):
        path = export(subject.path, tmp_path / "m.tflite", *subject.options(), *options)

        split = split_by_xnnpack(path)

        assert_predicted(path, "litert", split)
        assert split.pieces <= most


# LiteRT does not load person_detect, nor most of the single operators.
@pytest.mark.parametrize(
    "name",
    """blazeface_fp16 deeplabv3_mnv2_uint8 dtln_dynamic_range kws_dscnn_int8 micro_speech_int8
    mnist_lstm_int8 mobilenetv1_025_uint8 resnet8_cifar10_float resnet8_cifar10_int8
    vww_mobilenetv1_float vww_mobilenetv1_int16x8""".split(),  # noqa: SIM905
)
def test_xnnpack_takes_other_converters_files_as_predicted(name):
    path = require(CORPUS / "tflite" / name / "model.tflite")
    assert_predicted(path, "litert", split_by_xnnpack(path))


@pytest.mark.parametrize(
    "case",
    [
        *cases(operators.conv, "CONV_2D", INT8, INT4, DYNAMIC),
        *cases(operators.depthwise, "DEPTHWISE_CONV_2D", INT8, DYNAMIC),
        *cases(operators.dense, "FULLY_CONNECTED", INT8, INT4, DYNAMIC),
        Case("TRANSPOSE_CONV", operators.transposed, INT8),
        *cases(operators.pool, "MAX_POOL_2D AVERAGE_POOL_2D", INT8),
        *cases(operators.binary, "ADD MUL MAXIMUM", INT8),
        *cases(operators.unary, "RELU LEAKY_RELU", INT8),
    ],
    ids=str,
)
def test_xnnpack_takes_random_operators_as_predicted(case, tmp_path):
    path = write_file(case, 7, False, tmp_path / "m.tflite")
    placement = cli.report("inspect", path)["placement"]
    assert len(placement["fallbacks"]) == len(split_by_xnnpack(path).left)


@pytest.mark.parametrize("subject", FOR_BOARDS, ids=str)
def test_vela_takes_our_files_as_predicted(subject, tmp_path):
    options = [*subject.options(), *plain_int8(subject, tmp_path), "--target", "ethos-u55"]
    if subject.name in PARTLY_ON_NPU:
        refusal = cli.refusal("convert", subject.path, *options, "-o", tmp_path / "m.tflite")
        assert "Ethos-U55 forbids a float SQRT" in refusal
        options.append("--no-integer-only")
    path = export(subject.path, tmp_path / "m.tflite", *options, "--io-layout", "nhwc")

    for target in ("ethos-u55", "ethos-u85"):
        split = split_by_vela(path, target, tmp_path / target)

        assert_predicted(path, target, split)
        assert bool(split.left) == (subject.name in PARTLY_ON_NPU)


@pytest.mark.parametrize(
    "tail",
    [
        "y = Exp(h)",
        "s = Sigmoid(h) y = Log(s)",
        "y = LayerNormalization(h, gain)",
    ],
)
def test_curves_and_normalizations_run_on_an_npu(tail, tmp_path):
    text = f"g (float[1, 16, 8] x) => (float[] y) {{ h = MatMul(x, w) {tail} }}"
    source = save_weighted(tmp_path / "m.onnx", text, w=(8, 32), gain=(32,))
    samples = RANDOM.uniform(-1, 1, (40, 1, 16, 8)).astype(np.float32)
    np.save(tmp_path / "x.npy", samples[:32])
    options = ["--quantize", "int8", "--calibration", tmp_path / "x.npy", "--target", "ethos-u55"]

    path = export(source, tmp_path / "m.tflite", *options)

    assert split_by_vela(path, "ethos-u55", tmp_path / "out").left == []
    file = read_tflite(path)
    codes = run_litert_reference(path, {"x": file.inputs[0].from_real(samples[32:])})["y"]
    expected = run_onnx_runtime(source, {"x": samples[32:]})["y"]
    assert sqnr_db(file.outputs[0].to_real(codes), expected) > 25


def test_repairs_keep_attention_on_an_ethos_u55(tmp_path):
    subject = next(each for each in ALL if each.name == "vittrack")
    np.savez(tmp_path / "x.npz", **{k: v.astype(np.float32) for k, v in subject.inputs().items()})
    options = ["--quantize", "int8", "--calibration", tmp_path / "x.npz", "--target", "ethos-u55"]

    cli.succeed("convert", subject.path, *options, "-o", tmp_path / "m.tflite")

    assert split_by_vela(tmp_path / "m.tflite", "ethos-u55", tmp_path / "out").left == []


def test_compare_gives_velas_figures_if_it_is_on_the_path(tmp_path, monkeypatch):
    source = save_left_out("relu", tmp_path)
    options = ["--quantize", "int8", "--calibration", tmp_path / "x.npy", "--target", "ethos-u55"]
    cli.succeed("convert", source, *options, "-o", tmp_path / "m.tflite")
    split_by_vela(tmp_path / "m.tflite", "ethos-u55", tmp_path / "out")
    (row,) = csv.DictReader(next((tmp_path / "out").glob("*.csv")).read_text().splitlines())

    monkeypatch.setenv("PATH", str(tmp_path))
    assert cli.report("compare", source, *options)["vela"] is None
    monkeypatch.setenv("PATH", str(VELA.parent))
    figures = cli.report("compare", source, *options)["vela"]

    assert figures["sram_bytes"] == 1024 * float(row["sram_memory_used"]) > 0
    assert figures["cycles"] == float(row["cycles_total"]) > 0


def test_a_bundle_is_refused_for_an_npu(tmp_path):
    options = ["--quantize", "int8", "--calibration", tmp_path / "x.npy", "--target", "ethos-u55"]
    source = save_left_out("relu", tmp_path)
    assert "with Vela" in cli.refusal("convert", source, *options, "--bundle", tmp_path / "c")


def test_int4_is_refused_for_an_npu(tmp_path):
    source = save_weighted(
        tmp_path / "m.onnx", "g (float[1, 8] x) => (float[] y) { y = MatMul(x, w) }", w=(8, 4)
    )
    np.save(tmp_path / "x.npy", RANDOM.standard_normal((4, 1, 8), np.float32))
    options = ["--quantize", "int4", "--calibration", tmp_path / "x.npy", "--target", "ethos-u65"]

    call = cli.call("convert", source, *options, "-o", tmp_path / "m.tflite")

    assert call.returncode == 1
    assert "no int4 weights" in call.stderr


LEFT_OUT = {
    "hard-swish": "y = HardSwish(c)",
    "relu": "a = Relu(c) y = Add(a, c)",
    "pool": "y = AveragePool <kernel_shape = [2, 3], strides = [2, 3]> (c)",
    "nearest": """y = Resize <coordinate_transformation_mode = "asymmetric",
        nearest_mode = "floor"> (c, , up)""",
    "steps": "y = Slice(c, starts, ends, axes, steps)",
    "backwards": "y = Slice(c, ends, starts, axes, back)",
    "mirror": 'y = Pad <mode = "reflect"> (c, pads)',
    "gather": "y = Gather <axis = 1> (c, at)",
    "join": "y = Concat <axis = 1> (c, c, c, c, c, c, c)",
    "product": """a, b = Split <axis = 1, num_outputs = 2> (c)
        t = Transpose <perm = [0, 1, 3, 2]> (b) y = MatMul(a, t)""",
}


def save_left_out(kind: str, folder):
    text = f"""g (float[1, 3, 8, 9] x) => (float[] y) <float[4] up = {{1, 1, 3, 8}},
        int64[2] starts = {{1, 2}}, int64[2] ends = {{8, 9}}, int64[2] axes = {{2, 3}},
        int64[2] steps = {{2, 3}}, int64[2] back = {{-1, -2}}, int64[4] at = {{3, 0, 1, 1}},
        int64[8] pads = {{0, 0, 2, 1, 0, 0, 3, 0}}> {{
      c = Conv(x, w)
      {LEFT_OUT[kind]}
    }}"""
    np.save(folder / "x.npy", 6 * RANDOM.standard_normal((20, 1, 3, 8, 9), np.float32))
    return save_weighted(folder / "m.onnx", text, w=(4, 3, 1, 1))


@pytest.mark.parametrize("kind", LEFT_OUT)
def test_a_rewritten_operator_is_taken_and_as_accurate(kind, tmp_path):
    source = save_left_out(kind, tmp_path)
    int8 = ["--quantize", "int8", "--calibration", tmp_path / "x.npy", "--repair", "none"]
    inputs = {"x": 6 * RANDOM.standard_normal((20, 1, 3, 8, 9), np.float32)}
    expected = run_onnx_runtime(source, inputs)["y"]

    floats = export(source, tmp_path / "float.tflite")
    plain = export(source, tmp_path / "plain.tflite", *int8, *WITHOUT)
    fitted = export(source, tmp_path / "fitted.tflite", *int8)

    assert split_by_xnnpack(floats).left == split_by_xnnpack(fitted).left == []
    assert bool(split_by_xnnpack(plain).left) == (kind != "product")  # That is a choice of scales.
    exact, before, after = (
        sqnr_db(run_litert_default(path, inputs)["y"], expected) for path in (floats, plain, fitted)
    )
    assert exact > 100
    assert after > max(before - 1, 20)
    cli.succeed("steps", source, *int8, "--check")


def test_a_hard_swish_that_is_spelled_out_keeps_its_row(tmp_path):
    options = ["--quantize", "int8", "--calibration", tmp_path / "x.npy", "--repair", "none"]
    source = save_left_out("hard-swish", tmp_path)

    before, after = (
        cli.report("compare", source, *options, *edit)["layers"] for edit in (WITHOUT, [])
    )

    assert [layer["name"] for layer in after] == [layer["name"] for layer in before]
    assert after[-1]["local_sqnr_db"] == pytest.approx(before[-1]["local_sqnr_db"], abs=1)


@pytest.mark.parametrize(("hidden", "is_kept"), [(-1e9, False), (-np.inf, True)])
def test_a_nan_guard_goes_only_where_it_cannot_fire(hidden, is_kept, tmp_path):
    text = f"""g (float[2, 2] x) => (float[] y) <float zero = {{0}},
        float[2, 1] mask = {{0, {hidden}}}> {{
      scores = MatMul(x, x)
      masked = Add(scores, mask)
      weights = Softmax(masked)
      lost = IsNaN(weights)
      y = Where(lost, zero, weights)
    }}"""

    path = export(save_weighted(tmp_path / "m.onnx", text), tmp_path / "m.tflite")

    assert bool(read_tflite(path).named("SELECT_V2", "SELECT")) == is_kept
