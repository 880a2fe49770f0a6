"""Files that MNN's own tools wrote open, run and convert."""

import copy
import shutil

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

import cli
from exports import assert_steps_are_proven, export
from locations import CORPUS, HARD_CASES, MNN_CORPUS, require
from mnn_files import (
    FILES,
    FULL_INT8,
    WITH_FLOAT_ACTIVATIONS,
    CorpusFile,
    mnist,
    save_mnn,
    worst_db,
)
from mnn_runtime import convert_with_mnn, dump_mnn, run_mnn
from runtimes import run_litert_default, run_litert_reference, run_onnx_runtime
from test_corpus import ALL
from tflite_builder import save_model
from tflite_file import read_tflite

SAME_DB = 60


def test_no_file_is_missing():
    require(MNN_CORPUS)
    assert (len(FILES), len(FULL_INT8)) == (51, 5)


@pytest.mark.parametrize("file", WITH_FLOAT_ACTIVATIONS, ids=str)
def test_it_runs_and_converts_to_both_formats(file, tmp_path):
    inputs, expected = file.arrays("inputs"), file.arrays("expected")
    tflite, onnx = (
        export(file.path, tmp_path / n, *file.options()) for n in ("m.tflite", "m.onnx")
    )

    assert worst_db(cli.run_model(file.path, inputs), expected) >= SAME_DB
    assert worst_db(run_litert_default(tflite, inputs), expected) >= SAME_DB
    assert worst_db(run_onnx_runtime(onnx, inputs), expected) >= SAME_DB


@pytest.mark.parametrize("file", [each for each in FILES if "published" in each.name], ids=str)
def test_steps_pass_their_checks(file):
    assert_steps_are_proven(file.path, *file.options())


@pytest.mark.parametrize("file", FULL_INT8, ids=str)
def test_full_int8_agrees_with_mnn_layer_by_layer(file, tmp_path):
    """A code that rounds the other way changes all after it, so each layer gets MNN's inputs."""
    path = export(file.path, tmp_path / "m.tflite", *file.options())
    tflite = read_tflite(path)
    known = set(dump_mnn(file.path)["tensorName"])
    codes = {t.name: t for op in tflite.operators for t in op.outputs if t.type == "int8"}
    codes = {name: tensor for name, tensor in codes.items() if name in known}
    layers = [op for op in tflite.operators if op.name.endswith(("CONV_2D", "FULLY_CONNECTED"))]
    assert sum(op.outputs[0].name in codes for op in layers) >= 0.8 * len(layers)

    theirs = run_mnn(file.path, file.arrays("inputs"), codes)
    for name, tensor in codes.items():
        values = theirs[name]
        if values.dtype.kind == "f":
            values = np.round(values / tensor.scales) + tensor.zero_points
        else:  # On x86 the runtime holds codes plus 128.
            values = values.view(np.uint8).astype(int) - 128
        if values.ndim == 5 and np.moveaxis(values, 2, -1).shape[1:] == tensor.shape:
            values = np.moveaxis(values, 2, -1)
        theirs[name] = values.reshape(1, *tensor.shape).astype(np.int8)
    model = schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0)
    graph, given = model.subgraphs[0], {}
    for name, tensor in codes.items():
        given[tensor.index] = len(graph.tensors)
        graph.tensors.append(copy.copy(graph.tensors[tensor.index]))
        graph.tensors[-1].name = f"given {name}"
    for operator in graph.operators:
        operator.inputs = [given.get(index, index) for index in operator.inputs]
    graph.inputs, graph.outputs = [*graph.inputs, *given.values()], list(given)
    model.signatureDefs = None
    save_model(model, tmp_path / "cut.tflite")
    feed = file.arrays("inputs") | {f"given {name}": each for name, each in theirs.items()}
    ours = run_litert_reference(tmp_path / "cut.tflite", feed)

    steps = {name: np.abs(ours[name].astype(int) - theirs[name]).max() for name in codes}
    assert {name: count for name, count in steps.items() if count > 1} == {}


def test_the_engine_has_mnns_int8_arithmetic():
    file = mnist("int8_kl")

    assert worst_db(cli.run_model(file.path, file.arrays("inputs")), file.arrays("expected")) > 100


@pytest.mark.parametrize("target", ["litert", "neuropilot"])
@pytest.mark.parametrize(
    ("variant", "element"),
    [("w8_sym", "int8"), ("w4_sym", "int4"), ("w8_asym", "int8"), ("w4_asym_block16", "int4")],
)
def test_packed_weights_stay_packed(variant, element, target, tmp_path):
    file = mnist(variant)
    path = export(file.path, tmp_path / "m.tflite", "--target", target)

    stored = [op.inputs[0] for op in read_tflite(path).named("DEQUANTIZE")]
    assert [tensor.type for tensor in stored] == [element] * 3
    assert path.stat().st_size < 1.5 * file.path.stat().st_size
    assert worst_db(run_litert_reference(path, file.arrays("inputs")), file.arrays("expected")) > 60


def test_the_step_says_what_an_offset_costs():
    assert "no offset that is not a whole number of steps" in cli.succeed(
        "steps", mnist("w4_asym").path
    )


def test_inspect_gives_each_blocks_scale_and_offset():
    report = cli.report("inspect", mnist("w4_asym_block16").path)

    (dense,) = (each for each in report["tensors"] if each["shape"] == [10, 256, 1, 1])
    assert report["format"] == "mnn"
    assert dense["block"] == [1, 16, 1, 1]
    assert len(dense["scales"]) == len(dense["offsets"]) == 160


