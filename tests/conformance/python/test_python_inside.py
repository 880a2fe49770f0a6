"""Steps, scales and values, against the command line and LiteRT."""

import json

import numpy as np
import onnx
import pytest
from ai_edge_litert.interpreter import Interpreter

import cli
from package import MODEL, RECIPE, demo_arrays, lowerdeck
from runtimes import litert_activations


@pytest.fixture(scope="module")
def result():
    return lowerdeck.convert(RECIPE)


def test_the_steps_are_those_of_the_command_line(result):
    passes = cli.report("steps", RECIPE, "--check")["passes"]
    expected = [step | {"pass_name": each["name"]} for each in passes for step in each["steps"]]

    assert [vars(step) for step in result.check_steps()] == expected
    assert [step.reason for step in result.steps] == [step["reason"] for step in expected]
    assert result.blockers == []


def test_scales_weights_and_activations_are_those_in_litert(result, tmp_path):
    path = tmp_path / "a.tflite"
    result.save(path)
    interpreter = Interpreter(str(path))
    details = {tensor["name"]: tensor for tensor in interpreter.get_tensor_details()}
    pictures = demo_arrays("test")[0][:3]
    activations = litert_activations(path, {"image": pictures[2].reshape(1, 1, 28, 28, 1)})
    graph = result.graph()
    layers = [node for node in graph.nodes if "CONV" in node.op]

    assert layers
    for node in layers:
        weights, output = graph.tensors[node.inputs[1]], graph.tensors[node.outputs[0]]
        for tensor in (weights, output):
            quantization = details[tensor.name]["quantization_parameters"]
            np.testing.assert_array_equal(tensor.scales, quantization["scales"], strict=True)
            np.testing.assert_array_equal(tensor.zero_points, quantization["zero_points"])
        stored = interpreter.get_tensor(details[weights.name]["index"])
        np.testing.assert_array_equal(result.values(weights.name), stored, strict=True)
        codes = result.values(node.name, samples=pictures, sample=2)
        np.testing.assert_array_equal(codes, activations[output.name][0], strict=True)
    reals = result.values(output.name, samples=pictures, sample=2, real=True)
    np.testing.assert_allclose(reals, (codes - output.zero_points) * output.scales, rtol=1e-6)


def test_step_0_is_the_source(result):
    source = onnx.load(MODEL).graph
    weights = source.initializer[0]

    assert {node.name for node in result.graph(0).nodes} == {node.name for node in source.node}
    np.testing.assert_array_equal(
        result.values(weights.name, step=0), onnx.numpy_helper.to_array(weights)
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "stem/conf"}, "Did you mean 'stem/conv'"),
        ({"name": "image", "step": 9999}, "there is no step 9999"),
        ({"name": "image", "sample": 300}, "there is no sample 300"),
    ],
)
def test_what_is_not_there_is_named(arguments, message, result):
    with pytest.raises(lowerdeck.Error, match=message):
        result.values(**arguments)


def test_show_gives_what_was_saved_in_the_window(monkeypatch):
    pictures, labels = (array[::30] for array in demo_arrays("test"))
    result = lowerdeck.convert(MODEL.read_bytes(), samples=[(pictures, labels)])

    def save_with_fp16(arguments, **_):
        recipe = arguments[0]
        recipe.write_text(json.dumps(json.loads(recipe.read_text()) | {"quantize": "fp16"}))

    monkeypatch.setattr(lowerdeck._programs, "run_window", save_with_fp16)
    result = result.show()

    assert result.recipe["quantize"] == "fp16"
    assert result.run().labels.tolist() == labels.tolist()
