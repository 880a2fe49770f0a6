"""An int8 export runs in the real runtimes, and our engine gives TFLite Micro's integers."""

import numpy as np
import pytest

import cli
from closeness import sqnr_db
from models import MODELS
from runtimes import run_litert_default, run_litert_reference, run_micro, run_onnx_runtime
from samples import channels_last
from tflite_file import TfliteFile, read_tflite

# Unrelated outputs score about 0 dB; ONNX Runtime's own int8 scores 21 dB and up on these models.
MINIMUM_SQNR_DB = 10

pytestmark = [
    pytest.mark.parametrize("model", MODELS, ids=str),
    pytest.mark.parametrize("target", [(), ("--target", "micro")], ids=["litert", "micro"]),
]


def stored_inputs(file: TfliteFile, images: np.ndarray) -> dict[str, np.ndarray]:
    (tensor,) = file.inputs
    return {tensor.name: tensor.from_real(channels_last(images))}


def allowed_differences(file: TfliteFile) -> dict[str, dict[str, float]]:
    """Tolerances for what follows a float EXP, whose last bit depends on the maths library."""
    allowed = {}
    for operator in file.operators:
        if operator.name != "EXP" and not any(t.name in allowed for t in operator.inputs):
            continue
        for tensor in operator.outputs:
            if tensor.scales.size:
                allowed[tensor.name] = {"rtol": 0, "atol": 1}
            elif operator.name == "DEQUANTIZE":
                allowed[tensor.name] = {"rtol": 1e-6, "atol": operator.inputs[0].scales.item()}
            else:
                allowed[tensor.name] = {"rtol": 1e-6, "atol": 0}
    return allowed


def assert_same_results(file: TfliteFile, ours: dict, theirs: dict) -> None:
    allowed = allowed_differences(file)
    for name, expected in theirs.items():
        assert name in ours
        assert (ours[name].dtype, ours[name].shape) == (expected.dtype, expected.shape), name
        if name in allowed:
            actual = ours[name].astype(np.float64)
            np.testing.assert_allclose(actual, expected, **allowed[name], err_msg=name)
        else:
            np.testing.assert_array_equal(ours[name], expected, err_msg=name)


@pytest.mark.parametrize("run", [run_litert_reference, run_litert_default, run_micro])
def test_real_runtime_follows_the_float_source(conversions, model, target, run):
    expected = run_onnx_runtime(model.path, {model.input_name: model.probe_inputs})
    path = conversions.int8_tflite(model, *target)
    file = read_tflite(path)

    outputs = run(path, stored_inputs(file, model.probe_inputs))

    assert outputs.keys() == expected.keys()
    for tensor in file.outputs:
        real = tensor.to_real(outputs[tensor.name])
        assert sqnr_db(real, expected[tensor.name]) > MINIMUM_SQNR_DB, tensor.name


def test_our_outputs_equal_micro(conversions, model, target):
    path = conversions.int8_tflite(model, *target)
    file = read_tflite(path)
    inputs = stored_inputs(file, model.probe_inputs)

    ours = cli.run_model(path, inputs)

    assert sorted(ours) == sorted(model.output_names)
    assert_same_results(file, ours, run_micro(path, inputs))


def test_every_tensor_of_our_reference_kernels_equals_micro(conversions, model, target):
    """A confident softmax hides small errors, so every layer is compared, first to last."""
    path = conversions.int8_tflite(model, *target)
    file = read_tflite(path)
    inputs = stored_inputs(file, model.probe_inputs[[0, -1]])

    ours = cli.run_model(path, inputs, "--kernels", "reference", "--all-tensors")

    theirs = run_micro(path, inputs, all_tensors=True)
    assert len(theirs) == sum(len(operator.outputs) for operator in file.operators)
    assert_same_results(file, ours, theirs)
