"""The package writes what the command line writes, and refuses what it refuses."""

import gc
import json
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest

import cli
from locations import DEMO
from package import MODEL, RECIPE, batches, demo_arrays, lowerdeck

PICTURES = {"calibration": DEMO / "calibration", "normalize": "signed"}
PICTURE_FLAGS = f"--calibration {DEMO / 'calibration'} --normalize signed"
CUT = {"edit": "cut", "outputs": ["block1/pw_relu6:0"]}


@pytest.mark.parametrize(
    ("name", "options", "flags"),
    [
        ("a.tflite", {}, ""),
        ("a.onnx", {}, ""),
        ("a.mnn", {"quantize": "dynamic", "weight_bits": 4}, "--quantize dynamic --weight-bits 4"),
        (
            "a.tflite",
            {"quantize": "int8", "target": "micro", "task": None, **PICTURES},
            f"--quantize int8 --target micro {PICTURE_FLAGS}",
        ),
        (
            "a.onnx",
            {"quantize": "int8", "repair": "none", "ranges": "minmax", **PICTURES},
            f"--quantize int8 --repair none --ranges minmax {PICTURE_FLAGS}",
        ),
        (
            "a.tflite",
            {
                "quantize": "int8",
                "calibration": str(DEMO / "calibration"),
                "preprocessing": {"mean": np.float32(120), "std": np.array([130.0])},
                "layers": {"stem/conv": {"limits": (0, 4), "weight_scales": "per-tensor"}},
                "fixes": [{"fix": "equalize"}],
                "integer_only": True,
                "input_shape": {"image": [1, 1, 28, 28]},
            },
            f"--quantize int8 --calibration {DEMO / 'calibration'} --mean 120 --std 130 "
            "--layer-limits stem/conv=0,4 --layer-weight-scales stem/conv=per-tensor "
            '--fix {"fix":"equalize"} --integer-only --input-shape image=1,1,28,28',
        ),
        ("a.tflite", {"edits": [CUT]}, "--edit " + json.dumps(CUT).replace(" ", "")),
    ],
)
def test_it_writes_the_bytes_of_the_command_line(name, options, flags, tmp_path):
    path = tmp_path / name
    printed = cli.succeed("convert", MODEL, "-o", path, *flags.split())
    expected = path.read_bytes()
    path.unlink()

    summary = lowerdeck.convert(MODEL, **options).save(path)

    assert path.read_bytes() == expected
    assert summary == printed


def test_a_bundle_has_the_files_of_the_command_line(tmp_path):
    cli.succeed("convert", RECIPE, "--target", "micro", "--bundle", tmp_path / "theirs")

    lowerdeck.convert(RECIPE, target="micro").save_bundle(tmp_path / "ours")

    ours, theirs = (
        {file.name: file.read_bytes() for file in (tmp_path / name).iterdir()}
        for name in ("ours", "theirs")
    )
    assert ours == theirs != {}


@pytest.mark.parametrize("suffix", [".onnx", ".tflite", ".mnn"])
def test_a_model_may_be_bytes(suffix, tmp_path):
    source = tmp_path / f"source{suffix}"
    cli.succeed("convert", MODEL, "-o", source)
    cli.succeed("convert", source, "--quantize", "fp16", "-o", tmp_path / "theirs.tflite")

    lowerdeck.convert(source.read_bytes(), quantize="fp16").save(tmp_path / "ours.tflite")

    assert (tmp_path / "ours.tflite").read_bytes() == (tmp_path / "theirs.tflite").read_bytes()


def test_every_key_of_a_recipe_is_an_option():
    schema = json.loads(cli.succeed("--recipe-schema"))["properties"]
    grouped = {"$schema", "lowerdeck_recipe", "model", "preprocessing", "layers", "edits", "fixes"}

    keys = (schema.keys() - grouped) | schema["preprocessing"]["properties"].keys()

    assert lowerdeck.options().keys() == keys
    assert lowerdeck.__version__ == cli.succeed("--version").strip()


def from_memory(size=33):
    return lowerdeck.convert(
        onnx.load(MODEL), quantize="int8", repair="none", calibration=batches("calibration", size)
    )