@pytest.mark.parametrize("name", ["silero_vad", "gtcrn"])
def test_subgraphs_convert(name, tmp_path):
    (subject,) = (each for each in ALL if each.name == name)
    source = convert_with_mnn(subject.path, tmp_path / "source.mnn")
    assert dump_mnn(source)["subgraphs"]
    inputs, expected = subject.inputs(), subject.expected()

    tflite = export(source, tmp_path / "m.tflite", *subject.options())

    assert worst_db(run_litert_default(tflite, inputs), expected) >= SAME_DB


@pytest.mark.parametrize("name", ["int8-topk-after-joined-head", "layout-patch-tokens"])
def test_other_files_of_its_converter_convert(name, tmp_path):
    source = convert_with_mnn(require(HARD_CASES / name / "model.onnx"), tmp_path / "source.mnn")
    inputs = {key: each[None] for key, each in np.load(HARD_CASES / name / "inputs.npz").items()}

    actual = run_litert_default(export(source, tmp_path / "m.tflite"), inputs)

    assert worst_db(actual, run_mnn(source, inputs, actual)) >= SAME_DB


def test_a_shape_that_only_the_data_decides_opens(tmp_path):
    source = require(HARD_CASES / "masked-assignment/model.onnx")

    assert "(not run)" in cli.succeed("inspect", convert_with_mnn(source, tmp_path / "m.mnn"))


@pytest.mark.parametrize("target", ["litert", "mnn"])
@pytest.mark.parametrize(("variant", "low", "high"), [("w4_asym", 100, 999), ("int8_kl", 15, 60)])
def test_compare_measures_the_rounding_of_activations(variant, low, high, target):
    samples = require(CORPUS / "samples/digits/calibration_x.npy")

    report = cli.report("compare", mnist(variant).path, "--samples", samples, "--target", target)

    assert report["reference"] == "dequantized"
    assert low < report["outputs"][0]["sqnr_db"] < high


def test_an_edited_int8_file_pools_negative_codes_right(tmp_path):
    file = mnist("int8_kl")
    edit = '{"edit": "set-attributes", "node": "Plus112_Output_0", "attributes": {"relu": false}}'

    path = export(file.path, tmp_path / "m.mnn", "--edit", edit)

    ours = cli.run_model(path, file.arrays("inputs"))
    assert worst_db(run_mnn(path, file.arrays("inputs"), ours), ours) > 30


def test_an_input_shape_that_breaks_a_reshape_is_refused(tmp_path):
    edit = '{"edit": "set-input-shapes", "shapes": {"Input3": [2, 1, 28, 28]}}'

    said = cli.refusal("convert", mnist("float").path, "--edit", edit, "-o", tmp_path / "m.mnn")

    assert "cannot reshape" in said


def test_an_unchanged_file_keeps_its_bytes(tmp_path):
    source = mnist("pruned_w4_asym").path

    assert export(source, tmp_path / "m.mnn").read_bytes() == source.read_bytes()


def test_external_weights_move_into_the_file(tmp_path):
    file = mnist("w4_asym_external")

    actual = run_mnn(
        export(file.path, tmp_path / "m.mnn"), file.arrays("inputs"), file.arrays("expected")
    )

    assert worst_db(actual, file.arrays("expected")) > 100


def test_an_unknown_operator_is_named_and_kept_through_an_edit(tmp_path):
    file = CorpusFile("published/zq_landmarks_caffe")
    net = dump_mnn(file.path)
    operator = next(each for each in net["oplists"] if each["type"] == "PReLU")
    operator |= {"type": "Selu", "main_type": "Selu", "main": {"scale": 1.25, "alpha": 0.5}}
    source = save_mnn(net, tmp_path / "source.mnn")
    ((name, values),) = file.arrays("inputs").items()
    outputs = list(file.arrays("expected"))

    edit = f'{{"edit": "rename-tensor", "tensor": "{name}", "to": "face"}}'
    edited = export(source, tmp_path / "edited.mnn", "--edit", edit)

    assert "Selu (not run)" in cli.succeed("inspect", source)
    assert "Selu" in cli.refusal("convert", source, "-o", tmp_path / "m.tflite")
    before = run_mnn(source, {name: values}, outputs)
    assert worst_db(run_mnn(edited, {"face": values}, outputs), before) > 100


def test_a_file_without_weights_is_named_as_such(tmp_path):
    net = dump_mnn(mnist("float").path)
    for operator in net["oplists"]:
        operator.get("main", {}).pop("weight", None)

    assert "it has no weights" in cli.refusal("inspect", save_mnn(net, tmp_path / "bare.mnn"))


def test_missing_external_weights_are_named(tmp_path):
    alone = shutil.copy(mnist("float_external").path, tmp_path / "alone.mnn")

    assert "alone.mnn.weight" in cli.refusal("inspect", alone)


def test_damaged_files_get_an_error_and_no_crash(tmp_path):
    whole, path = mnist("w4_asym").path.read_bytes(), tmp_path / "damaged.mnn"
    path.write_bytes(whole[: len(whole) // 2])
    assert "damaged or cut short" in cli.refusal("inspect", path)
    random = np.random.default_rng(0)
    for _ in range(100):
        changed = np.frombuffer(whole, np.uint8).copy()
        changed[random.integers(len(whole), size=6)] = random.integers(256, size=6)
        path.write_bytes(changed)

        call = cli.call("convert", path, "-o", tmp_path / "m.tflite")

        assert call.returncode in (0, 1), call.stderr
        assert "Internal" not in call.stderr


def test_diff_finds_what_packing_changed(tmp_path):
    int8 = mnist("int8_kl").path

    assert cli.report("diff", mnist("float").path, mnist("float_external").path)["same"]
    assert "int4" in cli.succeed("diff", mnist("float").path, mnist("w4_sym").path)
    assert "changed" not in cli.succeed("diff", int8, export(int8, tmp_path / "m.tflite"))
