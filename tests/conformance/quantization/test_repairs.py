"""Default quantization gives a model that works in the real runtimes, or writes nothing."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest

import cli
from closeness import sqnr_db
from detections import average_precision
from hard_cases import HardCase
from locations import MORE_MODELS, require
from models import ULTRAFACE
from runtimes import run_litert_default, run_litert_reference, run_micro, run_onnx_runtime
from tflite_file import read_tflite

MASKS = ["padding-mask", "minus-infinity-mask", "constant-causal-infinity", "window-mask-100"]
ALL_LAYERS_IN_INT8 = [
    *MASKS,
    "mask-and-nan-guard",
    "sentinel-anchors",
    "boxes-joined-with-scores",
    "topk-after-joined-head",
    "decode-in-place",
    "linear-attention-div",
    "softmax-long-rows",
]
BOXES = HardCase("int8-boxes-joined-with-scores")
LOST_SCORES = "detections[:, 4:9]"


def layers_of(path: Path) -> list:
    return read_tflite(path).named("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED")


def worst_db(case: HardCase, path: Path, run) -> float:
    return min(case.figures(path, run, case.arrays("calibration")).values())


class Made:
    """A model with seeded weights, and samples to calibrate on and others to judge on."""

    def __init__(self, folder: Path, signature: str, body: str, draw, **weights) -> None:
        self.path, self.out, self.samples = (folder / n for n in ("m.onnx", "m.tflite", "c.npz"))
        random = np.random.default_rng(7)
        model = onnx.parser.parse_model(
            f'<ir_version: 8, opset_import: ["" : 17]> g {signature} {{ {body} }}'
        )
        for name, given in weights.items():
            if isinstance(given, tuple):
                given = random.normal(0, given[0] ** -0.5, given).astype(np.float32)
            model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(given), name))
        for node in model.graph.node:
            node.name = node.output[0]
        onnx.save(model, self.path)
        np.savez(self.samples, **draw(random, True))
        self.unseen = draw(random, False)
        self.arguments = [self.path, "--quantize", "int8", "--calibration", self.samples]

    def convert(self, *options) -> str:
        return cli.succeed("convert", *self.arguments, *options, "-o", self.out)

    def results(self) -> tuple[np.ndarray, np.ndarray]:
        return run_litert_default(self.out, self.unseen)["y"], run_onnx_runtime(
            self.path, self.unseen
        )["y"]


def normals(*shape: int):
    return lambda random, _: {"x": random.normal(0, 1, (32, *shape)).astype(np.float32)}


@pytest.mark.parametrize(
    "name", [*ALL_LAYERS_IN_INT8, "log-mel-front-end", "soft-argmax", "outlier-token"]
)
def test_a_hard_case_meets_its_check(name, tmp_path):
    case = HardCase(f"int8-{name}")

    path = case.convert(tmp_path)

    for run in (run_litert_default, run_litert_reference):
        assert worst_db(case, path, run) >= case.check["min_db"]
    if name in ALL_LAYERS_IN_INT8:
        assert {layer.outputs[0].type for layer in layers_of(path)} <= {"int8"}


@pytest.mark.parametrize(
    "name",
    [
        "boxes-joined-with-scores",
        "soft-argmax",
        "softmax-long-rows",
        "window-mask-100",
        "constant-causal-infinity",
        "sentinel-anchors",
    ],
)
def test_micro_is_repaired_with_integers(name, tmp_path):
    case = HardCase(f"int8-{name}")

    path = case.convert(tmp_path, "--target", "micro", "--integer-only")

    assert {op.outputs[0].type for op in read_tflite(path).operators} <= {"int8", "int16"}
    assert worst_db(case, path, run_micro) >= case.check["min_db"]


def test_few_photographs_keep_a_detector_in_int8(tmp_path):
    """Until channels are equalized, rounding noise hides what parting boxes from scores wins."""
    model = require(MORE_MODELS / "yolox_nano_decoded.onnx")
    pixels = replace(ULTRAFACE.samples, mean=0, std=1).inputs((1, 3, 416, 416))
    np.save(tmp_path / "few.npy", pixels[:6])
    path, unseen = tmp_path / "m.tflite", {"images": pixels[6:18]}
    options = ["--quantize", "int8", "--io-layout", "source", "--calibration", tmp_path / "few.npy"]

    cli.succeed("convert", model, *options, "-o", path)

    assert {layer.outputs[0].type for layer in layers_of(path)} == {"int8"}
    expected = run_onnx_runtime(model, unseen)["detections"]
    assert average_precision(run_litert_default(path, unseen)["detections"], expected) > 0.75


def test_integer_only_names_what_has_no_integer_kernel(tmp_path):
    arguments = HardCase("int8-decode-in-place").arguments()

    message = cli.refusal("convert", *arguments, "--integer-only", "-o", tmp_path / "m.tflite")

    assert "--integer-only forbids a float EXP" in message


def test_a_dead_model_is_not_written(tmp_path):
    arguments = ["convert", *BOXES.arguments(), "--repair", "none", "-o", tmp_path / "m.tflite"]

    message = cli.refusal(*arguments, status=3)

    assert LOST_SCORES in message
    assert "'join' joins values" in message
    assert list(tmp_path.iterdir()) == []
    assert LOST_SCORES in cli.succeed(*arguments, "--min-sqnr", "-10")


def test_the_floor_can_be_raised(tmp_path):
    cli.refusal(
        "convert", *BOXES.arguments(), "--min-sqnr", "60", "-o", tmp_path / "m.onnx", status=3
    )


def test_compare_scores_the_parts_as_litert_does(tmp_path):
    path = BOXES.convert(tmp_path, "--repair", "none", "--min-sqnr", "-10")
    whole, *parts = BOXES.figures(path, run_litert_reference, BOXES.arrays("calibration")).values()

    result = cli.call(
        "compare", *BOXES.arguments(), "--repair", "none", "--min-sqnr", "20", "--json"
    )

    assert result.returncode == 3
    (output,) = json.loads(result.stdout)["outputs"]
    assert output["sqnr_db"] == pytest.approx(whole, abs=0.2)
    assert [part["indices"] for part in output["parts"]] == [[0, 1, 2, 3], [4, 5, 6, 7, 8]]
    assert [part["sqnr_db"] for part in output["parts"]] == pytest.approx(parts, abs=0.2)


def test_an_inner_join_is_scored_by_its_worst_part():
    arguments = HardCase("int8-topk-after-joined-head").arguments()

    report = cli.report("compare", *arguments, "--repair", "none", "--no-findings")

    (join,) = (layer for layer in report["layers"] if layer["name"] == "join")
    assert join["accumulated_sqnr_db"] < 3


def test_a_repair_is_a_step_that_can_be_switched_off(tmp_path):
    assert "'join' joins values" in cli.succeed("steps", *BOXES.arguments())
    skip = {"edit": "skip-rule", "rule": "widen-unlike-ranges", "node": "join"}

    cli.refusal(
        "convert",
        *BOXES.arguments(),
        "--edit",
        json.dumps(skip),
        "-o",
        tmp_path / "m.tflite",
        status=3,
    )


@pytest.mark.parametrize(
    "name", ["padding-mask", "sentinel-anchors", "boxes-joined-with-scores", "outlier-token"]
)
def test_tune_keeps_the_repairs(name, tmp_path):
    case = HardCase(f"int8-{name}")

    cli.succeed("tune", *case.arguments(), "-o", tmp_path / "r.json")
    cli.succeed("convert", tmp_path / "r.json", "-o", tmp_path / "m.tflite")

    assert worst_db(case, tmp_path / "m.tflite", run_litert_default) >= case.check["min_db"]


def attention(folder: Path, mask: str, pads_in_calibration: bool) -> Made:
    def draw(random, calibrates):
        lengths = random.integers(3, 9, (32, 1, 1)) if pads_in_calibration or not calibrates else 8
        keep = np.broadcast_to(np.arange(8) < lengths, (32, 1, 8)).astype(np.int64)
        return {**normals(1, 8, 16)(random, calibrates), "keep": keep}

    body = f"""q = MatMul(x, wq) k = MatMul(x, wk) v = MatMul(x, wv) kt = Transpose<perm=[0,2,1]>(k)
        raw = MatMul(q, kt) scores = Mul(raw, quarter) kept = Cast<to=1>(keep) {mask}
        weights = Softmax(masked) y = MatMul(weights, v)"""
    numbers = {"quarter": 0.25, "one": 1, "far": 1e4, "lowest": -3e38, "none": -np.inf}
    weights = {"wq": (16, 16), "wk": (16, 16), "wv": (16, 16)}
    weights |= {name: np.float32(number) for name, number in numbers.items() if name in body}
    return Made(
        folder, "(float[1,8,16] x, int64[1,8] keep) => (float[1,8,16] y)", body, draw, **weights
    )


@pytest.mark.parametrize("pads_in_calibration", [True, False])
@pytest.mark.parametrize("options", [[], ["--repair", "none"], ["--integer-only"]])
@pytest.mark.parametrize(
    "mask",
    [
        "gone = Sub(one, kept) cost = Mul(gone, far) masked = Sub(scores, cost)",
        "gone = Sub(one, kept) cost = Mul(lowest, gone) masked = Add(cost, scores)",
        "flags = Cast<to=9>(keep) masked = Where(flags, scores, none)",
        "cost = Log(kept) masked = Add(scores, cost)",
        "gone = Sub(one, kept) cost = Mul(gone, far) t = Sub(raw, cost) masked = Mul(t, quarter)",
        "cap = Sub(kept, quarter) far_cap = Mul(cap, far) masked = Min(scores, far_cap)",
    ],
    ids=["subtracted", "added", "selected", "logarithm", "before the temperature", "capped"],
)
def test_a_mask_sets_no_range(mask, options, pads_in_calibration, tmp_path):
    made = attention(tmp_path, mask, pads_in_calibration)
    if "--integer-only" in options and "Mul" not in mask:
        message = cli.refusal("convert", *made.arguments, *options, "-o", made.out)
        assert "--integer-only forbids" in message
        return

    made.convert(*options)

    # A mean of fewer positions can be larger than any in calibration, and that is not the subject.
    seen = run_onnx_runtime(made.path, dict(np.load(made.samples)))["y"]
    actual, expected = made.results()
    assert sqnr_db(actual, np.clip(expected, seen.min(), seen.max())) > 25


def test_padded_positions_are_not_scored(tmp_path):
    made = attention(tmp_path, "flags = Cast<to=9>(keep) masked = Where(flags, scores, none)", True)
    # Far beyond the calibrated ranges, but only where the mask says that nothing is.
    made.unseen["x"] += 50 * (1 - made.unseen["keep"][..., None]).astype(np.float32)
    np.savez(tmp_path / "t.npz", **made.unseen)
    made.convert()
    real = [each[made.unseen["keep"] == 1] for each in made.results()]

    report = cli.report(
        "compare", *made.arguments, "--samples", tmp_path / "t.npz", "--no-findings"
    )

    assert sqnr_db(*made.results()) < 15
    assert report["outputs"][0]["sqnr_db"] == pytest.approx(sqnr_db(*real), abs=0.5)


def test_one_layer_that_gives_unlike_channels_is_widened(tmp_path):
    sizes = np.array([300] * 4 + [0.3] * 4, np.float32)
    body = "h = MatMul(x, w1) r = Relu(h) o = MatMul(r, w2) y = Mul(o, sizes)"
    made = Made(
        tmp_path,
        "(float[8,16] x) => (float[8,8] y)",
        body,
        normals(8, 16),
        w1=(16, 64),
        w2=(64, 8),
        sizes=sizes,
    )

    assert "y[:, 4:8]" in cli.refusal(
        "convert", *made.arguments, "--repair", "none", "-o", made.out, status=3
    )
    assert "widen-value" in made.convert()

    actual, expected = made.results()
    assert sqnr_db(actual[..., 4:], expected[..., 4:]) > 25
    assert [layer.outputs[0].type for layer in layers_of(made.out)] == ["int8", "float32"]


def test_outlier_channels_of_a_normalization_move_into_the_weights(tmp_path):
    gains = np.where(np.arange(32) < 2, 60, 1).astype(np.float32)
    weights = (np.random.default_rng(1).normal(0, 0.2, (32, 16)) / gains[:, None]).astype(
        np.float32
    )
    body = "n = LayerNormalization(x, gains) y = MatMul(n, w)"
    made = Made(
        tmp_path,
        "(float[1,8,32] x) => (float[1,8,16] y)",
        body,
        normals(1, 8, 32),
        gains=gains,
        w=weights,
    )
    made.convert("--layer-activations", "n=float", "--repair", "none")
    plain = sqnr_db(*made.results())

    made.convert("--layer-activations", "n=float")

    assert sqnr_db(*made.results()) > max(plain + 15, 30)
    assert layers_of(made.out)[0].inputs[0].type == "int8"


@pytest.mark.parametrize("options", [[], ["--io-type", "quantized"], ["--integer-only"]])
def test_pixels_in_a_residual_sum_are_no_mask(options, tmp_path):
    made = Made(
        tmp_path,
        "(float[8,16] x) => (float[8,1] y)",
        "h = MatMul(x, w) s = Add(h, x) y = ReduceMax<axes=[1]>(s)",
        lambda random, _: {"x": random.uniform(0, 255, (32, 8, 16)).astype(np.float32)},
        w=np.random.default_rng(0).normal(0, 0.02, (16, 16)).astype(np.float32),
    )

    assert "keep-mask-apart" not in made.convert(*options)


def test_masked_outputs_do_not_hide_the_loss_of_the_others(tmp_path):
    mask = np.where(np.arange(16) < 4, -1e4, 0).astype(np.float32)
    body = "h = MatMul(x, w) t = Tanh(h) y = Add(t, mask)"
    made = Made(
        tmp_path, "(float[8,16] x) => (float[8,16] y)", body, normals(8, 16), w=(16, 16), mask=mask
    )

    cli.refusal(
        "convert", *made.arguments, "--layer-limits", "h=-.01,.01", "-o", made.out, status=3
    )


def test_indices_are_scored_by_the_scores_behind_them(tmp_path):
    body = "h = MatMul(x, w) best, y = TopK(h, k)"
    made = Made(
        tmp_path,
        "(float[1,16] x) => (int64[1,100] y)",
        body,
        normals(1, 16),
        w=(16, 1000),
        k=np.array([100]),
    )

    assert "100% int8" in made.convert()


@pytest.mark.parametrize(
    ("body", "small"),
    [
        ("h = MatMul(x, w) s = Sigmoid(h) y = Mul(s, rows)", np.s_[..., 4:, :]),
        (
            "h = MatMul(x, w) s = Sigmoid(h) b = Mul(h, rows) y = Where(first, b, s)",
            np.s_[..., 4:, :],
        ),
        ("h = MatMul(x, w) y = Mul(h, turns)", np.s_[..., 2::3]),
    ],
    ids=["scaled", "selected", "taking turns"],
)
def test_small_parts_survive_without_a_concatenation(body, small, tmp_path):
    constants = {
        "rows": np.array([[640]] * 4 + [[1]] * 4, np.float32),
        "first": np.arange(8)[:, None] < 4,
        "turns": np.tile(np.array([100, 100, 0.3], np.float32), 4),
    }
    used = {name: value for name, value in constants.items() if name in body}
    made = Made(
        tmp_path, "(float[8,16] x) => (float[8,12] y)", body, normals(8, 16), w=(16, 12), **used
    )

    made.convert()

    assert sqnr_db(*(each[small] for each in made.results())) > 25


def test_a_table_may_have_more_axes(tmp_path):
    made = Made(
        tmp_path,
        "(int64[1,4] ids) => (float[2,1,4,32] y)",
        "y = Gather<axis=1>(table, ids)",
        lambda random, _: {"ids": random.integers(0, 500, (8, 1, 4))},
        table=(2, 500, 32),
    )

    cli.succeed("convert", made.path, "--quantize", "dynamic", "-o", made.out)

    assert made.out.stat().st_size < 1.2 * 2 * 500 * 32
    assert sqnr_db(*made.results()) > 35


def test_a_healthy_model_is_left_alone(tmp_path):
    made = Made(tmp_path, "(float[1,8] x) => (float[1,8] y)", "y = Add(x, x)", normals(1, 8))

    assert "Repairs" not in made.convert()


def test_an_embedding_table_meets_its_check(tmp_path):
    case = HardCase("embedding-table")

    path = case.convert(tmp_path)

    assert path.stat().st_size <= case.check["max_bytes"]
    assert worst_db(case, path, run_litert_default) >= case.check["min_db"]


@pytest.mark.parametrize(("scheme", "width", "least_db"), [("dynamic", 1, 35), ("fp16", 2, 60)])
def test_a_tied_table_is_stored_once(scheme, width, least_db, tmp_path):
    made = Made(
        tmp_path,
        "(int64[1,4] ids) => (float[1,4,500] y)",
        "rows = Gather(table, ids) head = Transpose(table) y = MatMul(rows, head)",
        lambda random, _: {"ids": random.integers(0, 500, (8, 1, 4))},
        table=(500, 256),
    )

    for name, run in [("m.tflite", run_litert_default), ("q.onnx", run_onnx_runtime)]:
        cli.succeed("convert", made.path, "--quantize", scheme, "-o", tmp_path / name)
        assert sqnr_db(run(tmp_path / name, made.unseen)["y"], made.results()[1]) > least_db

    assert made.out.stat().st_size < 1.15 * width * 500 * 256


@pytest.fixture
def chain(tmp_path) -> Made:
    body = "a1 = MatMul(x, w1) t = Tanh(a1) a2 = MatMul(t, w2) b = MatMul(a2, w3) y = Sin(b)"
    return Made(
        tmp_path,
        "(float[1,8] x) => (float[1,8] y)",
        body,
        normals(1, 8),
        w1=(8, 8),
        w2=(8, 8),
        w3=(8, 8),
    )


@pytest.mark.parametrize(
    ("settings", "types"),
    [
        (["a?=float"], ["float32", "float32", "int8"]),
        (["op:MatMul=int16"], ["int16"] * 3),
        (["op:fully_connected=int16", "a*=float", "a2=int8"], ["float32", "int8", "int16"]),
    ],
)
def test_layer_settings_take_patterns_and_operators(chain, settings, types):
    chain.convert(
        "--repair", "none", *(word for each in settings for word in ("--layer-activations", each))
    )

    assert [layer.outputs[0].type for layer in layers_of(chain.out)] == types


@pytest.mark.parametrize(
    "setting",
    [
        "weights t=int4",
        "activations y=int16",
        "weight-scales t=per-tensor",
        "limits t=0,1",
        "ranges t=kl",
    ],
)
def test_a_setting_without_effect_is_an_error(chain, setting):
    key, value = setting.split()

    message = cli.refusal("convert", *chain.arguments, f"--layer-{key}", value, "-o", chain.out)

    assert f"The setting {key} has no effect on layer '{value[0]}'" in message
