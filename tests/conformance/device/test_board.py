"""`board` on tensors that TFLite Micro computed, as they are and with known faults."""

import json
import re

import numpy as np
import pytest

import cli
from locations import CORPUS, DEMO, require
from runtimes import run_micro
from tflite_file import read_tflite

MODEL = CORPUS / "tflite/kws_dscnn_int8/model.tflite"


@pytest.fixture
def inputs() -> dict[str, np.ndarray]:
    (given,) = read_tflite(require(MODEL)).inputs
    return {given.name: np.random.default_rng(3).integers(60, 110, (2, *given.shape), np.int8)}


@pytest.fixture
def dump(inputs) -> dict[str, np.ndarray]:
    return inputs | run_micro(MODEL, inputs, all_tensors=True)


def check(path, *options) -> dict:
    result = cli.call("board", MODEL, "--dump", path, *options, "--json")
    assert result.stdout, result.stderr
    report = json.loads(result.stdout)
    assert result.returncode == (3 if report["first_differing"] else 0)
    return report


def packed(tensors: dict[str, np.ndarray], folder):
    np.savez(folder / "dump.npz", **tensors)
    return folder / "dump.npz"


def test_micro_s_tensors_are_ours(dump, tmp_path):
    report = check(packed(dump, tmp_path))

    assert (report["runs"], report["first_differing"]) == (2, None)
    assert [tensor["name"] for tensor in report["tensors"]] == list(dump)[1:]


def test_a_bundle_s_own_test_passes_for_its_recipe_and_for_its_file(tmp_path):
    recipe = [DEMO / "fashion.recipe.json", "--target", "micro"]
    cli.succeed("convert", *recipe, "--bundle", tmp_path / "b")
    model = tmp_path / "b/fashion_model.tflite"
    (given,) = read_tflite(model).inputs
    first_array = re.search(r"numbers \*/([^}]+)", (tmp_path / "b/fashion_tests.c").read_text())[1]
    codes = np.array(re.findall(r"-?\d+", first_array), np.int8).reshape(1, *given.shape)
    (tmp_path / "dump").mkdir()
    run_micro(model, {given.name: codes})["probabilities"].tofile(
        tmp_path / "dump/probabilities.bin"
    )

    for subject in (recipe, [model]):
        report = cli.report("board", *subject, "--dump", tmp_path / "dump")
        assert [tensor["verdict"] for tensor in report["tensors"]] == ["equal"]


def test_the_other_rounding_is_recognised(dump, tmp_path):
    report = check(packed(dump, tmp_path), "--rounding", "single")

    assert report["first_differing"]
    assert report["other_rounding_explains_all"]


@pytest.mark.parametrize("naming", ["underscores", "index"])
def test_a_fault_is_found_among_raw_files(dump, naming, tmp_path):
    file = read_tflite(MODEL)
    indices = {t.name: t.index for t in [*file.inputs, *(o.outputs[0] for o in file.operators)]}
    faulty = list(dump)[5]
    dump[faulty][0, 0, 2, 1, 7] ^= 4
    for name, runs in dump.items():
        stem = f"tensor_{indices[name]}" if naming == "index" else re.sub(r"\W", "_", name)
        if len(stem) < 250:  # Longer names fit no file.
            runs[0].tofile(tmp_path / f"{stem}.bin")

    report = check(tmp_path)

    assert (report["first_differing"], report["other_rounding_explains_first"]) == (faulty, False)
    assert [t["differing"] for t in report["tensors"] if t["verdict"] != "equal"] == [1]
    assert "at [0, 2, 1, 7]" in cli.call("board", MODEL, "--dump", tmp_path).stdout


def test_tensors_that_only_pass_an_error_on_are_told_apart(inputs, tmp_path):
    """The board has a wrong weight in its second operator."""
    second = read_tflite(MODEL).operators[1]
    contents = bytearray(MODEL.read_bytes())
    contents[contents.index(second.inputs[1].data)] ^= 0x40
    (tmp_path / "flash.tflite").write_bytes(contents)
    dump = inputs | run_micro(tmp_path / "flash.tflite", inputs, all_tensors=True)

    verdicts = [tensor["verdict"] for tensor in check(packed(dump, tmp_path))["tensors"]]

    assert verdicts[:3] == ["equal", "differs", "follows from its inputs"]
    assert verdicts.count("differs") == 1


def test_dumps_that_do_not_fit_are_refused(dump, tmp_path):
    given, result = list(dump)[:2]
    channel_first = {result: np.moveaxis(dump[result], -1, 2)}
    for tensors, words in (
        ({"stranger": dump[given]}, "It has 'stranger'"),
        ({given: dump[given]}, "only inputs"),
        (channel_first, "but tensor"),
        ({result: dump[result]}, "not their input"),
    ):
        refusal = cli.call("board", MODEL, "--dump", packed(tensors, tmp_path))
        assert (refusal.returncode, words in refusal.stderr) == (1, True), refusal.stderr


def test_codes_that_were_saved_as_floats_are_codes(dump, tmp_path):
    as_floats = {name: codes.astype(np.float64) for name, codes in dump.items()}

    assert check(packed(as_floats, tmp_path))["first_differing"] is None
