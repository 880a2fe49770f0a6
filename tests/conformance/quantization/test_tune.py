"""`tune`, judged by what its recipe gives in LiteRT's reference kernels and in TFLite Micro."""

import fcntl
import json
import os
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from onnx.helper import make_node

import cli
from accelerators import split_by_xnnpack
from closeness import sqnr_db
from locations import BIN
from runtimes import run_litert_reference, run_micro, run_onnx_runtime
from small_models import save_model, seeded
from tflite_file import read_tflite

MISSED = 3
INTERRUPTED = 130
UNSEEN = seeded(2, 16, 1, 4, 8, 8)


@dataclass(frozen=True)
class Case:
    """Channel 0 of the first layer is 40 times as wide as the others, behind a hard-swish."""

    folder: Path

    def save(self) -> None:
        weights = {
            "w1": seeded(3, 8, 4, 3, 3) / 3,
            "w2": seeded(4, 32, 8, 3, 3) / 4,
            "w3": seeded(5, 32, 32, 3, 3) / 8,
            "w4": seeded(6, 3, 32, 1, 1),
        }
        weights["w1"][0] *= 40
        weights["w2"][:, 0] /= 40
        nodes = [
            make_node("Conv", ["x", "w1"], ["wide"], "first"),
            make_node("HardSwish", ["wide"], ["gated"], "gate"),
            make_node("Conv", ["gated", "w2"], ["b"], "second"),
            make_node("Relu", ["b"], ["r"], "relu"),
            make_node("Conv", ["r", "w3"], ["c"], "third"),
            make_node("Conv", ["c", "w4"], ["y"], "last"),
        ]
        save_model(self.folder / "m.onnx", nodes, {"x": UNSEEN}, weights, ["y"])
        np.save(self.folder / "calibration.npy", seeded(1, 48, 1, 4, 8, 8))

    @property
    def arguments(self) -> list:
        files = [self.folder / "m.onnx", "--calibration", self.folder / "calibration.npy"]
        return [*files, "--quantize", "int8", "--io-layout", "source", "--io-type", "float"]

    @property
    def recipe(self) -> Path:
        return self.folder / "tuned.json"

    def tune(self, *options) -> dict:
        return cli.report("tune", *self.arguments, *options, "-o", self.recipe)

    def export(self, *arguments) -> Path:
        """Of the tuned recipe, unless other arguments are given."""
        cli.succeed("convert", *(arguments or [self.recipe]), "-o", self.folder / "m.tflite")
        return self.folder / "m.tflite"

    def sqnr_of(self, tflite: Path) -> float:
        expected = run_onnx_runtime(self.folder / "m.onnx", {"x": UNSEEN})["y"]
        return sqnr_db(run_litert_reference(tflite, {"x": UNSEEN})["y"], expected)


@pytest.fixture
def case(tmp_path) -> Case:
    Case(tmp_path).save()
    return Case(tmp_path)


def computed_types(tflite: Path) -> set[str]:
    operators = read_tflite(tflite).operators
    return {each.outputs[0].type for each in operators if each.name != "DEQUANTIZE"}


@pytest.mark.parametrize("repair", ["none", "auto"])
def test_it_wins_on_unseen_samples_and_keeps_the_scheme(case, repair):
    before = case.sqnr_of(case.export(*case.arguments, "--repair", "none"))

    case.tune("--repair", repair)

    assert case.sqnr_of(case.export()) > before + 10
    assert computed_types(case.export()) == {"int8"}


@pytest.mark.parametrize(
    "options", [[], ["--quantize", "int4"], ["--quantize", "int16"], ["--mixed"]], ids=str
)
def test_tflite_micro_runs_the_tuned_file_as_lowerdeck_does(case, options):
    case.tune("--target", "micro", *options)

    tflite = case.export()
    ours = cli.run_model(tflite, {"x": UNSEEN})["y"]
    np.testing.assert_array_equal(run_micro(tflite, {"x": UNSEEN})["y"], ours)
    assert json.loads(case.recipe.read_text())["fixes"]


def test_the_thread_count_changes_nothing(case):
    def results(threads: int) -> tuple:
        report = case.tune("--mixed", "--threads", threads)
        exported = case.export(case.recipe, "--threads", threads)
        return report, case.recipe.read_text(), exported.read_bytes()

    assert results(1) == results(5)


def test_samples_only_judge(case):
    alone = case.tune()
    exported = case.export().read_bytes()

    for inputs in (UNSEEN * 30, UNSEEN):
        np.save(case.folder / "test.npy", inputs)
        report = case.tune("--samples", case.folder / "test.npy")
        judged = report.pop("judged")
        assert report == alone
        assert case.export().read_bytes() == exported

    assert judged["after"]["samples"] == len(UNSEEN)
    assert judged["after"]["sqnr_db"] == pytest.approx(case.sqnr_of(case.export()), abs=0.01)
    assert judged["after"]["flash_bytes"] == len(exported)


def test_missing_samples_are_reported_before_the_search(case):
    missing = case.folder / "nothing.npy"

    result = cli.call("tune", *case.arguments, "--samples", missing, "-o", case.recipe)

    assert result.returncode == 1
    assert "nothing.npy" in result.stderr
    assert not case.recipe.exists()


def test_a_size_limit_is_about_the_exported_file(case):
    limit = case.export(*case.arguments).stat().st_size - 2000

    assert case.tune("--mixed", "--max-size", limit)["goal_met"]

    assert case.export().stat().st_size <= limit


def test_an_sqnr_limit_brings_int16_where_floats_are_forbidden(case):
    case.tune()
    int8 = case.sqnr_of(case.export())

    case.tune("--mixed", "--integer-only", "--min-sqnr", int8 + 5)

    assert case.sqnr_of(case.export()) > int8 + 3
    assert "int16" in computed_types(case.export())
    assert "float32" not in computed_types(case.export())


