"""Other converters' files with subgraphs, variables and custom operators, judged by LiteRT."""

import json

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers
from PIL import Image

import cli
from any_size import assert_all_close, run_each_in_onnx, stacked
from handmade_tflite import load
from hard_cases import HardCase
from locations import MORE_MODELS, require
from models import SAMPLES
from runtimes import run_litert_default, run_litert_reference, run_litert_resized
from tflite_builder import TfliteBuilder, save_model
from tflite_file import read_tflite

RANDOM = np.random.default_rng(0)


def joined(tmp_path, *builders: TfliteBuilder) -> schema.ModelT:
    """One model that has the graph of each builder as a subgraph."""
    model, *others = (load(each.save(tmp_path / "part.tflite")) for each in builders)
    for other in others:
        (graph,) = other.subgraphs
        for tensor in graph.tensors:
            tensor.buffer += len(model.buffers) if tensor.buffer else 0
        for operator in graph.operators:
            operator.opcodeIndex += len(model.operatorCodes)
        model.subgraphs.append(graph)
        model.buffers += other.buffers
        model.operatorCodes += other.operatorCodes
    return model


def dense(seed: int) -> TfliteBuilder:
    file = TfliteBuilder()
    weights = np.random.default_rng(seed).uniform(-1, 1, (4, 32))
    inputs = [file.input("float32", [1, 32]), file.constant("float32", weights), -1]
    file.add(
        "FULLY_CONNECTED", inputs, [file.tensor("float32", [1, 4])], schema.FullyConnectedOptionsT()
    )
    return file


def test_a_while_runs_and_converts(tmp_path):
    main, condition, body = TfliteBuilder(), TfliteBuilder(), TfliteBuilder()
    for file in (main, condition, body):
        count, x = file.input("int32", []), file.input("float32", [3])
    results = [main.tensor("int32", []), main.tensor("float32", [3])]
    main.add("WHILE", [count, x], results, schema.WhileOptionsT(1, 2))
    condition.add("LESS", [count, condition.constant("int32", 4)], [condition.tensor("bool", [])])
    body.add(
        "ADD", [count, body.constant("int32", 1)], [body.tensor("int32", [])], schema.AddOptionsT()
    )
    body.add("TANH", [x], [body.tensor("float32", [3])])
    path = save_model(joined(tmp_path, main, condition, body), tmp_path / "m.tflite")
    feeds = [
        {"t0": np.array(start, np.int32), "t1": np.array([3, -1, 0.5], np.float32)}
        for start in (1, 7)
    ]
    expected = run_litert_resized(path, feeds)

    assert_all_close([cli.run_model(path, feed) for feed in feeds], expected)
    cli.succeed("convert", path, "-o", tmp_path / "m.onnx")
    assert_all_close(run_each_in_onnx(tmp_path / "m.onnx", feeds), expected)
    edit = '{"edit": "rename-tensor", "tensor": "t1", "to": "x"}'
    cli.succeed("convert", path, "--edit", edit, "-o", tmp_path / "edited.tflite")
    renamed = [{"t0": feed["t0"], "x": feed["t1"]} for feed in feeds]
    assert_all_close(run_litert_resized(tmp_path / "edited.tflite", renamed), expected)


def test_one_signature_is_changed_and_the_other_kept(tmp_path):
    model = joined(tmp_path, dense(1), dense(2))
    ports = [schema.TensorMapT("x", 0)], [schema.TensorMapT("y", 2)]
    model.signatureDefs = [
        schema.SignatureDefT(*ports, key, index) for index, key in enumerate(["encode", "decode"])
    ]
    path, changed = save_model(model, tmp_path / "m.tflite"), tmp_path / "changed.tflite"
    x = RANDOM.standard_normal((1, 32), np.float32)

    def result(file, key):
        return run_litert_resized(file, [{"x": x}], key=key)[0]["y"]

    ours = cli.run_model(path, {"t0": x}, "--signature", "decode")
    cli.succeed("convert", path, "--signature", "decode", "--quantize", "dynamic", "-o", changed)

    np.testing.assert_allclose(ours["t2"], result(path, "decode"), atol=1e-5)
    np.testing.assert_array_equal(result(changed, "encode"), result(path, "encode"))
    assert 0 < np.abs(result(changed, "decode") - result(path, "decode")).max() < 0.1
    assert "It has encode, decode" in cli.refusal(
        "convert", path, "--signature", "x", "-o", tmp_path / "x.onnx"
    )


