"""Every scheme runs in the runtimes of the targets that accept it, and follows float."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import pytest

import cli
from closeness import sqnr_db
from exports import export
from micro_corpus import CNNS, sqnr_in_micro
from runtimes import run_litert_default, run_litert_reference, run_micro, run_onnx_runtime
from test_cases import CASES, QDQ, arrays_of, model_of
from test_kernels import CASES as OPERATORS
from test_kernels import Case, write_model
from tflite_file import read_tflite

RUNTIMES = {
    "litert": [run_litert_reference, run_litert_default, cli.run_model],
    "micro": [run_micro, cli.run_model],
    "neuropilot": [cli.run_model],
}

# Every kind of layer.
NETWORK = Case(
    "CONV_2D",
    """[first] a = Conv<pads=[1,1,1,1], strides=[2,2]>(x, w<6,5,3,3>, w<6>)
    [swish] b = HardSwish(a)
    [depthwise] c = Conv<group=6, pads=[1,1,1,1]>(b, w<6,1,3,3>, w<6>)
    [point] d = Conv(c, w<7,6,1,1>, w<7>)
    [relu] e = Relu(d)
    [up] f = ConvTranspose<strides=[2,2]>(e, w<7,3,2,2>, w<3>)
    [flat] h = Flatten(f)
    [y] y = Gemm<transB=1>(h, w<9,240>, w<9>)""",
    spread=1,
)


@dataclass(frozen=True)
class Source:
    path: Path
    samples: Path

    @classmethod
    def of(cls, case: Case, seed: int, folder: Path) -> "Source":
        source, random = cls(folder / "source.onnx", folder / "x.npy"), np.random.default_rng(seed)
        write_model(case, random, source.path)
        shape = (8, *map(int, case.shape.split(",")))
        np.save(source.samples, (case.spread * random.normal(0.3, 1, shape)).astype(np.float32))
        return source

    def export(self, name: str, options: str) -> Path:
        samples = (
            [] if {"fp16", "dynamic"} & {*options.split()} else ["--calibration", self.samples]
        )
        return export(self.path, self.path.with_name(name), *samples, *options.split())

    def sqnr(self, path: Path, run) -> float:
        inputs = {"x": np.load(self.samples)}
        return sqnr_db(run_real(path, inputs, run), run_onnx_runtime(self.path, inputs)["y"])


def run_real(path: Path, inputs: dict, run) -> np.ndarray:
    """The only output, with real numbers going in and coming out."""
    if path.suffix == ".onnx":
        return run(path, inputs).popitem()[1]
    file = read_tflite(path)
    (output,) = file.outputs
    stored = {tensor.name: tensor.from_real(inputs[tensor.name]) for tensor in file.inputs}
    return output.to_real(run(path, stored)[output.name])


def layer_types(path: Path) -> list[str]:
    """'weights activations' for each layer."""
    names = ("CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV", "FULLY_CONNECTED", "CUSTOM")
    return [f"{op.inputs[1].type} {op.outputs[0].type}" for op in read_tflite(path).named(*names)]


def int4_codes(tensor) -> np.ndarray:
    packed = np.frombuffer(tensor.data, np.int8)
    codes = np.stack([packed << 4 >> 4, packed >> 4], axis=1).ravel()
    return codes[: np.prod(tensor.shape)].reshape(tensor.shape)


@pytest.fixture
def network(tmp_path) -> Source:
    return Source.of(NETWORK, 1, tmp_path)


MIXED = """--quantize int8 --layer-activations swish=int16 --layer-activations depthwise=int16
    --layer-weights relu=int4 --layer-weights y=float"""
INT4 = ["int4 int8"] * 3 + ["int8 int8", "int4 int8"]

# One rounding of normal values leaves about 40 dB at 8 bits, 18 dB at 4 and 73 dB in float16. Five
# small layers take 7 to 12 dB off that, and a wrong scale leaves nothing. The sharper check is
# against ONNX Runtime, which runs the .onnx export with the same codes.
SCHEMES = {
    "int8": ("--quantize int8", ["int8 int8"] * 5, 25),
    "per-tensor": ("--quantize int8 --weight-scales per-tensor", ["int8 int8"] * 5, 25),
    "percentile": ("--quantize int8 --ranges percentile", ["int8 int8"] * 5, 25),
    "int16": ("--quantize int16", ["int8 int16"] * 5, 33),
    "int16-per-tensor": ("--quantize int16 --weight-scales per-tensor", ["int8 int16"] * 5, 30),
    "int4": ("--quantize int4", INT4, 8),
    "int4-per-tensor": ("--quantize int4 --weight-scales per-tensor", INT4, 5),
    "mixed": (MIXED, ["int8 int8", "int8 int16", "int4 int8", "int8 int8", "float32 float32"], 15),
}
DYNAMIC = ["int8 float32"] * 3 + ["float32 float32", "int8 float32"]
LITERT_ONLY = {
    "dynamic": ("--quantize dynamic", DYNAMIC, 28),
    "dynamic-per-tensor": ("--quantize dynamic --weight-scales per-tensor", DYNAMIC, 25),
    "fp16": ("--quantize fp16", ["float32 float32"] * 5, 60),
}


@pytest.mark.parametrize(
    ("name", "target"),
    [(name, target) for name in SCHEMES for target in RUNTIMES]
    + [(name, "litert") for name in LITERT_ONLY],
)
def test_scheme_runs_and_follows_float(network, name, target):
    options, types, least_db = (SCHEMES | LITERT_ONLY)[name]

    path = network.export("m.tflite", f"{options} --target {target}")

    if target == "micro" and types == INT4:  # CMSIS-NN's int4 depthwise kernel is wrong.
        types = [INT4[0], "int8 int8", *INT4[2:]]
    if "dynamic" in name:  # XNNPACK takes depthwise weights only once they are unpacked.
        types = [DYNAMIC[0], "float32 float32", *DYNAMIC[2:]]
        assert [op.inputs[0].type for op in read_tflite(path).named("DEQUANTIZE")] == ["int8"]
    assert layer_types(path) == types
    qdq = network.export("m.onnx", f"{options} --target {target} --io-type float")
    in_onnx = network.sqnr(qdq, run_onnx_runtime)
    assert least_db < in_onnx < 90
    for run in RUNTIMES[target]:
        found = network.sqnr(path, run)
        assert found > least_db, run.__name__
        if "dynamic" not in name:  # Whose .onnx does not round the activations.
            assert found == pytest.approx(in_onnx, abs=1.5), run.__name__


@pytest.mark.parametrize(
    "options", [MIXED, "--quantize fp16", "--quantize int4 --target neuropilot"]
)
def test_no_step_fails_its_check(network, options):
    arguments = [network.path, "--calibration", network.samples, *options.split()]

    passes = cli.report("steps", *arguments, "--check")["passes"]

    assert {step["check"] for step in passes[-1]["steps"]} <= {"passed", "lossy"}


@pytest.mark.parametrize("target", ["litert", "micro"])
@pytest.mark.parametrize("name", {case.operator: name for name, case in OPERATORS.items()}.values())
def test_int16_operator_runs_on_its_target(name, target, tmp_path):
    source = Source.of(OPERATORS[name], zlib.crc32(name.encode()), tmp_path)

    path = source.export("m.tflite", f"--quantize int16 --target {target}")

    with np.errstate(divide="ignore"):  # What stays float may have no error at all.
        assert source.sqnr(path, RUNTIMES[target][0]) > 30


def test_fp16_halves_every_layers_weights(network):
    file = read_tflite(network.export("m.tflite", "--quantize fp16"))

    weights = [operator.inputs[0] for operator in file.named("DEQUANTIZE")]
    layers = ("first", "depthwise", "point", "up", "y")
    assert [(t.name, t.type) for t in weights] == [(f"{n}.weight", "float16") for n in layers]


@pytest.mark.parametrize(
    ("options", "reason", "count"),
    [
        ("--quantize fp16 --target micro", "does not run float16 weights", 5),
        ("--quantize dynamic --target micro", "only LiteRT does", 4),
        ("--quantize int8 --weight-symmetry asymmetric", "does not run asymmetric weights", 5),
        ("--quantize int4 --weight-symmetry asymmetric --target micro", "asymmetric weights", 5),
    ],
)
def test_a_target_lists_what_it_refuses(network, options, reason, count):
    path = network.path.with_name("m.tflite")

    result = cli.call(
        "convert", network.path, "--calibration", network.samples, *options.split(), "-o", path
    )

    assert result.returncode != 0
    assert result.stderr.count(reason) == 1
    assert f"and {count - 3} more" in result.stderr
    assert not path.exists()


def test_an_onnx_holds_asymmetric_weights(network):
    path = network.export("m.onnx", "--quantize int8 --weight-symmetry asymmetric")

    arrays = [onnx.numpy_helper.to_array(each) for each in onnx.load(path).graph.initializer]
    assert sum(a.dtype == np.uint8 and a.ndim == 1 and (a != 128).any() for a in arrays) == 5
    assert network.sqnr(path, run_onnx_runtime) > 25


def test_fallbacks_and_unused_settings_are_reported(network):
    options = ["--quantize", "int4", "--target", "micro", "--layer-ranges", "nowhere=kl"]
    options.append("--skip-unmatched")
    path = network.path.with_name("m.tflite")

    result = cli.call(
        "convert", network.path, "--calibration", network.samples, *options, "-o", path
    )

    said = result.stdout + result.stderr
    assert "'up': TFLite Micro has no int4 TRANSPOSE_CONV" in said
    assert "'y': TFLite Micro's int4 FULLY_CONNECTED takes only one scale" in said
    assert "layer 'nowhere' is unused" in said


def test_limits_become_the_outputs_scale(network):
    path = network.export("m.tflite", "--quantize int8 --layer-limits first=-3,22.5")

    output = read_tflite(path).named("CONV_2D")[0].outputs[0]
    assert (output.scales, output.zero_points) == (np.float32(0.1), 30 - 128)


def test_neuropilot_spreads_each_channel_over_all_int4_codes(network):
    file = read_tflite(
        network.export("m.tflite", "--quantize int4 --target neuropilot --repair none")
    )

    weights = file.named("CONV_2D")[0].inputs[1]
    floats = onnx.numpy_helper.to_array(onnx.load(network.path).graph.initializer[0])
    low, high = floats.min((1, 2, 3)), floats.max((1, 2, 3))
    np.testing.assert_allclose(weights.scales, (high - low) / 15, rtol=1e-6)
    np.testing.assert_array_equal(weights.zero_points, np.round(-8 - low / weights.scales))
    assert set(int4_codes(weights).min((1, 2, 3))) == {-8}
    assert set(int4_codes(weights).max((1, 2, 3))) == {7}
    names = [operator.name for operator in file.operators]
    assert names[names.index("CUSTOM") - 1 :][:3] == ["RESHAPE", "CUSTOM", "RESHAPE"]


def case_results(name: str, scheme: str, target: str, folder: Path):
    """A case's file, its output in each of the target's runtimes, and the right output."""
    options = ["--quantize", scheme, "--calibration", CASES / name / "calibration.npz"]
    path = export(model_of(name), folder / "m.tflite", *options, "--target", target)
    actual = [run_real(path, arrays_of(name, "inputs"), run)[0] for run in RUNTIMES[target]]
    (expected,) = arrays_of(name, "expected").values()
    return read_tflite(path), np.stack(actual), np.stack([expected[0]] * len(actual))


@pytest.mark.parametrize("target", RUNTIMES)
@pytest.mark.parametrize("scheme", ["int8", "int16", "int4"])
@pytest.mark.parametrize(
    ("name", "channels"), [("quant-dead-channels", [1, 4]), ("quant-bias-overflow", [0, 3])]
)
def test_channels_without_weights_keep_their_bias(name, channels, scheme, target, tmp_path):
    file, actual, expected = case_results(name, scheme, target, tmp_path)

    scales = np.concatenate([tensor.scales for tensor in file.tensors])
    assert np.all(np.isfinite(scales) & (scales > 0))
    step = file.named("CONV_2D")[0].outputs[0].scales.item()
    np.testing.assert_allclose(actual[:, :, channels], expected[:, :, channels], rtol=0, atol=step)


@pytest.mark.parametrize("target", RUNTIMES)
@pytest.mark.parametrize(
    ("name", "scheme", "tolerance"),
    [
        ("quant-bias-rounding", "int8", 0.05),
        ("quant-300-channels", "int8", 0.1),
        ("int4-pointwise-relu", "int4", 0.1),
        (QDQ, "int8", 0.05 + 1e-6),
    ],
)
def test_case_holds_on_every_target(name, scheme, tolerance, target, tmp_path):
    file, actual, expected = case_results(name, scheme, target, tmp_path)

    (layer,) = file.named("CONV_2D", "CUSTOM")
    assert layer.inputs[1].type == scheme
    assert layer.inputs[1].scales.size == expected.shape[2]
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)


SLOW = ("style_transfer", "superres_espcn")  # tests/measurements/micro_cnns.py runs those too.


@pytest.mark.parametrize("subject", [each for each in CNNS if each.name not in SLOW], ids=str)
def test_micro_runs_the_corpus_cnns_in_int8(subject, tmp_path):
    # Unrelated outputs score 0 dB or less, and onnxruntime's int8 of the hardest model scores 8.
    assert sqnr_in_micro(subject, tmp_path) > 5