def test_mixed_types_stay_inside_xnnpack(case):
    case.tune()
    int8 = case.sqnr_of(case.export())

    case.tune("--mixed", "--min-sqnr", int8 + 5)

    assert case.sqnr_of(case.export()) > int8 + 3
    assert split_by_xnnpack(case.export()).left == []


def test_an_arena_limit_holds_int16_back(case):
    points = case.tune("--mixed", "--target", "micro", "--min-sqnr", 30)["points"]
    limit = max(point["arena_bytes"] for point in points) - 1

    report = case.tune("--mixed", "--target", "micro", "--max-arena", limit)

    assert report["points"][report["chosen"]]["arena_bytes"] <= limit
    assert cli.report("compare", case.recipe)["arena"]["bytes"] <= limit


def test_an_operator_without_an_int16_kernel_stays_int8(tmp_path):
    constants = {"w1": seeded(3, 8, 4, 3, 3), "w2": seeded(4, 3, 8, 3, 3)}
    constants["twice"] = np.float32([1, 1, 2, 2])
    nodes = [
        make_node("Conv", ["x", "w1"], ["a"], "first"),
        make_node("Resize", ["a", "", "twice"], ["b"], "larger", mode="linear"),
        make_node("Conv", ["b", "w2"], ["y"], "last"),
    ]
    save_model(tmp_path / "m.onnx", nodes, {"x": UNSEEN}, constants, ["y"])
    np.save(tmp_path / "calibration.npy", UNSEEN)
    case = Case(tmp_path)
    options = ["--mixed", "--target", "micro"]
    shares = [point["int16_multiply_adds"] for point in case.tune(*options)["points"]]

    case.tune(*options, "--point", np.argmax(shares) + 1)

    assert computed_types(case.export()) == {"int8", "int16"}


def test_the_sqnr_limit_is_for_each_output_as_in_compare(tmp_path):
    # Uniform inputs keep 48 dB. Whole numbers up to 255 keep all, which would lift a mean by 3 dB.
    inputs = {"a": seeded(1, 32, 1, 256), "b": np.tile(np.arange(256, dtype="f"), (32, 1, 1))}
    nodes = [make_node("Flatten", [name], [name + "_out"], axis=0) for name in inputs]
    nodes += [make_node("Add", [name + "_out"] * 2, [name + "2"]) for name in inputs]
    model = save_model(tmp_path / "m.onnx", nodes, inputs, {}, ["a2", "b2"])
    np.savez(tmp_path / "x.npz", **inputs)
    arguments = [model, "--quantize", "int8", "--calibration", tmp_path / "x.npz", "--min-sqnr"]

    for limit, status in ((47, 0), (49.5, MISSED)):
        assert cli.call("tune", *arguments, limit, "-o", tmp_path / "r.json").returncode == status
        assert cli.call("compare", *arguments, limit).returncode == status


@pytest.mark.parametrize("limit", ["--max-size=1KB", "--max-arena=100", "--min-sqnr=150"])
def test_a_missed_limit_still_writes_a_recipe(case, limit):
    result = cli.call("tune", *case.arguments, "--mixed", limit, "-o", case.recipe)

    assert result.returncode == MISSED
    assert "misses the goal" in result.stderr
    assert case.sqnr_of(case.export()) > 0


def test_a_point_can_be_picked(case):
    points = case.tune("--mixed", "--point", 1)["points"]

    assert points[0]["flash_bytes"] == min(point["flash_bytes"] for point in points)
    assert case.export().stat().st_size == points[0]["flash_bytes"]


def catches(process: subprocess.Popen, number: int) -> bool:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return bool(int(status.split("SigCgt:")[1].split()[0], 16) >> (number - 1) & 1)


def test_ctrl_c_stops_it_with_status_130(case):
    # It first notes that these samples are not new, and waits there until the full pipe is read.
    arguments = [*case.arguments, "--samples", case.folder / "calibration.npy", "-o", case.recipe]
    reading, writing = os.pipe()
    os.write(writing, b" " * fcntl.fcntl(writing, fcntl.F_GETPIPE_SZ))

    with subprocess.Popen([BIN / "lowerdeck-cli", "tune", *arguments], stderr=writing) as process:
        os.close(writing)
        while not catches(process, signal.SIGINT):
            os.sched_yield()
        process.send_signal(signal.SIGINT)
        with os.fdopen(reading) as errors:
            assert "Cancelled" in errors.read()

    assert process.returncode == INTERRUPTED
    assert not case.recipe.exists()


def test_it_keeps_the_edits_and_a_scale_that_was_set_by_hand(case):
    cli.succeed("steps", *case.arguments, "--save-recipe", case.folder / "given.json")
    given = json.loads((case.folder / "given.json").read_text())
    given["repair"] = "none"
    given["edits"] = [
        {"edit": "rename-node", "node": "first", "to": "stem"},
        {"edit": "set-scale", "tensor": "c", "scale": 0.25},
    ]
    (case.folder / "given.json").write_text(json.dumps(given))

    cli.succeed("tune", case.folder / "given.json", "-o", case.recipe)

    tuned = json.loads(case.recipe.read_text())
    assert tuned["edits"] == given["edits"]
    (equalized,) = [fix["layers"] for fix in tuned["fixes"] if fix["fix"] == "equalize"]
    assert "stem" in equalized
    assert "third" not in equalized  # That would give the scale of its output another meaning.
    assert read_tflite(case.export()).named("CONV_2D")[2].outputs[0].scales == [0.25]