def test_a_wake_word_keeps_its_state_from_frame_to_frame(tmp_path):
    path = require(MORE_MODELS / "mww_okay_nabu.tflite")
    (port,) = read_tflite(path).inputs
    frames = {port.name: RANDOM.integers(-128, 40, (60, *port.shape)).astype(np.int8)}
    expected = run_litert_reference(path, frames)

    np.testing.assert_equal(cli.run_model(path, frames), expected)

    edit = json.dumps({"edit": "rename-tensor", "tensor": port.name, "to": "x"})
    cli.succeed("convert", path, "--edit", edit, "-o", tmp_path / "m.tflite")
    np.testing.assert_equal(
        run_litert_reference(tmp_path / "m.tflite", {"x": frames[port.name]}), expected
    )


def test_variables_start_at_their_first_values():
    case = HardCase("tflite-state-in-variables")
    frames = case.arrays("calibration")

    assert_all_close([cli.run_model(case.model, frames)], [run_litert_default(case.model, frames)])


def test_mediapipes_segmentation_runs():
    path = require(MORE_MODELS / "mp_selfie_segmentation.tflite")
    (port,) = read_tflite(path).inputs
    with Image.open(require(SAMPLES / "photos/astronaut.png")) as photo:
        pixels = np.array(photo.convert("RGB").resize(port.shape[1:3]), np.float32)
    picture = stacked({port.name: pixels[None] / 255})
    expected = run_litert_default(path, picture)

    assert_all_close([cli.run_model(path, picture)], [expected], 1e-3)
    assert next(iter(expected.values())).max() > 0.9


@pytest.mark.parametrize(
    "change",
    [{"use_regular_nms": True}, {"max_classes_per_detection": 2}, {"nms_score_threshold": 0.7}],
)
def test_detection_post_process_with_other_options(change, tmp_path):
    case = HardCase("tflite-detection-postprocess")
    model = load(case.model)
    last = model.subgraphs[0].operators[-1]
    options = flexbuffers.Loads(bytes(last.customOptions)) | change
    last.customOptions = np.frombuffer(bytes(flexbuffers.Dumps(options)), np.uint8)
    path, inputs = save_model(model, tmp_path / "m.tflite"), case.arrays("inputs")

    actual = list(cli.run_model(path, inputs).values())

    expected = list(run_litert_resized(path, [inputs])[0].values())
    rows = int(expected[3][0]) * options["max_classes_per_detection"]
    assert actual[3] == expected[3]
    for ours, theirs in zip(actual[:3], expected[:3], strict=True):
        np.testing.assert_allclose(ours[:, :rows], theirs[:, :rows], atol=1e-5)


def test_gather_nd_on_codes(tmp_path):
    file = TfliteBuilder()
    data, at = file.input("int8", [3, 4, 2], 0.5, 3), file.input("int32", [2, 2])
    file.add("GATHER_ND", [data, at], [file.tensor("int8", [2, 2], 0.5, 3)])
    path = file.save(tmp_path / "m.tflite")
    inputs = stacked(
        {
            "t0": np.arange(24, dtype=np.int8).reshape(3, 4, 2),
            "t1": np.array([[2, 1], [0, 3]], np.int32),
        }
    )

    np.testing.assert_equal(cli.run_model(path, inputs), run_litert_reference(path, inputs))


def test_a_file_compiled_by_vela_opens_for_viewing(tmp_path):
    file = TfliteBuilder()
    commands, scratch = file.constant("uint8", [1, 2, 3]), file.tensor("uint8", [4096])
    inputs = [commands, scratch, file.input("int8", [1, 8], 0.5, 0)]
    file.add("ethos-u", inputs, [file.tensor("int8", [1, 2], 0.5, 0)], b"\x01")

    report = cli.report("inspect", path := file.save(tmp_path / "m.tflite"))

    assert [node["op"] for node in report["nodes"]] == ["ethos-u"]
    assert cli.report("inspect", path, "--target", "ethos-u55")["placement"]["fallbacks"] == []