def test_a_saved_recipe_replays_after_the_session_and_a_move(tmp_path):
    (tmp_path / "here").mkdir()
    result = from_memory()
    result.save(tmp_path / "ours.tflite")
    result.save_recipe(tmp_path / "here/model.json")
    top1 = result.compare(findings=False).metrics["top1"].converted
    temporary = [Path(result.recipe[key]) for key in ("model", "calibration", "labels")]
    del result
    gc.collect()
    recipe = shutil.move(tmp_path / "here", tmp_path / "there") / "model.json"

    cli.succeed("convert", recipe, "-o", tmp_path / "theirs.tflite")

    assert not any(path.parent.exists() for path in temporary)
    assert (tmp_path / "ours.tflite").read_bytes() == (tmp_path / "theirs.tflite").read_bytes()
    assert cli.report("compare", recipe, "--no-findings")["accuracy"]["converted"] == top1


def test_saving_a_recipe_again_loses_no_samples(tmp_path):
    result = from_memory()
    result.save_recipe(tmp_path / "a.json")
    result.save_recipe(tmp_path / "a.json")
    first = tmp_path / json.loads((tmp_path / "a.json").read_text())["calibration"]
    fewer = lowerdeck.convert(MODEL, quantize="int8", calibration=demo_arrays("test")[0][:4])

    fewer.save_recipe(tmp_path / "a.json")

    second = tmp_path / json.loads((tmp_path / "a.json").read_text())["calibration"]
    assert [len(list(folder.iterdir())) for folder in (first, second)] == [100, 4]
    (first / "mine.txt").write_text("mine")
    with pytest.raises(lowerdeck.Error, match="was changed after it was saved"):
        result.save_recipe(tmp_path / "a.json")
    assert (first / "mine.txt").exists()
    assert second.parent.name in (tmp_path / "a.json").read_text()


def test_no_file_is_lost_unasked(tmp_path):
    model = Path(shutil.copy(MODEL, tmp_path))
    pictures = demo_arrays("test")[0][:2]
    result = lowerdeck.convert(model, samples=pictures)
    report = result.compare(findings=False)
    saves = {"a.tflite": result.save, "a.json": result.save_recipe, "a.html": report.save}

    with pytest.raises(lowerdeck.OverwriteError, match="is one that is being read"):
        result.save(model)
    assert model.read_bytes() == MODEL.read_bytes()
    for name, save in saves.items():
        (tmp_path / name).write_text("my notes")
        before = set(tmp_path.iterdir())
        with pytest.raises(lowerdeck.OverwriteError, match="would be lost"):
            save(tmp_path / name)
        assert (tmp_path / name).read_text() == "my notes"
        assert set(tmp_path.iterdir()) == before
        save(tmp_path / name, overwrite=True)
        assert (tmp_path / name).read_bytes() != b"my notes"


def test_paths_keep_their_meaning_in_another_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(DEMO)
    result = lowerdeck.convert("fashion.onnx", samples="test", normalize="signed")
    monkeypatch.chdir(tmp_path)

    assert result.compare(findings=False).data["samples"] == 300


@pytest.mark.parametrize(
    ("model", "name", "options", "flags"),
    [
        (DEMO / "absent.onnx", "a.tflite", {}, ""),
        (MODEL, "a.tflite", {"quantize": "int8"}, "--quantize int8"),
        (MODEL, "a.tflite", PICTURES, PICTURE_FLAGS),
        (MODEL, "a.mnn", {"target": "litert"}, "--target litert"),
        (MODEL, "a.tflite", {"until": "tidy"}, "--until tidy"),
    ],
)
def test_errors_have_the_messages_of_the_command_line(model, name, options, flags, tmp_path):
    printed = cli.refusal("convert", model, "-o", tmp_path / name, *flags.split())

    with pytest.raises(lowerdeck.Error) as caught:
        lowerdeck.convert(model, **options).save(tmp_path / name)

    assert printed.endswith(f"error: {caught.value}\n")
    assert list(tmp_path.iterdir()) == []


def test_a_model_below_the_floor_is_not_written(tmp_path):
    with pytest.raises(lowerdeck.FloorError, match="Nothing was written"):
        lowerdeck.convert(RECIPE).save(tmp_path / "a.tflite", min_sqnr=90)

    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"quantise": "int8"}, 'Did you mean "quantize"'),
        ({"quantize": "int7"}, "'int7' is not known"),
        ({"layers": {"stem/conv": {"weight": "int8"}}}, 'Did you mean "weights"'),
        ({"input_shape": [1, 2]}, "is not a dict"),
        ({"fixes": {"fix": "equalize"}}, "is not a list"),
        ({"threads": 0}, "not from 1 to"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(lowerdeck.Error, match=message):
        lowerdeck.convert(MODEL, **options)
