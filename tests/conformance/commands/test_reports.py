"""The JSON that scripts depend on."""

import numpy as np
import pytest

import cli
from locations import DEMO
from models import FASHION, MODELS
from tflite_file import read_tflite

RECIPE = DEMO / "fashion.recipe.json"


def described(values: list[dict]) -> list[tuple]:
    return [(value["name"], tuple(value["shape"]), value["type"]) for value in values]


@pytest.mark.parametrize("model", MODELS, ids=str)
def test_steps_give_a_rule_a_reason_and_a_check(model):
    passes = cli.report("steps", *model.float_arguments())["passes"]

    assert all(each["name"] for each in passes)
    steps = [step for each in passes for step in each["steps"]]
    assert steps
    for step in steps:
        assert step["rule"]
        assert step["reason"]
        assert step["check"] in ("passed", "unchecked", "lossy")
    for declined in (entry for each in passes for entry in each["declined"]):
        assert declined.keys() >= {"rule", "node", "reason"}


def test_every_pass_has_a_step_to_show_on_the_demo():
    passes = cli.report("steps", RECIPE)["passes"]

    assert passes
    # The demo has no loop or composite operator.
    assert [each["name"] for each in passes if not each["steps"]] == ["expand"]


def test_inspect_lists_an_onnx_model():
    report = cli.report("inspect", FASHION.path)

    assert described(report["inputs"]) == [("image", (1, 1, 28, 28), "float32")]
    assert described(report["outputs"]) == [("probabilities", (1, 10), "float32")]
    ops = {node["name"]: node["op"].removeprefix("onnx.") for node in report["nodes"]}
    assert ops == {node.name: node.op_type for node in FASHION.graph.node}
    weights = {(w.name, tuple(w.dims), "float32") for w in FASHION.graph.initializer}
    assert weights <= set(described(report["tensors"]))
    for tensor in report["tensors"]:
        assert tensor.keys() >= {"scales", "zero_points", "axis"}


@pytest.mark.parametrize("model", MODELS, ids=str)
def test_inspect_lists_a_tflite_as_litert_reads_it(conversions, model):
    path = conversions.int8_tflite(model, "--target", "micro")
    file = read_tflite(path)

    report = cli.report("inspect", path)

    assert described(report["inputs"]) == [(t.name, t.shape, t.type) for t in file.inputs]
    assert described(report["outputs"]) == [(t.name, t.shape, t.type) for t in file.outputs]
    assert len(report["nodes"]) == len(file.operators)
    assert all(node.keys() >= {"name", "op"} for node in report["nodes"])
    listed = {tensor["name"]: tensor for tensor in report["tensors"]}
    for tensor in (t for t in file.tensors if t.scales.size):
        entry = listed[tensor.name]
        assert (tuple(entry["shape"]), entry["type"]) == (tensor.shape, tensor.type), tensor.name
        assert np.float32(entry["scales"]).tolist() == tensor.scales.tolist(), tensor.name
        assert entry["zero_points"] == tensor.zero_points.tolist(), tensor.name
        assert tensor.scales.size == 1 or entry["axis"] == tensor.axis, tensor.name


def test_compare_traces_layers_to_source_nodes():
    report = cli.report("compare", RECIPE)

    assert [output["name"] for output in report["outputs"]] == FASHION.output_names
    assert report["accuracy"].keys() >= {"float", "converted"}
    for layer in report["layers"]:
        assert layer.keys() >= {"name", "sources", "local_sqnr_db", "accumulated_sqnr_db"}
    for finding in report["findings"]:
        assert finding.keys() >= {"cause", "sources", "channels"}
    sources = {source for layer in report["layers"] for source in layer["sources"]}
    nodes = FASHION.graph.node
    assert sources <= {node.name for node in nodes}
    assert sources >= {node.name for node in nodes if node.op_type in ("Conv", "Gemm")}
